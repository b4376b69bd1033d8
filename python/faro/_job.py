"""Runs one job to its end, and turns what the engine says into Python's terms."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import select
import socket
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from faro import _functions, _launch, _options
from faro._errors import Error, FaroWarning, FunctionError, standing_for
from faro._functions import Function, Parcel
from faro._progress import Progress
from faro._worker import Failure, Link

SECONDS_BETWEEN_LOOKS = 0.02


class Job:
    def __init__(self, folder: Path, options: _options.Options) -> None:
        self._folder, self._options = folder, dict(options)
        self._is_here = options.get("workers") == 0
        if self._is_here:
            self._options.update(
                workers=1,
                task_timeout=0,
                no_backup_tasks=True,
                cluster=(),
                engine="local",
            )
            self._options.update(spark_master=(), spark_conf=(), spark_stage=())
        self._listeners: dict[socket.socket, tuple[Function, str]] = {}
        self._functions = 0
        self._raised_here: BaseException | None = None
        self._status: dict[str, Any] = {}
        self._detail = b""

    def send(self, function: Function, unit: str) -> str:
        """Returns the file that stands for it."""
        self._functions += 1
        is_on_spark = self._options.get("engine") == "spark"
        file = self._folder / f"function-{self._functions}.pickle"
        if self._is_here:
            parcel = Parcel(caller=str(file.with_suffix(".socket")))
            self._listeners[_listen(Path(parcel.caller))] = function, unit
        else:
            parcel = _functions.pack(function, not is_on_spark)
        file.write_bytes(pickle.dumps(parcel))
        return str(file)

    def run(self, words: list[str]) -> dict[str, int]:
        """Returns the counters."""
        is_verbose = bool(self._options.get("verbose"))
        # Anyone can read a command line, and these may hold credentials.
        conf = _options.listed(self._options.pop("spark_conf", ()))
        words = [
            "group",
            *words,
            *_options.as_flags(self._options),
            "--json",
            "--events",
        ]
        if self._functions and self._options.get("engine") == "spark":
            words += _options.words_for("--modules", _functions.module_places())
        words += [] if is_verbose else ["--quiet"]
        with contextlib.ExitStack() as exits:
            errors = exits.enter_context(tempfile.TemporaryFile(dir=self._folder))
            for listener in self._listeners:
                exits.enter_context(listener)
            # A debugger may stop this process for any time, and a pipe would fill.
            events = exits.enter_context(tempfile.TemporaryFile(dir=self._folder))
            with _launch.started(
                words,
                events if self._is_here else subprocess.PIPE,
                None if is_verbose else errors,
                FARO_SPARK_CONF="\n".join(conf),
            ) as process:
                if process.stdout is None:
                    self._serve(process)
                    events.seek(0)
                self._follow(process.stdout or events)
            if not self._status:
                raise _launch.complaint(process, errors)
        for warning in self._status["warnings"]:
            evidence = f": {warning['evidence']}" if warning["evidence"] else ""
            text = _options.in_python(warning["message"] + evidence) + _place_in(
                warning
            )
            warnings.warn(text, FaroWarning, stacklevel=4)
        if self._status["state"] != "succeeded":
            raise self._error_in(
                self._status.get("error", {"message": "the job was killed"})
            )
        return dict(self._status["counters"])

    def _serve(self, process: subprocess.Popen[bytes]) -> None:
        """Calls the functions here, on the pipes that the worker's process hands over."""
        while process.poll() is None:
            for listener in select.select(
                list(self._listeners), [], [], SECONDS_BETWEEN_LOOKS
            )[0]:
                with listener.accept()[0] as worker:
                    source, sink = socket.recv_fds(worker, 1, 2)[1]
                    with (
                        contextlib.suppress(BrokenPipeError),
                        open(source, "rb") as reader,
                        open(sink, "wb") as writer,
                    ):
                        self._raised_here = Link(reader, writer).serve(
                            *self._listeners[listener]
                        )

    def _follow(self, lines: Iterable[bytes]) -> None:
        progress = Progress(
            bool(self._options.get("progress", True)) and not self._is_here
        )
        try:
            for event in map(json.loads, lines):
                if "progress" in event:
                    progress.show(event["progress"])
                    self._detail = bytes.fromhex(event["detail"])
                elif "state" in event:
                    self._status = event
                else:
                    progress.erase()
                    print(event["stdout"], end="", flush=True)
                    print(event["stderr"], end="", file=sys.stderr, flush=True)
        finally:
            progress.erase()

    def _error_in(self, problem: dict[str, Any]) -> Error:
        message, log = problem["message"], problem.get("stderr", "")
        error: Error
        if self._detail:
            error = self._function_error(pickle.loads(self._detail))
            log = error.traceback
        else:
            message = _options.in_python(message)
            error = Error(message)
        error.message, error.hint = message, _options.in_python(problem.get("hint", ""))
        error.file, error.line = (
            problem.get("file"),
            problem.get("line", problem.get("row")),
        )
        hint = f"\n  hint: {error.hint}" if error.hint else ""
        error._report = (
            message
            + _place_in(problem)
            + hint
            + (f"\n\nIn the worker:\n{log.rstrip()}" if log else "")
        )
        return error

    def _function_error(self, failure: Failure) -> FunctionError:
        if raised := self._raised_here:
            error = standing_for(
                type(raised), raised.args, vars(raised)
            ).with_traceback(raised.__traceback__)
        else:
            kind = _unpickled(failure.kind, BaseException)
            error = standing_for(
                kind,
                _unpickled(failure.arguments, ()),
                _unpickled(failure.attributes, {}),
            )
        error.key, error.traceback = _unpickled(failure.key, None), failure.traceback
        return error


def _listen(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    folder = os.open(path.parent, os.O_PATH)
    try:
        listener.bind(
            f"/proc/self/fd/{folder}/{path.name}"
        )  # Its whole path may be too long.
    finally:
        os.close(folder)
    listener.listen()
    return listener


def _unpickled(pickled: bytes, otherwise: object) -> Any:
    try:
        return pickle.loads(pickled)
    except Exception:  # noqa: BLE001
        return otherwise


def _place_in(report: dict[str, Any]) -> str:
    if "file" not in report:
        return ""
    number = "".join(
        f", {unit} {report[unit]}" for unit in ("line", "row") if unit in report
    )
    text = f"\n  text: {report['text']!r:.200}" if "text" in report else ""
    return f"\n  at:   {report['file']}{number}{text}"
