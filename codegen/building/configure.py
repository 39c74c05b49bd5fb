"""The step that CMake runs: generates a project's code and tells CMake what to build from it."""

import argparse
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ..cli import exit_status
from ..errors import fault
from ..generate import generate_files
from ..lowering.library.exports import c_prefix
from ..output import plan_update, refuse_to_hide
from ..paths import ADAPTERS, ROOT, TEMPLATES
from ..project import Project, load_project
from .source_plan import plan_for_sources


def main() -> int:
    """Run for one call of ``opwright_add_extension``, in the folder of its CMakeLists.txt."""
    parser = argparse.ArgumentParser()
    for option in ("--target", "--plan", "--top", "--binary", "--generated", "--in-place"):
        parser.add_argument(option, required=True)
    parser.add_argument("--schemas", nargs="*")
    parser.add_argument("--sources", nargs="*", type=Path)
    return exit_status(lambda: _configure(parser.parse_args()))


def _configure(options: argparse.Namespace) -> int:
    here = Path.cwd()
    is_project = any((here / name).exists() for name in ("pyproject.toml", "native_functions.yaml"))
    root = Path() if is_project else Path(options.top)
    project = load_project(root, name=options.target).with_schemas(options.schemas)
    project = replace(project, listed_sources=tuple(options.sources))
    files = generate_files(project)

    binary = Path(options.binary)
    in_place = options.in_place.upper() in ("1", "ON", "TRUE", "YES")
    generated = root / "generated" if in_place else binary / "generated" / project.package
    generated = Path(options.generated or generated).absolute()
    package_dir = project.package_dir if in_place else binary / "python" / project.package_path
    beside = _under("package/", files)
    library = f"lib{c_prefix(project.package)}.so"
    if project.library:
        _refuse_to_replace(project.package_dir / library)
    if in_place:
        for extension in project.package_dir.glob("_C.*so"):
            _refuse_to_replace(extension)
    else:
        refuse_to_hide(project.package_dir, beside)
    updates = (plan_update(generated, files), plan_update(package_dir, beside, authors=in_place))
    if updates[1]:  # If the build then fails, old binaries must not meet the new Python or header.
        for extension in package_dir.glob("_C.*so"):
            extension.unlink()
        if project.library:
            (package_dir / library).unlink(missing_ok=True)
    for update in updates:
        update.apply()
    if not in_place:
        source, staged = project.package_dir, package_dir
        for _ in project.package_path.parts:
            _link_authors_files(source, staged, library if project.library else "")
            source, staged = source.parent, staged.parent

    # The other C++ files are parts, which these units include.
    units = [generated / "units" / name for name in _under("units/", files)]
    plan: dict[str, Iterable[object]] = {
        "root": [root.absolute()],
        "package": [project.package],
        "package_path": [project.package_path],
        "package_dir": [package_dir],
        "generated": [generated],
        "module_sources": [unit for unit in units if unit.name.startswith("python_")],
        "operator_sources": [unit for unit in units if not unit.name.startswith("python_")],
        "aten_headers": [project.aten_headers],
        "library": [project.library],
        "cuda_architectures": project.cuda_architectures,
        "inputs": _inputs(project),
    }
    plan |= plan_for_sources(project, files, generated)
    Path(options.plan).parent.mkdir(parents=True, exist_ok=True)
    text = "".join(_set(f"plan_{name}", values) for name, values in plan.items())
    Path(options.plan).write_text(text, encoding="utf-8", errors="surrogateescape")
    return 0


def is_up_to_date(root: Path, plan: Path) -> bool:
    """Whether an in-place build is still configured as its schemas and sources call for."""
    project, generated = load_project(root), root / "generated"
    files = generate_files(project)
    planned = plan.read_text(encoding="utf-8", errors="surrogateescape")
    wanted = plan_for_sources(project, files, generated.resolve())
    is_planned = all(_set(f"plan_{name}", values) in planned for name, values in wanted.items())
    return is_planned and not plan_update(generated, files)


def _under(prefix: str, files: Mapping[str, str]) -> dict[str, str]:
    return {name[len(prefix) :]: text for name, text in files.items() if name.startswith(prefix)}


def _refuse_to_replace(binary: Path) -> None:
    """Stop if a shared library that the linker is about to replace or hide is the author's own."""
    # The names of the runtime's exception types survive stripping.
    if binary.is_file() and (data := binary.read_bytes()) and b"N8opwright" not in data:
        raise fault("this file is not Opwright's, and the build would replace it", binary)


def _link_authors_files(source: Path, staged: Path, library: str) -> None:
    """Complete the package in the build folder, so that it can be imported from there."""
    for link in staged.iterdir():
        if link.is_symlink():
            link.unlink()
    for path in source.glob("*"):
        is_built = path.name.startswith("_C.") or path.name in ("__pycache__", library)
        if not is_built and not (staged / path.name).exists():
            (staged / path.name).symlink_to(path)


def _inputs(project: Project) -> list[Path]:
    """The files whose change calls for generating again."""
    generator = [*(ROOT / "codegen").rglob("*.py"), *TEMPLATES.rglob("*.jinja")]
    generator += ADAPTERS.rglob("*.py")
    paths = [*project.schemas, project.root / "pyproject.toml", *sorted(generator)]
    # What these define and include decides how they are compiled.
    paths += project.sources.texts
    paths += project.modules_read
    return [path.absolute() for path in paths if path.exists()]


def _set(name: str, values: Iterable[object]) -> str:
    return f"set({name}" + "".join(f"\n  [==[{value}]==]" for value in values) + ")\n"
