"""Imports a file under the name that its project knows it by, with the project's code ahead of any installed copy."""

from __future__ import annotations

import importlib
import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType
from typing import Sequence

import runparity_missing as missing
import runparity_tables as tables

INIT = "__init__.py"
LIBRARY = os.path.dirname(os.__file__)
PROJECT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", ".git")
# An __init__.py that only imports is an index if it leads to more modules than this. To run it for each of its
# parsers would take quadratic time.
INDEX_SIZE = 100

PACKAGES = re.compile(r"[\\/](?:site|dist)-packages\b")
IMPORT = re.compile(r"^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+import\b[\s(]*(\w*)|import[ \t]+([\w.]+))", re.MULTILINE)
COMMENT = re.compile(r'#.*|"""[\s\S]*?"""')
FROM_IMPORT = re.compile(r"^from +([\w.]+) +import *(\([^)]*\)|.*)|^__all__ *= *\[[^]]*\]", re.MULTILINE)


def read(path: str) -> str:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read()


def is_package(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, INIT))


def holds(folder: str, module: str) -> bool:
    path = os.path.join(folder, module)
    return os.path.isdir(path) or os.path.isfile(path + ".py")


def folders_above(path: str, export: str) -> list[str]:
    """From the file's own folder up to the root of its repository."""
    folders = [os.path.dirname(path)]
    while folders[-1] not in (export, os.path.dirname(folders[-1])):
        if os.path.exists(os.path.join(folders[-1], ".git")):
            break
        folders.append(os.path.dirname(folders[-1]))
    return folders


def packages_above(path: str, folders: list[str]) -> list[str]:
    """The folders that are part of the module's name, outermost first.

    One with no __init__.py is a namespace package if the file imports through it.
    """
    imports = IMPORT.findall(read(path))
    depth = max((len(dots) for dots, _, _, _ in imports), default=0)
    imported = [(plain or f"{module}.{name}").split(".")[:2] for dots, module, name, plain in imports if not dots]
    in_package = True
    for i, folder in enumerate(folders):
        name = os.path.basename(folder)
        in_package = in_package and is_package(folder)
        is_imported = any(parts[0] == name and holds(folder, parts[-1]) for parts in imported)
        # In shop/shop/parse.py, `import shop.cart` means the inner one.
        if in_package or is_imported and not any(holds(below, name) for below in folders[: i + 1]):
            depth = max(depth, i + 1)
    while 0 < depth < len(folders) and is_package(folders[depth]):
        depth += 1
    return folders[:depth][::-1]


def import_roots(folders: list[str], packages: list[str]) -> list[str]:
    roots = [os.path.dirname(packages[0]) if packages else folders[0]]
    projects = [f for f in folders if any(os.path.exists(os.path.join(f, mark)) for mark in PROJECT_MARKS)]
    for project in [*projects, os.getcwd(), folders[-1]]:
        if project != os.path.dirname(project):
            roots += [project, os.path.join(project, "src")]
    return list(dict.fromkeys([*roots, folders[0]]))


def search_first(roots: list[str]) -> None:
    """The standard library stays ahead of a parsers/xml.py, but not of the current folder, as under `python -m`."""
    standard = [entry for entry in sys.path if entry.startswith(LIBRARY) and not PACKAGES.search(entry)]
    here = roots[:1] if roots[0] == os.getcwd() else []
    sys.path[:] = dict.fromkeys([*here, *standard, *roots, *sys.path])


def listed_modules(folder: str, root: str, room: int = INDEX_SIZE) -> int | None:
    """Counts, up to just over room, what a package's __init__.py imports. None if that does anything else."""
    source = COMMENT.sub("", read(os.path.join(folder, INIT)))
    if FROM_IMPORT.sub("", source).strip():
        return None
    count = 0
    for module, names in FROM_IMPORT.findall(source):
        below = os.path.normpath(os.path.join(folder if module.startswith(".") else root, *module.split(".")))
        if count > room:
            break
        if below == folder:
            count += len(re.findall(r"\w+", names))
        elif below.startswith(folder + os.sep):
            count += is_package(below) and listed_modules(below, root, room - count) or 1
    return count


class Loader(SourceFileLoader):
    running: list[str] = []

    def exec_module(self, module: ModuleType) -> None:
        tables.own_modules.append(module)
        self.running.append(self.path)
        try:
            super().exec_module(module)
            return
        except BaseException as error:
            if not missing.loading or missing.importer_has_fallback(self.running):
                raise
            stopped = error
        finally:
            self.running.pop()
        # Outside the handler, so that a later error is not blamed on this one.
        self.running.append(self.path)
        try:
            missing.carry_on(module, self.path, stopped)
        finally:
            self.running.pop()


