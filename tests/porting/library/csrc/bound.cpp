#include <torch/torch.h>

#include <future>
#include <latch>
#include <thread>

namespace {

using at::Tensor;
using namespace torch::indexing;

struct Counter {
  Tensor total;
};

// NOLINTBEGIN(performance-unnecessary-value-param): as extensions are written
std::vector<Tensor> expressions(Tensor x, Tensor y) {
  Tensor updated = x.clone();
  (updated += y) *= 2;
  updated.index_put_({Slice(), 0}, -1);
  return {1 / x,
          2 - x * y,
          -x % 2,
          (x > 2) | (4 <= y),
          updated,
          x.index({"...", None, Slice(1, None, 2)}),
          x.index({x > 2}),
          at::arange(3, x.options()),
          at::randperm(1),
          torch::tensor({{1, 2}, {3, 4}}),
          at::where(x > 2, x, y).mean({0, 1}, true),
          std::get<1>(x.max(1)),
          at::stack(x.unbind(1)),
          at::einsum("ij,kj->ik", {x, y}),
          at::tensor({1, 2}),
          at::tensor({1, 2}, at::kCPU),
          at::zeros({2}, at::CPU(at::kInt))
              .index_put_({at::zeros({3}, at::kLong)}, at::tensor({1}), true),
          torch::tensor(at::parallel_reduce(
              0, 100, 1, int64_t{0}, [](int64_t a, int64_t b, int64_t sum) { return sum + b - a; },
              std::plus()))};
}
// NOLINTEND(performance-unnecessary-value-param)

Tensor grown(const Tensor& x) {
  Tensor out = at::zeros({1}, x.options());
  const Tensor alias = out;
  const Tensor first = out[0];
  at::cumsum_out(out.resize_({0}), x, 0);
  *first.data_ptr<float>() += 100;
  return alias.unsqueeze_(0).narrow(1, 0, 2);
}

Tensor sums_on_threads(const Tensor& x) {
  Tensor sums = at::zeros({x.size(0)}, x.options());
#pragma omp parallel for num_threads(2)
  for (int64_t i = 3; i < x.size(0); ++i) sums[i].add_(x[i].sum());
#pragma omp parallel for num_threads(2) schedule(dynamic)
  for (int64_t i = 1; i < 3; ++i) sums[i].add_(x[i].sum());
  std::thread([&] { sums[0].add_(x[0].sum()); }).join();
  return sums;
}

// What each kind of alias sees, once `x` has moved to a larger storage and been written.
std::vector<double> aliases_after_resize(const Tensor& x, const Tensor& again) {
  const Tensor native = x[0];
  const Tensor used = x.narrow(0, 0, 1);
  used.sum();
  const Tensor aliases[] = {native, used, x.flatten().detach(), x.split(1)[0], again};
  x.resize_({100000}).fill_(7);
  std::vector<double> seen;
  for (const Tensor& each : aliases) seen.push_back(*each.data_ptr<float>());
  seen.push_back(static_cast<double>(again.size(0)));
  return seen;
}

// Only the views that are made while a tensor requires a gradient lead back to it.
std::vector<Tensor> views_around_autograd(const Tensor& x) {
  const Tensor before = x[0], row = x[1];
  const Tensor of_row = row.requires_grad_()[0];
  x.requires_grad_();
  const Tensor product = x * 2, attached = product[0];
  product.detach_();
  return {before * 1, x[0] * 1, row, of_row * 1, attached, product[0], x.data()};
}

// Each way of waiting for a thread that calls a stub.
void add_on_threads(const Tensor& x) {
  const auto add = [&] { x.add_(1); };
  std::async(std::launch::async, add).get();

  std::promise<void> promise;
  std::latch latch(1);
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<int> step = 0;
  std::thread worker([&] {
    add(), promise.set_value();
    add(), latch.count_down();
    add(), step = 1;
    {
      const std::lock_guard lock(mutex);
      step = 2;
      while (step == 2) add(), x.sub_(1);
      add();
    }
    while (step != 4) std::this_thread::yield();
    add();
    const std::lock_guard lock(mutex);
    step = 5, changed.notify_one();
  });
  promise.get_future().wait();
  latch.wait();
  while (step < 2) std::this_thread::yield();
  step = 3;
  std::unique_lock lock(mutex);
  step = 4;
  changed.wait(lock, [&] { return step == 5; });
  worker.join();
}

// Other callers wait while the first is inside a stub.
Tensor made_once() {
  static const Tensor first = at::ones({1000, 1000}).cumsum(0);
  static std::once_flag once;
  static Tensor second;
  std::call_once(once, [] { second = first.cumsum(1), py::list(); });
  return second;
}

void refuse(const std::string& how, const Tensor& x) {
  TORCH_CHECK_TYPE(how != "type", "not that type");
  TORCH_CHECK_INDEX(how != "index", "not that index");
  CHECK(how != "check") << "not " << x.sizes().vec() << std::endl;
  if (how == "invert") at::linalg_inv(x);
  try {
    x.cumsum(5);
  } catch (const c10::Error&) {
    TORCH_WARN("caught");
  }
}

}  // namespace

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("expressions", &expressions);
  m.def("grown", &grown);
  m.def("sums_on_threads", &sums_on_threads);
  m.def("aliases_after_resize", &aliases_after_resize);
  m.def("views_around_autograd", &views_around_autograd);
  m.def("grad_of", [](const Tensor& x) { return x.grad(); });
  m.def("shared_list", [] {
    const c10::List<int64_t> list({1, 2}), copy = list;
    copy.push_back(list.get(0));
    return list.vec();
  });
  m.def("stacked", [](const Tensor& x) { return std::pair(at::stack({x, x + x}), x[0]); });
  m.def("add_on_threads", &add_on_threads);
  m.def("made_once", &made_once);
  m.def("size_after", [](const Tensor& x, const py::function& change) {
    change();
    return x.size(0);
  });
  m.def("broadcast_in_place", [](const Tensor& x) {
    return x.addbmm_(at::ones({1, 2, 2}), at::ones({1, 2, 3})).sizes().vec();
  });
  m.def("row_without_grad", [](const Tensor& x) {
    const at::NoGradGuard guard;
    return x[0];
  });
  m.def("parameter", [] { return torch::zeros({2}, torch::requires_grad()); });
  m.def("settings", [] {
    return std::pair(at::TensorOptions().dtype().toScalarType(),
                     at::globalContext().deterministicAlgorithms());
  });
  m.def("echo", [](at::Device device, const std::optional<std::string>& text,
                   const std::vector<std::vector<int64_t>>& rows, const std::vector<bool>& flags,
                   const std::vector<std::optional<Tensor>>& tensors) {
    return std::tuple(device, text, rows, flags, tensors);
  });
  m.def("refuse", &refuse);
  m.def("last_column", [](const Tensor& x) { return x.t()[-1]; });
  m.def("same", [](const Tensor& x) { return x.contiguous(); });
  m.def(
      "filled",
      [](at::IntArrayRef shape, const at::Scalar& value, std::optional<at::ScalarType> dtype) {
        return at::full(shape, value, at::TensorOptions().dtype(dtype));
      },
      py::arg("shape"), py::arg("value"), py::arg("dtype") = py::none());
  m.def("noise", [](const at::Generator& generator) { return at::rand({3}, generator); });
  m.def("from_memory", [] {
    double values[] = {3, 1, 2};
    return torch::from_blob(values, {3}, torch::kDouble).unsqueeze_(0).argsort();
  });
  py::class_<Counter>(m, "Counter")
      .def(py::init<Tensor>())
      .def("first", [](const Counter& counter) { return *counter.total.data_ptr<float>(); })
      .def("sizes", [](const Counter& counter) { return counter.total.sizes().vec(); })
      .def("row", [](const Counter& counter) { return Counter{counter.total[1]}; })
      .def("flat", [](const Counter& counter) { return Counter{counter.total.flatten()}; })
      .def("add", [](Counter& counter, const Tensor& x) { return counter.total += x; });
}
