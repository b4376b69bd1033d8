"""The manual's commands print what it shows, and its links, flags and functions exist."""

import re
import shutil
import unittest

from workbench import EXAMPLES, FARO, ROOT, WorkbenchTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAG = r"(?<![\w-])--[a-z][a-z-]*"


def examples_in(text):
    """Each block of commands that has its output right after it."""
    return re.findall(r"```sh\n((?:(?!```).)*)```\s*```text\n(.*?)```", text, re.DOTALL)


def anchors_in(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


class Guides(WorkbenchTest):
    maxDiff = None

    def follow(self, page):
        """Yields what each example of a page prints, and what the page shows."""
        text = page.read_text()
        place = self.folder / page.relative_to(ROOT)
        shutil.copytree(EXAMPLES, place / "examples")
        if "`cd examples/tables`" in text:
            place /= "examples/tables"
        for name, code in re.findall(r"`(\w+\.cc)`.*\n\n```cpp\n([^`]*)```", text):
            self.write(place / name, code)
        for name, code in re.findall(r"```python\n# (\w+\.py)\n([^`]*)```", text):
            self.write(place / name, code)
        for script, shown in examples_in(text):
            commands = script.replace("build/faro", "faro")
            done = self.command("bash", "-ec", f"cd '{place}'; exec 2>&1\n{commands}")
            yield script, done.stdout, shown

    def test_each_command_prints_what_its_page_shows(self):
        count = 0
        for page in PAGES:
            for script, printed, shown in self.follow(page):
                count += 1
                with self.subTest(page=page.name, script=script):
                    self.assertEqual(printed.rstrip(), shown.rstrip())
        self.assertGreater(count, 25)

    def test_the_simulation_that_ends_the_tutorial_is_the_readmes(self):
        tutorial = (ROOT / "docs/tutorial.md").read_text()
        script = re.findall(r"```sh\n(.*?)```", tutorial, re.DOTALL)[-1]
        self.assertIn(script, PAGES[0].read_text().replace("build/faro", "faro"))
        (self.folder / "scripts").symlink_to(ROOT / "scripts")
        self.assertIn("200 workers lost", self.shell(script).stdout)

    def test_the_reference_is_the_one_that_the_build_makes(self):
        self.assertEqual(
            (ROOT / "docs/options.md").read_text(),
            (FARO.parent / "options.md").read_text(),
            "copy build/options.md to docs/",
        )

    def test_the_guides_to_tables_name_only_flags_that_exist(self):
        flags = set(re.findall(FLAG, self.faro("group --help").stdout))
        for name in ["grouping", "expressions", "tables", "recipes", "python"]:
            named = re.findall(FLAG, (ROOT / f"docs/{name}.md").read_text())
            self.assertEqual(set(named) - flags, set(), name)

    def test_each_listed_function_exists(self):
        page = (ROOT / "docs/expressions.md").read_text()
        names = " ".join(re.findall(r"`((?:\w+ ){5,}\w+)`", page)).split()
        self.assertGreater(len(names), 50)
        self.write("t.csv", "a\n1\n")

        def is_known(name):
            flag = f"x={name}(a, a, a, a, a) + nothing"
            refusal = self.faro("group t.csv --add", flag, status=2).stderr
            return "no function" not in refusal

        self.assertFalse(is_known("levitate"))
        self.assertEqual([name for name in names if not is_known(name)], [])

    def test_each_link_leads_somewhere(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"]:
            prose = re.sub(
                r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL
            )
            for link in re.findall(r"\]\((?!http)([^)]+)\)", prose):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_in(target))


if __name__ == "__main__":
    unittest.main()
