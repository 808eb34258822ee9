"""Lets a module load although it imports what is not installed.

A statement at the top of a module that fails for want of a package is passed over, and the names that it would have set
become stand-ins. While modules load, a stand-in may be named in an annotation, or called for a further stand-in.
Any other use is an error, and so is every use while a log is parsed.
"""

from __future__ import annotations

import __future__
import ast
import functools
import sys
import traceback
from types import ModuleType
from typing import Callable, Iterator

loading = True
# The modules whose stand-ins were used while parsing. A bare `except:` cannot hide these.
used: list[str] = []
# The modules behind each `from missing import *`, whose names nobody knows.
starred: list[str] = []
# The dataclasses that went without a decorator, and its module.
undecorated: dict[type, str] = {}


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

    def __call__(self, *arguments: object, **_: object) -> object:
        decorated = arguments[0] if len(arguments) == 1 else None
        # A dataclass has its fields and its constructor already. Such a decorator adds ways to store it.
        if loading and isinstance(decorated, type) and "__dataclass_fields__" in vars(decorated):
            undecorated[decorated] = self._runparity_module
            return decorated
        # As in load_rules(RULES), it may be meant to fill a container.
        empty = {id(one) for one in arguments if type(one) in (dict, list, set) and not one}
        if empty and not empty.isdisjoint(map(id, sys._getframe(1).f_globals.values())):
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
    "bool eq ne lt le gt ge hash repr str format bytes fspath int float index len iter next contains setitem enter "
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


def names_spoiled(node: ast.AST, module: ModuleType) -> Iterator[str]:
    """The names that a statement sets, and the containers that it may have been filling."""
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Store) or type(vars(module).get(node.id)) in (dict, list, set):
            yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from names_spoiled(child, module)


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
    for name in list(names_spoiled(statement, module)):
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
