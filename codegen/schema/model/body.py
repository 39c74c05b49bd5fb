"""The model of `body`, and of the entries that are derived from one."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from ..text.source import NOWHERE, Location

if TYPE_CHECKING:
    from .operator import Operator

# The body of an operator that `opwright.operator` made. Its kernels are built as they are needed.
BUILT_ON_USE = "_built_on_use"
KERNEL_NAMESPACE = "bodies"


class Part(Enum):
    """What an entry computes of a body."""

    VALUE = ""
    TANGENT = "tangent"
    GRADIENT = "backward"
    GRADIENT_TANGENT = "backward_tangent"


@dataclass(frozen=True, slots=True)
class Body:
    """`original` is the entry that the author wrote.

    The derivatives are by the tensors in `inputs`, and of those in `outputs`. `shared` has the
    inputs that lack `...`. A derived entry joins two words of a name with `separator`.
    """

    function: str
    original: Operator = field(compare=False, repr=False)
    part: Part = Part.VALUE
    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    separator: str = "_"
    location: Location = field(default=NOWHERE, compare=False, repr=False)

    def named(self, word: str, names: tuple[str, ...] | list[str]) -> dict[str, str]:
        """What derived entries call something that belongs to each of these tensors.

        An input has a `tangent` and a `gradient`, which may not be `wanted`. An output has a
        `change`, which is its tangent, and a `seed`, which is its gradient.
        """
        return {name: f"{name}{self.separator}{word}" for name in names}

    @property
    def totals(self) -> dict[str, str]:
        """The results that every position adds to, each with its shared input."""
        gradients = {new: old for old, new in self.named("gradient", self.shared).items()}
        return gradients | {
            new: gradients[old] for old, new in self.named("change", [*gradients]).items()
        }

    @property
    def moves(self) -> str:
        """The `bool` argument without which the seeds' tangents count as zeros."""
        return f"seeds{self.separator}move"

    def entry_name(self, part: Part) -> str:
        return f"_{self.original.full_name.replace('.', '_').lstrip('_')}_{part.value}"
