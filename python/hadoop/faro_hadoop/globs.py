r"""The syntax of Hadoop's globs: ? * [a-c] [^a-c] {a,b} and \c. Touches no file."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .errors import Failure

_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])+\]|.", re.DOTALL)


def _illegal(pattern: str, problem: str) -> Failure:
    return Failure(f"Illegal file pattern: {problem} in {pattern}")


def _tokens_by_depth(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yields each token with the number of braces around it."""
    depth = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "}" and depth > 0:
            depth -= 1
        yield token, depth
        if token[0] == "{":
            depth += 1
    if depth > 0:
        raise _illegal(text, "unclosed {")


def split_list(text: str) -> list[str]:
    """Cuts at the commas that are outside braces."""
    cuts = [
        t.start() for t, depth in _tokens_by_depth(text) if (t[0], depth) == (",", 0)
    ]
    return [text[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(text)])]


def expand_braces(pattern: str) -> list[str]:
    """Returns one pattern for each choice of alternatives, which may hold slashes."""
    outer = [token for token, depth in _tokens_by_depth(pattern) if depth == 0]
    for opening, closing in zip(outer, outer[1:]):
        if opening[0] == "{":
            return [
                pattern[: opening.start()] + rest
                for choice in split_list(pattern[opening.end() : closing.start()])
                for rest in expand_braces(choice + pattern[closing.end() :])
            ]
    return [pattern]


def parse_name(pattern: str) -> str | re.Pattern[str]:
    """Reads one brace-free step of a path: a plain name, or else what names must match."""
    tokens = _TOKEN.findall(pattern)
    if "[" in tokens:
        raise _illegal(pattern, "unclosed [")
    if not any(token[0] in "*?[" for token in tokens):
        return "".join(token[-1] for token in tokens)
    try:
        return re.compile("".join(map(_regex, tokens)), re.DOTALL)
    except re.error as error:
        raise _illegal(pattern, error.msg) from error


def _regex(token: str) -> str:
    if token[0] != "[":
        return {"*": ".*", "?": "."}.get(token, re.escape(token[-1]))
    negated = token[1] in "^!"
    members = re.findall(r"\\.|.", token[1 + negated : -1], re.DOTALL)
    body = "".join(m if m == "-" else re.escape(m[-1]) for m in members)
    return f"[^{body}]" if negated else f"[{body}]"


def escape(path: str) -> str:
    """Returns a glob that matches only `path`, and that a comma list keeps whole."""
    return re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", path).replace(",", r"{\,}")
