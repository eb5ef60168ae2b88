"""Bring the catalogue up to date with the source, and list what lacks a translation: `python -m tools.messages`."""

import ast
import errno
import os
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import click
from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_file

from thresher.page.model import Kind, Role
from thresher.topic.marks import Mark
from thresher.topic.priority import Measures

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "lib/thresher"
CATALOGUE = PACKAGE / "locale/zh.po"

_SYSTEM_ERRORS = ("EACCES", "EEXIST", "EISDIR", "ENAMETOOLONG", "ENOENT", "ENOTDIR", "EPERM", "EROFS")
_CLICK_MODULES = ("core", "decorators", "exceptions", "formatting", "parser", "types")
_COMMANDS = (".command", ".group")

MessageId = str | tuple[str, str]


def sources() -> dict[Path, ast.Module]:
    return {path: ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}


def error_names(trees: dict[Path, ast.Module]) -> set[str]:
    """`ThresherError` and all that derive from it, each of which marks its first argument."""
    classes = [node for tree in trees.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    names = {"ThresherError"}
    while more := {it.name for it in classes if names & set(map(ast.unparse, it.bases))} - names:
        names |= more
    return names


def called(node: ast.AST) -> str:
    return ast.unparse(node.func) if isinstance(node, ast.Call) else ""


def _in_python(tree: ast.Module, markers: set[str]) -> Iterator[MessageId]:
    """Babel's own reader of Python sees no docstring, which is where a command's help is."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and any(called(it).endswith(_COMMANDS) for it in node.decorator_list):
            yield ast.get_docstring(node) or ""
        elif called(node) == "ngettext" and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value, node.args[1].value
        elif called(node) in markers and node.args and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value
        elif called(node) == "setting":
            yield node.args[1].value
        elif isinstance(node, ast.keyword) and node.arg == "help" and isinstance(node.value, ast.Constant):
            yield node.value.value


def extracted() -> set[MessageId]:
    trees = sources()
    markers = {"msg", "N_"} | error_names(trees)
    ids = {it for tree in trees.values() for it in _in_python(tree, markers)}
    ids |= {word for words in (Kind, Role, Mark) for word in get_args(words)}  # a Literal can hold no marker
    ids |= {name.replace("_", " ") for name in Measures._fields[1:]}
    ids |= {os.strerror(getattr(errno, name)) for name in _SYSTEM_ERRORS}
    for module in _CLICK_MODULES:
        ids |= {it[1] for it in extract_from_file("python", Path(click.__file__).with_name(f"{module}.py"))}
    ids.add("required")  # Click looks it up by a variable
    for template in PACKAGE.glob("console/templates/**/*.*"):
        ids |= {it[1] for it in extract_from_file("jinja2", template, options={"silent": "false"})}
    return ids - {""}


def read_catalogue() -> Catalog:
    with CATALOGUE.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def write_catalogue(catalogue: Catalog) -> None:
    """Sorted, unwrapped and without line numbers, so that changes made side by side merge."""
    with CATALOGUE.open("wb") as file:
        pofile.write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)


def untranslated(catalogue: Catalog) -> list[MessageId]:
    return [it.id for it in catalogue if it.id and (it.fuzzy or not all(it.string if it.pluralizable else [it.string]))]


def main() -> None:
    catalogue, ids = read_catalogue(), extracted()
    for unused in [it.id for it in catalogue if it.id and it.id not in ids]:
        catalogue.delete(unused)
    for it in ids:
        if it not in catalogue:
            catalogue.add(it, "" if isinstance(it, str) else ("",))
    write_catalogue(catalogue)
    for it in untranslated(catalogue):
        print(f"to translate in {CATALOGUE.relative_to(ROOT)}: {it!r}")


if __name__ == "__main__":
    main()
