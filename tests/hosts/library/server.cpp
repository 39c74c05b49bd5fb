// Runs an AOTInductor package with no Python: `server <library> <package>`.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/ones.h>
#include <dlfcn.h>
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>

#include <iostream>

int main(int /*count*/, char** arguments) {
  if (dlopen(arguments[1], RTLD_NOW) == nullptr) return 1;
  torch::inductor::AOTIModelPackageLoader model(arguments[2]);
  for (const at::Tensor& output : model.run({at::arange(1.0, 5.0), at::ones({4})})) {
    for (int64_t i = 0; i < output.numel(); ++i) std::cout << output.data_ptr<float>()[i] << ' ';
    std::cout << '\n';
  }
  try {
    torch::jit::Stack stack{at::ones({4}), at::ones({2}), c10::IValue(), 1.0};
    c10::Dispatcher::singleton().findSchemaOrThrow("deployed::scale", "").callBoxed(stack);
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
  }
}
