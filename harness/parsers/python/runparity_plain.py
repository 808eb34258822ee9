"""Turns what a parser returns into what it would have printed."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping, Set
from enum import Enum
from typing import Any

import runparity_missing as missing

# Classes from these modules are values, whose text says all.
VALUE_MODULES = ("datetime", "decimal", "fractions", "pathlib", "uuid")


def printed(result: object) -> bytes:
    """A text stays as it is, since it may be JSON, TAP or XML."""
    if isinstance(result, bytes):
        return result
    text = result if type(result) is str else json.dumps(plain(result), ensure_ascii=False)
    return text.encode(errors="replace")


def plain(value: Any) -> object:
    if type(value) is str or value is None:
        return value
    if isinstance(value, missing.StandIn):
        raise missing.refusal(value)
    if isinstance(value, Enum):
        # The word is the value of OK = "passed", but the name of PASSED = 1 and of PASSED = ".".
        return value.value if isinstance(value.value, str) and len(value.value) > 1 else value.name
    if isinstance(value, (str, int, float)):
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return plain_map(value)
    if isinstance(value, Set):
        return sorted(map(plain, value), key=str)
    if isinstance(value, BaseException) or type(value).__module__.partition(".")[0] in VALUE_MODULES:
        return str(value)
    fields = field_names(value)
    if fields is None:
        return [plain(item) for item in value]
    return {name: plain(getattr(value, name)) for name in fields if not name.startswith("_") and hasattr(value, name)}


def plain_map(entries: Mapping[object, object]) -> dict[str, object]:
    converted = {key_text(plain(key)): plain(value) for key, value in entries.items()}
    if len(converted) < len(entries):
        raise TypeError("two keys of the result have the same text, so one would hide the other: return a list")
    return converted


def key_text(key: object) -> str:
    """("cart.py", "test_add") is the id cart.py::test_add."""
    if isinstance(key, (list, dict)):
        return "::".join(map(key_text, key.values() if isinstance(key, dict) else key))
    return key if isinstance(key, str) else json.dumps(key)


def field_names(value: object) -> list[str] | None:
    """None for a list or the like."""
    kind = type(value)
    # A named tuple, a dataclass, and pydantic 2 and 1.
    for declaration in ("_fields", "__dataclass_fields__", "model_fields", "__fields__"):
        if hasattr(kind, declaration):
            return list(getattr(kind, declaration))
    if isinstance(value, Iterable):
        return None
    slots = [name for parent in kind.__mro__ for name in getattr(parent, "__slots__", ())]
    stored = [*getattr(value, "__dict__", ()), *slots]
    if not stored or callable(value):
        raise TypeError(f"the result holds a {kind.__name__}, which has no fields: return dicts, lists or dataclasses")
    # What is kept as _status may be shown by a property.
    return [name[1:] if isinstance(getattr(kind, name[1:], None), property) else name for name in stored]
