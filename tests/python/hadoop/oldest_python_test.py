"""The tests of the fs commands again, with the oldest Python that Faro supports first on the PATH."""

import os
import unittest

import fs_test
from sandbox import SandboxTest
from workbench import python_of

os.environ["PATH"] = f"{python_of('oldest-python').parent}:{os.environ['PATH']}"


class Interpreter(SandboxTest):
    def test_the_command_runs_on_python_3_9(self):
        self.environment["PYTHONVERBOSE"] = "1"  # The interpreter then names itself.
        said = self.shell("hadoop version 2>&1").stdout
        self.assertRegex(said, r"(?m)^Python 3\.9\.")
        self.assertIn("import 'faro_hadoop.main'", said)


def load_tests(loader, tests, _pattern):
    tests.addTests(loader.loadTestsFromModule(fs_test))
    return tests


if __name__ == "__main__":
    unittest.main()
