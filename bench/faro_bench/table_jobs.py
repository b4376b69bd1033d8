"""Everyday jobs on tables, as Faro, DuckDB and Polars each put them."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Table:
    """DuckDB makes it, from the rows' numbers `i`."""

    rows: int
    columns: str
    order: str = "hash(i // 1000), i"  # Of no use to any job.
    options: str = "format csv"  # Of DuckDB's COPY.
    suffix: str = ".csv"
    scales: bool = True

    def in_parquet(self) -> "Table":
        return replace(self, options="format parquet", suffix=".parquet")


@dataclass(frozen=True)
class TableJob:
    """Each writes the same rows in the same order. The peers read from `t`."""

    table: str
    flags: str
    sql: str
    polars: str
    # A second table. The peers have it as `u`, and the flags as JOINED.
    joined: str = ""
    output_format: str = "csv"
    scale: int = 1  # For a job that would otherwise time little but start-up.


def pick(salt: int, limit: int) -> str:
    return f"(hash(i, {salt}) % {limit})::bigint"


def skewed(salt: int, limit: int) -> str:
    return f"floor({limit} * pow({pick(salt, 10**9)} / 1e9, 3))::bigint"


EVENTS = f"""md5({skewed(1, 500_000)}::text)[:16] visitor,
    timestamp '2025-03-01' + to_microseconds(i * 250000) as time,
    '/shop/' || md5({skewed(2, 20_000)}::text)[:6 + i % 20] page,
    ['DE', 'US', 'JP', 'BR', 'IN'][1 + {pick(3, 5)}] country, {pick(4, 100_000)} cents,
    'Mozilla/5.0 (' || ['X11, Linux', 'Macintosh', 'Windows NT 10.0'][1 + {pick(5, 3)}]
        || ')' agent"""
PRICES = f"""md5({skewed(6, 500_000)}::text)[:16] visitor,
    timestamp '2025-03-01' + to_microseconds(i * 500000) as time, {pick(7, 1000)} tier"""
STATIONS = f"""'St ' || md5({pick(1, 413)}::text)[:3 + {pick(1, 413)} % 9] station,
    (({pick(2, 1999)} - 999) / 10)::decimal(4, 1) as temp"""
FACTS = f"""'id' || {pick(1, 100)} id1, 'id' || {pick(2, 100)} id2,
    'id' || lpad({pick(3, 100_000)}::text, 10, '0') id3, {pick(4, 100)} id4,
    {pick(5, 100)} id5, {pick(6, 100_000)} id6, 1 + {pick(7, 5)} v1, 1 + {pick(8, 15)} v2,
    ({pick(9, 10**8)} / 1e6)::decimal(9, 6) v3"""
ITEMS = f"""i item, {pick(1, 200_000)} part, {pick(2, 10_000)} supplier,
    1 + {pick(3, 50)} quantity, ({pick(4, 10**7)} / 100)::decimal(9, 2) price,
    date '1992-01-01' + {pick(5, 2500)}::int shipped,
    date '1992-01-01' + {pick(6, 2500)}::int received,
    ['AIR', 'RAIL', 'SHIP', 'TRUCK'][1 + {pick(7, 4)}] as mode,
    repeat(md5(i::text)[:9] || ' ', 1 + {pick(8, 6)}) || 'x' as comment"""
SENSORS = f"""'s' || {pick(1, 2000)} sensor,
    timestamp '2025-03-01' + to_microseconds(i * 250000) as time,
    sqrt({pick(2, 10**9)}) / 7 as level, ln(1 + {pick(3, 10**9)}) flow"""
PAGES = "'/shop/' || md5(i::text)[:6] page, 'section ' || i % 40 section"


def sales(
    key: str = f"'k' || {pick(1, 50_000)}", amount: str = pick(2, 100_000)
) -> str:
    return f"{key} as key, {amount} amount, md5(i::text)[:12] note"


