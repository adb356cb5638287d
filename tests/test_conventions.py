"""The rules that keep the code readable, as `docs/contributing.md` states them."""

import ast
import doctest
import inspect
import re
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import bisub

ROOT = Path(bisub.__file__).parent
PUBLIC = [
    "bisub",
    *(f"bisub.{name}" for name in ("placement", "siting", "learning", "scale", "theory")),
]
PACKAGES = sorted(path.name for path in ROOT.iterdir() if (path / "__init__.py").exists())
each_package = pytest.mark.parametrize("package", PACKAGES)


def module_name(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts)


@cache
def trees(package):
    return {path: ast.parse(path.read_text()) for path in sorted((ROOT / package).rglob("*.py"))}


def public_names():
    for module in map(import_module, PUBLIC):
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.isclass(thing) or inspect.isfunction(thing):
                yield pytest.param(thing, id=f"{thing.__module__}.{name}")


def callables_of(thing):
    """A function, or a class's constructor and its own public methods, each with its docstring."""
    if not inspect.isclass(thing):
        return [(thing, inspect.getdoc(thing))]
    found = [(getattr(thing, name), None) for name in vars(thing) if name[0] != "_"]
    found = [
        (own, inspect.getdoc(own)) for own, _ in found if inspect.isroutine(own) and callable(own)
    ]
    found = [pair for pair in found if getattr(pair[0], "__module__", "").startswith("bisub")]
    is_ours = getattr(thing.__init__, "__module__", "").startswith("bisub")
    return found + [(thing.__init__, inspect.getdoc(thing))] * is_ours


@pytest.mark.parametrize("thing", list(public_names()))
def test_a_public_name_describes_its_arguments_and_gives_them_real_types(thing):
    assert thing.__doc__
    for function, text in callables_of(thing):
        assert text, function
        if re.search(r"those of `", text):  # It refers to another function for them.
            continue
        for name, parameter in inspect.signature(function).parameters.items():
            annotation = inspect.formatannotation(parameter.annotation).strip("'")
            assert not re.match(r"(object|Any)\b", annotation), (function, name)
            is_main = function in (thing, getattr(thing, "__init__", None))
            if is_main and name != "self" and name[0] != "_":
                assert re.search(rf"\b{name}\b", text), (function, name)


@each_package
def test_the_examples_in_docstrings_run(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in trees(package):
        if ">>>" in path.read_text():
            name = module_name(path)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert not doctest.testmod(import_module(name), optionflags=flags).failed, name


@each_package
def test_every_class_that_other_files_can_use_says_what_it_is(package):
    classes = [
        n for tree in trees(package).values() for n in tree.body if isinstance(n, ast.ClassDef)
    ]
    assert not [n.name for n in classes if n.name[0] != "_" and not ast.get_docstring(n)]


@each_package
def test_no_type_shares_its_name_with_another(package):
    homes = defaultdict(set)
    for other in PACKAGES:
        for path, tree in trees(other).items():
            for node in tree.body:
                target = node.targets[0] if isinstance(node, ast.Assign) else node
                name = getattr(target, "id", node.name if isinstance(node, ast.ClassDef) else "")
                if name[:1].isupper() and not name.isupper():
                    homes[name].add(str(path.relative_to(ROOT)))
    shared = {name: paths for name, paths in homes.items() if len(paths) > 1}
    assert not {
        n: paths for n, paths in shared.items() if any(p.startswith(package) for p in paths)
    }


@pytest.mark.parametrize("package", [name for name in PACKAGES if name != "cli"])
def test_the_library_names_no_flag(package):
    nodes = [(path, node) for path, tree in trees(package).items() for node in ast.walk(tree)]
    texts = [(path.name, n.value) for path, n in nodes if isinstance(getattr(n, "value", 0), str)]
    assert not [pair for pair in texts if re.search(r"(^|[ (`])(--[a-z]{2,}|-k\b)", pair[1])]


@each_package
def test_no_modules_import_each_other_in_a_circle(package):
    """Imports for type checking count. A convenience method's lazy import does not."""
    modules = {module_name(path): tree for other in PACKAGES for path, tree in trees(other).items()}
    number = {name: place for place, name in enumerate(modules)}
    imports = np.zeros((len(modules), len(modules)), dtype=bool)
    for name, tree in modules.items():
        for node in (
            n for top in tree.body for n in (top.body if isinstance(top, ast.If) else [top])
        ):
            if isinstance(node, ast.ImportFrom):
                for other in (
                    node.module,
                    *(f"{node.module}.{alias.name}" for alias in node.names),
                ):
                    if other in number:
                        imports[number[name], number[other]] = True
    circle = connected_components(imports, connection="strong")[1]
    in_one = np.array(list(modules))[np.bincount(circle)[circle] > 1]
    assert not [name for name in in_one.tolist() if name.startswith(f"bisub.{package}")]
