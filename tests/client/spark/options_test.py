"""What `--engine spark` refuses before it starts Spark."""

import unittest

from workbench import WorkbenchTest

JOB = "run sort --input numbers.txt --output out"


class OptionsTest(WorkbenchTest):
    has_samples = True

    def setUp(self):
        super().setUp()
        self.write("fake/bin/spark-submit", "#!/bin/sh\necho it was started; exit 9\n")
        (self.folder / "fake/bin/spark-submit").chmod(0o755)
        self.environment |= {"SPARK_HOME": "fake", "PATH": "/none"}

    def test_an_option_that_spark_cannot_honour_is_refused_by_name(self):
        for option in [
            "--workers 2",
            "--chaos 1",
            "--fault kill-worker@after-map:1",
        ]:
            with self.subTest(option):
                refusal = self.faro(f"{JOB} --engine spark {option}", status=2).stderr
                self.assertIn(
                    f"{option.split()[0]} cannot go with --engine spark", refusal
                )

    def test_wrong_usage_says_what_is_expected(self):
        for options, words in {
            "--engine flink": "local or spark",
            "--spark-master local": "only goes with --engine spark",
            "--engine spark --spark-stage here": "s3://bucket",
            "--engine spark --spark-conf a": "NAME=VALUE",
            "--engine spark --spark-conf spark.submit.deployMode=cluster": "client",
        }.items():
            with self.subTest(options):
                self.assertIn(words, self.faro(f"{JOB} {options}", status=2).stderr)

    def test_other_schemes_are_refused_by_name(self):
        for paths, scheme in {
            "--input gs://bucket/in --output out": "gs:",
            "--input numbers.txt --output hdfs://host/out": "hdfs",
        }.items():
            with self.subTest(paths):
                refusal = self.faro(f"run sort {paths} --engine spark", status=2).stderr
                self.assertIn(scheme, refusal)
                self.assertNotIn("it was started", refusal)

    def test_a_missing_spark_says_how_to_get_one(self):
        for home, cause in {
            "": "none on PATH",
            "/none": "SPARK_HOME is",
        }.items():
            self.environment["SPARK_HOME"] = home
            refusal = self.faro(f"{JOB} --engine spark", status=1).stderr
            self.assertRegex(refusal, f"(?s){cause}.*pip install pyspark")

    def test_secrets_are_kept_off_sparks_command_line(self):
        self.write("fake/bin/spark-submit", '#!/bin/sh\necho "$@"; exit 9\n')
        conf = "--spark-conf spark.hadoop.fs.s3a.secret.key=hush --spark-conf spark.a=b"
        error = self.faro_json(f"{JOB} --engine spark {conf}", status=1)["error"]
        self.assertIn("spark.a=b", error["stderr"])
        self.assertNotIn("hush", error["stderr"])

    def test_a_spark_that_fails_is_quoted(self):
        error = self.faro_json(f"{JOB} --engine spark", status=1)["error"]
        self.assertIn("status 9", error["message"])
        self.assertIn("it was started", error["stderr"])


if __name__ == "__main__":
    unittest.main()
