"""Finds the functions and methods that a file defines, without running it."""

from __future__ import annotations

import ast
from fnmatch import fnmatchcase
from typing import Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, (ast.If, ast.Try)):
            handlers = statement.handlers if isinstance(statement, ast.Try) else []
            yield from flattened(statement.body + statement.orelse + [s for h in handlers for s in h.body])
        else:
            yield statement


def is_abstract(method: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    def does_nothing(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Raise):
            return "NotImplemented" in ast.dump(statement)
        return isinstance(statement, ast.Pass) or isinstance(getattr(statement, "value", None), ast.Constant)

    return all(does_nothing(statement) and not isinstance(statement, ast.Return) for statement in method.body)


def makes_function(value: ast.expr | None, defined: dict[str, str]) -> bool:
    """As a lambda, partial(...) or a function of the same file may. re.compile(...) does not."""
    if isinstance(value, ast.Call):
        maker = getattr(value.func, "id", None) or getattr(value.func, "attr", "")
        return maker == "partial" or maker in defined
    return isinstance(value, ast.Lambda)


def defined_in(body: list[ast.stmt], wanted: str = "", in_class: bool = False) -> dict[str, str]:
    """Maps each name, such as parse or Go.parse, to the one that it is an alias of, or else to itself."""
    defined: dict[str, str] = {}
    for statement in flattened(body):
        if isinstance(statement, DEFINITIONS) and not (in_class and is_abstract(statement)):
            defined[statement.name] = statement.name
        elif isinstance(statement, ast.ClassDef):
            for name, original in defined_in(statement.body, in_class=True).items():
                defined[f"{statement.name}.{name}"] = f"{statement.name}.{original}"
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)):
            value = statement.value
            for target in statement.targets if isinstance(statement, ast.Assign) else [statement.target]:
                name = getattr(target, "id", "")
                if isinstance(value, ast.Name) and value.id in defined:
                    defined[name] = defined[value.id]
                elif not isinstance(value, ast.Name) and name == wanted:
                    defined[name] = name
                elif makes_function(value, defined) and not name.isupper():
                    defined[name] = name
    defined.pop("", None)
    return defined


def read_names(path: str, wanted: str = "") -> dict[str, str]:
    with open(path, "rb") as file:
        return defined_in(ast.parse(file.read(), path).body, wanted)


def matching(path: str, pattern: str) -> list[str]:
    """One name for each function that matches. Methods count where the pattern has a dot, or no function matches."""
    defined = read_names(path, pattern)

    def find(pattern: str) -> list[str]:
        wants_private = pattern.rpartition(".")[2].startswith("_")
        chosen: dict[str, str] = {}
        for name, original in defined.items():
            is_private = name.rpartition(".")[2].startswith("_")
            if fnmatchcase(name, pattern) and name.count(".") == pattern.count(".") and is_private == wants_private:
                chosen.setdefault(original, name)
        return list(chosen.values())

    methods = find("*." + pattern)
    is_only_method = len(methods) == 1 and methods[0].endswith("." + pattern)
    return find(pattern) or ([pattern] if is_only_method else methods)
