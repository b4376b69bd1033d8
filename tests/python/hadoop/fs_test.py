"""The fs commands do and print what Hadoop's do."""

import bz2
import gzip
import os
import shutil
import unittest
import zlib

from sandbox import HADOOP_HOME, SandboxTest


class Commands(SandboxTest):
    def test_version_comes_first_and_names_the_jar(self):
        first = self.command("hadoop", "version").stdout.splitlines()[0]
        self.assertEqual(first, "Hadoop 3.4.2")
        jars = sorted(HADOOP_HOME.rglob("hadoop*streaming*.jar"))
        self.assertEqual(
            [str(jar.relative_to(HADOOP_HOME)) for jar in jars],
            [
                "hadoop-streaming.jar",
                "share/hadoop/tools/lib/hadoop-streaming-3.4.2.jar",
            ],
        )

    def test_touch_sets_the_times_that_stat_and_ls_show(self):
        self.environment["TZ"] = "UTC"
        self.write_all(self.hdfs, {"d/a": "12", "d/b": "1", "d/c": "123"})
        for name, day in [("a", "03"), ("b", "01"), ("c", "02"), ("absent", "04")]:
            self.fs("-touch", "-c", "-m", "-t", f"202001{day}:120000", f"/d/{name}")
        self.assertEqual(self.fs("-stat", "/d/a"), "2020-01-03 12:00:00\n")
        self.assertEqual(
            self.fs("-stat", "%n %b %F %Y", "/d/b"), "b 1 regular file 1577880000000\n"
        )
        for flags, order in [("-t", "acb"), ("-t -r", "bca"), ("-S", "cab")]:
            listed = self.fs("-ls", "-C", *flags.split(), "/d").split()
            self.assertEqual(listed, [f"/d/{name}" for name in order])
        self.fs("-touch", "/d/new")
        self.assertEqual(self.read(self.hdfs / "d/new"), "")
        self.assertIn(
            "timestamp", self.fs_error("-touch", "-t", "noon", "/d/a", status=255)
        )

    def test_find_matches_names_at_any_depth(self):
        self.write_all(self.hdfs, {"d/a.txt": "", "d/e/B.TXT": "", "d/e/c.csv": ""})
        self.assertEqual(self.fs("-find", "/d", "-name", "*.txt"), "/d/a.txt\n")
        self.assertEqual(
            self.fs("-find", "/d", "-iname", "*.txt", "-print0"),
            "/d/a.txt\0/d/e/B.TXT\0",
        )
        self.assertEqual(len(self.fs("-find", "/d").split()), 5)
        self.assertIn("-type", self.fs_error("-find", "/d", "-type", "f", status=255))

    def test_df_tells_of_the_disk(self):
        titles, row = (line.split() for line in self.fs("-df").splitlines())
        self.assertEqual(titles, ["Filesystem", "Size", "Used", "Available", "Use%"])
        self.assertEqual(int(row[1]), shutil.disk_usage(self.hdfs).total)

    def test_yarn_jar_and_hadoop_streaming_run_jobs(self):
        self.write_all(self.hdfs, {"in/a": "x\n"})
        for n, start in enumerate(
            ["yarn jar hadoop-streaming.jar", "hadoop streaming"]
        ):
            self.command(
                *start.split(), "-input", "/in", "-output", f"/{n}", "-mapper", "cat"
            )
            self.assertEqual(self.fs("-cat", f"/{n}/part-*"), "x\t\n")

    def test_every_spelling_reaches_the_same_files(self):
        self.write_all(self.hdfs, {"user/tester/a": "x"})
        (self.folder / "link").symlink_to(HADOOP_HOME / "bin/hdfs")
        paths = ["a", "../tester/a", "/user//tester/./a", "hdfs:/user/tester/a"]
        paths += ["hdfs:///user/tester/a", "hdfs://namenode:8020/user/tester/a"]
        for start in ("hadoop dfs", "hdfs --config c dfs -D a=b -Dc=d", "./link dfs"):
            self.assertEqual(
                self.command(*start.split(), "-cat", *paths).stdout, "x" * 6
            )

    def test_hdfs_is_in_the_data_folder_by_default(self):
        del self.environment["FARO_HDFS_ROOT"]
        self.fs("-touchz", "/a")
        self.environment["XDG_DATA_HOME"] = str(self.top / "data")
        self.fs("-touchz", "/b")
        self.assertEqual(
            self.read_all(self.top),
            {"home/.local/share/faro/hdfs/a": "", "data/faro/hdfs/b": ""},
        )

    def test_what_faro_lacks_is_refused_by_name(self):
        for command, name in [
            ("hadoop jar wordcount.jar Main", "wordcount.jar"),
            ("hadoop distcp a b", "distcp"),
            ("hdfs namenode -format", "namenode"),
            ("mapred job -list", "job"),
            ("hadoop fs -ls s3a://bucket/a", "s3a"),
            ("hadoop fs -fs local -ls /", "cannot be local"),
            ("hadoop fs -Dfs.defaultFS=file:/// -ls /", "cannot be file:///"),
        ]:
            self.assertIn(name, self.command(*command.split(), status=1).stderr)

    def test_wrong_usage_exits_with_255(self):
        for command, message in [
            ("-expunge", "-expunge: Unknown command"),
            ("-ls -Z", "-ls: Illegal option -Z"),
            ("-mv a", "-mv: Not enough arguments: expected 2 but got 1"),
            ("-head a b", "-head: Too many arguments: expected 1 but got 2"),
            ("-test a", "-test: No test flag given"),
        ]:
            error = self.fs_error(*command.split(), status=255)
            self.assertTrue(error.startswith(message + "\nUsage: hadoop fs "), error)


