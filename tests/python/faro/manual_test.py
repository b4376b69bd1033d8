"""The examples of docs/python.md and of the README, run as printed under the oldest and newest Pythons."""

import re
import shutil
import unittest

from support import PackageTest
from workbench import EXAMPLES, ROOT, python_of

PYTHONS = [python_of("oldest-python"), python_of("newest-python")]


class ManualTest(PackageTest):
    def test_each_example_prints_what_the_page_shows(self):
        for page, least in [("docs/python.md", 4), ("README.md", 1)]:
            text = (ROOT / page).read_text()
            examples = re.findall(r"```python\n([^`]*)```\s*```text\n([^`]*)```", text)
            self.assertGreaterEqual(len(examples), least)
            for code, shown in examples:
                for python in PYTHONS[1:] if "pandas" in code else PYTHONS:
                    with self.subTest(code=code, python=python):
                        self.assertEqual(self.output_of(python, code), shown)

    def output_of(self, python, code):
        """What it prints, or the file that it writes."""
        shutil.rmtree(self.folder / "examples", ignore_errors=True)
        shutil.copytree(EXAMPLES / "tables", self.folder / "examples/tables")
        self.write("example.py", code)
        printed = self.command(python, "example.py").stdout
        for name in re.findall(r'\.write\("(.*?)"', code):
            printed += self.read(name)
            (self.folder / name).unlink()
        return printed


if __name__ == "__main__":
    unittest.main()
