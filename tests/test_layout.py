"""Imports run one way, and editors can see the public names."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import likelihood_lab as ll

ROOT = Path(ll.__file__).parent
# Each may import only those before it.
ORDER = [
    "lazy",
    "errors",
    "numerics",
    "symbolic",
    "models",
    "inference",
    "plots",
    "datasets",
    "explore",
    "exercises",
    "homework",
    "grading",
    "pages",
    "classroom",
    "cli",
    "__main__",
]
SOURCES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}


def imports(module):
    """The package's modules that this one imports anywhere, except in a result's `plot()`."""
    tree = ast.parse(SOURCES[module].read_text("utf-8"))
    plots = [node for node in ast.walk(tree) if getattr(node, "name", "") == "plot"]
    exempt = {inner for node in plots for inner in ast.walk(node)}
    package = module if SOURCES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in set(ast.walk(tree)) - exempt:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in SOURCES)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            for name in (f"{base}.{alias.name}" for alias in node.names):
                if (found := name if name in SOURCES else base) in SOURCES and found != module:
                    yield found


def test_a_folder_imports_only_those_above_it():
    def rank(module):
        return ORDER.index(module.split(".")[1]) if "." in module else 0

    upwards = [(m, other) for m in SOURCES for other in imports(m) if rank(other) > rank(m)]
    assert not upwards


def test_no_imports_form_a_cycle():
    assert len([*TopologicalSorter({m: set(imports(m)) for m in SOURCES}).static_order()]) == len(
        SOURCES
    )


def test_only_the_models_ask_which_class_a_model_is():
    kinds = set(ll.models.__all__) - {"Model", "Integers"} | {
        "FormulaModel",
        "FunctionModel",
        "Mapped",
    }
    asking = [
        module
        for module, path in SOURCES.items()
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "isinstance"
        and kinds & {getattr(name, "id", "") for name in ast.walk(node.args[1])}
    ]
    assert not asking


@pytest.mark.parametrize("package", [ll.models, ll.inference], ids=lambda package: package.__name__)
def test_the_stub_lists_every_public_name(package):
    assert all(getattr(ll, name) is getattr(package, name) for name in package.__all__)
