"""Tests that call the package in their own process."""

import contextlib
import os
import sys
import tempfile
import warnings
from unittest import mock

from workbench import FARO, ROOT, WorkbenchTest

sys.path.insert(0, str(ROOT / "python"))

import faro


class PackageTest(WorkbenchTest):
    maxDiff = 2000

    def setUp(self):
        super().setUp()
        self.environment |= {
            "FARO_PROGRAM": str(FARO),
            "FARO_PYTHON": sys.executable,
            "PYTHONPATH": str(ROOT / "python"),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        self.enterContext(mock.patch.dict(os.environ, self.environment))
        self.enterContext(mock.patch.object(tempfile, "tempdir", None))
        self.enterContext(contextlib.chdir(self.folder))
        self.enterContext(
            warnings.catch_warnings(action="error", category=faro.FaroWarning)
        )

    def table(self, text, name="t.csv", **options):
        self.write(name, text)
        return faro.read(name, **options)

    def written(self, table, name="out.csv", **options):
        table.write(name, overwrite=True, sync=False, **options)
        return self.read(name)

    def failure(self, table, kind=faro.Error, **options):
        with self.assertRaises(kind) as raised:
            table.write("never.csv", **options)
        self.assertFalse((self.folder / "never.csv").exists())
        return raised.exception

    def python(self, script, status=0):
        self.write("script.py", script)
        return self.command(sys.executable, "script.py", status=status)
