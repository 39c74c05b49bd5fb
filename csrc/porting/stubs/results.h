// For the kernel of a ported operator that has a contract.
#pragma once

#include "opwright/porting/stubs/value.h"

namespace opwright::aten::internal {

// Copies what the library returned into the results that the contract describes.
inline void store_results(const char* name, const Value& returned, TensorList results) {
  const auto tensors =
      results.size() == 1 ? std::vector{returned.as<Tensor>()} : returned.as<std::vector<Tensor>>();
  TORCH_CHECK(tensors.size() == results.size(), name, " returned ", tensors.size(), " results");
  for (size_t i = 0; i < results.size(); ++i) {
    const Tensor& given = tensors[i];
    TORCH_CHECK(given.is_same_size(results[i]) && given.dtype() == results[i].dtype(), name,
                " returned ", given.dtype(), given.sizes(), " where its contract has ",
                results[i].dtype(), results[i].sizes());
    results[i].copy_(given);
  }
}

}  // namespace opwright::aten::internal