class Listing(SandboxTest):
    def setUp(self):
        super().setUp()
        self.write_all(
            self.hdfs, {"d/a b": "12345", "d/sub/big": "x" * 1536, "d/zero": ""}
        )
        self.environment["TZ"] = "UTC"
        for path in self.hdfs.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o644)
            os.utime(path, (0, 86400))

    def test_ls_prints_the_long_listing(self):
        self.assertEqual(
            self.fs("-ls", "/d/"),
            "Found 3 items\n"
            "-rw-r--r--   1 tester supergroup          5 1970-01-02 00:00 /d/a b\n"
            "drwxr-xr-x   - tester supergroup          0 1970-01-02 00:00 /d/sub\n"
            "-rw-r--r--   1 tester supergroup          0 1970-01-02 00:00 /d/zero\n",
        )
        self.assertIn(" 1.5 K 1970", self.fs("-ls", "-h", "/d/sub/big"))
        self.assertEqual(self.fs("-ls", "-d", "-C", "/d"), "/d\n")

    def test_recursive_ls_has_no_heading_and_keeps_the_uri(self):
        lines = self.fs("-ls", "-R", "hdfs:///d").splitlines()
        self.assertEqual(
            [line[0] + line.split(" 00:00 ")[1] for line in lines],
            [
                "-hdfs:///d/a b",
                "dhdfs:///d/sub",
                "-hdfs:///d/sub/big",
                "-hdfs:///d/zero",
            ],
        )

    def test_ls_alone_lists_the_home_folder_whatever_the_bytes(self):
        self.assertEqual(self.fs("-ls"), "")
        self.environment["LC_ALL"] = "C.UTF-8"
        self.fs("-touchz", b"caf\xe9")
        self.assertEqual(os.fsencode(self.fs("-ls", "-C")), b"caf\xe9\n")

    def test_a_missing_path_fails_without_stopping_the_others(self):
        result = self.command(
            "hadoop", "fs", "-ls", "-C", "hdfs:///no", "/d/zero", status=1
        )
        self.assertEqual(result.stderr, "ls: `hdfs:///no': No such file or directory\n")
        self.assertEqual(result.stdout, "/d/zero\n")

    def test_du_and_count_add_up_lengths(self):
        self.assertEqual(
            self.fs("-du", "/d"),
            "5     5     /d/a b\n1536  1536  /d/sub\n0     0     /d/zero\n",
        )
        self.assertEqual(self.fs("-du", "-s", "-h", "/d"), "1.5 K  1.5 K  /d\n")
        self.assertEqual(self.fs("-count", "/d").split(), ["2", "3", "1541", "/d"])

    def test_test_answers_by_status_alone(self):
        for flag, yes, no in [
            ("-e", "/d/z*", "/no"),
            ("-d", "/d", "/d/zero"),
            ("-f", "/d/zero", "/d"),
            ("-s", "/d/a b", "/d/zero"),
            ("-z", "/d/zero", "/d/a b"),
        ]:
            self.assertEqual(self.fs("-test", flag, yes), "")
            self.assertEqual(self.fs_error("-test", flag, no), "")

    def test_globs_are_hadoops(self):
        self.write_all(
            self.hdfs / "g", dict.fromkeys([".h", "a1", "a2", "b1", "c*", "s/t"], "")
        )
        for pattern, names in [
            ("*", ".h a1 a2 b1 c* s"),
            ("?1", "a1 b1"),
            ("[a-b][^1]", "a2"),
            ("{b1,a{1,2},a*}", "a1 a2 b1"),
            ("{s/t,a1,none}", "a1 s/t"),
            ("*/t", "s/t"),
            (r"?\*", "c*"),
        ]:
            found = self.fs("-ls", "-C", "-d", "/g/" + pattern).split()
            self.assertEqual(found, ["/g/" + name for name in names.split()], pattern)
        for pattern in ("/{a", "/[a", "/[z-a]"):
            self.assertIn("Illegal file pattern", self.fs_error("-ls", pattern))