class IndexLoader(Loader):
    """Runs an __init__.py only when a name is asked of it."""

    put_off: list[ModuleType] = []

    def exec_module(self, module: ModuleType) -> None:
        def run_and_get(name: str) -> object:
            if holds(os.path.dirname(self.path), name) or name.startswith("__") and name != "__all__":
                raise AttributeError(name)
            run_index(module)
            return getattr(module, name)

        self.put_off.append(module)
        vars(module)["__getattr__"] = run_and_get


def run_index(module: ModuleType) -> None:
    IndexLoader.put_off.remove(module)
    del vars(module)["__getattr__"]
    Loader(module.__name__, str(module.__file__)).exec_module(module)


def run_indexes_for(parser: object) -> None:
    """The modules of an index may register themselves in something that the parser reads."""
    search = tables.Search(parser)
    while IndexLoader.put_off and (search.tables or "__subclasses__" in search.names):
        run_index(IndexLoader.put_off[-1])


class Finder:
    """Gives the project's own modules our loaders. A file of the checkout is taken from the export."""

    def __init__(self, home: str, indexes: list[str], export: str, checkout: str) -> None:
        self.home, self.indexes, self.export, self.checkout = home, indexes, export, checkout

    def is_installed(self, path: str) -> bool:
        """A parser that is itself installed counts its own package as the project."""
        is_foreign = bool(PACKAGES.search(path)) or (path + os.sep).startswith(LIBRARY + os.sep)
        return is_foreign and not path.startswith(self.home + os.sep)

    def exported(self, path: str) -> str:
        real = os.path.realpath(path) if self.export and not self.is_installed(path) else ""
        in_checkout = real and (real + os.sep).startswith(self.checkout + os.sep)
        return self.export + real[len(self.checkout) :] if in_checkout else path

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        others = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or not spec.has_location or not spec.origin or self.is_installed(spec.origin):
            return spec
        origin = self.exported(spec.origin)
        if origin != spec.origin and not os.path.isfile(origin):
            raise ModuleNotFoundError(f"No module named {name!r} in this revision", name=name)
        if origin.endswith(".py"):
            loader = (IndexLoader if origin in self.indexes else Loader)(name, origin)
            return spec_from_file_location(name, origin, loader=loader)
        return spec if origin == spec.origin else spec_from_file_location(name, origin)


def find_indexes(packages: list[str]) -> list[str]:
    """The __init__.py of the outermost package that is an index, and those below it that are its parts."""
    indexes: list[str] = []
    for folder in filter(is_package, packages):
        count = listed_modules(folder, os.path.dirname(packages[0]))
        if count is not None and (indexes or count > INDEX_SIZE):
            indexes.append(os.path.join(folder, INIT))
    return indexes


def import_file(path: str, export: str, checkout: str) -> ModuleType:
    folders = folders_above(path, export)
    packages = packages_above(path, folders)
    roots, indexes = import_roots(folders, packages), find_indexes(packages)
    if path in indexes or export:  # verify loads only two parsers, and a change may be to any module
        indexes = []
    finder = Finder(packages[0] if packages else path, indexes, export, checkout)
    sys.meta_path.insert(0, finder)
    sys.path[:] = map(finder.exported, sys.path)
    search_first(roots)

    # Each step is loaded by its path, so that no namesake can take its place.
    module, name = None, ""
    for step in packages if os.path.basename(path) == INIT else [*packages, path]:
        part = re.sub(r"\.py$", "", os.path.basename(step)).replace(".", "_")
        if module is None and (part in sys.modules or part in getattr(sys, "stdlib_module_names", ())):
            part += "_"  # a parser called json.py or xml.py still imports the real one
        parent, name = module, f"{name}.{part}".lstrip(".")
        module = sys.modules.get(name)
        if module is None:
            module = import_step(name, step, indexes)
            if parent is not None:
                setattr(parent, part, module)
    assert module is not None
    return module


def import_step(name: str, path: str, indexes: list[str]) -> ModuleType:
    source = os.path.join(path, INIT) if os.path.isdir(path) else path
    if not os.path.isfile(source):
        spec = ModuleSpec(name, None, is_package=True)
        # Other parts of a namespace may lie elsewhere.
        found = PathFinder.find_spec(name) if "." not in name else None
        others = found.submodule_search_locations if found and not found.origin else None
        spec.submodule_search_locations = [path, *(others or [])]
        sys.modules[name] = module_from_spec(spec)
        return sys.modules[name]
    loader = (IndexLoader if source in indexes else Loader)(name, source)
    located = spec_from_file_location(name, source, loader=loader)
    assert located is not None
    sys.modules[name] = module_from_spec(located)
    loader.exec_module(sys.modules[name])
    return importlib.import_module(name)  # a module may put another in its place
