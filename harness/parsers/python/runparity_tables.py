"""Finds the tables that some code may read or fill: the dicts, lists and sets that the project's modules keep.

Code that did not run may have been meant to fill one, as a decorator fills a registry. The search goes by names alone,
so it may find a table that the code never uses.
"""

from __future__ import annotations

import gc
from collections.abc import MutableMapping, MutableSequence, MutableSet
from types import CodeType, FunctionType, ModuleType
from typing import Iterable, Iterator

# Each module of the project is added when it is imported.
own_modules: list[ModuleType] = []

# A class runs these although no code names them.
IMPLIED = ("__init__", "__new__", "__post_init__", "__init_subclass__", "__call__", "__getattr__", "__getitem__")
WRAPPERS = ("method", "classmethod", "staticmethod", "property", "partial", "_lru_cache_wrapper", "cell", "tuple")


def is_table(value: object) -> bool:
    return issubclass(type(value), (MutableMapping, MutableSequence, MutableSet))


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


class Search:
    """Follows a function, or some names of a module, through the project's code."""

    def __init__(self, start: object, names: Iterable[str] = ()) -> None:
        self.own = {module.__name__: module for module in own_modules}
        self.names = {*names, *IMPLIED}
        self.holders: list[object] = []  # modules, classes and instances
        self.seen: dict[int, object] = {}
        waiting = [start]
        while waiting:
            for one in waiting:
                self.visit(one)
            waiting = [one for _, name, one in self.members() if name in self.names and id(one) not in self.seen]
        self.tables = {id(one) for one in self.seen.values() if is_table(one)}

    def members(self) -> list[tuple[object, str, object]]:
        return [(holder, *member) for holder in self.holders for member in getattr(holder, "__dict__", {}).items()]

    def visit(self, one: object) -> None:
        if id(one) in self.seen:
            return
        self.seen[id(one)] = one
        kind = type(one)
        further: list[object] = []
        if type(one) is FunctionType and one.__globals__.get("__name__") in self.own:
            self.names.update(names_in(one.__code__))
            further = [self.own[one.__globals__["__name__"]], one.__closure__]
        elif kind.__name__ in WRAPPERS:
            # A wrapper's own dicts are no tables of the project.
            further = [part for part in gc.get_referents(one) if kind.__name__ == "cell" or type(part) is not dict]
        elif kind is ModuleType and vars(one).get("__name__") in self.own:
            self.holders.append(one)
        elif issubclass(kind, type) and one.__module__ in self.own or kind.__module__ in self.own:
            self.holders.append(one)
            further = [kind, *getattr(one, "__bases__", ())]
        for part in further:
            self.visit(part)

    def replace_tables(self, replacement: object) -> None:
        """Also where another module has imported one."""
        self.holders += own_modules
        for holder, name, one in self.members():
            if id(one) in self.tables:
                setattr(holder, name, replacement)
