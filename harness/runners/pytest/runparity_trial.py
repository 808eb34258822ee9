"""Loads the plugin that `runparity reporter` tries, and keeps pytest's own console out of what it prints.

PYTEST_DONT_REWRITE
"""

import importlib
import importlib.util
import os
import sys
import traceback
from pathlib import Path
from types import FrameType, ModuleType

import pytest
from _pytest.terminal import TerminalReporter

TRIED = os.environ.pop("RUNPARITY_TRIED")
HERE = Path(os.environ.pop("RUNPARITY_HERE"))


def is_pytests_own(frame: "FrameType | None") -> bool:
    """Tell whether only pytest's code stands between a write and the call of the hook that is running."""
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "_pytest":
            return package == "pluggy"
        frame = frame.f_back
    return True


def mute_console() -> None:
    """Plugins write through the terminal reporter, or extend it, so it stays and only its own words go."""
    set_up = TerminalReporter.__init__

    def set_up_muted(self: TerminalReporter, *args: object, **options: object) -> None:
        set_up(self, *args, **options)  # type: ignore[arg-type]
        write = self._tw.write

        def write_for_plugin(text: str, **markup: bool) -> None:
            if is_pytests_own(sys._getframe(1)):
                self.currentfspath = None  # no line is left open for the plugin's next one to end
            else:
                write(text, **markup)

        setattr(self._tw, "write", write_for_plugin)

    setattr(TerminalReporter, "__init__", set_up_muted)


def import_path(path: Path) -> ModuleType:
    """Import a file or a folder as a part of its package, so that it finds the modules beside it."""
    module = path.parent if path.name == "__init__.py" else path.with_suffix("")
    root = module.parent
    while (root / "__init__.py").exists():
        root = root.parent
    sys.path.insert(0, str(root))
    if path.is_dir() or root != path.parent:
        return importlib.import_module(".".join(module.relative_to(root).parts))
    # A lone file may be called json.py, and an import would give Python's own.
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if not spec or not spec.loader:
        raise pytest.UsageError("%s is no Python file" % path)
    loaded = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, loaded)
    spec.loader.exec_module(loaded)
    return loaded


def plugins_of(name: str) -> "list[str]":
    """Return the plugins of the package that pip knows by that name, or else the name itself."""
    try:
        from importlib.metadata import distribution

        points = distribution(name).entry_points
    except ImportError:
        return [name]
    return [point.name for point in points if point.group == "pytest11"] or [name]


def pytest_addoption(pluginmanager: "pytest.PytestPluginManager") -> None:
    """This is the first hook, so the plugin is in time to add options of its own."""
    sys.path += [str(HERE), str(HERE / "src")]
    try:
        if os.path.isabs(TRIED):
            pluginmanager.register(import_path(Path(TRIED)), "runparity_tried")
        else:
            for name in plugins_of(TRIED):
                pluginmanager.import_plugin(name, consider_entry_points=True)
    except Exception:
        # The frames before the last are pytest's.
        raise pytest.UsageError("%s does not load\n%s" % (TRIED, traceback.format_exc(-1, chain=False))) from None


mute_console()
