"""The commands in each release's manual still work, and print what it showed."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

from workbench import FARO, ROOT, WorkbenchTest

HERE = Path(__file__).resolve().parent
RELEASES = sorted(
    (path.parent for path in HERE.glob("*/options.txt")),
    key=lambda release: [int(part) for part in release.name.split(".")],
)
HAS_PARQUET = (FARO.parent / "lib/faro/faro-arrow").exists()


def examples_of(release):
    """Yields the heading, the script and the output of each one in its commands.txt."""
    text = (release / "commands.txt").read_text()
    for example in re.split(r"^## ", text, flags=re.MULTILINE)[1:]:
        heading, *lines = example.rstrip("\n").split("\n")
        script = [line[2:] for line in lines if line.startswith(("$ ", "> "))]
        yield heading, "\n".join(script), "\n".join(lines[len(script) :])


class CommandsTest(WorkbenchTest):
    leaves_nothing = False  # The hadoop command keeps hidden files.

    def lay_out_checkout(self, folder, releases):
        """What the manuals' commands expect around them."""
        for release in releases:
            shutil.copytree(release / "files", folder, dirs_exist_ok=True)
        (folder / "build").symlink_to(FARO.parent)
        (folder / "python").symlink_to(ROOT / "python")
        self.folder = folder
        self.environment |= {"HOME": str(folder), "XDG_STATE_HOME": str(folder)}

    def assert_prints(self, script, shown):
        """A manual shows either the result alone, or the warnings with it."""
        if "cluster start" in script:
            stop = [FARO, "cluster", "stop"]
            place = {"env": dict(self.environment), "capture_output": True}
            self.addCleanup(subprocess.run, stop, **place)
        if re.search(r"^warning: ", shown, re.MULTILINE):
            script = f"exec 2>&1\n{script}"
        printed = self.shell(script).stdout
        if shown:
            self.assertEqual(printed.rstrip("\n"), shown)

    def test_each_releases_commands_print_what_its_manual_showed(self):
        self.assertTrue(RELEASES)
        self.environment["FARO_PROGRAM"] = str(FARO)
        self.environment["PYTHONDONTWRITEBYTECODE"] = "1"
        for count, release in enumerate(RELEASES, 1):
            examples = list(examples_of(release))
            self.assertTrue(examples, release)
            for number, (heading, script, shown) in enumerate(examples):
                with self.subTest(release=release.name, page=heading, script=script):
                    if heading.endswith("with Parquet") and not HAS_PARQUET:
                        self.skipTest("this build lacks Parquet")
                    folder = self.top / f"{release.name}-{number}"
                    self.lay_out_checkout(folder, RELEASES[:count])
                    self.assert_prints(script, shown)


if __name__ == "__main__":
    unittest.main()
