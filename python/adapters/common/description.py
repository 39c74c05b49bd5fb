"""The terms in which the generated `_adapters/operators.py` describes a package's operators."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

# Values by the names that the schema gives them.
Values = dict[str, Any]
# Takes a call's arguments, without those left to their defaults, and gives what it declares.
Target = Callable[[Values], Any]


class Layout(NamedTuple):
    """What meets a contract: dense, in row-major order but for the `innermost` axis."""

    innermost: int = -1
    alignment: int = 1


class Argument(NamedTuple):
    """`type` is spelt as in `int[]?`. A `default` dtype, layout, format or device is its name.

    `dtype` is set where the contract allows only one. `leading` is set for a tensor of a batchable
    operator that has `...`, to how many axes stand before that and how many after.
    """

    name: str
    type: str
    default: Any = None
    written: bool = False
    layout: Layout | None = None
    dtype: str = ""
    on_host: bool = False
    leading: tuple[int, int] | None = None

    @property
    def holds_tensors(self) -> bool:
        return self.type.startswith("Tensor")


class Output(NamedTuple):
    """A result, or the new value of the argument that it `writes`.

    Formulas call it `name`, which is that argument's if nothing returns it, and its gradient
    `gradient`.
    """

    name: str
    type: str = "Tensor"
    gradient: str = "grad"
    writes: str = ""
    leading: tuple[int, int] | None = None


class Formula(NamedTuple):
    """`evaluate(values, xp, operators)` gives a derivative for each target; None means no such.

    The targets of a gradient are arguments, and those of a tangent are outputs. `seeds` are the
    incoming gradients or tangents that it uses, and `saves` the rest: arguments as they were before
    the call, outputs, facts such as "x.shape" and, if it `has_dimensions`, the contract's names.
    """

    targets: tuple[str, ...]
    evaluate: Callable[[Values, Any, Mapping[str, Target]], Any] | None = None
    seeds: tuple[str, ...] = ()
    saves: tuple[str, ...] = ()
    has_dimensions: bool = False


class Autocast(NamedTuple):
    to: str
    result_like: str = ""


class Gufunc(NamedTuple):
    """`dtypes` has, for each tensor argument, what stands for its dtype and those that are allowed.

    It `takes_axis` if one number can say where every tensor's own axis is.
    """

    dtypes: Mapping[str, tuple[str, tuple[str, ...]]]
    takes_axis: bool = False


class Operator(NamedTuple):
    """One overload.

    `outputs` are the written arguments and then the other results; `returns` has the position there
    of each declared return. The extension knows it as the overload `entry`, if that is not its own
    name, which takes the arguments in `out` together and last. If it `broadcasts`, the `...` of its
    tensors need not be equal. If it `is_cast`, its result has the shape of its first argument.
    It is known to be `linear` in those arguments, while the ones listed for each are constant.
    `formula_advice` is what to do about a missing formula, if not to write one.
    """

    full_name: str
    arguments: tuple[Argument, ...]
    outputs: tuple[Output, ...] = ()
    returns: tuple[int, ...] = ()
    entry: str = ""
    out: tuple[str, ...] = ()
    gradients: tuple[Formula, ...] = ()
    tangents: tuple[Formula, ...] = ()
    linear: Mapping[str, tuple[str, ...]] = {}
    formula_advice: str = ""
    batchable: bool = False
    broadcasts: bool = False
    autocast: Autocast | None = None
    is_random: bool = False
    is_cast: bool = False
    gufunc: Gufunc | None = None

    @property
    def name(self) -> str:
        return self.full_name.partition(".")[0]

    def tangent_of(self, argument: str) -> str:
        """What formulas call it, which no argument may be called too."""
        name = f"{argument}_t"
        while any(each.name == name for each in self.arguments):
            name += "_"
        return name

    @property
    def written(self) -> list[str]:
        return [each.writes for each in self.outputs if each.writes]

    @property
    def results(self) -> list[Output]:
        return [each for each in self.outputs if not each.writes]

    @property
    def has_effect(self) -> bool:
        """Whether a compiler must make each call, once, whatever becomes of its outputs."""
        return self.is_random or not self.outputs


class Parameter(NamedTuple):
    """`repeat` is the N of an `int[N]`, which takes a lone int."""

    name: str
    type: str
    repeat: int = 0
    written: bool = False


class Form(NamedTuple):
    """One argument list of a function, and the overload that it calls.

    Given `out`, whose parts are the arguments named in `out`, it calls `out_overload` instead. An
    overload that was generated has no description, and is "" here. `defaults` are those of a
    deprecated form. `spellings` maps other keywords to a parameter. `result_type`
    names the extension's named tuple.
    """

    overload: str
    parameters: tuple[Parameter, ...]
    positional: int
    out: tuple[str, ...] = ()
    out_overload: str = ""
    defaults: Mapping[str, Any] = {}
    spellings: Mapping[str, str] = {}
    deprecation: str = ""
    result_type: str = ""


class Function(NamedTuple):
    """`forms` are in the parser's order.

    `paths`, such as "linalg.norm", are its places in the extension at which every form returns
    the kind of array that it is given.
    """

    name: str
    forms: tuple[Form, ...]
    paths: tuple[str, ...] = ()