WIDE = ", ".join(f"{pick(10 + n, 10_000)} c{n}" for n in range(197))
SHAPES = {
    "One group": Table(10_000_000, sales("'k'")),
    "50,000 groups": Table(10_000_000, sales()),
    "2 million groups": Table(10_000_000, sales(f"'k' || {pick(1, 2_000_000)}")),
    "A group for each row": Table(10_000_000, sales("'k' || hash(i)")),
    "Keys of 100 bytes": Table(
        4_000_000, sales(f"repeat('path/', 19) || {pick(1, 50_000)}")
    ),
    "200 columns": Table(500_000, f"{sales()}, {WIDE}"),
    "Every cell quoted": Table(10_000_000, sales(), options="force_quote *"),
    "CRLF": Table(10_000_000, sales(), options=r"new_line '\r\n'"),
    "A third missing": Table(
        10_000_000, sales(amount=f"if({pick(3, 3)} = 0, null, {pick(2, 100_000)})")
    ),
    "Sorted by key": Table(10_000_000, sales(), order="key"),
    "Skewed keys": Table(10_000_000, sales(f"'k' || {skewed(1, 50_000)}")),
}


def file_stem(shape: str) -> str:
    return shape.lower().replace(" ", "-").replace(",", "")


TABLES = {
    "events": Table(8_000_000, EVENTS),
    "events-gzip": Table(8_000_000, EVENTS, suffix=".csv.gz"),
    "events-jsonl": Table(8_000_000, EVENTS, options="format json", suffix=".jsonl"),
    "events-parquet": Table(8_000_000, EVENTS).in_parquet(),
    "facts-parquet": Table(10_000_000, FACTS).in_parquet(),
    "sensors-parquet": Table(10_000_000, SENSORS).in_parquet(),
    "pages": Table(20_000, PAGES, scales=False),
    "prices": Table(4_000_000, PRICES),
    "orders": Table(4_000_000, sales(f"'k' || {pick(1, 1_000_000)}")),
    "offers": Table(
        3_000_000, f"'k' || {pick(3, 1_000_000)} as key, i offer", order="i"
    ),
    "stations": Table(40_000_000, STATIONS),
    "facts": Table(10_000_000, FACTS),
    "items": Table(6_000_000, ITEMS),
} | {file_stem(shape): table for shape, table in SHAPES.items()}

BY_USER = TableJob(
    "events",
    "--by visitor --sort time --agg count,sum:cents,first:page,last:page",
    "select visitor, count(*), sum(cents), arg_min(page, time), arg_max(page, time)"
    " from t group by 1 order by 1",
    "t.group_by('visitor').agg(pl.len(), c('cents').sum(),"
    " c('page').get(c('time').arg_min()).alias('first'),"
    " c('page').get(c('time').arg_max()).alias('last')).sort('visitor')",
)

EVERYDAY_JOBS = {
    "sessions": TableJob(
        "events",
        "--by visitor --sort time --session 30m --select visitor,page,cents",
        "select visitor, page, cents, sum(new) over (partition by visitor order by time"
        " rows unbounded preceding) from (select *, coalesce(time - lag(time) over"
        " (partition by visitor order by time) > interval 30 minute, true)::int as new"
        " from t) order by visitor, time",
        "t.select('visitor', 'time', 'page', 'cents').sort('visitor', 'time')"
        ".select('visitor', 'page', 'cents', (c('time').diff() > pl.duration(minutes=30))"
        ".fill_null(True).cum_sum().over('visitor'))",
    ),
    "latest": TableJob(
        "events",
        "--by visitor --sort time:desc --top 1 --select visitor,page,cents",
        "select visitor, arg_max(page, time), arg_max(cents, time) from t group by 1 order by 1",
        "t.group_by('visitor').agg(c('page', 'cents').get(c('time').arg_max())).sort('visitor')",
    ),
    "by-user": BY_USER,
    "gzip": replace(BY_USER, table="events-gzip"),
    "stations": TableJob(
        "stations",
        "--by station --agg min:temp,max:temp,count",
        "select station, min(temp), max(temp), count(*) from t group by 1 order by 1",
        "t.group_by('station').agg(c('temp').min(), c('temp').max().alias('max'), pl.len()).sort('station')",
    ),
    "top2": TableJob(
        "facts",
        "--by id6:num --sort v3:desc --top 2 --select id6,v3",
        "select id6, unnest(max(v3, 2)) v3 from t group by 1 order by 1, 2 desc",
        "t.group_by('id6').agg(c('v3').top_k(2)).explode('v3').sort(['id6', 'v3'], descending=[False, True])",
    ),
    "wide-sort": TableJob(
        "items",
        "--sort shipped,price:desc,item",
        "select * from t order by shipped, price desc, item",
        "t.sort(['shipped', 'price', 'item'], descending=[False, True, False])",
    ),
}

