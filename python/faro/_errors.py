"""What the package raises."""

from __future__ import annotations

import contextlib
from typing import Any


class FaroWarning(UserWarning):
    """A job succeeded, but something in its input was doubtful or was skipped."""


class Error(Exception):
    """A job failed, or was refused. It wrote no output.

    `file` and `line` say where in the input, if that is known. In Parquet, `line` is a row's number.
    """

    message = ""
    hint = ""
    file: str | None = None
    line: int | None = None
    _report = ""

    def __init__(self, message: str, *, hint: str = "") -> None:
        Exception.__init__(self, message)
        self.message, self.hint = message, hint
        self._report = message + (f"\n  hint: {hint}" if hint else "")

    def __str__(self) -> str:
        return self._report


class FunctionError(Error):
    """Your function raised an exception.

    This is also an instance of that exception's class, with its arguments and attributes, so
    `except ValueError` works. `key` is the group's, and `traceback` is the worker's.
    """

    key: Any = None
    traceback = ""


def standing_for(
    kind: type[BaseException], arguments: tuple[Any, ...], attributes: dict[str, Any]
) -> FunctionError:
    """A FunctionError that is also of that class, if the class allows it."""
    with contextlib.suppress(TypeError):
        if issubclass(kind, Exception):
            both: Any = type(
                kind.__name__, (FunctionError, kind), {"__module__": kind.__module__}
            )
            error: FunctionError = both.__new__(both, *arguments)
            # A class of the user's own may take other arguments than it passes on.
            builtin = next(
                base for base in kind.__mro__ if base.__module__ == "builtins"
            )
            builtin.__init__(error, *arguments)  # type: ignore[misc]
            vars(error).update(attributes)
            return error
    return FunctionError("")
