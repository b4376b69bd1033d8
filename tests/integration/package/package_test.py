"""The packages, unpacked outside the checkout and used by someone who is not root."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from workbench import ROOT, WorkbenchTest

BUILD = Path(os.environ["BUILD"])
NOBODY = 65534
VISITS = "u1\t/home\t/cart\t/checkout\nu2\t/home\t/pricing\n"


class PackageTest(WorkbenchTest):
    leaves_nothing = False  # Ninja keeps hidden files.

    @classmethod
    def setUpClass(cls):
        shared = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shared.chmod(0o755)
        packages = shared / "packages"
        cpack = ["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", packages]
        subprocess.run(cpack, check=True, stdout=subprocess.DEVNULL)
        (cls.deb,), (tarball,) = packages.glob("*.deb"), packages.glob("*.tar.gz")
        cls.tree = shared / "moved tree"
        cls.tree.mkdir()
        subprocess.run(
            ["tar", "xf", tarball, "--strip-components=1", "-C", cls.tree], check=True
        )
        shutil.rmtree(packages / "_CPack_Packages")

    def setUp(self):
        super().setUp()
        self.environment = {
            "PATH": f"{self.tree}/bin:/usr/bin:/bin",
            "HOME": self.folder,
            "TMPDIR": self.scratch,
            "TREE": self.tree,
        }
        self.user = {}
        if os.getuid() == 0:
            for folder in [self.top, self.folder, self.scratch]:
                os.chown(folder, NOBODY, NOBODY)
            self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def as_user(self, script):
        return self.command("bash", "-ec", script, **self.user).stdout

    def test_runs_a_bundled_job_and_writes_its_report(self):
        self.as_user(
            "printf '1995 12\\n1995 23\\n' > in\n"
            "faro run max-temp --input in --output out --report report.html"
        )
        self.assertEqual(self.as_user("cat out/part-*"), "1995\t23\n1995\t12\n")
        self.assertIn("getContext(", self.read("report.html"))

    def test_groups_a_table(self):
        table = '"$TREE/share/doc/faro/examples/tables/sales.csv"'
        top = self.as_user(f"faro group {table} --by store --sort amount:desc --top 1")
        self.assertIn("Oslo,2024-03-05,grinder,120.00\n", top)

    def test_has_the_hadoop_command(self):
        self.assertIn(
            "Hadoop", self.as_user('"$TREE/share/faro/hadoop/bin/hadoop" version')
        )

    def test_a_new_job_runs_as_printed_and_passes_its_test(self):
        self.assertEqual(self.as_user(self.as_user("faro new visits")), VISITS)
        self.as_user(
            "cd visits; cmake -B build -G Ninja; cmake --build build\n"
            "ctest --test-dir build --no-tests=error --output-on-failure"
        )

    def test_a_project_that_asks_for_an_earlier_release_finds_this_one(self):
        project = (
            "cmake_minimum_required(VERSION 3.25)\nproject(mine CXX)\n"
            "find_package(faro 0.1 REQUIRED)\nfind_package(faro 0.2 REQUIRED)\n"
            'message(STATUS "found faro ${faro_VERSION}")\n'
        )
        self.write("CMakeLists.txt", project)
        found = self.as_user("cmake -B build -G Ninja")
        self.assertIn(f"found {self.as_user('faro --version')}", found)

    def test_a_new_streaming_job_runs_as_printed_and_passes_its_test(self):
        printed = self.as_user(self.as_user("faro new visits --lang python"))
        self.assertCountEqual(printed.splitlines(), VISITS.splitlines())
        self.as_user("python3 visits/test_job.py")

    def test_the_python_package_is_where_debians_python_looks(self):
        self.environment["PYTHONPATH"] = self.tree / "lib/python3/dist-packages"
        printed = self.as_user(self.as_user("faro new visits --lang python-api"))
        self.assertIn("v1,/home > /cart\n", printed)
        listing = self.as_user(f"dpkg-deb --contents {self.deb}")
        self.assertIn("./usr/lib/python3/dist-packages/faro ->", listing)

    def test_new_keeps_what_is_there_and_refuses_a_name_that_is_not_plain(self):
        self.as_user("mkdir mine; echo kept > mine/sample.txt")
        self.assertIn("exists already", self.as_user("! faro new mine 2>&1"))
        self.assertEqual(self.as_user("cat mine/*"), "kept\n")
        self.assertIn("cannot be named", self.as_user("! faro new 'a\"b' 2>&1"))

    def test_no_file_names_the_checkout(self):
        files = [file for file in self.tree.rglob("*") if file.is_file()]
        self.assertGreater(len(files), 50)
        # A checkout at /faro is not what lib/faro/ names.
        start_of_path = rb"(-[IL]|(?<![\w./~}-]))"
        checkout = re.compile(start_of_path + re.escape(bytes(ROOT)) + b"/")
        self.assertEqual([f for f in files if checkout.search(f.read_bytes())], [])

    def test_the_manual_and_the_completion_have_the_options_of_help(self):
        manual = (self.tree / "share/man/man1/faro.1").read_text().replace("\\-", "-")
        for command in ["run", "group", "cluster start"]:
            options = set(
                re.findall(
                    r"^  (--[a-z-]+)",
                    self.as_user(f"faro {command} --help"),
                    re.MULTILINE,
                )
            )
            words = f"faro {command} --"
            completed = self.as_user(
                'source "$TREE/share/bash-completion/completions/faro"\n'
                f"COMP_WORDS=({words}) COMP_CWORD={words.count(' ')}; _faro; echo ${{COMPREPLY[@]}}"
            )
            self.assertGreater(len(options), 3)
            self.assertLessEqual(options, set(completed.split()))
            self.assertEqual(
                [option for option in options - {"--help"} if option not in manual], []
            )

    def test_the_deb_depends_on_each_library_that_faro_links(self):
        self.need_system_libraries()
        version = self.as_user("faro --version").split()[1]
        self.assertEqual(
            self.as_user(f"dpkg-deb --field {self.deb} Version").strip(), version
        )
        depends = self.as_user(f"dpkg-deb --field {self.deb} Depends")
        linked = re.findall(
            r"NEEDED +(\S+)", self.as_user('objdump -p "$TREE/bin/faro"')
        )
        self.assertIn("libzstd.so.1", linked)
        for library in linked:
            found = self.as_user(f"dpkg --search '*-linux-gnu/{library}'")
            self.assertIn(found.partition(":")[0], depends)


if __name__ == "__main__":
    unittest.main()
