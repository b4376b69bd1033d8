"""Rewrites a streaming job's arguments so that every path in them is local."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import unquote

from . import globs
from .errors import Failure, PathFailure
from .fs_edit import expect_below_root
from .locations import Location, expect_hdfs_default, glob, locate

_CACHE_PROPERTY = re.compile(r"(mapred|mapreduce\.job)\.cache\.(files|archives)")


@dataclass
class Job:
    arguments: list[str] = field(default_factory=list)  # For `faro streaming`.
    output: Location | None = None


def translate(words: list[str]) -> Job:
    """Passes on all that names no path, mistakes too: `faro streaming` explains those."""
    job = Job()
    for option, value in _options(words):
        if value is None:
            job.arguments.append(option)
        elif option == "-output" and _is_on_s3(value):
            job.arguments += [option, value]
        elif option == "-output":
            output = locate(value)
            # Faro stages output beside its folder, which for the root is outside HDFS.
            expect_below_root(output)
            job.output = job.output or output  # Hadoop takes the first.
            job.arguments += [option, str(output.path)]
        else:
            for translated in _TRANSLATORS[option](value):
                job.arguments += [option, translated]
    return job


def _options(words: list[str]) -> Iterator[tuple[str, str | None]]:
    """Yields each value that may hold a path with its option, and other words with None."""
    rest = list(words)
    while rest:
        word = rest.pop(0)
        name, *values = word.split("=", 1)
        if word.startswith("-D") and word != "-D":
            name, values = "-D", [word[2:]]
        option = "-" + name.lstrip("-")
        if name.startswith("-") and (option == "-output" or option in _TRANSLATORS):
            while rest and not rest[0].startswith("-"):
                if values and option not in ("-input", "-file"):
                    break
                values.append(rest.pop(0))
            if not values:
                raise Failure(f"{name} needs a value")
            yield from ((option, value) for value in values)
        else:
            yield word, None


def _readable(top: Location) -> str:
    """Returns the local path. Faro follows links, so a folder on HDFS must hold none."""
    for place in top.tree() if top.in_hdfs else [top]:
        place.existing()
    return str(top.path)


def _is_on_s3(path: str) -> bool:
    return path.startswith(("s3://", "s3a://"))


def _inputs(value: str) -> list[str]:
    paths = []
    for pattern in globs.split_list(value):
        if _is_on_s3(pattern):
            paths.append(pattern)
            continue
        matches = [p for p in glob(pattern) if not p.name.startswith(("_", "."))]
        if not matches:
            raise Failure(f"Input path does not exist: {locate(pattern).uri}")
        paths += [globs.escape(_readable(place)) for place in matches]
    return paths


def _shipped(default_scheme: str, value: str) -> list[str]:
    """Translates a list of URI[#alias]."""
    entries = []
    for entry in filter(None, value.split(",")):
        path, mark, alias = entry.strip().partition("#")
        place = locate(unquote(path, errors="surrogateescape"), default_scheme)
        if place.in_hdfs:
            path = _readable(place)
            if re.search("[,#]", path):
                raise PathFailure(
                    place, f"cannot ship {path}: rename it to have no , and no #"
                )
        entries.append(path + mark + alias)
    return [",".join(entries)]


def _local_by_default(value: str) -> list[str]:
    place = locate(value, "file")
    return [_readable(place) if place.in_hdfs else value]


def _property(assignment: str) -> list[str]:
    expect_hdfs_default("-D", assignment)
    name, _, value = assignment.partition("=")
    if _CACHE_PROPERTY.fullmatch(name):
        return [f"{name}={uris}" for uris in _shipped("hdfs", value)]
    return [assignment]


def _file_system(uri: str) -> list[str]:
    expect_hdfs_default("-fs", uri)
    return []


_TRANSLATORS: dict[str, Callable[[str], list[str]]] = {
    "-input": _inputs,
    "-files": partial(_shipped, "file"),
    "-archives": partial(_shipped, "file"),
    "-cacheFile": partial(_shipped, "hdfs"),
    "-cacheArchive": partial(_shipped, "hdfs"),
    "-file": _local_by_default,
    "-conf": _local_by_default,
    "-D": _property,
    "-jobconf": _property,
    "-fs": _file_system,
}
