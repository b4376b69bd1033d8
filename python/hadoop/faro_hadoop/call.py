"""One run of an fs command: its arguments, and the failures that it goes on after."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from .errors import BadUsage, Failure, NotFound, describe
from .locations import Location, glob

Item = TypeVar("Item")


@dataclass
class Call:
    name: str
    flags: set[str]
    operands: list[str]
    values: dict[str, str] = field(default_factory=dict)  # Of the flags that take one.
    failures: int = 0

    def each(self, items: Iterable[Item], action: Callable[[Item], object]) -> None:
        """Acts on every item. One that fails is reported, and does not stop the others."""
        for item in items:
            try:
                action(item)
            except BadUsage:
                raise
            except (Failure, OSError) as error:
                self.failures += 1
                print(f"{self.name}: {describe(error)}", file=sys.stderr)

    def expand(self, patterns: list[str], missing_ok: bool = False) -> list[Location]:
        """Returns the matches of all the globs, and reports each glob that has none."""
        found: list[Location] = []

        def add(pattern: str) -> None:
            matches = glob(pattern)
            if not matches and not missing_ok:
                raise NotFound(pattern)
            found.extend(matches)

        self.each(patterns, add)
        return found

    def each_match(self, action: Callable[[Location], object]) -> None:
        self.each(self.expand(self.operands or ["."]), action)
