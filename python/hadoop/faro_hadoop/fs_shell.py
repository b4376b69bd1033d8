"""`hadoop fs`: the table of its commands, and the reading of their arguments."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

from . import fs_copy, fs_edit, fs_find, fs_list, fs_read
from .call import Call
from .errors import BadUsage
from .locations import expect_hdfs_default

_BAD_USAGE_STATUS = 255


@dataclass(frozen=True)
class _Command:
    run: Callable[[Call], None]
    flags: str  # One that takes a value is followed by a colon and its name.
    operands: str  # Each <word> is required, unless in brackets; "..." allows more.

    def parse(self, name: str, words: list[str]) -> Call:
        call = Call(name.removeprefix("-"), set(), list(words))
        known = dict(flag.partition(":")[::2] for flag in self.flags.split())
        while call.operands and re.match("-.", call.operands[0]):
            flag = call.operands[0]
            if flag != "--" and flag not in known:
                if re.match("<mode>|.*<expression>", self.operands):  # As -w or -name.
                    break
                raise BadUsage(f"Illegal option {flag}")
            del call.operands[0]
            if flag == "--":
                break
            call.flags.add(flag)
            if known[flag] and not call.operands:
                raise BadUsage(f"{flag} needs a value")
            if known[flag]:
                call.values[flag] = call.operands.pop(0)

        least = sum(word.startswith("<") for word in self.operands.split())
        counts = f"expected {least} but got {len(call.operands)}"
        if len(call.operands) < least:
            raise BadUsage(f"Not enough arguments: {counts}")
        if len(call.operands) > least and "..." not in self.operands:
            raise BadUsage(f"Too many arguments: {counts}")
        return call


_PUT = _Command(fs_copy.put, "-f -p -l -d", "<localsrc> ... [<dst>]")
_GET = _Command(fs_copy.get, "-f -p -ignoreCrc", "<src> ... [<localdst>]")
_COMMANDS = {
    "-appendToFile": _Command(fs_copy.append_to_file, "", "<localsrc> ... <dst>"),
    "-cat": _Command(fs_read.cat, "-ignoreCrc", "<src> ..."),
    "-chgrp": _Command(fs_edit.ignore_attribute, "-R", "<group> <path> ..."),
    "-chmod": _Command(fs_edit.ignore_attribute, "-R", "<mode> <path> ..."),
    "-chown": _Command(fs_edit.ignore_attribute, "-R", "<owner> <path> ..."),
    "-copyFromLocal": _PUT,
    "-copyToLocal": _GET,
    "-count": _Command(fs_list.count, "-h", "<path> ..."),
    "-cp": _Command(fs_copy.cp, "-f -p -d", "<src> ... <dst>"),
    "-df": _Command(fs_list.df, "-h", "[<path> ...]"),
    "-du": _Command(fs_list.du, "-s -h", "[<path> ...]"),
    "-find": _Command(fs_find.find, "", "[<path> ...] [<expression> ...]"),
    "-get": _GET,
    "-getmerge": _Command(
        fs_copy.getmerge, "-nl -skip-empty-file", "<src> ... <localdst>"
    ),
    "-head": _Command(fs_read.head, "", "<file>"),
    "-ls": _Command(fs_list.ls, "-C -d -h -R -t -S -r", "[<path> ...]"),
    "-mkdir": _Command(fs_edit.mkdir, "-p", "<path> ..."),
    "-moveFromLocal": _Command(fs_copy.move_from_local, "", "<localsrc> ... <dst>"),
    "-mv": _Command(fs_copy.mv, "", "<src> ... <dst>"),
    "-put": _PUT,
    "-rm": _Command(fs_edit.rm, "-f -r -R -skipTrash", "<src> ..."),
    "-rmdir": _Command(fs_edit.rmdir, "--ignore-fail-on-non-empty", "<dir> ..."),
    "-setrep": _Command(fs_edit.ignore_attribute, "-R -w", "<rep> <path> ..."),
    "-stat": _Command(fs_list.stat_, "", "[format] <path> ..."),
    "-tail": _Command(fs_read.tail, "", "<file>"),
    "-test": _Command(fs_list.test, "-d -e -f -r -s -w -z", "<path>"),
    "-text": _Command(fs_read.text, "-ignoreCrc", "<src> ..."),
    "-touch": _Command(fs_edit.touch, "-a -m -c -t:yyyyMMdd:HHmmss", "<path> ..."),
    "-touchz": _Command(fs_edit.touchz, "", "<path> ..."),
}
_DEPRECATED = {"-dus": ("-du", "-s"), "-lsr": ("-ls", "-R"), "-rmr": ("-rm", "-r")}


def _usage(names: list[str]) -> str:
    """Describes the known commands among `names`, or else all."""
    lines = []
    for name in [name for name in names if name in _COMMANDS] or list(_COMMANDS):
        words = (flag.replace(":", " ", 1) for flag in _COMMANDS[name].flags.split())
        flags = "".join(f"[{word}] " for word in words)
        lines.append(f"hadoop fs {name} {flags}{_COMMANDS[name].operands}")
    return "Usage: " + "\n       ".join(lines)


def _skip_generic_options(words: list[str]) -> list[str]:
    while words:
        if words[0] in ("-D", "-conf", "-fs") and len(words) > 1:
            option, value, *words = words
        elif words[0].startswith("-D"):
            option, value, words = "-D", words[0][2:], words[1:]
        else:
            break
        expect_hdfs_default(option, value)
    return words


def run(words: list[str]) -> int:
    """Returns Hadoop's exit status: 1 if any path failed, and 255 for wrong usage."""
    words = _skip_generic_options(words)
    if not words:
        print(_usage([]), file=sys.stderr)
        return _BAD_USAGE_STATUS
    typed, *words = words
    if typed in ("-help", "-usage"):
        print(_usage(["-" + word.lstrip("-") for word in words]))
        return 0
    name, *implied = _DEPRECATED.get(typed, (typed,))
    try:
        if name not in _COMMANDS:
            raise BadUsage("Unknown command")
        call = _COMMANDS[name].parse(typed, implied + words)
        if implied:
            advice = f"Please use '{name} {implied[0]}' instead."
            print(f"{call.name}: DEPRECATED: {advice}", file=sys.stderr)
        call.each([call], _COMMANDS[name].run)
    except BadUsage as error:
        print(f"{typed}: {error}\n{_usage([name])}", file=sys.stderr)
        return _BAD_USAGE_STATUS
    return 1 if call.failures else 0
