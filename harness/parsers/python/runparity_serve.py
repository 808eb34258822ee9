"""Answers runparity's requests, which worker.go describes.

The parser is imported once, and called in this process. A fork waits with the parser as it was imported, and takes over
when a call has left some state. Where there is no fork, the whole process is replaced.
"""

from __future__ import annotations

import contextlib
import gc
import io
import json
import os
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO, Callable, Dict, NoReturn, Tuple

import runparity_calling as calling
import runparity_imports as imports
import runparity_missing as missing
import runparity_names as names
import runparity_plain as plain
from runparity_state import State

Reply = Tuple[Dict[str, object], bytes]

SENT_AS = {"bytes": "bytes", "binary file": "bytes", "path": "path", "file name": "path"}
PASS_A_VALUE = b"runparity gives only the log: add a default, or name a function of your own that passes a real value"
# The exit code of a fork that asks to be replaced.
SPENT = 197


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


def load(path: str, name: str, export: str, checkout: str) -> tuple[calling.Parser | None, Reply]:
    sys.argv[:] = [path]
    try:
        parser = calling.Parser(imports.import_file(path, export, checkout), path, name)
        imports.run_indexes_for(parser.function)
    except calling.Absent:
        return None, ({"absent": True, "names": list(names.read_names(path))}, b"")
    except calling.Refused as refused:
        return None, ({"failure": str(refused)}, b"")
    except BaseException as error:
        return None, ({"failure": why_not_loaded(error)}, their_traceback(error))
    missing.loading = False
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return parser, ({"takes": SENT_AS.get(parser.form, "text"), "lacks": sorted(missing.lacking)}, b"")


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
        nones = " and ".join(parser.nones_behind(error))
        if nones:
            return {"failure": f"got None for {nones}, and {failure}"}, their_traceback(error) + PASS_A_VALUE
        return {"failure": failure}, their_traceback(error)
    finally:
        if sys.__stderr__ and not sys.__stderr__.closed:
            sys.__stderr__.flush()


def exit_as(status: int) -> NoReturn:
    """Ends this process as a fork has ended, since runparity watches only the first."""
    if os.WIFSIGNALED(status):
        with contextlib.suppress(OSError):  # SIGKILL has no handler
            signal.signal(os.WTERMSIG(status), signal.SIG_DFL)
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


def fork_spare() -> Callable[[], NoReturn]:
    """Returns the way to hand over. After each use of that it returns again, in a copy of this process as it is now."""
    gc.freeze()  # so that a fork copies less
    woken, wake = os.pipe()
    spare = os.fork()

    def hand_over() -> NoReturn:
        os.write(wake, b".")
        exit_as(os.waitpid(spare, 0)[1])

    if spare:
        return hand_over
    os.close(wake)
    if not os.read(woken, 1):
        os._exit(0)
    while True:
        child = os.fork()
        if not child:
            return lambda: os._exit(SPENT)
        status = os.waitpid(child, 0)[1]
        if not os.WIFEXITED(status) or os.WEXITSTATUS(status) != SPENT:
            exit_as(status)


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
    incoming, outgoing = take_streams()

    def reply(head: dict[str, object], body: bytes) -> None:
        outgoing.write(f"\n{mark}{json.dumps({**head, 'size': len(body)})}\n".encode() + body)
        outgoing.flush()

    def receive() -> dict[str, Any]:
        request = json.loads(incoming.readline() or os._exit(0))
        return {**request, "body": incoming.read(request["size"])}

    reply({}, b"")
    parser = None
    while parser is None:
        request = receive()
        if request["do"] == "list":
            reply(*list_names(request["file"], request["name"]))
        else:
            parser, loaded = load(request["file"], request["name"], request["export"], request["checkout"])
            reply(*loaded)

    state = State(parser.function)
    # A fork has none of the threads that the import has started.
    hand_over = fork_spare() if hasattr(os, "fork") and threading.active_count() == 1 else None
    while True:
        request = receive()
        os.environ.update(request["env"])
        head, body = parse(parser, request["body"])
        spent = bool(missing.used) or state.has_changed()
        reply({**head, "spent": spent and hand_over is None}, body)
        if spent and hand_over:
            hand_over()
