"""A private HDFS for each test, and the `hadoop` command on a bare environment."""

import os

from workbench import FARO, WorkbenchTest

HADOOP_HOME = FARO.parent / "share/faro/hadoop"


class SandboxTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        # These characters mean something in a glob or a URI.
        self.hdfs = self.top / "h [d]{fs}*?%41\\"
        self.hdfs.mkdir()
        self.environment = {
            "PATH": f"{HADOOP_HOME}/bin:{os.environ['PATH']}",
            "HOME": str(self.top / "home"),
            "TMPDIR": str(self.scratch),
            "HADOOP_HOME": str(HADOOP_HOME),
            "HADOOP_USER_NAME": "tester",
            "FARO_HDFS_ROOT": str(self.hdfs),
            "FARO_STREAMING_OPTS": "--workers 1 --no-sync",
        }

    def command(self, *words, **options):
        done = super().command(*words, **options)
        self.assertNotIn("faro_hadoop/", done.stderr, "a traceback")
        return done

    def fs(self, *words, stdin=""):
        """Returns the stdout of a command that must succeed."""
        return self.command("hadoop", "fs", *words, stdin=stdin).stdout

    def fs_error(self, *words, status=1):
        """Returns the stderr of a command that must fail."""
        return self.command("hadoop", "fs", *words, status=status).stderr
