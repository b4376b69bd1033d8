"""What can go wrong, worded as Hadoop words it where scripts read the message."""

from __future__ import annotations


class Failure(Exception):
    """A request that cannot be met. The text is the message for the user."""


class BadUsage(Failure):
    """A malformed command line."""


class PathFailure(Failure):
    def __init__(self, path: object, problem: str) -> None:
        super().__init__(f"`{path}': {problem}")


class NotFound(PathFailure):
    def __init__(self, path: object) -> None:
        super().__init__(path, "No such file or directory")


def describe(error: Failure | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return str(PathFailure(error.filename, str(error.strerror)))
    return str(error)
