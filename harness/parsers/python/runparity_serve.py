"""Answers runparity's requests, which worker.go describes.

The parser is imported once, and called in a fork. A fork that dies, or in which a call has left some state, is
replaced, so every call meets the parser as it was imported. Where there is no fork, the whole process is replaced.
"""

from __future__ import annotations

import contextlib
import gc
import io
import json
import marshal
import os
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
from runparity_state import State

Reply = Tuple[Dict[str, object], bytes]

SENT_AS = {"bytes": "bytes", "binary file": "bytes", "path": "path", "file name": "path"}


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


def load(path: str, name: str, export: str) -> tuple[Caller | Forking | None, Reply]:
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
    caller = Caller(parser)
    gc.freeze()  # so that a fork copies less
    # A fork has none of the threads that the import has started.
    can_fork = hasattr(os, "fork") and threading.active_count() == 1
    takes = SENT_AS.get(parser.form, "text")
    return Forking(caller) if can_fork else caller, ({"takes": takes}, b"")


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


class Caller:
    """Calls the parser in this process."""

    def __init__(self, parser: calling.Parser) -> None:
        self.parser, self.state = parser, State(imports.Loader.loaded, parser.function)

    def call(self, env: dict[str, str], log: bytes) -> Reply:
        os.environ.update(env)
        head, body = parse(self.parser, log)
        return {**head, "spent": bool(missing.used) or self.state.has_changed()}, body


class Forking:
    """Passes each call on to a fork."""

    def __init__(self, caller: Caller) -> None:
        self.caller, self.child = caller, 0

    def start(self) -> None:
        (their_calls, calls), (answers, their_answers) = os.pipe(), os.pipe()
        self.child = os.fork()
        ours, theirs = (answers, calls), (their_calls, their_answers)
        if self.child == 0:
            ours, theirs = theirs, ours
        for descriptor in theirs:
            os.close(descriptor)
        self.reading, self.writing = open(ours[0], "rb"), open(ours[1], "wb")
        if self.child == 0:
            try:
                while True:
                    self.send(self.caller.call(*marshal.load(self.reading)))
            finally:
                os._exit(1)

    def send(self, message: Any) -> None:
        self.writing.write(marshal.dumps(message))
        self.writing.flush()

    def stop(self) -> int:
        with contextlib.suppress(OSError), self.reading, self.writing:
            os.kill(self.child, signal.SIGKILL)
        _, status = os.waitpid(self.child, 0)
        self.child = 0
        return status

    def call(self, env: dict[str, str], log: bytes) -> Reply:
        if not self.child:
            self.start()
        try:
            self.send((env, log))
            head, body = marshal.load(self.reading)
        except (OSError, EOFError, ValueError):
            status = self.stop()
            if os.WIFSIGNALED(status):
                return {"failure": f"was ended by {signal.Signals(os.WTERMSIG(status)).name}"}, b""
            return {"failure": f"exited with {os.WEXITSTATUS(status)} and gave no result"}, b""
        if head.pop("spent"):
            self.stop()
        return head, body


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
    caller = None
    for line in requests:
        request: dict[str, Any] = json.loads(line)
        body = requests.read(request["size"])
        if request["do"] == "list":
            head, body = list_names(request["file"], request["name"])
        elif request["do"] == "load":
            caller, (head, body) = load(request["file"], request["name"], request["export"])
        else:
            assert caller is not None
            head, body = caller.call(request["env"], body)
        replies.write(f"\n{mark}{json.dumps({**head, 'size': len(body)})}\n".encode() + body)
        replies.flush()
    os._exit(0)
