"""Turns what a unittest result is told into records of the side channel."""

import os
import re
import sys
import unittest
from contextlib import suppress
from json import dumps
from os import close, getpid, open as open_file, write  # tests may replace these
from time import perf_counter
from traceback import format_exception_only
from unittest.util import strclass

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType

    Raised = tuple[type[BaseException], BaseException, TracebackType]

MAX_TEXT = 256 * 1024
APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
# "total (shop.cart)" and "shop ()" of doctests, and "setUpClass (test_cart.Totals)" of a hook
PRINTED = re.compile(r"(.+?) \((\S*)\)$")
TRACEBACK = "\nTraceback (most recent call last):\n"
UNINDENTED = re.compile(r"^\S", re.MULTILINE)
# The attribute of a test that holds the file it was loaded from. It goes with the test to a worker.
FILE = "_runparity_file"
# The run's own result may add colour and buffered output to a traceback, and a worker's formats none.
FORMATTER = unittest.TestResult()

EVENTS = (
    "startTest", "stopTest", "addSuccess", "addFailure", "addError", "addSubTest", "addSkip", "addExpectedFailure",
    "addUnexpectedSuccess",
)  # fmt: skip


class Side:
    """The side file. It is open only for each record, since tests close descriptors that they do not know."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.pid = getpid()

    def write(self, event: str, **fields: object) -> None:
        if getpid() != self.pid:
            return
        record = {"runparity": 1, "event": event}
        record.update((key, value) for key, value in fields.items() if value != "")
        # The run must go on as it would have. The missing record makes it untrusted.
        with suppress(OSError):
            descriptor = open_file(self.path, APPEND, 0o600)
            try:
                write(descriptor, dumps(record, separators=(",", ":")).encode() + b"\n")
            finally:
                close(descriptor)


def name_and_suite(test: object) -> "tuple[str, str]":
    """Split a test as the console prints it, whichever Python that is."""
    if isinstance(test, unittest.TestCase) and type(test).__str__ is unittest.TestCase.__str__:
        return test._testMethodName, strclass(type(test))
    if strclass(type(test)) == "doctest.DocFileCase":  # which prints a path of this machine
        return os.path.basename(str(test)), ""
    printed = PRINTED.match(str(test))
    if not printed:
        return str(test), ""
    name, suite = printed.groups()
    return name, suite[: -len(name) - 1] if suite.endswith("." + name) else suite


def id_of(test: object) -> str:
    name, suite = name_and_suite(test)
    return suite + "." + name if suite else name


def identity(test: object) -> "dict[str, object]":
    name, suite = name_and_suite(test)
    return {"name": name, "suite": [suite] if suite else "", "id": id_of(test), "file": getattr(test, FILE, "")}


def message_of(raised: BaseException) -> str:
    """The loader's ImportError quotes a whole traceback, whose own exception says why."""
    text = "".join(format_exception_only(type(raised), raised)).rpartition(TRACEBACK)[2]
    exception = UNINDENTED.search(text)
    return text[exception.start() if exception else 0 :].rstrip()[:MAX_TEXT]


def is_skipped_by_decorator(test: object) -> bool:
    method = getattr(test, getattr(test, "_testMethodName", ""), None)
    return any(getattr(marked, "__unittest_skip__", False) is True for marked in (test, method))


class Listener:
    """Hears what a result is told, just before the result does. Its subclasses have methods named as in EVENTS."""

    def listen_to(self, result: unittest.TestResult) -> None:
        for event in EVENTS:
            if hasattr(self, event) and hasattr(result, event):
                setattr(result, event, self.before(getattr(self, event), getattr(result, event)))

    @staticmethod
    def before(hear: "Callable[..., None]", tell: "Callable[..., object]") -> "Callable[..., object]":
        count = hear.__code__.co_argcount - 1

        def both(*args: object, **named: object) -> object:
            with suppress(Exception):  # as when a record cannot be written
                hear(*(args + tuple(named.values()))[:count])
            try:
                return tell(*args, **named)
            except BaseException as raised:
                # From Python 3.11 on, this keeps us out of the traceback.
                raised.__traceback__ = raised.__traceback__ and raised.__traceback__.tb_next
                raise

        return both


class Outcome:
    """What is known so far of the test that is running."""

    def __init__(self, test: unittest.TestCase) -> None:
        self.test = test
        self.identity = identity(test)
        self.started = perf_counter()
        self.status = self.raw_status = self.message = self.trace = ""


