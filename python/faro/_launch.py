"""Runs the `faro` command, and leaves nothing behind."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from faro import _engine, _options
from faro._errors import Error


@contextlib.contextmanager
def workspace(options: _options.Options) -> Iterator[Path]:
    """It is named and locked as the engine's own are, so that the next job sweeps it after a kill."""
    root = Path(
        *_options.listed(options.get("scratch", tempfile.gettempdir()))
    ).absolute()
    root.mkdir(parents=True, exist_ok=True)
    draft = tempfile.mkdtemp(prefix="faro-", dir=root)
    folder = root / f"faro-scratch-{os.urandom(8).hex()}"
    lock = os.open(draft, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.rename(draft, folder)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.close(lock)


@contextlib.contextmanager
def started(
    words: list[str],
    stdout: int | IO[bytes],
    stderr: IO[bytes] | None,
    **variables: str,
) -> Iterator[subprocess.Popen[bytes]]:
    """If the block raises, as on Ctrl-C, it stops the job and waits for that to clear up."""
    # In a session of its own it gets one signal. A second would end it at once.
    with subprocess.Popen(
        [_engine.program(), *words],
        stdout=stdout,
        stderr=stderr,
        env={**_engine.environment(), **variables},
        start_new_session=True,
    ) as process:
        try:
            yield process
        except BaseException:
            process.send_signal(signal.SIGTERM)
            process.communicate()
            raise


def command(*words: object) -> bytes:
    with tempfile.TemporaryFile() as errors:
        with started([str(word) for word in words], subprocess.PIPE, errors) as process:
            printed, _ = process.communicate()
        if process.returncode != 0:
            raise complaint(process, errors)
    return printed


def complaint(process: subprocess.Popen[bytes], errors: IO[bytes]) -> Error:
    errors.seek(0)
    text = errors.read().decode(errors="replace").strip().removeprefix("error: ")
    return Error(
        _options.in_python(text) or f"faro ended with status {process.returncode}"
    )
