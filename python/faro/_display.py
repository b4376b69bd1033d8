"""How a table shows itself."""

from __future__ import annotations

import contextlib
import html
import re
from collections.abc import Callable, Iterator
from typing import Any

from faro._declared import python_type
from faro._errors import Error
from faro._functions import Function
from faro._plan import Plan, is_stream
from faro._rows import Row, values_of

ROWS_SHOWN = 10
LONGEST_CELL = 100


def _words_in(value: Any) -> list[str]:
    if isinstance(value, Function):
        return [value.name]
    if isinstance(value, Plan):
        return [_name_of(value)]
    if isinstance(value, (list, tuple)):
        return [word for each in value for word in _words_in(each)]
    return [str(value)] if type(value) in (str, int) and value != "" else []


def _name_of(plan: Plan) -> str:
    return ", ".join(plan.source) if isinstance(plan.source, list) else "a frame"


def as_text(plan: Plan) -> str:
    """Its source, its operators, and its columns if those can be known with no job."""
    lines = [f"faro.Table of {_name_of(plan):.200}"]
    for operator in plan.operators:
        name = re.sub(r"\B([A-Z])", r" \1", type(operator).__name__).lower()
        lines.append(
            f"  {name}: {', '.join(_words_in(operator)):.200}".removesuffix(": ")
        )
    with contextlib.suppress(Error):
        columns = (
            f"{name}: {python_type(kind).__name__}"
            for name, kind in plan.kinds().items()
        )
        lines.append(f"  -> {', '.join(columns):.2000}")
    return "<" + "\n".join(lines) + ">"


def as_html(plan: Plan, first_rows: Callable[..., Iterator[Row]]) -> str | None:
    """None for a stream, which showing would use up."""
    if is_stream(plan.source):
        return None

    def cells(tag: str, values: Any) -> str:
        texts = (
            "" if value is None else f"{value!s:.{LONGEST_CELL}}" for value in values
        )
        return (
            "<tr>"
            + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)
            + "</tr>"
        )

    rows = list(first_rows(progress=False))
    if not rows:
        return f"<pre>{html.escape(as_text(plan))}</pre><p>No rows</p>"
    body = "".join(cells("td", values_of(row)) for row in rows[:ROWS_SHOWN])
    more = f"<p>The first {ROWS_SHOWN} rows</p>" if len(rows) > ROWS_SHOWN else ""
    return f"<table><thead>{cells('th', rows[0]._fields)}</thead><tbody>{body}</tbody></table>{more}"
