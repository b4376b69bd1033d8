"""The fs commands that make and remove names: mkdir, touch, touchz, rm and rmdir."""

import os
import shutil
import time

from .call import Call
from .errors import BadUsage, NotFound, PathFailure
from .locations import Location, glob, locate


def expect_parent(place: Location) -> None:
    if not place.parent.path.exists():
        raise NotFound(place.parent.uri)
    if not place.parent.path.is_dir():
        raise PathFailure(place.parent.uri, "Is not a directory")


def expect_below_root(place: Location) -> None:
    if not place.names:
        raise PathFailure(place, "The root cannot be moved, removed or replaced")


def remove(place: Location) -> None:
    """Removes a file or a whole folder. A link goes, and its target stays."""
    expect_below_root(place)
    if place.is_real_folder():
        shutil.rmtree(place.entry)
    else:
        place.entry.unlink()


def mkdir(call: Call) -> None:
    def make(operand: str) -> None:
        place = locate(operand)
        if place.path.exists() and not place.path.is_dir():
            raise PathFailure(place, "Is not a directory")
        if "-p" not in call.flags:
            if place.path.exists():
                raise PathFailure(place, "File exists")
            expect_parent(place)
        place.path.mkdir(parents=True, exist_ok=True)

    call.each(call.operands, make)


def touchz(call: Call) -> None:
    def make(operand: str) -> None:
        place = locate(operand)
        expect_parent(place)
        if place.path.is_dir():
            raise PathFailure(place, "Is a directory")
        if place.path.exists() and place.path.stat().st_size > 0:
            raise PathFailure(place, "Not a zero-length file")
        place.path.touch()

    call.each(call.operands, make)


def touch(call: Call) -> None:
    try:
        given = call.values.get("-t")
        when = (
            time.mktime(time.strptime(given, "%Y%m%d:%H%M%S")) if given else time.time()
        )
    except ValueError as error:
        raise BadUsage(f"Unable to parse the specified timestamp {given}") from error
    changed = call.flags & {"-a", "-m"} or {"-a", "-m"}

    def set_times(place: Location) -> None:
        if not place.path.exists():
            if "-c" in call.flags:
                return
            expect_parent(place)
            place.path.touch()
        status = place.path.stat()
        accessed = when if "-a" in changed else status.st_atime
        os.utime(place.path, (accessed, when if "-m" in changed else status.st_mtime))

    call.each(
        call.operands, lambda text: call.each(glob(text) or [locate(text)], set_times)
    )


def rm(call: Call) -> None:
    def delete(place: Location) -> None:
        if place.is_real_folder() and not call.flags & {"-r", "-R"}:
            raise PathFailure(place, "Is a directory")
        remove(place)
        print(f"Deleted {place}")

    call.each(call.expand(call.operands, missing_ok="-f" in call.flags), delete)


def rmdir(call: Call) -> None:
    def delete(place: Location) -> None:
        expect_below_root(place)
        if not place.is_real_folder():
            raise PathFailure(place, "Is not a directory")
        if not place.children():
            place.path.rmdir()
        elif "--ignore-fail-on-non-empty" not in call.flags:
            raise PathFailure(place, "Directory is not empty")

    call.each_match(delete)


def ignore_attribute(call: Call) -> None:
    """Checks only that the paths exist: there is one user here, and one replica."""
    call.expand(call.operands[1:])
