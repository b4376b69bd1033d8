"""The tutorial, the README's `explain` and the simulator's manual print what they show."""

import re
import shutil
import unittest

from workbench import EXAMPLES, ROOT, WorkbenchTest


def examples_in(page):
    pattern = r"```sh\n((?:(?!```).)*)```\s*```text\n(.*?)```"
    return re.findall(pattern, (ROOT / page).read_text(), re.DOTALL)


class TutorialTest(WorkbenchTest):
    maxDiff = None

    def check(self, examples):
        self.assertTrue(examples)
        shutil.copytree(EXAMPLES, self.folder / "examples")
        for script, shown in examples:
            with self.subTest(script):
                script = "exec 2>&1\n" + script.replace("build/faro", "faro")
                self.assertEqual(
                    self.command("bash", "-ec", script).stdout.rstrip(),
                    shown.rstrip(),
                )

    def test_the_tutorial(self):
        self.check(examples_in("docs/tutorial.md"))

    def test_the_simulators_manual(self):
        self.check(examples_in("docs/simulate.md"))

    def test_the_simulation_that_ends_the_tutorial_is_the_readmes(self):
        pages = [
            (ROOT / page).read_text() for page in ["docs/tutorial.md", "README.md"]
        ]
        script = re.findall(r"```sh\n(.*?)```", pages[0], re.DOTALL)[-1]
        self.assertIn(script, pages[1].replace("build/faro", "faro"))
        (self.folder / "scripts").symlink_to(ROOT / "scripts")
        self.assertIn("200 workers lost", self.shell(script).stdout)

    def test_the_readme(self):
        self.check([each for each in examples_in("README.md") if "explain" in each[0]])


if __name__ == "__main__":
    unittest.main()
