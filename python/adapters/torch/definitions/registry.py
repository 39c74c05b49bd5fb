"""What a package has defined in `torch.ops`."""

import torch

from ...common.description import Target
from ..schemas import NAMESPACE
from .operator import Operator


class Registry:
    """Each mapping goes by an overload's full name.

    `failures` has the reason for each overload that this version of PyTorch would not take.
    `replacements` stand in for a `torch_fallback`, and come from the package's `fakes.py`.
    `twins` are what `torch.compile` calls in place of an overload when a float varies.
    """

    def __init__(self) -> None:
        self.handle = torch.library.Library(NAMESPACE, "FRAGMENT")
        self.operators: dict[str, Operator] = {}
        self.failures: dict[str, str] = {}
        self.replacements: dict[str, Target] = {}
        self.twins: dict[str, Target] = {}
