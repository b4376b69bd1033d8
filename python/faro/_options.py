"""Keyword arguments as the flags of `faro group`."""

from __future__ import annotations

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal

Options = Mapping[str, object]

OF_CLUSTER = {"workers", "memory", "scratch"}
OF_FILES = {
    *(
        "recursive",
        "input_format",
        "delimiter",
        "no_header",
        "skip_rows",
        "header_rows",
        "skip_footer",
        "no_quoting",
        "escape",
    ),
    *(
        "comment",
        "ragged",
        "null",
        "decimal",
        "date_order",
        "time_format",
        "century",
        "encoding",
    ),
    *("time_zone", "input_zone", "skip_bad_records", "types", "pattern", "filename"),
}
OF_OUTPUT = {
    "output_format",
    "compress",
    "escape_formulas",
    "overwrite",
    "overwrite_partitions",
    "no_sync",
    "partition_by",
}
OF_JOB = {
    *(
        "cluster",
        "engine",
        "spark_master",
        "spark_conf",
        "spark_stage",
        "faults",
        "chaos",
        "shuffle_ties",
        "check",
    ),
    *(
        "strict",
        "split_size",
        "task_timeout",
        "deadline",
        "no_backup_tasks",
        "report",
        "verbose",
        "progress",
    ),
}
ALL = OF_CLUSTER | OF_FILES | OF_OUTPUT | OF_JOB

TYPES = (int, float, Decimal, str, bool, date, datetime)


def checked(options: Options, allowed: set[str] = ALL) -> dict[str, object]:
    """Leaves out those that are None."""
    for name in options.keys() - allowed:
        nearest = difflib.get_close_matches(name, allowed, 1)
        advice = (
            f"did you mean {nearest[0]}?"
            if nearest
            else "there are " + ", ".join(sorted(allowed))
        )
        raise TypeError(f"there is no option {name!r} here; {advice}")
    return {name: value for name, value in options.items() if value is not None}


def type_name(column: str, kind: object) -> str:
    names = [known.__name__.lower() for known in TYPES]
    name = (
        TYPES[TYPES.index(kind)].__name__.lower()
        if kind in TYPES
        else str(kind).lower()
    )
    if name not in names:
        raise TypeError(
            f"the type of {column!r} is {kind!r}, and not one of {', '.join(names)}"
        )
    return name


def listed(value: object) -> list[str]:
    """Takes one value, several, or a mapping."""
    if isinstance(value, Mapping):
        return [f"{name}={each}" for name, each in value.items()]
    if isinstance(value, (str, bytes, os.PathLike)):
        return [os.fsdecode(value)]
    return (
        [text for each in value for text in listed(each)]
        if isinstance(value, Iterable)
        else [str(value)]
    )


def words_for(flag: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return [flag] if value else []
    # A value must not pass for a flag.
    return [
        word
        for text in listed(value)
        for word in ([f"{flag}={text}"] if text.startswith("-") else [flag, text])
    ]


def as_flags(options: Options) -> list[str]:
    flags = {
        name: "--fault" if name == "faults" else "--" + name.replace("_", "-")
        for name in options
    }
    return [
        word
        for name, value in options.items()
        if name != "progress"
        for word in words_for(flags[name], value)
    ]


def in_python(text: str) -> str:
    """Words the flags in one of the engine's messages as keyword arguments."""
    switches = {
        "recursive",
        "no_header",
        "no_quoting",
        "ragged",
        "overwrite",
        "overwrite_partitions",
        "strict",
    }
    methods = {
        "add",
        "filter",
        "scan",
        "start",
        "drop",
        "rename",
        "explode",
        "fill_gaps",
        "on",
    }

    def reword(found: re.Match[str]) -> str:
        name = found[1].replace("-", "_")
        return (
            f"{name}=True"
            if name in switches
            else name
            if name in ALL | methods
            else found[0]
        )

    text = re.sub(r"--types '?([^\n=]+)=(\w+)'?", r"types={'\1': \2}", text)
    text = re.sub(
        r"--(date-order|decimal) (dmy|mdy|point|comma)\b",
        lambda found: f"{reword(found)}={found[2]!r}",
        text,
    )
    return re.sub(r"(?<![\w-])--([a-z-]+)", reword, text)