class Recorder(Listener):
    """Writes the records of the tests that run in this process."""

    def __init__(self, side: Side, result: unittest.TestResult, opening: str) -> None:
        self.side = side
        self.opening = opening
        self.running: "Outcome | None" = None
        FORMATTER.tb_locals = getattr(result, "tb_locals", False)
        self.listen_to(result)

    def trace_of(self, test: object, raised: "Raised") -> str:
        return str(getattr(FORMATTER, "_exc_info_to_string")(raised, test)).rstrip()[-MAX_TEXT:]

    def startTest(self, test: unittest.TestCase) -> None:
        self.running = Outcome(test)
        self.side.write(self.opening, worker=self.side.pid, **self.running.identity)

    def stopTest(self, test: unittest.TestCase) -> None:
        outcome, self.running = self.running, None
        # Ctrl-C stops a test that has no outcome, or only that of its first subtests.
        interrupted = isinstance(sys.exc_info()[1], KeyboardInterrupt)
        if outcome is None or not outcome.status or interrupted:
            return
        self.side.write(
            "test",
            **outcome.identity,
            worker=self.side.pid,
            status=outcome.status,
            rawStatus=outcome.raw_status,
            ms=round((perf_counter() - outcome.started) * 1000, 3),
            description=outcome.status == "failed" and outcome.test.shortDescription() or "",
            message=outcome.message,
            trace=outcome.trace,
        )

    def settle(self, status: str, raw_status: str = "", message: str = "") -> None:
        outcome = self.running
        if outcome is not None and outcome.status != "failed":
            outcome.status, outcome.raw_status, outcome.message = status, raw_status, message

    def fail(self, test: object, raised: "Raised", raw_status: str, heading: str = "") -> None:
        message, trace = message_of(raised[1]), heading + self.trace_of(test, raised)
        outcome = self.running
        if outcome is None:
            self.side.write("error", message="%s: %s" % (test, message.partition("\n")[0]), trace=trace)
        elif outcome.status != "failed":
            self.settle("failed", raw_status, message)
            outcome.trace = trace
        elif len(outcome.trace) < MAX_TEXT:
            outcome.message += "\n\n" + message
            outcome.trace += "\n\n" + trace

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.settle("passed")

    def addFailure(self, test: unittest.TestCase, raised: "Raised") -> None:
        self.fail(test, raised, "")

    def addError(self, test: unittest.TestCase, raised: "Raised") -> None:
        self.fail(test, raised, "error")

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, raised: "Raised | None") -> None:
        if raised is not None:
            raw_status = "" if issubclass(raised[0], test.failureException) else "error"
            self.fail(test, raised, raw_status, str(subtest)[len(str(test)) :].strip() + "\n")

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        if self.running is not None:
            self.settle("skipped", message=str(reason))
        elif is_skipped_by_decorator(test):  # Python 3.12.1 does not start it
            self.side.write("test", **identity(test), status="skipped", message=str(reason))

    def addExpectedFailure(self, test: unittest.TestCase) -> None:
        self.settle("pending", "expected failure")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.settle("failed", "unexpected success", "unexpected success")


class Tally(Listener):
    """Counts the tests that have had their turn, also where Django tells of them after its workers ran them."""

    def __init__(self, result: unittest.TestResult) -> None:
        self.started = 0
        self.in_test = False
        self.waiting: "dict[type, int]" = {}
        self.listen_to(result)

    def expect(self, tests: "list[object]") -> None:
        for test in tests:
            self.waiting[type(test)] = self.waiting.get(type(test), 0) + 1

    def count(self, test: object) -> None:
        self.started += 1
        self.waiting[type(test)] = max(0, self.waiting.get(type(test), 0) - 1)

    def startTest(self, test: object) -> None:
        self.in_test = True
        self.count(test)

    def stopTest(self) -> None:
        self.in_test = False

    def addSkip(self, test: object) -> None:
        """The tests behind a hook that skips are no tests."""
        if self.in_test:
            return
        if is_skipped_by_decorator(test):
            self.count(test)
        elif isinstance(test, unittest.TestCase):  # Django names a test of the class in place of the hook
            self.waiting[type(test)] = 0
        else:
            owner = name_and_suite(test)[1]
            self.waiting.update({kind: 0 for kind in self.waiting if owner in (kind.__module__, strclass(kind))})
