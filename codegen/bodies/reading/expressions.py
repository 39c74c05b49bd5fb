"""Evaluates the expressions of one function, building the tree as it goes."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from ...schema.text.diagnostics import did_you_mean
from ..tree.builder import OPERATORS
from ..tree.dtypes import BOOL, FALSE, constant
from ..tree.nodes import Value
from . import array_functions, folds, library, number_functions, views
from .formulas import BINARY, UFUNCS
from .low_bits import masked
from .modules import Constant, Helper, Module, from_prelude, is_known
from .numbers import literal
from .objects import (
    IS_NONE,
    IS_SET,
    UNASSIGNED,
    ArrayLike,
    DType,
    Items,
    Library,
    List,
    Maybe,
    Number,
    Record,
    View,
    as_integer,
    as_number,
    describe,
)
from .promotion import computed
from .refusals import AlreadyRefusedError, RefusalError
from .subscripts import Subscripts
from .variables import ABSENT, Variable, views_in

if TYPE_CHECKING:
    from .reader import Reader

REFUSED: Any = object()
_MOST_REPEATED = 64
_AS_A_LOOP = "write a loop, or an array expression"
_NOT_SUPPORTED: dict[type, tuple[str, str]] = {
    ast.ListComp: ("a comprehension", _AS_A_LOOP),
    ast.SetComp: ("a comprehension", _AS_A_LOOP),
    ast.DictComp: ("a comprehension", _AS_A_LOOP),
    ast.GeneratorExp: ("a generator", _AS_A_LOOP),
    ast.Lambda: ("a lambda", "define a helper at the top level of the module"),
    ast.Dict: ("a dict", "use variables, a tuple or an array"),
    ast.Set: ("a set", "use a tuple or an array"),
    ast.JoinedStr: ("an f-string", "a message must be literal text"),
    ast.NamedExpr: ("':='", "assign in a statement of its own"),
    ast.Starred: ("'*' here", "name each item"),
}


class Expressions:
    def __init__(self, reader: Reader, module: Module, own_names: set[str]) -> None:
        self.reader, self.module, self.own_names = reader, module, own_names
        self.a, self.n, self.b = reader.arrays, reader.arrays.n, reader.arrays.b
        self.variables: dict[str, Any] = {}

    def evaluate(self, node: ast.expr) -> Any:
        thing = self.maybe(node)
        return self.present(thing, ast.unparse(node)) if isinstance(thing, Maybe) else thing

    def present(self, thing: Maybe, name: str) -> Any:
        self.n.check(
            self.b.apply("equal", thing.state, constant(IS_SET)), "Type", f"{name} is None"
        )
        return thing.value

    def maybe(self, node: ast.expr) -> Any:
        """As `evaluate`, for a place where None is allowed."""
        with self.reader.at(self.module, node):
            if not (method := getattr(self, f"_{type(node).__name__.lower()}", None)):
                what, hint = _NOT_SUPPORTED.get(type(node), ("this expression", ""))
                raise RefusalError(f"a body cannot have {what}", hint)
            thing = method(node)
        for view in views_in(thing):
            self.a.memory.hold(view)
        return thing

    def in_order(
        self, nodes: Sequence[ast.expr], evaluate: Callable[[ast.expr], Any] | None = None
    ) -> list[Any]:
        """Array expressions are computed before any later one that may write to their arrays."""
        things: list[Any] = []
        for node in nodes:
            if things and self.may_write(node):
                things = list(map(self.a.settled, things))
            if not isinstance(node, ast.Starred):
                things.append((evaluate or self.evaluate)(node))
            elif isinstance(items := self.evaluate(node.value), tuple):
                things += items
            else:
                raise RefusalError(f"'*' needs a tuple, not {describe(items)}", "name each item")
        return things

    def condition(self, node: ast.expr) -> Value:
        if isinstance(node, ast.BoolOp):
            tests = [partial(self._truth_of, each) for each in node.values]
            return self.n.truth(self._connect(tests, isinstance(node.op, ast.And)))
        with self.reader.at(self.module, node):
            return self._truth(self.maybe(node))

    def operate(self, operator: ast.AST, *operands: Any) -> Any:
        op = OPERATORS[type(operator)]
        if isinstance(operator, ast.MatMult):
            return folds.matrix_product(self.a, *map(self.a.of, operands))
        if op == "add" and all(isinstance(each, tuple) for each in operands):
            return type(operands[0])(operands[0] + operands[1])
        if op == "multiply" and isinstance(operands[0], tuple) and isinstance(operands[1], Number):
            return _repeated(*operands)
        if not any(isinstance(e, ArrayLike) for e in operands) and any(
            isinstance(e, tuple) for e in operands
        ):
            raise RefusalError(
                "a body has no arithmetic on tuples or lists", "use np.array() or np.full()"
            )
        return self.a.map(partial(self.n.apply, op), *operands)

    def subscripts(self, node: ast.Subscript) -> Subscripts:
        return Subscripts(self.a, ast.unparse(node.value)[:60])

    def owner_and_key(self, node: ast.Subscript) -> tuple[Any, Any]:
        """`x.flat[i]` is an element of `x` itself, whatever its strides."""
        if not (isinstance(node.value, ast.Attribute) and node.value.attr == "flat"):
            owner, key = self.in_order([node.value, node.slice])
            return owner, key
        given, key = self.in_order([node.value.value, node.slice])
        array = self.a.of(given)
        if isinstance(key, Number):
            return array, self.subscripts(node).unravelled(array, key)
        return views.merged(self.a, array, owner_of_copy=views.SCATTERED), key

    def _truth_of(self, node: ast.expr) -> Number:
        return Number(self.condition(node), "boolean")

    def _truth(self, thing: Any) -> Value:
        if isinstance(thing, Maybe):
            is_set = self.b.apply("equal", thing.state, constant(IS_SET))
            return self.b.apply("bitwise_and", is_set, self._truth(thing.value))
        if thing is None or isinstance(thing, tuple | str):
            return constant(bool(thing), BOOL)
        is_single = isinstance(thing, ArrayLike) and not thing.shape
        return self.n.truth(self.a.element(thing, ()) if is_single else thing)

    def _choose(self, test: Value, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if test.is_constant:
            return (then if test.detail else otherwise)()
        chosen = Variable(self.a, "<choice>", is_always_set=True)
        self.b.branch(test, lambda: chosen.assign(then()), lambda: chosen.assign(otherwise()))
        return chosen.read()

    def _connect(self, operands: Sequence[Callable[[], Any]], is_and: bool) -> Any:
        """`and` or `or`, which evaluate no more than they must."""
        thing = operands[0]()
        for operand in operands[1:]:
            truth = self._truth(thing)
            is_bool = isinstance(thing, Number) and thing.value.dtype == BOOL
            kept = Number(constant(not is_and, BOOL), thing.type) if is_bool else thing
            arms = (operand, partial(lambda value: value, kept))
            thing = self._choose(truth, *(arms if is_and else arms[::-1]))
        return thing

    def may_write(self, node: ast.expr) -> bool:
        return any(self._may_write(each) for each in ast.walk(node) if isinstance(each, ast.Call))

    def _may_write(self, call: ast.Call) -> bool:
        """Only a library's function or a method is known not to, unless it is given an `out`."""
        name = getattr(call.func, "attr", getattr(call.func, "id", ""))
        has_out = name in UFUNCS and len(call.args) > 1 + (name in BINARY)
        if has_out or any(each.arg == "out" for each in call.keywords):
            return True
        root = call.func
        while isinstance(root, ast.Attribute):
            root = root.value
        if not isinstance(root, ast.Name) or root.id in self.variables:
            return root is call.func
        return root.id not in self.own_names and isinstance(
            self.module.lookup(root.id), Helper | Module | Constant
        )

    def _global(self, found: Any) -> Any:
        if isinstance(found, Constant):
            return self.reader.constant(found)
        return library.meaning(found) if isinstance(found, Library) else found

    def _constant(self, node: ast.Constant) -> Any:
        return literal(node.value) if isinstance(node.value, int | float | complex) else node.value

    def _name(self, node: ast.Name) -> Any:
        name = node.id
        if name not in self.variables and name not in self.own_names:
            if found := self.module.lookup(name):
                return self._global(found)
            if hasattr(builtins, name):
                return Library(f"builtins.{name}")
            raise RefusalError(f"unknown name '{name}'", did_you_mean(name, [*self.variables]))
        thing = self.variables.get(name, ABSENT)
        thing = thing.read() if isinstance(thing, Variable) else thing
        if thing is REFUSED:
            raise AlreadyRefusedError
        if thing is ABSENT:
            raise RefusalError(
                f"'{name}' is used before it is assigned",
                "give it a value before the loop or branch",
            )
        if not isinstance(thing, Maybe):
            return thing
        is_assigned = self.b.apply("not_equal", thing.state, constant(UNASSIGNED))
        self.n.check(is_assigned, "Runtime", f"'{name}' is used before it is assigned")
        return thing if thing.can_be_none else thing.value

    def _tuple(self, node: ast.Tuple) -> tuple[Any, ...]:
        return tuple(self.in_order(node.elts))

    def _list(self, node: ast.List) -> List:
        return List(self.in_order(node.elts))

    def _slice(self, node: ast.Slice) -> slice:
        return slice(
            *(each and self.evaluate(each) for each in (node.lower, node.upper, node.step))
        )

    def _binop(self, node: ast.BinOp) -> Any:
        if low_bits := masked(self, node):
            return low_bits
        return self.operate(node.op, *self.in_order([node.left, node.right]))

    def _unaryop(self, node: ast.UnaryOp) -> Any:
        if isinstance(node.op, ast.Not):
            return Number(self.b.apply("invert", self.condition(node.operand)), "boolean")
        return self.operate(node.op, self.evaluate(node.operand))

    def _boolop(self, node: ast.BoolOp) -> Any:
        return self._connect(
            [partial(self.maybe, e) for e in node.values], isinstance(node.op, ast.And)
        )

    def _ifexp(self, node: ast.IfExp) -> Any:
        arms = (partial(self.maybe, each) for each in (node.body, node.orelse))
        return self._choose(self.condition(node.test), *arms)

    def _compare(self, node: ast.Compare) -> Any:
        if isinstance(node.ops[0], ast.Is | ast.IsNot) and len(node.ops) == 1:
            things = self.maybe(node.left), self.maybe(node.comparators[0])
            return self._negated(self._is_none(*things), isinstance(node.ops[0], ast.IsNot))
        first, second = self.in_order([node.left, node.comparators[0]])

        def compare(position: int, left: Any, right: Any) -> Any:
            result = self._comparison(node.ops[position], left, right)
            if position + 1 == len(node.ops):
                return result
            rest = node.comparators[position + 1]
            return self._connect(
                [lambda: result, lambda: compare(position + 1, right, self.evaluate(rest))], True
            )

        return compare(0, first, second)

    def _is_none(self, first: Any, second: Any) -> Value:
        if first is not None and second is not None:
            raise RefusalError("a body can use 'is' only with None", "use ==")
        other = first if second is None else second
        if isinstance(other, Maybe):
            return self.b.apply("equal", other.state, constant(IS_NONE))
        return constant(other is None, BOOL)

    def _comparison(self, operator: ast.cmpop, left: Any, right: Any) -> Any:
        if isinstance(operator, ast.In | ast.NotIn):
            return self._negated(self._contains(right, left), isinstance(operator, ast.NotIn))
        if type(operator) not in OPERATORS:
            raise RefusalError("a body can use 'is' only once in a comparison", "use 'and'")
        is_numeric = any(isinstance(each, Number | ArrayLike) for each in (left, right))
        if is_numeric or not isinstance(operator, ast.Eq | ast.NotEq):
            return self.operate(operator, left, right)
        if isinstance(left, tuple) and isinstance(right, tuple):
            tests = (
                self.n.truth(self._comparison(ast.Eq(), *e)) for e in zip(left, right, strict=False)
            )
            are_alike = type(left) is type(right) and len(left) == len(right)
            same = reduce(partial(self.b.apply, "bitwise_and"), tests, constant(are_alike, BOOL))
        elif isinstance(left, DType) or isinstance(right, DType):
            same = constant(
                number_functions.dtype_of(left) == number_functions.dtype_of(right), BOOL
            )
        else:
            same = constant(left == right, BOOL)
        return self._negated(same, isinstance(operator, ast.NotEq))

    def _contains(self, items: Any, item: Any) -> Value:
        if isinstance(items, ArrayLike | Items):
            equal = self.a.of(self.operate(ast.Eq(), items, as_number(item)))
            return folds.truth_of(self.a, equal, "bitwise_or").value
        if not isinstance(items, tuple):
            raise RefusalError(f"'in' needs a tuple, a range or an array, not {describe(items)}")
        tests = (self.n.truth(self._comparison(ast.Eq(), item, each)) for each in items)
        return reduce(partial(self.b.apply, "bitwise_or"), tests, FALSE)

    def _negated(self, truth: Value, is_negated: bool) -> Number:
        return Number(self.b.apply("invert", truth) if is_negated else truth, "boolean")

    def _attribute(self, node: ast.Attribute) -> Any:
        owner, name = self.evaluate(node.value), node.attr
        if isinstance(owner, Library) and not owner.bound:
            return library.meaning(Library(f"{owner.name}.{name}"))
        if isinstance(owner, Module) and (found := owner.modules.member(owner.name, name)):
            return self._global(found)
        if isinstance(owner, Record) and name in owner.fields:
            return owner.fields[name]
        if isinstance(owner, DType) and name == "type":
            return owner
        if isinstance(owner, DType) and name == "kind":
            return computed(owner.name)[0]
        if not isinstance(owner, Number | ArrayLike):
            raise RefusalError(f"{describe(owner)} has no '{name}' that a body can use")
        if name in ("real", "imag"):
            return number_functions.part_of(int(name == "imag"), self.a, owner)
        if (found := array_functions.attribute(self.a, owner, name)) is not None:
            return found
        method = library.meaning(Library(f"numpy.{name}", (owner,)))
        if not (isinstance(method, Library) and is_known(method)):
            raise library.unknown(Library(f"numpy.{name}", (owner,)))
        return method

    def _subscript(self, node: ast.Subscript) -> Any:
        owner, key = self.owner_and_key(node)
        if isinstance(owner, ArrayLike):
            return self.subscripts(node).read(self.a.settled(owner), key)
        if not isinstance(owner, tuple):
            raise RefusalError(f"{describe(owner)} cannot be indexed")
        if isinstance(key, slice):
            return _sliced(owner, key)
        index = self.n.index(key)
        if owner and not index.is_constant:
            return self._item_of(node, owner, key)
        if not owner or index.detail not in range(-len(owner), len(owner)):
            raise RefusalError(f"this index is out of range for {describe(owner)}")
        return owner[index.detail]

    def _item_of(self, node: ast.Subscript, items: tuple[Any, ...], key: Any) -> Any:
        """An item of a tuple that is chosen as the body runs."""
        places = array_functions.FUNCTIONS["numpy.arange"](self.a, literal(len(items)))
        place = self.n.index(self.subscripts(node).read(self.a.copy(places), key))
        chosen = Variable(self.a, "<item>", items[0])
        for position, each in enumerate(items[1:], 1):
            self.b.branch(
                self.b.apply("equal", place, constant(position)), partial(chosen.assign, each)
            )
        return chosen.read()

    def _call(self, node: ast.Call) -> Any:
        if any(each.arg is None for each in node.keywords):
            raise RefusalError("a body cannot have '**' in a call", "name each argument")
        callee = self.evaluate(node.func)
        evaluate = self.maybe if isinstance(callee, Helper) else self.evaluate
        things = self.in_order([*node.args, *(each.value for each in node.keywords)], evaluate)
        count = len(things) - len(node.keywords)
        keywords = {
            str(e.arg): thing for e, thing in zip(node.keywords, things[count:], strict=True)
        }
        if isinstance(callee, Library) and (helper := from_prelude(callee)):
            things, count = [*callee.bound, *things], len(callee.bound) + count
            callee = helper
        if isinstance(callee, Helper):
            call = self.reader.call_elementwise if callee.is_elementwise else self.reader.call
            return call(callee, things[:count], keywords)
        if isinstance(callee, Library):
            return library.call(self.a, callee, things[:count], keywords)
        if isinstance(callee, DType) and len(things) == count == 1:
            if isinstance(things[0], View) and things[0].type == callee.name:
                return things[0]
            return number_functions.construct(self.a, callee, things[0])
        raise RefusalError(f"{describe(callee)} cannot be called like this")


def _repeated(items: tuple[Any, ...], times: Number) -> tuple[Any, ...]:
    if not times.value.is_constant or len(items) * times.value.detail > _MOST_REPEATED:
        raise RefusalError(
            f"a body repeats a tuple or a list only to a fixed {_MOST_REPEATED} items or fewer",
            "use np.full()",
        )
    return type(items)(items * as_integer(times, "the number of times"))


def _sliced(items: tuple[Any, ...], key: slice) -> tuple[Any, ...]:
    bounds = (key.start, key.stop, key.step)
    start, stop, step = (each and as_integer(each, "a tuple's slice") for each in bounds)
    if step == 0:
        raise RefusalError("a slice's step cannot be zero")
    return type(items)(items[start:stop:step])
