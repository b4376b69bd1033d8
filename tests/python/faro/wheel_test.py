"""The wheel, in clean environments outside the checkout."""

import email
import tarfile
import unittest

from pyarrow_wheel import offer_pyarrow
from workbench import FARO, ROOT, WorkbenchTest, python_of

NEWEST = python_of("newest-python")
JOURNEYS = "visitor,pages\nv1,/home > /cart\nv2,/home\n"


class WheelTest(WorkbenchTest):
    leaves_nothing = False  # pip keeps hidden files.

    def test_it_installs_and_runs_under_debians_python_and_the_newest(self):
        self.environment["FARO_BUILD"] = self.environment["BUILD"]
        self.environment |= offer_pyarrow(self.top / "index") | {"CXXFLAGS": "-O0"}
        self.command(NEWEST, "-m", "pip", "wheel", "--no-deps", ROOT)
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
                self.shell(f"faro group job-{name}/sample.csv --output {name}.parquet")
                command = f"faro group {name}.parquet --by visitor --sort time --apply job-{name}/job.py:journey --output-format csv"
                self.assertEqual(self.shell(command).stdout, JOURNEYS)
                (package,) = self.folder.glob(f"{name}/lib/*/site-packages/faro")
                self.assertTrue((package / "py.typed").exists())
                self.assertRegex(
                    self.shell(f"ldd {package}/engine/bin/faro").stdout,
                    "faro-runtime/libprotobuf",
                )
                self.assertIn(
                    f"{package}/engine/lib/faro/arrow/lib/libparquet",
                    self.shell(f"ldd {package}/engine/lib/faro/faro-arrow").stdout,
                )

    @unittest.skipUnless(
        (ROOT / ".git").exists(), "an sdist is made of what git tracks"
    )
    def test_the_sdist_has_the_standard_metadata_and_its_builder(self):
        self.environment["PYTHONPATH"] = str(ROOT / "python")
        build = "import wheel_builder; wheel_builder.build_sdist('.')"
        self.command(NEWEST, "-B", "-c", build)
        version = self.command(FARO, "--version").stdout.split()[1]
        with tarfile.open(self.folder / f"faro-{version}.tar.gz") as sdist:
            read = sdist.extractfile
            metadata = email.message_from_binary_file(read(f"faro-{version}/PKG-INFO"))
            self.assertIn(
                b"wheel_builder", read(f"faro-{version}/pyproject.toml").read()
            )
            self.assertIn(f"faro-{version}/python/wheel_builder.py", sdist.getnames())
        standard = [int(part) for part in metadata["Metadata-Version"].split(".")]
        self.assertGreaterEqual(standard, [2, 2])
        self.assertEqual((metadata["Name"], metadata["Version"]), ("faro", version))


if __name__ == "__main__":
    unittest.main()
