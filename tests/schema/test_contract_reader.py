"""`dtypes`, `tensors`, `requires`, `elementwise` and `backward`."""

import operator
import random

import pytest

from codegen.schema.model.expression import Binary, Call, Constant, Name, Role, Unary
from codegen.schema.model.shape import Wildcard
from tests.schema.reading import assert_faults, read

FUNC = """\
- func: f(Tensor x, Tensor y, Tensor? bias, int k, int[] sizes, float eps, str mode) -> Tensor
  dtypes: {T: [float32, half]}
"""
OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv,
    "%": operator.mod, "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
FUNCTIONS = {"min": min, "max": max, "ceil_div": lambda a, b: -(-a // b)}


def entry(x="T[n, d]", result="T[n]", rest="", **others):
    lines = "".join(f"    {k}: {v}\n" for k, v in {"x": x, **others, "result": result}.items())
    return f"{FUNC}  tensors:\n{lines}  {rest}\n"


def evaluate(node, values):
    if isinstance(node, Constant):
        return node.value
    if isinstance(node, Name):
        return values[node.name]
    if isinstance(node, Unary):
        operand = evaluate(node.operand, values)
        return -operand if node.operator == "-" else not operand
    left = evaluate(node.left, values)
    if isinstance(node, Binary) and node.operator in ("and", "or"):
        return left if bool(left) == (node.operator == "or") else evaluate(node.right, values)
    apply = OPERATORS[node.operator] if isinstance(node, Binary) else FUNCTIONS[node.function]
    return apply(left, evaluate(node.right, values))


def random_number(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(["n", "d", "k", "2", "7"])
    a, b = random_number(rng, depth - 1), random_number(rng, depth - 1)
    forms = [f"{a} {rng.choice('+-*')} {b}", f"{a} // 3", f"{a} % 5", f"({a})", f"-{a}"]
    return rng.choice([*forms, f"min({a}, {b}, 4)", f"ceil_div({a}, 3)"])


def random_condition(rng):
    def comparison():
        links = [f" {rng.choice(['<', '>=', '==', '!='])} {random_number(rng, 1)}" for _ in "ab"]
        return (
            "not " * rng.randrange(2) + random_number(rng, 2) + "".join(links[: rng.randrange(3)])
        )

    return comparison() + "".join(f" {rng.choice(['and', 'or'])} {comparison()}" for _ in "ab")


def test_expressions_mean_what_python_means():
    rng = random.Random(0)
    texts = [random_condition(rng) for _ in range(300)]
    [parsed] = read(entry(rest="requires:\n" + "".join(f"    - '{text}'\n" for text in texts)))
    for text, requirement in zip(texts, parsed.contract.requires, strict=True):
        for _ in range(5):
            values = {name: rng.randint(-4, 6) for name in "ndk"}
            assert evaluate(requirement.expression, values) == bool(eval(text, FUNCTIONS | values))


def test_names_and_literals_are_the_schemas_where_python_would_differ():
    [parsed] = read("""
        - func: f(int from, int if, int in, str mode) -> ()
          requires: ['(from if in else if) == 010', 'mode == "\\303\\251"']
    """)
    first, second = (each.expression for each in parsed.contract.requires)
    assert (first.left.then.name, first.left.otherwise.name) == ("from", "if")
    assert (first.right, second.right) == (Constant(10), Constant("é"))


@pytest.mark.parametrize(
    ("x", "y", "sizes", "expected"),
    [
        ("T[..., n]", "T[_]", {"x": (9, 8, 5)}, {"n": 5}),
        ("T[2 * n + 1]", "T[_]", {"x": (9,)}, {"n": 4}),
        ("T[20 - (n + k) * 2]", "T[_]", {"x": (6,)}, {"n": 4}),
        ("T[n * d]", "T[*sizes, d]", {"x": (12,), "y": (1, 4)}, {"d": 4, "n": 3}),
        (
            "T[a, b * n]",
            "T[b, a * e]",
            {"x": (2, 15), "y": (3, 8)},
            {"a": 2, "b": 3, "n": 5, "e": 4},
        ),
    ],
)
def test_bindings_recover_each_name_from_the_sizes(x, y, sizes, expected):
    [parsed] = read(entry(x, y=y))
    values = {"k": 3}
    for binding in parsed.contract.bindings:
        [solution] = binding.solutions
        size = sizes[binding.tensor][solution.axis] - evaluate(solution.offset, values)
        values[binding.name] = size // evaluate(solution.scale, values)
    assert values == {"k": 3} | expected


def test_a_name_is_taken_from_where_it_stands_alone_in_a_required_tensor():
    [parsed] = read(entry("T[k * n, m] | T[k * n]", y="T[n]", bias="T[n, m]"))
    bindings = [
        (b.name, b.tensor, [s and s.axis for s in b.solutions]) for b in parsed.contract.bindings
    ]
    assert bindings == [("n", "y", [0]), ("m", "x", [1, None]), ("m", "bias", [1])]


def test_modifiers_and_dtype_aliases_reach_the_model():
    [parsed] = read(entry("T[n, d] strides(_, 1) aligned(16) cpu", "long[?, n]"))
    [x], [result] = parsed.contract.arguments, parsed.contract.results
    assert (x.strides[0], x.strides[1].expression, x.aligned, x.cpu) == (
        None,
        Constant(1),
        16,
        True,
    )
    assert parsed.contract.dtypes_of(x.shapes[0]) == {"float32", "float16"}
    assert (result.shapes[0].dtype.name, result.is_data_dependent) == ("int64", True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (entry("«U»[n]"), "unknown dtype 'U'"),
        (entry("T«»"), "expected '['"),
        (entry("T[n] «contigous»"), "did you mean 'contiguous'?"),
        (entry("T[n] cpu «cpu»"), "duplicate modifier"),
        (entry("T[n] «zeroed»"), "only a result"),
        (entry("T[n] aligned(«12»)"), "power of two"),
        (entry("T[n] strides«(1, 1)»"), "do not fit"),
        (entry("T[n] strides(«s»)"), "'s' is never bound"),
        (entry("T[n, «?»]"), "only a result's size"),
        (entry("T[n, «-1»]"), "cannot be negative"),
        (entry("T[n, «eps»]"), "must be an integer"),
        (entry("T[n, «sizes»]"), "unpack it with '*'"),
        (entry("T[n, *«k»]"), "needs an 'int[]'"),
        (entry("«T[..., n, ...]»"), "only one '...'"),
        (entry("T[n, «d» // 2]"), "'d' is never bound"),
        (entry("T[n, «d» * d]"), "'d' is never bound"),
        (entry("T[n, «n»[0]]"), "cannot be indexed"),
        (entry("T[n, «n / 2»]"), "use '//'"),
        (entry("T[n, n «**» 2]"), "multiply instead"),
        (entry("T[rows]", "T[«row»]"), "did you mean 'rows'?"),
        (entry(result="T[«...», n]"), "'...' is never bound"),
        (entry(result="T[«_»]"), "cannot be '_'"),
        (entry(result="T[n] «|» T[d]"), "one shape"),
        (entry(result="«qint8[n]»"), "quantized"),
        (entry(result="T[«m»]", bias="T[m]"), "not bound in every call"),
        (entry(**{"«baas»": "T[n]"}), "did you mean 'bias'?"),
        (entry(**{"«k»": "T[n]"}), "not a single tensor"),
        (FUNC + "  «tensors»: {x: 'T[n]'}", "lacks the result 'result'"),
        (entry("int8[n]").replace("{T:", "{«T»:"), "'T' is never bound"),
        (entry().replace("half", "«flaot16»"), "did you mean 'float16'?"),
        ("- func: f(Tensor x) -> Tensor\n  dtypes: {«T»: [half]}", "'T' is never bound"),
        (entry().replace("half", "«float»"), "duplicate dtype"),
        (entry().replace("T: [float32, half]", "'T, C': [«[half]»]"), "expected 2 dtypes"),
        (entry(rest="requires: «n > 0»"), "must be a list"),
        (entry(rest="requires: [«epss» > 0]"), "did you mean 'eps'?"),
        (entry(rest="requires: [«abs»(n) > 0]"), "unknown function 'abs'"),
        (entry(rest="requires: [«max(n)» > 0]"), "two or more"),
        (entry(rest="requires: [«mode > 0»]"), "cannot compare 'str' > 'int'"),
        (entry(rest="requires: [«x» + 1 > 0]"), "cannot be applied to 'Tensor'"),
        (entry(rest="requires: [«(n or 1)» + 1 > 0]"), "cannot be applied"),
        (entry(rest="requires: [n «=» 1]"), "'=='"),
        (entry(rest="requires: [«bias»]"), "compare it with None"),
    ],
)
def test_a_faulty_contract_is_reported_at_the_fault(text, words):
    assert_faults(text, words)


def test_a_variable_can_be_fixed_by_its_partner():
    text = entry("T[n]", "C[n]").replace("T: [float32, half]", "'T, C': [[half, float], [{}, int]]")
    assert read(text.replace("{}", "int8"))
    assert_faults(text.replace("{}", "half").replace("'T, C'", "«'T, C'»"), "'C' is never bound")


def test_an_elementwise_operator_lists_every_tensor():
    [parsed] = read("""
        - func: less(Tensor a, Tensor b) -> Tensor
          dtypes: {T: [float32]}
          tensors: {result: "bool[...]"}
          elementwise: less
    """)
    specs = (*parsed.contract.arguments, *parsed.contract.results)
    assert [(each.name, each.shapes[0].dtype.name) for each in specs] == [
        ("a", "T"), ("b", "T"), ("result", "bool")
    ]  # fmt: skip
    assert {each.shapes[0].dimensions for each in specs} == {(Wildcard.LEADING,)}


@pytest.mark.parametrize(
    ("func", "rest", "words"),
    [
        ("f(Tensor x, str «s») -> Tensor", "", "cannot take 'str'"),
        ("«f»(Tensor x) -> (Tensor, Tensor)", "", "one new tensor"),
        ("«f»(Tensor(a!) x) -> Tensor", "", "one new tensor"),
        ("f(Tensor x) -> Tensor", "dispatch: {CPU: «k»}", "generates the CPU kernel"),
        ("f(Tensor(a!) x) -> ()", "tensors: {x: «'T[n]'»}", "'dtype[...]'"),
    ],
)
def test_what_elementwise_cannot_generate_is_refused(func, rest, words):
    assert_faults(f"- func: {func}\n  dtypes: {{T: [half]}}\n  elementwise: g\n  {rest}", words)


CALLEES = """
- func: back(Tensor grad, Tensor x, *, float eps=0) -> (Tensor, Tensor)
- func: scale.int(Tensor t, int by) -> Tensor
- func: scale.sizes(Tensor t, int[] by) -> Tensor
"""


def test_a_formula_is_matched_to_an_overload_with_its_names_resolved():
    formulas = "\n    x, y: back(x=result, grad=scale(grad, [n, 1]))\n    bias: non_differentiable"
    pair, none = read(entry(rest=f"backward:{formulas}") + CALLEES)[0].backward
    assert (pair.arguments, none.arguments, none.formula) == (("x", "y"), ("bias",), None)
    (first, inner), second = pair.formula.arguments
    assert (first, second) == ("grad", ("x", Name("result", Role.RESULT)))
    assert isinstance(inner, Call)
    assert (inner.overload, inner.arguments[0]) == ("sizes", ("t", Name("grad", Role.GRADIENT)))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("x: «scal»(grad, k)", "did you mean 'scale'?"),
        ("x: «scale.size»(grad, k)", "did you mean 'scale.sizes'?"),
        ("x: scale(«grad0», k)", "did you mean 'grad'?"),
        ("x: scale(grad, «eps»)", "needs 'int by', not 'float'"),
        ("x: scale(grad«)»", "lacks the argument 'by'"),
        ("x, y: back(grad, x, «eps»)", "takes 2 positional arguments"),
        ("x, y: back(grad, x, grad=«y»)", "given twice"),
        ("x, y: back(grad, x, ep=«1»)", "did you mean 'eps'?"),
        ("x: «back(grad, x)»", "gives 2 gradients"),
        ("x, y: «-grad * eps»", "gives 1 of the 2"),
        ("x: «k»", "must be 'Tensor'"),
        ("«k»: grad", "has no gradient"),
        ("x: grad\n    y, «x»: back(grad, x)", "duplicate gradient"),
    ],
)
def test_a_faulty_formula_is_reported_at_the_fault(formula, words):
    assert_faults(entry(rest=f"backward:\n    {formula}") + CALLEES, words)
