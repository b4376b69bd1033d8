"""What Hadoop projects rely on besides their records: shipping, variables and attempts."""

import io
import tarfile
import unittest

from support import StreamingTest


class ProjectsTest(StreamingTest):
    def codes(self, result):
        return [warning["code"] for warning in result["warnings"]]

    def variable(self, name, options=""):
        return self.output_of(
            f"-numReduceTasks 0 -mapper 'printenv {name}' {options}"
        ).strip()

    def test_a_script_that_no_option_ships_is_shipped_and_named(self):
        self.write("dir/map.py", "#!/bin/sh\ncut -f1\n")
        for mapper in ["dir/map.py", "./dir/map.py", "sh dir/map.py"]:
            result = self.run_job(f"-mapper '{mapper}' -reducer cat")
            self.assertEqual(self.codes(result), ["script-shipped"])
            self.assertEqual(self.parts()[0].read_text(), "a\t\nb\t\nb\t\n")
        self.assertEqual((self.folder / "dir/map.py").stat().st_mode & 0o111, 0)

    def test_attempts_are_numbered_from_0_and_limited_by_maxattempts(self):
        self.write(
            "fail.sh", 'cat; echo "$mapreduce_task_attempt_id" >> "$LOG"; exit 1'
        )
        for kind, option, tries in [("map", "-mapper", 2), ("reduce", "-reducer", 6)]:
            limit = f"-D mapreduce.{kind}.maxattempts={tries} -D mapreduce.{kind}.env.LOG={self.top}/{kind}"
            self.run_job(f"{limit} -files fail.sh {option} 'sh fail.sh'", status=1)
            numbers = [
                line.split("_")[-1] for line in self.read(self.top / kind).split()
            ]
            self.assertEqual(numbers, list(map(str, range(tries))))

    def test_a_task_has_hadoops_variables(self):
        self.assertEqual(self.variable("mapreduce_job_maps"), "1")
        self.assertEqual(self.variable("B", "-D 'mapreduce.map.env=A=1,B=${A}2'"), "12")
        self.assertNotEqual(
            self.variable("mapreduce_job_id"), self.variable("mapreduce_job_id")
        )
        self.assertIn("faro-scratch-", self.variable("TMPDIR"))

    def test_an_archive_may_link_to_a_program_outside_it(self):
        with tarfile.open(self.folder / "venv.tar.gz", "w:gz") as archive:
            link = tarfile.TarInfo("bin/python")
            link.type, link.linkname = tarfile.SYMTYPE, "/bin/cat"
            archive.addfile(link, io.BytesIO())
        output = self.output_of("-archives venv.tar.gz#venv -mapper venv/bin/python")
        self.assertEqual(output, "a\t1\nb\t2\nb\t1\n")

    def test_null_output_format_writes_no_part(self):
        for reducers in [0, 2]:
            self.run_job(
                f"-mapper cat -numReduceTasks {reducers} -outputformat org.apache.hadoop.mapred.lib.NullOutputFormat"
            )
            self.assertEqual(self.parts(), [])

    def test_keyonlytext_passes_whole_lines_as_keys(self):
        steps = ["map.output", "reduce.input", "reduce.output"]
        options = " ".join(f"-D stream.{step}=keyonlytext" for step in steps)
        self.assertEqual(
            self.output_of(f"{options} -mapper cat -reducer cat"), "a\t1\nb\t1\nb\t2\n"
        )

    def test_a_file_left_in_the_working_folder_gets_a_warning(self):
        result = self.run_job("-mapper 'tee model.bin'")
        self.assertEqual(self.codes(result), ["files-discarded"])
        self.assertIn("model.bin", result["printed"])

    def test_a_warning_about_an_option_stays_with_the_job(self):
        self.start_cluster()
        result = self.run_job(
            "--cluster faro/cluster -mapper cat -D mapreduce.job.reduce=1"
        )
        self.assertEqual(result["printed"].count("unknown-property"), 1)
        self.assertEqual(self.codes(self.faro_json("job status")), ["unknown-property"])
        self.assertIn(
            "into the job's output",
            self.faro("job wait --report out/r.html", status=2).stderr,
        )


if __name__ == "__main__":
    unittest.main()
