"""What `import opwright` loads, and what it offers."""

from tests.scratch import Scratch


def test_no_framework_and_no_generator_is_imported(tmp_path):
    code = """
        import sys
        before = set(sys.modules)
        import opwright
        opwright.ones(1).to(opwright.float16)
        print(*set(sys.modules) - before)
    """
    loaded = set(Scratch(tmp_path).python(code).split())
    assert "opwright._C" in loaded
    assert not loaded & {"numpy", "torch", "jax", "onnx", "yaml", "jinja2", "opwright.codegen"}


def test_names_are_there_however_they_are_first_asked_for(tmp_path):
    for code in (
        "from opwright import *; print(callable(to))",
        "import opwright; print('to' in dir(opwright))",
        "import opwright; print(opwright.cuda.device_count() >= 0)",
        "import opwright; opwright.to; print(callable(opwright.onnx.export))",
        "import opwright; print(not hasattr(opwright, 'nothing'))",
    ):
        assert Scratch(tmp_path).python(code) == "True"


def test_only_the_extensions_exports_are_offered(tmp_path):
    code = """
        from opwright import *
        import opwright
        print(int("3"), opwright.int, callable(_to_copy), hasattr(opwright, "_set_redirect"))
    """
    assert Scratch(tmp_path).python(code) == "3 opwright.int32 True False"
