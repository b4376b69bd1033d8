"""The wheel, in clean environments outside the checkout."""

import unittest

from workbench import ROOT, WorkbenchTest, python_of

NEWEST = python_of("newest-python")
JOURNEYS = "visitor,pages\nv1,/home > /cart\nv2,/home\n"


class WheelTest(WorkbenchTest):
    leaves_nothing = False  # pip keeps hidden files.

    def test_it_installs_and_runs_under_debians_python_and_the_newest(self):
        self.environment["FARO_BUILD"] = self.environment["BUILD"]
        self.command(NEWEST, "-m", "pip", "wheel", "--no-index", "--no-deps", ROOT)
        (wheel,) = self.folder.glob("faro-*.whl")
        for name, python in {"debian": "/usr/bin/python3", "newest": NEWEST}.items():
            with self.subTest(name):
                self.environment = {
                    "PATH": f"{self.folder}/{name}/bin:/usr/bin:/bin",
                    "TMPDIR": self.scratch,
                }
                # The system's packages are only for cloudpickle.
                self.command(
                    python,
                    "-m",
                    "venv",
                    "--system-site-packages",
                    "--without-pip",
                    name,
                )
                self.command(
                    NEWEST,
                    "-m",
                    "pip",
                    "--python",
                    name,
                    "install",
                    "--no-index",
                    wheel,
                )
                steps = self.shell(f"faro new job-{name} --lang python-api").stdout
                self.assertEqual(self.shell(steps).stdout, JOURNEYS)
                self.shell(f"python3 job-{name}/job_test.py")
                command = f"cd job-{name}; faro group sample.csv --by visitor --sort time --apply job.py:journey"
                self.assertEqual(self.shell(command).stdout, JOURNEYS)
                (package,) = self.folder.glob(f"{name}/lib/*/site-packages/faro")
                self.assertTrue((package / "py.typed").exists())
                self.assertRegex(
                    self.shell(f"ldd {package}/engine/bin/faro").stdout,
                    "faro-runtime/libprotobuf",
                )


if __name__ == "__main__":
    unittest.main()
