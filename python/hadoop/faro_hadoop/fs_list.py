"""The fs commands that describe files: ls, stat, du, df, count and test."""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from .call import Call
from .errors import BadUsage
from .locations import Location, glob, user_name

_BLOCK_SIZE = 128 * 2**20
_TESTS: dict[str, Callable[[Path], bool]] = {
    "-e": Path.exists,
    "-d": Path.is_dir,
    "-f": Path.is_file,
    "-s": lambda path: _length(path.stat()) > 0,
    "-z": lambda path: _length(path.stat()) == 0,
    "-r": lambda path: os.access(path, os.R_OK),
    "-w": lambda path: os.access(path, os.W_OK),
}


class _Totals(NamedTuple):
    folders: int
    files: int
    length: int


def _length(status: os.stat_result) -> int:
    return 0 if stat.S_ISDIR(status.st_mode) else status.st_size


def _totals(top: Location) -> _Totals:
    statuses = [place.path.stat() for place in top.tree()]
    folders = sum(stat.S_ISDIR(status.st_mode) for status in statuses)
    return _Totals(folders, len(statuses) - folders, sum(map(_length, statuses)))


def _amount(call: Call, number: int) -> str:
    if "-h" not in call.flags or number < 1024:
        return str(number)
    power = (number.bit_length() - 1) // 10
    decimals = 1 if number % 1024**power else 0
    return f"{number / 1024**power:.{decimals}f} {' KMGTPE'[power]}"


def _long_line(call: Call, place: Location) -> str:
    status = place.path.stat()
    replicas = "-" if stat.S_ISDIR(status.st_mode) else "1"
    changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(status.st_mtime))
    return (
        f"{stat.filemode(status.st_mode)} {replicas:>3} {user_name()} supergroup "
        f"{_amount(call, _length(status)):>10} {changed} {place}"
    )


def ls(call: Call) -> None:
    def show(place: Location) -> None:
        print(place if "-C" in call.flags else _long_line(call, place))

    def in_order(folder: Location) -> list[Location]:
        children = folder.children()
        if "-t" in call.flags:
            children.sort(key=lambda child: -child.entry.lstat().st_mtime_ns)
        elif "-S" in call.flags:
            children.sort(key=lambda child: -_length(child.entry.lstat()))
        return children[::-1] if "-r" in call.flags else children

    def show_all(places: list[Location]) -> None:
        for place in places:
            call.each([place], show)
            if "-R" in call.flags and place.is_real_folder():
                show_all(in_order(place))

    def show_operand(place: Location) -> None:
        if not place.path.is_dir() or "-d" in call.flags:
            show(place)
            return
        children = in_order(place)
        if children and not call.flags & {"-C", "-R"}:
            print(f"Found {len(children)} items")
        show_all(children)

    call.each_match(show_operand)


def stat_(call: Call) -> None:
    layout = call.operands.pop(0) if "%" in call.operands[0] else "%y"
    if not call.operands:
        raise BadUsage("Not enough arguments: expected 1 but got 0")

    def show(place: Location) -> None:
        status = place.path.stat()
        is_file = not stat.S_ISDIR(status.st_mode)
        facts = {
            "a": f"{stat.S_IMODE(status.st_mode):o}",
            "A": stat.filemode(status.st_mode)[1:],
            "b": _length(status),
            "F": "regular file" if is_file else "directory",
            "g": "supergroup",
            "n": place.name,
            "o": _BLOCK_SIZE if is_file else 0,
            "r": int(is_file),
            "u": user_name(),
        }
        for letter, seconds in [("x", status.st_atime), ("y", status.st_mtime)]:
            facts[letter] = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))
            facts[letter.upper()] = int(seconds * 1000)
        pieces = re.split("%(.)", layout)
        pieces[1::2] = (str(facts.get(code, code)) for code in pieces[1::2])
        print("".join(pieces))

    call.each_match(show)


def df(call: Call) -> None:
    rows = [["Filesystem", "Size", "Used", "Available", "Use%"]]
    for place in call.expand(call.operands or ["/"]):
        disk = shutil.disk_usage(place.path)
        name = "hdfs:///" if place.in_hdfs else "file:///"
        share = f"{disk.used / max(disk.total, 1):.0%}"
        rows.append([name, *(_amount(call, size) for size in disk), share])
    widths = [max(map(len, column)) for column in zip(*rows)]
    for name, *sizes in rows:
        print(name.ljust(widths[0]), *map(str.rjust, sizes, widths[1:]), sep="  ")


def du(call: Call) -> None:
    rows: list[tuple[str, Location]] = []

    def measure(place: Location) -> None:
        rows.append((_amount(call, _totals(place).length), place))

    def measure_operand(place: Location) -> None:
        itemise = place.path.is_dir() and "-s" not in call.flags
        call.each(place.children() if itemise else [place], measure)

    call.each_match(measure_operand)
    width = max((len(size) for size, _ in rows), default=0)
    for size, place in rows:
        # The second column counts all replicas, and there is one.
        print(f"{size:{width}}  {size:{width}}  {place}")


def count(call: Call) -> None:
    def show(place: Location) -> None:
        folders, files, length = (_amount(call, n) for n in _totals(place))
        print(f"{folders:>12} {files:>12} {length:>18} {place}")

    call.each_match(show)


def test(call: Call) -> None:
    if len(call.flags) != 1:
        raise BadUsage(
            "Only one test flag is allowed" if call.flags else "No test flag given"
        )
    holds = _TESTS[call.flags.pop()]
    matches = glob(call.operands[0])
    if not matches or not all(holds(place.path) for place in matches):
        call.failures += 1
