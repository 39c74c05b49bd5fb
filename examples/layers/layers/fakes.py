"""What PyTorch's compiler needs to know beyond the contracts. `layers.torch` imports this."""

import torch


@torch.library.register_fake("layers::nms")
def _nms(boxes: torch.Tensor, scores: torch.Tensor, iou_threshold: float) -> torch.Tensor:
    kept = torch.library.get_ctx().new_dynamic_size()
    torch._check(kept <= boxes.shape[0])
    return boxes.new_empty(kept, dtype=torch.int64)
