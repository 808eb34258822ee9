"""Tells whether a call has changed anything that the project's modules keep: a global, a default, an attribute.

The garbage collector knows what each object refers to. If all that is as it was, the next call cannot tell this process
from a new one. An object that hides its state in C, such as an iterator, counts as always changed.
"""

from __future__ import annotations

import collections
import functools
import gc
import itertools
import operator
import os
import re
import sys
import threading
import types
from typing import Any

from runparity_missing import StandIn
from runparity_tables import own_modules

MAX_OBJECTS = 100_000
HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8

CONSTANT = {
    *(type(None), type(...), bool, int, float, complex, str, bytes, range, re.Pattern, types.CodeType, StandIn),
    *(types.GetSetDescriptorType, types.MemberDescriptorType, types.MethodDescriptorType, types.WrapperDescriptorType),
}
TRANSPARENT = {
    *(object, type, tuple, list, set, frozenset, dict, collections.defaultdict, collections.OrderedDict),
    *(collections.deque, property, classmethod, staticmethod, functools.partial, types.SimpleNamespace),
    *(types.ModuleType, types.FunctionType, types.MethodType, types.BuiltinFunctionType, types.MethodWrapperType),
    *(types.CellType, types.MappingProxyType, type(functools.lru_cache(len))),
}
# What their objects keep has no bearing on a result.
BOOKKEEPING = {"logging", "typing", "_abc", "_frozen_importlib", "runparity_imports", "datetime", "pathlib"}
ANNOTATIONS = {"GenericAlias", "UnionType", "_abc_data", "_tuplegetter"}


def shows_its_state(kind: type) -> bool:
    written_in_c = kind.__flags__ & (HEAP_TYPE | IMMUTABLE_TYPE) != HEAP_TYPE
    written_in_c = written_in_c or isinstance(vars(kind).get("__new__"), types.BuiltinFunctionType)
    return kind in TRANSPARENT or kind in CONSTANT or kind.__module__ == "typing" or not written_in_c


def reachable(modules: list[types.ModuleType], parser: object) -> list[Any] | None:
    """Stops at the modules and classes of others. None if some state is hidden."""
    own = {module.__name__ for module in modules}
    others = [module for name, module in sys.modules.items() if name not in own and type(module) is types.ModuleType]
    seen = {*map(id, others), *map(id, map(vars, others))}
    # A warning, such as that of a file which was not closed, is noted in its module.
    seen |= {id(vars(module).setdefault("__warningregistry__", {})) for module in modules}
    found: list[Any] = []
    waiting = [*modules, parser]
    while waiting:
        one = waiting.pop()
        kind = type(one)
        if kind in CONSTANT or id(one) in seen:
            continue
        seen.add(id(one))
        is_foreign_class = isinstance(one, type) and one.__module__ not in own
        if is_foreign_class or str(kind.__module__).partition(".")[0] in BOOKKEEPING or kind.__name__ in ANNOTATIONS:
            continue
        if len(found) > MAX_OBJECTS or not all(map(shows_its_state, kind.__mro__)):
            return None
        found.append(one)
        waiting += gc.get_referents(one)
    return found


def surroundings() -> object:
    """The modules and threads there are, the current folder, and the variables except those that tell of a capture."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("RUNPARITY_")}
    return len(own_modules), threading.active_count(), os.stat(os.curdir).st_ino, variables


class State:
    def __init__(self, parser: object) -> None:
        self.objects = reachable(own_modules, parser)
        self.containers = [one for one in self.objects or () if isinstance(one, (dict, list, set, collections.deque))]
        self.maps = [one for one in self.containers if isinstance(one, dict)]
        self.sizes, self.contents = self.look()
        self.surroundings = surroundings()

    def look(self) -> tuple[list[int], list[object]]:
        keys = itertools.chain.from_iterable(map(dict.keys, self.maps))  # which the collector leaves out
        return list(map(len, self.containers)), [*gc.get_referents(*self.objects or ()), *keys]

    def has_changed(self) -> bool:
        if self.objects is None or surroundings() != self.surroundings:
            return True
        sizes, contents = self.look()
        same_shape = sizes == self.sizes and len(contents) == len(self.contents)
        return not same_shape or not all(map(operator.is_, contents, self.contents))
