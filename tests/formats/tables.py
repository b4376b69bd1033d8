"""Runs `faro group` on a file of any format."""

from workbench import WorkbenchTest

DOUBT = "[doubtful-guess]"


class TableTest(WorkbenchTest):
    name = "t.csv"
    maxDiff = 2000

    def group(self, table, options, name=None, status=0):
        """With no table, the file is there already."""
        if table is not None:
            self.write(name or self.name, table)
        return self.shell(f"faro group {name or self.name} {options}", status)

    def assert_gives(self, table, options, expected, name=None):
        """And with no doubt."""
        done = self.group(table, f"{options} --strict", name)
        self.assertEqual(done.stdout, expected)
        return done

    def assert_refuses(self, table, options, *phrases, name=None, status=1):
        done = self.group(table, options, name, status)
        self.assertEqual(done.stdout, "")
        self.assert_says(done.stderr.partition("error: ")[2], *phrases)
        return done
