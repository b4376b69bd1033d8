"""Files that Spark and its Hadoop write, and our Parquet as Spark reads it."""

import os
import tempfile
import unittest
from pathlib import Path

from tables import TableTest
from workbench import ROOT, rerun_in

rerun_in("spark")

from pyspark.sql import SparkSession

CODECS = {
    "Default": ".deflate",
    "Snappy": ".snappy",
    "Lz4": ".lz4",
    "Gzip": ".gz",
    "BZip2": ".bz2",
}
ROWS = 30_000


def codec_class(name):
    return f"org.apache.hadoop.io.compress.{name}Codec"


class SparksFiles(TableTest):
    leaves_nothing = False  # Hadoop's .crc files stay.

    @classmethod
    def setUpClass(cls):
        programs = ROOT / "build/spark/bin"
        os.environ.pop("SPARK_HOME", None)
        os.environ |= {
            "SPARK_LOCAL_IP": "127.0.0.1",
            "PYSPARK_PYTHON": str(programs / "python"),
        }
        local = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        builder = SparkSession.builder.master("local[1]").config(
            "spark.ui.enabled", "false"
        )
        cls.spark = (
            builder.config("spark.local.dir", local)
            .config("spark.sql.warehouse.dir", local)
            .getOrCreate()
        )
        cls.addClassCleanup(cls.spark.stop)
        cls.context = cls.spark.sparkContext

    def save_pairs(self, pairs, name, form="NONE", codec="Default"):
        prefix = "mapreduce.output.fileoutputformat.compress"
        settings = {
            prefix: str(form != "NONE"),
            f"{prefix}.type": form,
            f"{prefix}.codec": codec_class(codec),
        }
        settings["io.seqfile.compress.blocksize"] = "20000"
        output = "org.apache.hadoop.mapred.SequenceFileOutputFormat"
        self.context.parallelize(pairs, 1).saveAsHadoopFile(
            str(self.folder / name), output, conf=settings
        )

    def test_text_in_each_of_hadoops_codecs(self):
        # A long line is a block of several chunks.
        lines = [f"line {n:06}" for n in range(ROWS)] + [
            "long" + "".join(map(str, range(200_000)))
        ]
        for codec, suffix in CODECS.items():
            with self.subTest(codec):
                # The first of its files is empty.
                parts = self.context.parallelize([], 1).union(
                    self.context.parallelize(lines, 1)
                )
                parts.saveAsTextFile(str(self.folder / codec), codec_class(codec))
                self.faro(
                    f"run sort --input {codec} --reducers 1 --output {codec}-sorted"
                )
                self.assertTrue(
                    self.read(f"{codec}-sorted/part-r-00000").splitlines() == lines
                )
                piped = self.shell(
                    f"faro group - --no-header --agg count < {codec}/part-00001{suffix}"
                )
                self.assertEqual(piped.stdout, f"{len(lines)}\n")

    def test_sequence_files_in_each_form_and_codec(self):
        pairs = [(f"ké{n}", n * 1_000_003 + 2**40) for n in range(ROWS)]
        expected = "key\tvalue\n" + "".join(f"{key}\t{value}\n" for key, value in pairs)
        forms = [("NONE", "Default"), ("RECORD", "Default"), ("RECORD", "Snappy")]
        for form, codec in forms + [
            ("BLOCK", codec) for codec in ["Default", "Snappy", "Lz4", "BZip2"]
        ]:
            with self.subTest(form=form, codec=codec):
                self.save_pairs(pairs, form + codec, form, codec)
                self.assertTrue(
                    self.group(None, "--split-size 30K", form + codec).stdout
                    == expected
                )

    def test_writables_are_the_text_that_java_gives(self):
        reals = [0.0, -1.5, 1e7, 123456.789, 1e-4, 1.25e-300, float("inf")]
        for name, pairs, lines in [
            (
                "reals",
                list(enumerate(reals)),
                [
                    f"{n}\t{self.context._jvm.Double.toString(x)}"
                    for n, x in enumerate(reals)
                ],
            ),
            ("bytes", [(True, bytearray(b"a\xff"))], ["true\t61 ff"]),
            ("nulls", [(None, "x")], ["(null)\tx"]),
        ]:
            self.save_pairs(pairs, name)
            options = "-inputformat SequenceFileAsTextInputFormat -mapper cat -numReduceTasks 0"
            self.faro(f"streaming {options} -input {name} -output {name}-text")
            self.assertEqual(self.read(f"{name}-text/part-00000").splitlines(), lines)

    def test_csv_json_and_parquet_go_both_ways(self):
        frame = self.spark.sql(
            r"""select id, id % 2 as part, cast(id / 8 as decimal(12, 3)) as price, date '2024-02-29' as day,
                element_at(array('say "hi", \\', '', null), cast(id % 3 + 1 as int)) as said,
                timestamp_ntz '2024-03-01 10:00:00.5' as at from range(300)"""
        ).coalesce(1)
        frame.write.partitionBy("part").parquet(str(self.folder / "theirs"))
        self.group(
            None,
            "--sort id --select id,part,price,day,said,at --output o.parquet",
            "theirs",
        )
        ours = self.spark.read.parquet(str(self.folder / "o.parquet"))
        self.assertEqual(ours.dtypes, frame.dtypes)
        self.assertEqual(ours.collect(), frame.collect())

        frame.write.csv(str(self.folder / "csv"), header=True)
        frame.write.json(str(self.folder / "json"), compression="snappy")
        for name in ["csv", "json"]:
            options = "--agg sum:price,first:said --output-format tsv"
            self.assert_gives(
                None,
                options,
                'sum_price\tfirst_said\n5606.250\tsay "hi", \\\n',
                name,
            )

    def test_its_old_timestamps_and_our_job_on_its_engine(self):
        self.spark.sql("select timestamp '9999-12-31 23:59:59.5Z' as at").write.parquet(
            str(self.folder / "old")
        )
        self.environment["PATH"] = (
            f"{ROOT / 'build/spark/bin'}:{self.environment['PATH']}"
        )
        engine = (
            "--engine spark --spark-master local[1] --spark-conf spark.ui.enabled=false"
        )
        self.group(None, f"--sort at {engine} --output o.parquet", "old")
        self.assert_gives(None, "", "at\n9999-12-31 23:59:59.5\n", "o.parquet")


if __name__ == "__main__":
    unittest.main()
