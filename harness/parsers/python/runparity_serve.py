"""Answers runparity's requests, which worker.go describes.

The parser is imported once. Each call runs in a fork, so it meets no state that an earlier call has left, and its
death costs nothing else. Where there is no fork, the process takes one call and asks to be replaced.
"""

from __future__ import annotations

import gc
import io
import json
import marshal
import os
import re
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO, Dict, NoReturn, Tuple

import runparity_calling as calling
import runparity_imports as imports
import runparity_missing as missing
import runparity_names as names
import runparity_plain as plain

Reply = Tuple[Dict[str, object], bytes]

# Regular expressions that the parser built from a log's own text must not fill the cache.
MAX_WARM_PATTERNS = 200


class NoInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, _: object) -> NoReturn:
        raise OSError("the log is the parser's first argument, and is not on standard input")


def their_traceback(error: BaseException) -> bytes:
    """Without the frames of the loader and of importlib."""
    report = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = report
    while link is not None:
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(("<runparity", "<frozen imp"))]
        link = link.__cause__ or link.__context__
    text = "".join(report.format()).replace("runparity_missing.NotInstalled", "ModuleNotFoundError")
    return text.encode(errors="replace")


def load(path: str, name: str, export: str) -> tuple[calling.Parser | None, Reply]:
    sys.argv[:] = [path]
    try:
        parser = calling.Parser(imports.import_file(path, export), path, name)
    except calling.Absent:
        return None, ({"absent": True, "names": list(names.read_names(path))}, b"")
    except calling.Refused as refused:
        return None, ({"failure": str(refused)}, b"")
    except BaseException as error:
        return None, ({"failure": why_not_loaded(error)}, their_traceback(error))
    missing.loading = False
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # so that a fork copies less
    takes = {"bytes": "bytes", "binary file": "bytes", "path": "path"}.get(parser.form, "text")
    return parser, ({"takes": takes}, b"")


def why_not_loaded(error: BaseException) -> str:
    module = missing.module_behind(error)
    if module:
        return missing.advice(module)
    if isinstance(error, SyntaxError):
        version = ".".join(map(str, sys.version_info[:2]))
        return f"Python {version} finds a syntax error: fix it, or activate a virtual environment with another Python"
    return (
        f"importing it raised {type(error).__name__}: fix that, "
        'or put what only a script should do under `if __name__ == "__main__":`'
    )


def parse(parser: calling.Parser, log: bytes) -> Reply:
    try:
        result = plain.printed(parser.parse(log))
        if missing.used:
            raise missing.NotInstalled(missing.used[0])
        return {}, result
    except BaseException as error:
        module = missing.used[0] if missing.used else missing.module_behind(error)
        if module:
            return {"failure": f"lacks the module {module}"}, their_traceback(error) + missing.advice(module).encode()
        failure = "called exit()" if isinstance(error, SystemExit) else f"raised {type(error).__name__}"
        return {"failure": failure}, their_traceback(error)
    finally:
        if sys.__stderr__ and not sys.__stderr__.closed:
            sys.__stderr__.flush()


def compiled_patterns() -> set[tuple[str, int]]:
    return {(key[1], int(key[2])) for key in getattr(re, "_cache", ()) if len(key) == 3 and key[0] is str}


def parse_in_fork(parser: calling.Parser, log: bytes) -> Reply:
    reading, writing = os.pipe()
    patterns_known, modules_known = len(getattr(re, "_cache", ())), len(sys.modules)
    child = os.fork()
    if child == 0:
        try:
            reply = parse(parser, log)
            patterns = compiled_patterns() if len(getattr(re, "_cache", ())) > patterns_known else set()
            modules = list(sys.modules)[modules_known:] if len(sys.modules) > modules_known else []
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps((reply, patterns, [name for name in modules if is_standard(name)])))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as answers:
        try:
            answer: tuple[Reply, set[tuple[str, int]], list[str]] | None = marshal.load(answers)
        except (EOFError, ValueError):
            answer = None
    _, status = os.waitpid(child, 0)
    if answer is None and os.WIFSIGNALED(status):
        return {"failure": f"was ended by {signal.Signals(os.WTERMSIG(status)).name}"}, b""
    if answer is None:
        return {"failure": f"exited with {os.WEXITSTATUS(status)} and gave no result"}, b""
    reply, patterns, modules = answer
    warm_up(patterns, modules)
    return reply


def is_standard(module: str) -> bool:
    path = getattr(sys.modules[module], "__file__", None) or ""
    return path.startswith(os.path.dirname(os.__file__) + os.sep) and "-packages" not in path


def warm_up(patterns: set[tuple[str, int]], modules: list[str]) -> None:
    """Compiles and imports what a fork had to, which would else be most of the cost of each call."""
    try:
        for module in modules:
            __import__(module)
        for pattern, flags in patterns if len(patterns) <= MAX_WARM_PATTERNS else ():
            re.compile(pattern, flags)
    except Exception:
        pass  # the next fork does it again


def take_streams() -> tuple[BinaryIO, BinaryIO]:
    """Keeps stdin and stdout from the parser, and from C code and child processes too."""
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 0)
    os.dup2(null, 1)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(NoInput()))
    sys.stdout = open(1, "w", encoding="utf-8", errors="replace", closefd=False)
    return requests, replies


def list_names(path: str, pattern: str) -> Reply:
    try:
        return {"names": names.matching(path, pattern)}, b""
    except (SyntaxError, ValueError, OSError) as error:
        return {"failure": str(error)}, b""


def serve(mark: str) -> None:
    requests, replies = take_streams()
    replies.write(f"\n{mark}{{}}\n".encode())
    replies.flush()
    parser = None
    for line in requests:
        request: dict[str, Any] = json.loads(line)
        body = requests.read(request["size"])
        if request["do"] == "list":
            head, body = list_names(request["file"], request["name"])
        elif request["do"] == "load":
            parser, (head, body) = load(request["file"], request["name"], request["export"])
        else:
            assert parser is not None
            os.environ.update(request["env"])
            # A fork has none of the threads that the import has started.
            forks = hasattr(os, "fork") and threading.active_count() == 1
            head, body = parse_in_fork(parser, body) if forks else parse(parser, body)
            head["spent"] = not forks
        replies.write(f"\n{mark}{json.dumps({**head, 'size': len(body)})}\n".encode() + body)
        replies.flush()
    os._exit(0)
