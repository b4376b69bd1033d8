"""What release 0.3 added to the Python package: expressions, scans and the other operators."""

import sys
import unittest

from workbench import ROOT, WorkbenchTest

sys.path.append(str(ROOT / "python"))
import faro

ORDERS = """shop,day,price,qty
b,2024-03-02,5,1
a,2024-03-03,2,10
a,2024-03-01,3,2
"""


class ApiTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        self.write_all(".", {"orders.csv": ORDERS, "shops.csv": "code,city\na,Oslo\n"})
        self.orders = faro.read(self.folder / "orders.csv", progress=False)
        self.shops = self.orders.group_by("shop", sort="day")
        self.enterContext(faro.Cluster(workers=1, memory="64M", scratch=self.scratch))

    def assert_rows(self, table, *rows):
        self.assertEqual([tuple(row) for row in table], list(rows))

    def test_expressions(self):
        large = self.orders.add(total="price * qty").filter("total > 5")
        self.assert_rows(large.group_by("shop").agg(sold="sum:total"), ("a", 26))

    def test_a_scan(self):
        stock = self.shops.scan(stock="greatest(0, stock - qty)", start={"stock": 8})
        self.assert_rows(stock.select("stock"), (6,), (0,), (7,))

    def test_reshaping(self):
        narrow = self.orders.drop("day", "price").rename({"qty": "units"})
        self.assertEqual(narrow.schema, {"shop": str, "units": int})
        self.assert_rows(narrow.sort("units:desc").head(2), ("a", 10), ("a", 2))

    def test_a_join_on_columns_of_other_names(self):
        joined = self.orders.join(
            self.folder / "shops.csv", on={"shop": "code"}, inner=True
        )
        self.assert_rows(joined.select("city"), ("Oslo",), ("Oslo",))

    def test_rows_that_are_kept_can_be_read_twice(self):
        def shares(shop, rows):
            rows = rows.keep()
            total = sum(row.qty for row in rows)
            for row in rows:
                yield {"shop": shop, "percent": 100 * row.qty // total}

        self.assert_rows(self.shops.apply(shares), ("a", 16), ("a", 83), ("b", 100))


if __name__ == "__main__":
    unittest.main()