EVERYDAY_JOBS |= {
    "jsonl": replace(BY_USER, table="events-jsonl"),
    "parquet": replace(EVERYDAY_JOBS["sessions"], table="events-parquet"),
    "medians": TableJob(
        "facts",
        "--by id4:num,id5:num --agg median:v3",
        "select id4, id5, median(v3) from t group by 1, 2 order by 1, 2",
        "t.group_by('id4', 'id5').agg(c('v3').median()).sort('id4', 'id5')",
    ),
    "as-of": TableJob(
        "events",
        "--by visitor --sort time --as-of JOINED --select visitor,cents,tier",
        "select t.visitor, cents, tier from t asof left join u using (visitor, time)"
        " order by t.visitor, t.time",
        "t.sort('time').join_asof(u.sort('time'), on='time', by='visitor', check_sortedness=False)"
        ".sort('visitor', 'time').select('visitor', 'cents', 'tier')",
        joined="prices",
    ),
    "rolling": TableJob(
        "events",
        "--by visitor --sort time --rolling 1d:sum:cents --select visitor,cents",
        "select visitor, cents, sum(cents) over (partition by visitor order by time"
        " range interval 1 day preceding) from t order by visitor, time",
        "t.select('visitor', 'time', 'cents').sort('visitor', 'time').select('visitor', 'cents',"
        " c('cents').rolling_sum_by('time', '1d', closed='both').over('visitor').alias('sum'))",
    ),
    "join": TableJob(
        "orders",
        "--by key --sort note --join JOINED --inner --select key,note,amount,offer",
        "select key, note, amount, offer from t join u using (key) order by key, note, offer",
        "t.join(u, on='key').sort('key', 'note', 'offer').select('key', 'note', 'amount', 'offer')",
        joined="offers",
    ),
}

