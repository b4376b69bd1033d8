"""The process that calls a function for a worker's tasks. query/functions/interpreter.cc starts it."""

from __future__ import annotations

import contextlib
import faulthandler
import io
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple, NoReturn

from faro import _functions
from faro._batches import Schema, batches_of_task
from faro._calls import NO_KEY, Caller
from faro._engine import cloudpickle
from faro._errors import Error
from faro._packets import WORD, Buffer, encode, pack, receive
from faro._results import ResultWriter
from faro._rows import BadValueError, Row

LONGEST_PICKLE = 32 * 1024
LONGEST_TRACEBACK = 64 * 1024


class Failure(NamedTuple):
    """For the caller. Each part of the exception is pickled alone, since any may be refused."""

    traceback: str
    kind: bytes
    arguments: bytes
    attributes: bytes
    key: bytes


class Link:
    """The conversation with a task process."""

    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self._source, self._sink = source, sink

    def send(self, *buffers: Buffer) -> None:
        self._sink.write(pack(buffers))
        self._sink.flush()

    def serve(
        self, function: _functions.Function, unit: str, scratch: str | None = None
    ) -> BaseException | None:
        """Serves tasks until there are no more, or one fails. Returns what that raised."""
        caller = Caller(function, unit, scratch)
        while True:
            try:
                opening = receive(self._source)
            except EOFError:
                return None
            try:
                if opening[0] == b"columns":
                    results = ResultWriter(
                        lambda data, rows: self.send(b"write", data, WORD.pack(rows)),
                        function.columns,
                        function.types,
                    )
                    caller.run(batches_of_task(self._source, Schema(opening)), results)
                    results.finish()
            except (Exception, SystemExit) as error:  # noqa: BLE001
                self.report(error, function.name, caller.key, caller.place_of(error))
                return error
            self._end_task(b"done")

    def report(
        self,
        error: BaseException,
        culprit: str,
        key: object = NO_KEY,
        place: bytes = b"",
    ) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        is_users = any(
            Path(frame.filename).parent != Path(__file__).parent for frame in frames
        )
        story = traceback.TracebackException.from_exception(error)
        story.stack[:] = [
            frame for frame in story.stack if not _is_plumbing(frame.filename)
        ]
        text = "".join(story.format())[-LONGEST_TRACEBACK:] if is_users else ""

        group = "" if key is NO_KEY else f" for the group {key!r:.200}"
        words = f": {error}" if str(error) else ""
        message, hint = f"{culprit} raised {type(error).__name__}{group}{words}", ""
        if isinstance(error, BadValueError):
            message = f"{culprit} read a bad value{group}{words}"
            hint = f"correct it, leave such rows out with --skip-bad-records N, or give --types {error.column}=str"
        elif isinstance(error, AttributeError):
            owner = getattr(error, "obj", None)  # From Python 3.10.
            if isinstance(owner, Row):
                hint = f"the row's columns are {', '.join(owner._fields):.500}"
        parts = (type(error), error.args, vars(error), None if key is NO_KEY else key)
        detail = pickle.dumps(Failure(text, *map(_pickled, parts)))
        self._end_task(
            b"failed", encode(message), encode(hint), encode(text), detail, place
        )

    def refuse(self, error: Error) -> None:
        self._end_task(
            b"refused", encode(error.message), encode(error.hint), b"", b"", b""
        )

    def _end_task(self, *buffers: Buffer) -> None:
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(ValueError):  # The function has closed it.
                stream.flush()
        with contextlib.suppress(BrokenPipeError):
            self.send(*buffers)


def _is_plumbing(file: str) -> bool:
    return Path(file).parent == Path(__file__).parent or file.startswith(
        "<frozen importlib"
    )


def _pickled(value: object) -> bytes:
    try:
        pickled: bytes = cloudpickle().dumps(value)
    except Exception:  # noqa: BLE001
        return b""
    return pickled if len(pickled) <= LONGEST_PICKLE else b""


class _Printer(io.RawIOBase):
    def __init__(self, send: Callable[..., None]) -> None:
        self._send = send

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self._send(b"print", bytes(data))
        return len(data)


def _refuse_breakpoint(*_: object, **__: object) -> NoReturn:
    raise RuntimeError(
        "breakpoint() has no terminal in a worker: in Python, give workers=0"
    )


def _hand_to_caller(address: str, descriptors: list[int]) -> None:
    import socket  # Few workers need it.

    os.chdir(os.path.dirname(address))  # A socket's whole path may be too long.
    with socket.socket(socket.AF_UNIX) as caller:
        caller.connect(os.path.basename(address))
        socket.send_fds(caller, [b"."], descriptors)
        caller.recv(1)


def main() -> None:
    spec, unit, folder = sys.argv[1:]
    del sys.path[0], sys.argv[1:]
    sys.dont_write_bytecode = True
    # Nothing that the function reads or prints may touch the conversation.
    source, sink = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    link = Link(os.fdopen(source, "rb"), os.fdopen(sink, "wb"))
    sys.stdout = io.TextIOWrapper(
        io.BufferedWriter(_Printer(link.send)),
        "utf-8",
        "backslashreplace",
        line_buffering=True,
    )
    sys.breakpointhook = _refuse_breakpoint
    faulthandler.enable()

    try:
        # The job's side files are in the folder that this starts in.
        parcel = (
            pickle.loads(Path(Path(spec).name).read_bytes())
            if spec.endswith(".pickle")
            else None
        )
        if parcel and parcel.caller:
            _hand_to_caller(parcel.caller, [source, sink])
            return
        side_folder = Path.cwd()
        sys.path.append(str(side_folder))
        with contextlib.suppress(OSError):  # Another host need not have it.
            os.chdir(folder)
        function = (
            _functions.unpack(parcel) if parcel else _functions.find(spec, side_folder)
        )
    except Error as error:
        link.refuse(error)
    except (Exception, SystemExit) as error:  # noqa: BLE001
        link.report(error, "loading the function")
    else:
        link.serve(function, unit, str(side_folder))
