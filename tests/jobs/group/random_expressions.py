"""Random tables with a column of each type, and random expressions over them."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal

# For each type, its columns and DuckDB's name for it.
COLUMNS = {
    "int": (["i", "j"], "BIGINT"),
    "decimal": (["m", "n"], "DECIMAL(9, 2)"),
    "real": (["x", "y"], "DOUBLE"),
    "text": (["s", "t"], "VARCHAR"),
    "bool": (["p", "q"], "BOOLEAN"),
    "date": (["d", "e"], "DATE"),
    "time": (["u", "v"], "TIMESTAMP"),
    "list": (["l"], "BIGINT[]"),
}
WORDS = ["a", "ab", "Ab c", " pad ", "é日本", "a,b,,c", "x_y", "50%", "banana", "B-12"]

LITERALS = {
    "int": ["0", "1", "2", "3", "-1", "-2", "7", "100"],
    "decimal": ["0.5", "1.25", "-2.50", "10.0", "0.01"],
    "real": ["1e0", "2.5e0", "-1.5e1"],
    "text": ["''", "'a'", "'b'", "','", "'an'", "'日'", "'it''s'"],
    "bool": ["true", "false"],
    "date": ["date '2024-02-29'", "date '2023-12-31'"],
    "time": ["timestamp '2024-01-31 23:30:00'", "timestamp '2024-03-01 00:00:00.25'"],
    "length": ["interval 90 minute", "interval 1 day", "interval '2 days 3 hours'"],
    "list": ["[1, 2, 3]", "[7]"],
    "small": ["0", "1", "2", "3", "-1", "-2", "5"],
    "unit": ["'year'", "'quarter'", "'month'", "'week'", "'day'", "'hour'", "'minute'"],
    "like": ["'a%'", "'%a%'", "'_b%'", "'%'", "'%n_'", "'_日%'"],
    "regex": ["'a+'", "'(.)b'", "'^[a-z]*$'", "'(an|,)'", "'[0-9]'"],
}

# A word in braces is an expression of that type, and {same} one of the type that is asked for.
OF_ANY_TYPE = [
    "coalesce({same}, {same})",
    "case when {bool} then {same} else {same} end",
    "case {int} when 1 then {same} when 2 then {same} end",
    "nullif({same}, {same})",
    "if({bool}, {same}, {same})",
    "greatest({same}, {same})",
    "least({same}, {same}, null)",
]
FORMS = {
    "int": """{int} + {int}; {int} - {int} * {int}; - {int}; {int} // {int}; {int} % {int}; abs({int});
        length({text}); strpos({text}, {text}); {date} - {date}; year({date}); month({time});
        day({date}); hour({time}); week({date}); dayofweek({date}); isodow({time}); dayofyear({date});
        extract(quarter from {time}); date_part('minute', {time}); date_diff({unit}, {time}, {time});
        epoch_ms({time}); cast({decimal} as bigint); cast({real} as bigint); {bool}::bigint; sign({real})::bigint;
        try_cast({text} as bigint); len({list}); {list}[{small}]; list_sum({list}); list_max({list});
        round({int}, -1); ({int}::varchar)::bigint""",
    "decimal": """{decimal} + {decimal}; {decimal} - {int}; {decimal} * {int}; m * {decimal}; - {decimal};
        abs({decimal}); round({decimal}, 1); round({decimal}); floor({decimal}); ceil({decimal});
        trunc({decimal}); {decimal} % 3; cast({int} as decimal(18, 3)); {decimal}::decimal(18, 1);
        coalesce({decimal}, {int})""",
    "real": """{real} + {real}; {real} * {int}; {real} - {decimal}; {int} / nullif({int}, 0);
        {decimal} / 4; abs({real}); sqrt(abs({real})); ln(abs({real}) + 1); pow({real}, 2); {int} ^ 2;
        round({real}, 1); floor({real}); ceil({real}); {decimal}::double; epoch({time}); epoch({length});
        {real} % 3; atan({real})""",
    "text": """{text} || {text}; {text} || {int}; upper({text}); lower({text}); trim({text});
        ltrim({text}, 'ab'); rtrim({text}); substring({text}, {small}, {small}); substr({text}, {small});
        left({text}, {small}); right({text}, {small}); replace({text}, {text}, {text});
        concat({text}, {int}, {text}); concat_ws('-', {text}, {text}); split_part({text}, ',', {small});
        lpad({text}, 5, 'xy'); rpad({text}, 3, '.'); repeat({text}, {small}); reverse({text});
        regexp_extract({text}, {regex}); regexp_extract({text}, '(.)b', 1);
        regexp_replace({text}, {regex}, 'X'); regexp_replace({text}, {regex}, '<\\0>', 'g');
        {int}::varchar; m::varchar; {date}::varchar; {time}::varchar; {bool}::varchar; {length}::varchar;
        strftime({time}, '%Y/%m/%d %H:%M:%S.%g %a'); dayname({date}); monthname({time});
        string_split({text}, ',')[{small}]; array_to_string({list}, '+'); {text}[2:3]""",
    "bool": """{bool} and {bool}; {bool} or {bool} and {bool}; not {bool}; {int} < {int}; {int} = {decimal};
        {real} >= {int}; {decimal} <> {decimal}; {text} < {text}; {text} = {text}; {date} <= {time};
        {length} > {length}; {int} in (1, 2, {int}); {int} not in (1, null); {text} in ('a', 'ab');
        {int} between {int} and {int}; {date} not between {date} and {date}; {int} is null;
        {text} is not null; {bool} is true; {int} is distinct from {int}; {text} like {like};
        {text} not ilike {like}; {text} like '%!%' escape '!'; regexp_matches({text}, {regex});
        {text} ~ {regex}; contains({text}, {text}); starts_with({text}, {text});
        ends_with({text}, {text}); list_contains({list}, {int}); {list} = {list};
        i > 0; m <= 1.5; s = 'ab'; d >= '2024-01-01'; u between '2023-06-01' and '2024-06-01 12:00:00'""",
    "date": """{date} + {small}; {date} - 30; {time}::date; last_day({date}); make_date(2024, 2, 29);
        time_bucket(interval 3 month, {date}); time_bucket(interval 2 week, {date})""",
    "time": """{time} + {length}; {time} - {length}; {date} + {length}; {time} + interval 1 month;
        {date} - interval '1 year 1 month'; date_trunc({unit}, {time})::timestamp;
        time_bucket(interval 15 minute, {time}); time_bucket(interval 5 day, {time});
        epoch_ms({int} * 1000); {date}::timestamp; ({time}::varchar)::timestamp;
        strptime(strftime({time}, '%d.%m.%Y %H:%M'), '%d.%m.%Y %H:%M')""",
    "length": "{time} - {time}; {length} + {length}; {length} * {small}; - {length}; to_hours({small})",
    "list": """[{int}, {int}]; {list}[2:3]; list_sort({list}); list_append({list}, {int});
        list_sort(list_distinct({list}))""",
}


def random_value(draw: random.Random, kind):
    if draw.random() < 0.12:
        return None
    start = date(2023, 1, 1) + timedelta(
        draw.choice([30, 58, 364, 424, draw.randrange(800)])
    )
    clock = timedelta(
        seconds=draw.randrange(86_400), milliseconds=draw.choice([0, 250])
    )
    return {
        "int": draw.choice([0, 1, 2, draw.randint(-50, 50)]),
        "decimal": Decimal(draw.randint(-9999, 9999)).scaleb(-2),
        "real": draw.randint(-400, 400) / 8,
        "text": draw.choice(WORDS),
        "bool": draw.random() < 0.5,
        "date": start,
        "time": datetime.fromordinal(start.toordinal()) + clock,
        "list": [draw.choice([None, 1, 2, 9]) for _ in range(draw.randrange(4))],
    }[kind]


def random_expression(draw, kind, depth, columns):
    """`columns` are those that it may name."""
    names = [name for name in COLUMNS.get(kind, [[]])[0] if name in columns]
    if depth == 0 or kind not in FORMS:
        return draw.choice(3 * names * len(LITERALS[kind]) + LITERALS[kind])
    forms = [form.strip() for form in FORMS[kind].split(";")]
    form = draw.choice(
        OF_ANY_TYPE if draw.random() < 0.15 and kind != "list" else forms
    )

    class Parts:
        def __getitem__(self, wanted):
            own = kind if wanted == "same" else wanted
            part = random_expression(draw, own, draw.randrange(depth), columns)
            return part if part.isalnum() or own not in FORMS else f"({part})"

    return form.format_map(Parts())