class Reading(SandboxTest):
    def test_text_decompresses_and_cat_does_not(self):
        codecs = {"a.gz": gzip, "b.bz2": bz2, "c.deflate": zlib, "d": gzip}
        packed = {name: codec.compress(b"1") * 2 for name, codec in codecs.items()}
        self.write_all(self.hdfs, packed | {"e": "plain"})
        self.assertEqual(self.fs("-text", "/*"), "1" * 8 + "plain")
        self.command("sh", "-c", "hadoop fs -cat hdfs:///a.gz > raw")
        self.assertEqual((self.folder / "raw").read_bytes(), packed["a.gz"])

    def test_text_fails_on_what_it_cannot_decompress(self):
        codecs = {"gz": gzip, "bz2": bz2, "deflate": zlib, "zst": zlib}
        for suffix, codec in codecs.items():
            self.write_all(self.hdfs, {f"a.{suffix}": codec.compress(b"text")[:-3]})
            self.assertIn(
                f"text: `/a.{suffix}': ", self.fs_error("-text", f"/a.{suffix}")
            )

    def test_head_and_tail_print_a_kilobyte(self):
        self.write_all(self.hdfs, {"a": "h" * 1024 + "m" + "t" * 1024, "short": "s"})
        self.assertEqual(self.fs("-head", "/a"), "h" * 1024)
        self.assertEqual(self.fs("-tail", "/a"), "t" * 1024)
        self.assertEqual(self.fs("-tail", "/short"), "s")
        self.assertEqual(self.fs_error("-cat", "/"), "cat: `/': Is a directory\n")


