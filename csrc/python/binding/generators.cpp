#include "opwright/python/binding/generators.h"

#include "opwright/python/frameworks/roles.h"

namespace opwright::python {
namespace {

// The default generator is the CPU's whatever the call's device, so that every device gets the same
// numbers and none is waited for.
uint64_t draw_from_torch(PyObject* generator) {
  const Ref torch = import_module("torch");
  const Ref source =
      generator != nullptr ? share(generator) : attribute(torch.get(), "default_generator");
  const Ref no_sizes = own(Py_BuildValue("(())"));
  const Ref options = own(Py_BuildValue("{sOsO}", "dtype", attribute(torch.get(), "int64").get(),
                                        "device", attribute(source.get(), "device").get()));
  const Ref empty =
      own(PyObject_Call(attribute(torch.get(), "empty").get(), no_sizes.get(), options.get()));
  const Ref drawn = own(PyObject_Call(attribute(empty.get(), "random_").get(), tuple_of({}).get(),
                                      own(Py_BuildValue("{sO}", "generator", source.get())).get()));
  return to_int64(call_method(drawn.get(), "item").get());
}

// `generator` may be the module `numpy.random`, which stands for the state that its `seed` sets.
uint64_t draw_from_numpy(PyObject* generator) {
  const Ref bytes = call(attribute(generator, "bytes").get(), from_int(sizeof(uint64_t)).get());
  const Ref number =
      own(PyObject_CallMethod(as_object(&PyLong_Type), "from_bytes", "Os", bytes.get(), "little"));
  return PyLong_AsUnsignedLongLongMask(number.get());
}

class GivenGenerator final : public opwright::detail::SeedSource {
 public:
  explicit GivenGenerator(PyObject* object) : object_(object) {}

  uint64_t next() override {
    const AcquireGil gil;
    return role_of(object_) == TypeRole::TorchGenerator ? draw_from_torch(object_)
                                                        : draw_from_numpy(object_);
  }

 private:
  PyObject* object_;
};

// NumPy's for a call on its arrays. Otherwise PyTorch's or NumPy's, if the program has imported
// one.
class DefaultGenerator final : public opwright::detail::SeedSource {
 public:
  explicit DefaultGenerator(const TensorArguments& tensors) : tensors_(tensors), scope_(this) {}

  uint64_t next() override {
    const AcquireGil gil;
    if (tensors_.result_kind() != ArrayKind::NumPy && imported_module("torch")) {
      return draw_from_torch(nullptr);
    }
    if (imported_module("numpy")) return draw_from_numpy(import_module("numpy.random").get());
    return opwright::detail::system_seed();
  }

 private:
  const TensorArguments& tensors_;
  opwright::detail::DefaultSeeds scope_;
};

}  // namespace

bool GeneratorOrNone::accepts(PyObject* object) {
  return object == Py_None || role_of(object) == TypeRole::TorchGenerator ||
         role_of(object) == TypeRole::NumPyGenerator;
}

GeneratorOrNone::Value GeneratorOrNone::load(PyObject* object, Context context) {
  if (object != nullptr && object != Py_None) return context.arena.make<GivenGenerator>(object);
  context.arena.make<DefaultGenerator>(context.tensors);
  return std::nullopt;
}

}  // namespace opwright::python
