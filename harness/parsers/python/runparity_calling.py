"""Finds the parser in its module, and calls it with the log and None for whatever else it requires."""

from __future__ import annotations

import contextlib
import inspect
import io
import re
from types import ModuleType
from typing import Any, Callable

import runparity_missing as missing
import runparity_names as names

Parameter = inspect.Parameter


class Refused(Exception):
    """Says why the parser cannot be loaded, and what to do."""


class Absent(Exception):
    """The file has no such function."""


def parameters_of(function: Callable[..., object]) -> list[Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # written in C
        return [Parameter("log", Parameter.POSITIONAL_ONLY)]


def given_none(parameters: list[Parameter]) -> list[Parameter]:
    """The parameters that a call must fill."""
    optional = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return [one for one in parameters if one.default is Parameter.empty and one.kind not in optional]


def call(function: Callable[..., object], parameters: list[Parameter], *given: object) -> object:
    """Gives the first parameters their values, and None to the others that have no default."""
    values = [*zip(parameters, given), *((one, None) for one in given_none(parameters[len(given) :]))]
    positional = [value for one, value in values if one.kind != Parameter.KEYWORD_ONLY]
    return function(*positional, **{one.name: value for one, value in values if one.kind == Parameter.KEYWORD_ONLY})


def log_form(parameter: Parameter) -> str:
    """How the first parameter wants the log, by its annotation or its name."""
    annotation = Parameter.empty if isinstance(parameter.annotation, missing.StandIn) else parameter.annotation
    if annotation in (Parameter.empty, str, "str") and re.search("(?:^|_)(?:path|file_?name)$", parameter.name):
        return "file name"
    if annotation is Parameter.empty:
        return "lines" if parameter.name.endswith("lines") else "text"
    is_plain_class = isinstance(annotation, type) and not hasattr(annotation, "__origin__")
    text = annotation.__name__ if is_plain_class else str(annotation)
    for form, pattern in (
        ("text", r"^(?:[\w.]*(?:Union|Optional)\[)?str\b|\| str\b|, str\]$"),
        ("binary file", r"\bBinaryIO\b|\bBytesIO\b|\bIO\[bytes"),
        ("file", r"\bTextIO|\bStringIO\b|\bIO\b"),
        ("line iterator", r"\b(?:Iterator|Generator)\b"),
        ("lines", r"\b(?:[Ll]ist|Sequence|Iterable|Collection)\b"),
        ("bytes", r"\bbytes\b"),
        ("path", r"\bPath(?:Like)?\b"),
    ):
        if re.search(pattern, text):
            return form
    return "text"


def argument(form: str, log: bytes) -> object:
    if form in ("bytes", "binary file"):
        return log if form == "bytes" else io.BytesIO(log)
    text = log.decode(errors="replace")
    if form == "path":
        import pathlib

        return pathlib.Path(text)
    if form in ("lines", "line iterator"):
        lines = re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", text)) if text else []
        return lines if form == "lines" else iter(lines)
    return io.StringIO(text, newline="") if form == "file" else text


def instance_of(owner: Any) -> object:
    if inspect.isabstract(owner):
        owner.__abstractmethods__ = frozenset()  # its other methods are not our concern
    try:
        return call(owner, parameters_of(owner))
    except Exception as error:
        if missing.module_behind(error) or not given_none(parameters_of(owner)):
            raise
    # A constructor may refuse None. The object keeps what it had set by then, and a use of the rest fails.
    instance = object.__new__(owner)
    with contextlib.suppress(Exception):
        call(instance.__init__, parameters_of(instance.__init__))
    return instance


def look_up(module: ModuleType, path: str, name: str) -> object:
    if "." not in name and not hasattr(module, name):
        methods = [found for found in names.read_names(path) if found.endswith("." + name)]
        # A class of this file may have inherited it.
        heirs = [f"{key}.{name}" for key, value in vars(module).items() if is_own_class(value, module, name)]
        methods = methods or heirs
        if len(methods) > 1:
            raise Refused(f"several classes have {name}: name one of {', '.join(methods)}")
        name = methods[0] if methods else name
    found: object = module
    for part in name.split("."):
        if isinstance(found, missing.StandIn):
            break
        needs_instance = isinstance(found, type) and not isinstance(
            inspect.getattr_static(found, part, None), (staticmethod, classmethod, type, type(None))
        )
        try:
            found = getattr(instance_of(found) if needs_instance else found, part)
        except AttributeError:
            raise Absent from None
    if isinstance(found, missing.StandIn):
        raise missing.refusal(found)
    return found


def is_own_class(value: object, module: ModuleType, method: str) -> bool:
    return isinstance(value, type) and value.__module__ == module.__name__ and hasattr(value, method)


class Parser:
    def __init__(self, module: ModuleType, path: str, name: str) -> None:
        function = look_up(module, path, name)
        if not callable(function):
            raise Refused(f"{name} is a {type(function).__name__}: name a function, or a method as Class.method")
        self.function, self.parameters = function, parameters_of(function)
        if not self.parameters:
            raise Refused(f"{name} has no parameter for the log: name a function that takes it first")
        self.form = log_form(self.parameters[0])

    def nones_behind(self, error: BaseException) -> list[str]:
        """The parameters that got None, if the error may come of that."""
        own = [one.name for one in given_none(self.parameters[1:])] if "None" in str(error) else []
        instance = self.function.__self__ if inspect.ismethod(self.function) else None
        if instance is None or isinstance(instance, type):
            return own
        owner = type(instance)
        lacks_attribute = str(error).startswith(f"'{owner.__name__}' object has no attribute")
        unfilled = given_none(parameters_of(owner)) if lacks_attribute or "None" in str(error) else []
        return own + [f"{one.name} of {owner.__name__}()" for one in unfilled]

    def parse(self, log: bytes) -> object:
        result = call(self.function, self.parameters, argument(self.form, log))
        if inspect.isawaitable(result) or inspect.isasyncgen(result):
            import asyncio

            return asyncio.run(awaited(result))
        return result


async def awaited(result: Any) -> object:
    return [item async for item in result] if inspect.isasyncgen(result) else await result
