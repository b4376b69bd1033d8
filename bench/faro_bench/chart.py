"""Each job against the faster peer as an SVG bar chart, for both light and dark pages."""

from collections.abc import Iterator
from html import escape

from .results import Results
from .table_jobs import EVERYDAY_JOBS, TABLES
from .tables import seconds
from .workloads import SYSTEMS, WORKLOADS

INK, WIN_BAR, LOSS_BAR = "#757e89", "#2f81f7", "#8c959f"
WIDTH, LABEL_WIDTH, LONGEST_BAR, LINE_HEIGHT, TOP = 760, 190, 330, 19, 50
TITLE = "Faro's speed as a multiple of the faster of DuckDB and Polars"


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{attributes}>{escape(content)}</text>'


def label(name: str) -> str:
    job = EVERYDAY_JOBS.get(name)
    if (
        job
        and "parquet" in TABLES[job.table].suffix + job.output_format
        and name != "parquet"
    ):
        return f"{name} (Parquet)"
    return name


def ratios(results: Results) -> Iterator[tuple[float, str, str]]:
    """Each with its job, and its times in words."""
    rows = results.studies.get("tables", {}) | results.studies.get("workloads", {})
    for name in [*EVERYDAY_JOBS, *WORKLOADS]:
        row = rows.get(name, {})
        peers = [
            (row[peer].median, peer) for peer in ("duckdb", "polars") if peer in row
        ]
        if peers and "faro" in row and name != "tiny":
            ours, (theirs, peer) = row["faro"].median, min(peers)
            yield (
                theirs / ours,
                name,
                f"{seconds(ours)}, {SYSTEMS[peer]} {seconds(theirs)}",
            )


def svg(results: Results) -> str | None:
    """None until Faro and a peer have run a large job."""
    bars = sorted(ratios(results), reverse=True)
    if not bars:
        return None
    unit = LONGEST_BAR / max(bars[0][0], 1)
    method = (
        f"File to file, start-up included, on {results.cores} cores. The line is a tie."
    )
    shapes = [
        text(0, 16, TITLE, ' font-size="16" font-weight="bold"'),
        text(0, 36, method),
    ]
    y = TOP
    for ratio, name, times in bars:
        y += LINE_HEIGHT
        shapes += [
            text(0, y, label(name)),
            (
                f'<rect x="{LABEL_WIDTH}" y="{y - 12}" width="{ratio * unit:.1f}" height="14" rx="2"'
                f' fill="{WIN_BAR if ratio >= 1 else LOSS_BAR}"/>'
            ),
            text(LABEL_WIDTH + max(ratio, 1) * unit + 6, y, f"{ratio:.1f}x  ({times})"),
        ]
    height = y + LINE_HEIGHT // 2
    shapes.append(
        f'<path d="M{LABEL_WIDTH + unit:.1f} {TOP}V{height}" stroke="{INK}"/>'
    )
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img" fill="{INK}" font-size="13"'
        ' font-family="system-ui, Helvetica, Arial, sans-serif">'
    )
    return "\n".join([opening, f"<title>{TITLE}</title>", *shapes, "</svg>\n"])
