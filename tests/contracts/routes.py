"""Makes one call on each route, and describes what came of it in the same terms."""

from typing import NamedTuple

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv, StatelessSymbolicContext
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only


class Refusal(NamedTuple):
    kind: type
    message: str


class Result(NamedTuple):
    shape: tuple
    dtype: torch.dtype
    strides: tuple


def outcome(call, number=int):
    """A Refusal, or a Result or None for each result. `number` gives a symbol its value."""
    try:
        results = call()
    except (ValueError, TypeError, IndexError, NotImplementedError) as error:
        return Refusal(type(error), str(error))
    return describe(results if isinstance(results, tuple) else [results], number)


def describe(results, number=int):
    return [
        t
        if t is None
        else Result(tuple(map(number, t.shape)), t.dtype, tuple(map(number, t.stride())))
        for t in results
    ]


def on_meta(tensor):
    base = torch.empty(tensor.untyped_storage().nbytes() // tensor.itemsize, dtype=tensor.dtype)
    return base.to("meta").as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())


def plain(function, arguments):
    return outcome(lambda: function(**arguments))


def meta(function, arguments):
    return plain(function, tree_map_only(torch.Tensor, on_meta, arguments))


def compiled_meta(package, function, arguments):
    """The package's own Meta tensors reach the entry point itself, and not through PyTorch."""

    def ours(t):
        return package._C._placeholder(
            "meta", tuple(t.shape), t.stride(), t.storage_offset(), t.dtype
        )

    found = plain(function, tree_map_only(torch.Tensor, ours, arguments))
    if isinstance(found, Refusal):
        return found
    return [r and r._replace(dtype=getattr(torch, str(r.dtype).rpartition(".")[2])) for r in found]


def fake(function, arguments):
    with FakeTensorMode(shape_env=ShapeEnv(), static_shapes=True) as mode:
        fakes = tree_map_only(torch.Tensor, mode.from_tensor, arguments)
        return outcome(lambda: function(**fakes), example)


def example(size):
    """None for a size that depends on the data."""
    return size if isinstance(size, int) else size.node.hint


class Trace:
    """A call in which every size and integer that PyTorch allows is a symbol of its own."""

    def __init__(self, function, arguments):
        self.environment = ShapeEnv(duck_shape=False)
        self.mode = FakeTensorMode(shape_env=self.environment)
        self.inputs = tree_map(self._symbolic, arguments)
        self.results = None

        def call():
            self.results = function(**self.inputs)
            return self.results

        with self.mode:
            self.outcome = outcome(call, example)

    def _symbolic(self, value):
        source = ConstantSource(f"input{id(value)}_{len(self.environment.var_to_range)}")
        if isinstance(value, torch.Tensor):
            value = on_storage_alone(value)
            context = StatelessSymbolicContext(dynamic_sizes=[DimDynamic.DYNAMIC] * value.dim())
            return self.mode.from_tensor(value, source=source, symbolic_context=context)
        if type(value) is int:
            symbol = self.environment.create_unspecified_symbol(value, source, DimDynamic.DYNAMIC)
            return self.environment.create_symintnode(symbol, hint=value, source=source)
        return value

    def replay(self, arguments):
        """What the trace gives for another call, or None if a guard would have it traced anew."""
        ours, theirs = _facts(self.inputs), _facts(arguments)
        if len(ours) != len(theirs):
            return None
        pairs = [(_expression(a), b) for a, b in zip(ours, theirs, strict=True)]
        values = {a: b for a, b in pairs if isinstance(a, sympy.Symbol) and type(b) is int}
        environment = self.environment
        conditions = [guard.expr for guard in environment.guards]
        conditions += [
            a.expr for each in environment.deferred_runtime_asserts.values() for a in each
        ]
        if any(value not in environment.var_to_range[symbol] for symbol, value in values.items()):
            return None
        values = {symbol: sympy.Integer(value) for symbol, value in values.items()}
        if any((a.xreplace(values) if isinstance(a, sympy.Basic) else a) != b for a, b in pairs):
            return None
        try:
            if not all(each.xreplace(values) for each in conditions):
                return None
        except ZeroDivisionError:
            return None
        results = self.results if isinstance(self.results, tuple) else [self.results]
        return describe(results, lambda n: int(sympy.sympify(_expression(n)).xreplace(values)))


def on_storage_alone(tensor):
    """The same view with no base, whose sizes would be further symbols."""
    view = tensor.untyped_storage(), tensor.storage_offset(), tensor.shape, tensor.stride()
    with torch._C._DisableTorchDispatch():
        return torch.empty(0, dtype=tensor.dtype).set_(*view)


def _expression(value):
    return value.node._expr if isinstance(value, torch.SymInt) else value


def _facts(arguments):
    facts = []
    for name, value in arguments.items():
        facts.append(name)
        for t in tree_leaves(value):
            is_tensor = isinstance(t, torch.Tensor)
            facts += (
                [t.dtype, *t.shape, "strides", *t.stride(), t.storage_offset()]
                if is_tensor
                else [t]
            )
    return facts


def compiled(function, **options):
    torch.compiler.reset()
    return torch.compile(function, fullgraph=True, **{"backend": "aot_eager", **options})


def everywhere(function, **arguments):
    """The outcome of a call, which must be the same on every route."""
    expected = plain(function, arguments)
    assert meta(function, arguments) == expected
    assert fake(function, arguments) == expected
    assert Trace(function, arguments).outcome == expected
    return expected