EVERYDAY_JOBS |= {
    "daily": TableJob(
        "events",
        "--by time:day,country --agg count,sum:cents",
        "select time::date, country, count(*), sum(cents) from t group by 1, 2 order by 1, 2",
        "t.group_by(c('time').dt.date(), 'country').agg(pl.len(), c('cents').sum()).sort('time', 'country')",
    ),
    "distinct": TableJob(
        "events",
        "--by country --agg distinct:visitor",
        "select country, count(distinct visitor) from t group by 1 order by 1",
        "t.group_by('country').agg(c('visitor').n_unique()).sort('country')",
    ),
    "top-ten": TableJob(
        "events",
        "--by visitor --agg n=sum:cents --then --sort n:desc,visitor --top 10",
        "select visitor, sum(cents) n from t group by 1 order by n desc, 1 limit 10",
        "t.group_by('visitor').agg(c('cents').sum())"
        ".sort(['cents', 'visitor'], descending=[True, False]).head(10)",
    ),
    "lookup": TableJob(
        "events",
        "--by page --join JOINED --inner --then --by section --agg count,sum:cents",
        "select section, count(*), sum(cents) from t join u using (page) group by 1 order by 1",
        "t.join(u, on='page').group_by('section').agg(pl.len(), c('cents').sum()).sort('section')",
        joined="pages",
    ),
    "two-steps": TableJob(
        "events",
        "--by visitor --sort time --session 30m --agg n=count --then --by n:num --agg count",
        "select n, count(*) from (select count(*) n from (select visitor, sum(new) over"
        " (partition by visitor order by time rows unbounded preceding) s from (select visitor, time,"
        " coalesce(time - lag(time) over (partition by visitor order by time) > interval 30 minute,"
        " true)::int as new from t)) group by visitor, s) group by 1 order by 1",
        "t.select('visitor', 'time').sort('visitor', 'time').group_by('visitor',"
        " (c('time').diff() > pl.duration(minutes=30)).fill_null(True).cum_sum().over('visitor'))"
        ".len('n').group_by('n').len().sort('n')",
    ),
    "few-groups": TableJob(
        "facts-parquet",
        "--by id1 --agg sum:v1",
        "select id1, sum(v1) from t group by 1 order by 1",
        "t.group_by('id1').agg(c('v1').sum()).sort('id1')",
        scale=4,
    ),
    "floats": TableJob(
        "sensors-parquet",
        "--by sensor --agg max:level,min:flow,count",
        "select sensor, max(level), min(flow), count(*) from t group by 1 order by 1",
        "t.group_by('sensor').agg(c('level').max(), c('flow').min(), pl.len()).sort('sensor')",
        scale=4,
    ),
    "filter": TableJob(
        "events-parquet",
        "--where country=DE --where cents<1000 --by visitor --agg count",
        "select visitor, count(*) from t where country = 'DE' and cents < 1000 group by 1 order by 1",
        "t.filter(c('country') == 'DE', c('cents') < 1000).group_by('visitor').len().sort('visitor')",
        scale=4,
    ),
    "many-groups": TableJob(
        "facts-parquet",
        "--by id3 --agg sum:v1,max:v3",
        "select id3, sum(v1), max(v3) from t group by 1 order by 1",
        "t.group_by('id3').agg(c('v1').sum(), c('v3').max()).sort('id3')",
    ),
    "sort-out": TableJob(
        "events-parquet",
        "--by visitor --sort time",
        "select * from t order by visitor, time",
        "t.sort('visitor', 'time')",
        output_format="parquet",
    ),
    "lag-out": TableJob(
        "sensors-parquet",
        "--by sensor --sort time --lag level",
        "select *, lag(level) over (partition by sensor order by time) from t order by sensor, time",
        "t.sort('sensor', 'time').with_columns(c('level').shift().over('sensor').alias('lag'))",
        output_format="parquet",
    ),
    "convert-out": TableJob(
        "items",
        "--sort item",
        "select * from t order by item",
        "t.sort('item')",
        output_format="parquet",
    ),
}

COMPUTED = TableJob(
    "events",
    "--add 'net=cents * 3 - 250' --filter \"country in ('DE', 'US') and net > 1000\""
    " --by country --agg sum:net",
    "select country, sum(cents * 3 - 250) from t"
    " where country in ('DE', 'US') and cents * 3 - 250 > 1000 group by 1 order by 1",
    "t.with_columns(net=c('cents') * 3 - 250)"
    ".filter(c('country').is_in(['DE', 'US']), c('net') > 1000)"
    ".group_by('country').agg(c('net').sum()).sort('country')",
)
EVERYDAY_JOBS |= {
    "computed": COMPUTED,
    "computed-parquet": replace(COMPUTED, table="events-parquet", scale=4),
}

TOTALS = (
    "--by key --agg count,sum:amount,max:amount",
    "select key, count(*), sum(amount), max(amount) from t group by 1 order by 1",
    "t.group_by('key').agg(pl.len(), c('amount').sum(), c('amount').max().alias('max')).sort('key')",
)
SHAPE_JOBS = {shape: TableJob(file_stem(shape), *TOTALS) for shape in SHAPES}
TABLE_JOBS = EVERYDAY_JOBS | SHAPE_JOBS
