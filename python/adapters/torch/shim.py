"""Takes over from lib<package>.so, if the program loaded that before it imported the package."""

import torch

from .values import PACKAGE


def take_over(namespace: str, schema: str) -> bool:
    """Whether the library has defined the operator. If so, it has now withdrawn its kernels."""
    name = f"_hand_over_{PACKAGE.replace('.', '_')}"
    hand_over = getattr(getattr(torch.ops, namespace), name, None)
    return bool(hand_over and hand_over(schema))