class Writing(SandboxTest):
    def test_mkdir_needs_p_for_parents_and_repeats(self):
        self.assertIn("`hdfs:///a': No such file", self.fs_error("-mkdir", "/a/b"))
        self.fs("-mkdir", "-p", "hdfs:///a/b", "/a")
        self.fs("-mkdir", "/user", "/user/tester")
        self.assertEqual(
            self.fs_error("-mkdir", "/a/b"), "mkdir: `/a/b': File exists\n"
        )

    def test_touchz_empties_no_file(self):
        self.write_all(self.hdfs, {"full": "x"})
        self.assertIn(
            "Not a zero-length", self.fs_error("-touchz", "/full", "hdfs:///new")
        )
        self.assertEqual(self.read_all(self.hdfs), {"full": "x", "new": ""})

    def test_put_takes_files_folders_and_stdin(self):
        self.write_all(self.folder, {"a[1]": "1", "d/e/b": "2", "gone": "3"})
        self.fs("-put", "a[1]")
        self.fs("-put", "d", "hdfs:///new")
        self.fs("-copyFromLocal", "a[1]", f"file://{self.folder}/d", "/new")
        self.fs("-put", "-", "/piped", stdin="4")
        self.fs("-moveFromLocal", "gone", "/")
        self.assertEqual(
            self.read_all(self.hdfs),
            {"user/tester/a[1]": "1", "new/a[1]": "1", "new/e/b": "2", "new/d/e/b": "2"}
            | {"piped": "4", "gone": "3"},
        )
        self.assertFalse((self.folder / "gone").exists())

    def test_a_refused_copy_changes_nothing(self):
        self.write_all(self.folder, {"a": "new", "b": "new"})
        self.write_all(self.hdfs, {"a": "old", "d/b": "old"})
        before = self.read_all(self.top)
        for command, message in [
            ("-put a /", "put: `/a': File exists"),
            ("-put none /x", "put: `none': No such file or directory"),
            ("-put a /x/y", "No such file or directory"),
            ("-put a /x/", "No such file or directory"),
            ("-put a b /a", "Is not a directory"),
            ("-put a /*", "Too many matches"),
            ("-moveFromLocal a /a", "File exists"),
            ("-get /a", "File exists"),
            ("-getmerge /none a", "No such file or directory"),
            (f"-getmerge file://{self.folder} a", "are identical"),
            ("-appendToFile a none /a", "No such file or directory"),
            ("-cp -f /a /a", "are identical"),
            ("-cp /d /d/e", "is a subdirectory of itself"),
            ("-mv /d /d/e", "is a subdirectory of itself"),
            ("-mv /a /d/b", "File exists"),
            (f"-mv /a file://{self.folder}/c", "Does not match target filesystem"),
        ]:
            self.assertIn(message, self.fs_error(*command.split()), command)
        self.assertEqual(self.read_all(self.top), before)
        self.fs("-put", "-f", "a", "/")
        self.assertEqual(self.read_all(self.hdfs)["a"], "new")

    def test_a_folder_that_was_not_all_copied_is_not_removed(self):
        self.write_all(self.folder, {"d/a": "1"})
        os.mkfifo(self.folder / "d/pipe")
        self.assertIn("`d/pipe': Is a pipe", self.fs_error("-moveFromLocal", "d", "/"))
        self.assertEqual(self.read_all(self.folder), {"d/a": "1"})

    def test_append_creates_and_then_extends(self):
        self.write_all(self.folder, {"a": "1", "b": "2"})
        self.fs("-appendToFile", "a", "b", "/log")
        self.fs("-appendToFile", "-", "/log", stdin="3")
        self.assertEqual(self.read_all(self.hdfs), {"log": "123"})

    def test_get_and_getmerge_bring_output_back(self):
        self.write_all(self.hdfs, {"o/_SUCCESS": "", "o/p1": "b", "o/p0": "a"})
        self.fs("-get", "/o/p*", ".")
        self.fs("-copyToLocal", "hdfs:///o", "copy")
        self.fs("-getmerge", "/o", "all")
        self.fs("-getmerge", "-nl", "-skip-empty-file", "/o", "lines")
        self.assertEqual(
            self.read_all(self.folder),
            {"p0": "a", "p1": "b", "all": "ab", "lines": "a\nb\n"}
            | {"copy/_SUCCESS": "", "copy/p0": "a", "copy/p1": "b"},
        )
        self.assertEqual(self.fs("-getmerge", "/o", "/dev/stdout"), "ab")

    def test_cp_and_mv_go_into_a_folder_or_to_a_name(self):
        self.write_all(self.hdfs, {"d/a": "1", "b": "2"})
        self.fs("-cp", "/d", "/e")
        self.fs("-mv", "/b", "/e")
        self.fs("-mv", "/d", "/f")
        self.assertEqual(self.read_all(self.hdfs), {"e/a": "1", "e/b": "2", "f/a": "1"})

    def test_removing_a_folder_takes_a_flag(self):
        self.write_all(self.hdfs, {"a/x": "", "b/x": "", "c/x": ""})
        self.assertEqual(self.fs_error("-rm", "/a"), "rm: `/a': Is a directory\n")
        self.assertIn("Directory is not empty", self.fs_error("-rmdir", "/a"))
        self.assertEqual(self.fs("-rm", "/a/*"), "Deleted /a/x\n")
        self.fs("-rmdir", "/a")
        self.fs("-rmr", "/b")
        self.fs("-rm", "-R", "-f", "-skipTrash", "hdfs:///c", "hdfs:///missing")
        self.assertEqual(os.listdir(self.hdfs), [])
        self.assertIn("No such file", self.fs_error("-rm", "-r", "/missing"))

    def test_attributes_are_accepted_for_paths_that_exist(self):
        self.write_all(self.hdfs, {"a": ""})
        for command in ("-chmod -R 777", "-chmod -w", "-chown u:g", "-setrep -w 3"):
            self.assertIn("`/b': No such", self.fs_error(*command.split(), "/b"))
            self.fs(*command.split(), "/a")


if __name__ == "__main__":
    unittest.main()
