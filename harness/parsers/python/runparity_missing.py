"""Lets a module load although it imports what is not installed.

A statement at the top of a module that fails for want of a package is passed over, and the names that it would have set
become stand-ins, as do the tables that it may have filled. While modules load, a stand-in may be named in an
annotation, or called for a further stand-in. Any other use is an error, and so is every use while a log is parsed.
"""

from __future__ import annotations

import __future__
import ast
import functools
import re
import sys
import traceback
from types import ModuleType
from typing import Callable, Iterator

import runparity_tables as tables

loading = True
# The modules whose stand-ins were used while parsing. A bare `except:` cannot hide these.
used: list[str] = []
# The modules behind each `from missing import *`, whose names nobody knows.
starred: list[str] = []
# The modules for want of which a statement was passed over.
lacking: set[str] = set()


class NotInstalled(BaseException):
    """No Exception, so that a parser's own handler does not carry on without the module."""

    def __init__(self, module: str) -> None:
        super().__init__(f"No module named {module!r}")
        self.name = module


def advice(module: str) -> str:
    package = module.partition(".")[0]
    if package in sys.modules:
        return f"it needs the module {module}, which {package} lacks: build or upgrade {package}"
    return (
        f"it needs the module {module}, which is not installed: run `{sys.executable} -m pip install {package}` "
        "(the package may have another name), or activate a virtual environment that has it"
    )


def module_behind(error: BaseException | None) -> str | None:
    """Also sees through `except ImportError: sys.exit("please install it")`."""
    while error is not None:
        if isinstance(error, (ModuleNotFoundError, NotInstalled)) and error.name:
            return error.name
        if type(error).__name__ == "PackageNotFoundError" and error.args:  # which has no name before Python 3.10
            return str(error.args[0])
        # `from . import _version`, where a build would have made that. A circular import is worded otherwise.
        part = isinstance(error, ImportError) and re.match(r"cannot import name '(\w+)' from '([\w.]+)'", str(error))
        if part and hasattr(sys.modules.get(part[2]), "__path__"):
            return f"{part[2]}.{part[1]}"
        if isinstance(error, NameError) and starred:
            return starred[0]
        error = error.__context__
    return None


class StandIn:
    def __init__(self, module: str) -> None:
        self._runparity_module = module

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith("__") and loading:
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, _: object) -> StandIn:
        if not loading:
            raise refusal(self)
        return self

    __or__ = __ror__ = __getitem__

    def __setitem__(self, key: object, _: object) -> None:
        self.__getitem__(key)

    def __call__(self, *arguments: object, **named: object) -> object:
        # @dataclass_json is known to add only ways to store a class.
        if loading and self._runparity_module == "dataclasses_json" and arguments and isinstance(arguments[0], type):
            return arguments[0]
        # As in load_rules(RULES), it may be meant to fill a table.
        given = {id(one) for one in (*arguments, *named.values()) if tables.is_table(one)}
        if not given.isdisjoint(map(id, sys._getframe(1).f_globals.values())):
            raise refusal(self)
        return self[arguments]


def refusal(stand_in: StandIn) -> NotInstalled:
    if not loading:
        used.append(stand_in._runparity_module)
    return NotInstalled(stand_in._runparity_module)


def refusing(name: str) -> Callable[..., object]:
    def method(self: StandIn, *arguments: object) -> object:
        handles_annotations = sys._getframe(1).f_globals.get("__name__") in ("typing", "dataclasses", "inspect")
        if loading and handles_annotations and name in ("__eq__", "__ne__", "__hash__", "__repr__"):
            return getattr(object, name)(self, *arguments)
        raise refusal(self)

    return method


for operator in (
    "bool eq ne lt le gt ge hash repr str format bytes fspath int float index len iter next contains enter "
    "exit await neg invert add radd sub rsub mul rmul mod rmod truediv rtruediv and rand instancecheck subclasscheck "
    "mro_entries"
).split():
    setattr(StandIn, f"__{operator}__", refusing(f"__{operator}__"))


@functools.lru_cache(maxsize=None)
def statements(path: str) -> list[ast.stmt]:
    with open(path, "rb") as file:
        return ast.parse(file.read(), path).body


def statement_at(path: str, line: int) -> int:
    return next(i for i, statement in enumerate(statements(path)) if line <= (statement.end_lineno or line))


def importer_has_fallback(running: list[str]) -> bool:
    """Whether one of the running modules is inside a `try` with a handler for a failed import."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        path = frame.f_code.co_filename
        if frame.f_code.co_name == "<module>" and path in running:
            statement = statements(path)[statement_at(path, line)]
            if isinstance(statement, ast.Try) and statement.handlers:
                return True
    return False


def parts_that_run(node: ast.AST) -> Iterator[ast.AST]:
    """Of a definition, only the decorators and the parents."""
    yield node
    is_definition = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
    for child in ast.iter_child_nodes(node):
        if not (is_definition and isinstance(child, (ast.stmt, ast.arguments))):
            yield from parts_that_run(child)


def names_set(statement: ast.stmt) -> Iterator[str]:
    for node in parts_that_run(statement):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def steps_from(path: str, first: int) -> Iterator[ast.stmt]:
    """The statements from one on, with `import os, docker` as two."""
    for statement in statements(path)[first:]:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), statement) for alias in statement.names)
        else:
            yield statement


def pass_over(statement: ast.stmt, module: ModuleType, error: BaseException) -> None:
    missing = module_behind(error)
    if missing is None:
        raise error
    lacking.add(missing)
    named = [getattr(node, "id", getattr(node, "attr", "")) for node in parts_that_run(statement)]
    tables.Search(module, named).replace_tables(StandIn(missing))
    for name in names_set(statement):
        if name == "*":
            starred.append(missing)
        else:
            setattr(module, name, StandIn(missing))


def carry_on(module: ModuleType, path: str, error: BaseException) -> None:
    """Runs the rest of a module that stopped with an error, if a missing module is the cause."""
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is vars(module)]
    if not lines or module_behind(error) is None:
        raise error
    first = statement_at(path, lines[0])
    failed, *following = statements(path)[first : first + 2]
    # Where the line does not tell what failed, it is tried again.
    if not isinstance(failed, ast.Import) and not (following and following[0].lineno == lines[0]):
        pass_over(failed, module, error)
        first += 1
    postpones = vars(module).get("annotations") is __future__.annotations
    flags = __future__.annotations.compiler_flag if postpones else 0
    for statement in steps_from(path, first):
        try:
            exec(compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True), vars(module))
        except BaseException as later:
            pass_over(statement, module, later)
