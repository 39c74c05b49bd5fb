// A body has one rank for each tensor, so this gives `rotate_heads_` a view of either shape.
#include "ops/rotary_embedding_.h"

#include "ops/rotate_heads_.h"

namespace layers::kernels {

template <class T>
void rotary_embedding(const Tensor& positions, const Tensor& query,
                      const std::optional<Tensor>& key, const Tensor& cos_sin) {
  // The body checks each position only when it comes to it, after rotating others.
  if (positions.device().type() == kCPU) {
    const auto position = accessor<const int64_t, 1>(positions);
    for (int64_t i = 0; i < position.size(0); ++i) {
      OPWRIGHT_CHECK(position(i) >= 0 && position(i) < cos_sin.size(0), "position ", position(i),
                     " is outside a table of ", cos_sin.size(0));
    }
  }
  const auto rotate = [&](const Tensor& heads) {
    if (heads.numel() == 0) return;
    rotate_heads_(positions, view(heads, {heads.size(0), -1, cos_sin.size(1)}), cos_sin);
  };
  rotate(query);
  if (key) rotate(*key);
}

}  // namespace layers::kernels
