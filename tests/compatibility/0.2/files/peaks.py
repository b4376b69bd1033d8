import faro


def peak_debt(visitor, rows):
    debt = peak = 0
    for row in rows:
        debt = max(0, debt + row.cents - 50_000)
        peak = max(peak, debt)
    yield {"visitor": visitor, "peak": peak}


payments = faro.read("examples/tables/payments.csv")
payments.group_by("visitor", sort="time").apply(peak_debt).write("peaks.csv")
