// Tells ONNX Runtime of the package's domain.
//
// Every operator takes any number of inputs and outputs, of any types. That leaves the contract as
// the only judge of a call, so a bad one gets our message.
#include <charconv>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

#include "opwright/hosts/library/onnxruntime/host.h"
#include "opwright/hosts/library/onnxruntime/node.h"

namespace opwright::library::onnxruntime {
namespace {

struct Operator : CustomOp {
  const Export& callee;
  const Api& api;
  bool is_newer;
};

const Operator& operator_at(const CustomOp* op) { return *static_cast<const Operator*>(op); }

template <auto kValue, class... Index>
decltype(kValue) always(const CustomOp* /*op*/, Index... /*index*/) {
  return kValue;
}

Failure* create_node(const CustomOp* op, const Api* /*api*/, const OrtKernelInfo* info,
                     void** node) {
  const Operator& self = operator_at(op);
  try {
    *node = new Node(self.api, self.is_newer, self.callee, info);
    return nullptr;
  } catch (...) {
    return current_failure(self.api);
  }
}

constexpr CustomOp kCallbacks{
    .version = kApiVersion,
    .create_without_status = nullptr,
    .name = [](const CustomOp* op) { return operator_at(op).callee.row.head.name; },
    .provider = [](const CustomOp*) { return "CPUExecutionProvider"; },
    .input_type = always<kAnyElement, size_t>,
    .input_count = always<size_t{1}>,
    .output_type = always<kAnyElement, size_t>,
    .output_count = always<size_t{1}>,
    .compute_without_status = nullptr,
    .destroy = [](void* node) { delete static_cast<Node*>(node); },
    .input_role = always<kVariadic, size_t>,
    .output_role = always<kVariadic, size_t>,
    .input_memory = always<kDefaultMemory, size_t>,
    .fewest_inputs = always<0>,
    .inputs_are_alike = always<0>,
    .fewest_outputs = always<1>,
    .outputs_are_alike = always<0>,
    .create = create_node,
    .compute = [](void* node,
                  OrtKernelContext* context) { return static_cast<Node*>(node)->compute(context); },
    .infer_shapes = nullptr,
    .first_version = nullptr,
    .last_version = nullptr,
};

// Release 1.N has version N of the interface, and complains on stderr if asked for a later one.
uint32_t newest_api(const ApiBase& base) {
  const char* text = base.get_version();
  uint32_t minor = UINT32_MAX;
  if (std::strncmp(text, "1.", 2) == 0) std::from_chars(text + 2, text + std::strlen(text), minor);
  return minor;
}

// Sessions refer to a domain for as long as they live, so each runtime's is made once and kept.
struct Domains {
  std::mutex mutex;
  std::deque<Operator> operators;
  std::map<const Api*, OrtCustomOpDomain*> by_runtime;
};

OrtCustomOpDomain* domain_for(const Library& library, const Api& api, bool is_newer) {
  static auto& domains = *new Domains;
  const std::scoped_lock lock(domains.mutex);
  if (domains.by_runtime.contains(&api)) return domains.by_runtime[&api];
  OrtCustomOpDomain* domain = nullptr;
  check(api, api.CreateCustomOpDomain(library.package, &domain));
  for (const Export* each : library.exports) {
    if (!each->is_onnx_node) continue;
    domains.operators.push_back({kCallbacks, *each, api, is_newer});
    check(api, api.CustomOpDomain_Add(domain, &domains.operators.back()));
  }
  return domains.by_runtime[&api] = domain;
}

}  // namespace

Failure* register_domain(const Library& library, OrtSessionOptions* options,
                         const ApiBase& base) noexcept {
  const uint32_t newest = newest_api(base);
  if (newest < kApiVersion) {
    return base.get_api(1)->CreateStatus(kFail, "this library needs ONNX Runtime 1.18 or later");
  }
  const bool is_newer = newest >= kNewerApiVersion;
  const Api& api = *base.get_api(is_newer ? kNewerApiVersion : kApiVersion);
  try {
    return api.AddCustomOpDomain(options, domain_for(library, api, is_newer));
  } catch (...) {
    return current_failure(api);
  }
}

}  // namespace opwright::library::onnxruntime
