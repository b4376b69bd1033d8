"""What the command accepts, refuses, warns of and prints."""

import unittest
import zlib
from shlex import quote

from support import COMPARATOR, LIB, PARTITIONER, StreamingTest

SORTED = "a\t1\nb\t2\nb\t1\n"
SORT_BY = "-D mapreduce.partition.keycomparator.options="
PARTITION_BY = "-D mapreduce.partition.keypartitioner.options="
TWO_FIELDS = "-D stream.num.map.output.key.fields=2"
COMPRESS = "-D mapred.output.compress=true -D mapred.output.compression.codec="
MARKS_SUCCESS = "mapreduce.fileoutputcommitter.marksuccessfuljobs"
CODECS = "org.apache.hadoop.io.compress"


class Options(StreamingTest):
    def environment_of(self, options):
        text = self.output_of(f"{options} -mapper env -reducer NONE")
        return dict(line[:-1].partition("=")[::2] for line in text.splitlines())

    def test_a_command_may_choose_each_lines_reducer(self):
        self.write("in/data.txt", "".join(f"{n}\t{'x' * 99}\n" for n in range(9000)))
        self.write(
            "by.sh", """#!/bin/sh\nawk -v n="$1" '{ print $1 % n }' | tac | tac\n"""
        )
        (self.folder / "by.sh").chmod(0o755)
        self.run_job("-mapper cat -file by.sh -partitioner ./by.sh -numReduceTasks 3")
        for number, part in enumerate(self.parts()):
            keys = [int(line.split()[0]) for line in part.read_text().splitlines()]
            self.assertEqual(sorted(keys), list(range(number, 9000, 3)))
        for script, words in [
            ("sed s/.*/3/", 'printed "3"'),
            ("sed -n 1s/.*/0/p", "fewer lines"),
            ("sed s/.*/0/p", "more lines"),
        ]:
            self.write("by.sh", f"#!/bin/sh\n{script}\n")
            job = "-mapper cat -file by.sh -partitioner ./by.sh -numReduceTasks 3"
            self.assertIn(words, self.run_job(job, status=1)["error"]["message"])

    def test_lines_may_be_sorted_whole_and_still_share_a_reducer_by_key(self):
        self.assertEqual(
            self.output_of("-mapper cat --sort-lines"), "a\t1\nb\t1\nb\t2\n"
        )
        self.assertIn(
            "b\t1\nb\t2\n", self.output_of("-mapper cat --sort-lines -numReduceTasks 5")
        )

    def test_help_lists_both_kinds_of_option(self):
        done = self.shell("faro streaming --help")
        self.assert_says(done.stdout, "-numReduceTasks N", "--chaos", "Examples:")
        self.assertIn("streaming", self.shell("faro --help").stdout)

    def test_generic_options_may_come_last(self):
        self.run_job("-mapper cat -reducer cat -Dmapred.reduce.tasks=3 --workers=1")
        self.assertEqual(len(self.parts()), 3)

    def test_an_input_may_be_a_file_uri_or_several_words(self):
        uri = quote(f"file://{self.folder}/in")
        result = self.run_job(f"-input {uri} in/data.txt -mapper cat")
        self.assertEqual(result["counters"]["Map input records"], 6)

    def test_stronger_sources_of_a_property_win_under_either_name(self):
        self.write(
            "job.xml",
            '<configuration><property name="mapred.job.name" value="conf"/>'
            "<property><name>gap</name><value> </value></property></configuration>",
        )
        for options, name in [
            ("-conf job.xml", "conf"),
            ("-D mapreduce.job.name=d -conf job.xml", "d"),
            ("-jobconf mapred.job.name=j -D mapreduce.job.name=d -conf job.xml", "j"),
        ]:
            seen = self.environment_of(options)
            self.assertEqual(seen["mapreduce_job_name"], name)
            self.assertEqual(seen["mapred_job_name"], name)
            self.assertEqual(seen["gap"], " ")

    def test_properties_expand_and_commands_do_not(self):
        self.environment["COLOUR"] = "red"
        seen = self.environment_of("-D 'a=${b}/${unset}' -D 'b=${env.COLOUR}'")
        self.assertEqual(seen["a"], "red/${unset}")
        self.assertEqual(seen["mapred_output_dir"], f"file:{self.folder}/out")
        self.assertEqual(self.output_of("-D b=1 -mapper 'echo ${b}'"), "${b}\t\n")

    def test_a_small_file_is_cut_only_on_request(self):
        self.write("in/data.txt", ("x" * 99 + "\n") * 40_000)
        for options, mappers in [
            ("--workers 4", 1),
            ("-D mapreduce.job.maps=4", 4),
            ("-D mapred.max.split.size=2100000", 2),
            ("--split-size 2100000", 2),
            ("--split-size 1M -D mapred.min.split.size=5000000", 1),
        ]:
            with self.subTest(options):
                counts = self.output_of(f"{options} -mapper 'wc -l'").split()
                self.assertEqual(len(counts), mappers)
                self.assertEqual(sum(map(int, counts)), 40_000)

    def test_each_file_has_a_task_of_its_own_unless_the_format_combines(self):
        self.write("in/more.txt", "c\n")
        job = "-mapper 'printenv mapreduce_task_partition' -reducer NONE"
        self.assertEqual(self.output_of(job), "0\t\n1\t\n")
        self.assertEqual(len(self.parts()), 2)
        self.run_job(f"{job} -inputformat CombineTextInputFormat")
        self.assertEqual(len(self.parts()), 1)

    def test_faros_names_for_reducers_and_recursion_work(self):
        self.write("in/below/more.txt", "c\t1\n")
        self.assertIn("--recursive", self.run_job("-mapper cat", status=1)["printed"])
        result = self.run_job("-mapper cat --recursive --reducers 2")
        self.assertEqual(result["counters"]["Map input records"], 4)
        self.assertEqual(len(self.parts()), 2)

    def test_cmdenv_does_not_hide_a_program_on_the_path(self):
        seen = self.environment_of("-cmdenv PATH=/nowhere")
        self.assertEqual(seen["PATH"], "/nowhere")

    def test_a_reducer_with_no_records_counts_nothing(self):
        self.write("in/data.txt", "a\n")
        self.write("reduce.sh", "echo reporter:counter:Mine,Runs,1 >&2; cat")
        job = "-file reduce.sh -mapper cat -reducer 'sh reduce.sh' -numReduceTasks 3"
        self.assertEqual(self.run_job(job)["counters"]["Runs"], 1)

    def test_field_selection_leaves_out_separators_where_hadoop_does(self):
        self.write("in/data.txt", "a\tb\tc\n")
        select = f"{LIB}.FieldSelectionMapReduce"
        reducing = (
            f"-mapper cat -reducer {select} -D reduce.output.key.value.fields.spec="
        )
        self.assertEqual(self.output_of(reducing + "2:0"), "c\ta\n")
        self.assertEqual(self.output_of(reducing + "2,0:"), "c\ta\n")
        self.assertEqual(self.output_of(reducing + ":1"), "b\n")
        mapping = f"-mapper {select} -D map.output.key.value.fields.spec=1:0"
        self.assertEqual(self.output_of(mapping), "b\ta\n")
        keyed = f"{mapping} -inputformat KeyValueTextInputFormat"
        self.assertEqual(self.output_of(keyed), "c\tab\n")
        result = self.run_job(reducing + "0:x", status=2)
        self.assertEqual(result["map"]["done"], 0)

    def test_deflated_output_is_the_next_jobs_input(self):
        self.run_job("-D mapred.output.compress=true -mapper cat")
        (self.folder / "out").rename(self.folder / "first")
        self.assertEqual(self.output_of("-input first -mapper cat"), SORTED)

    def test_output_is_deflated_unless_a_codec_is_named(self):
        self.run_job("-D mapred.output.compress=true -mapper cat")
        packed = (self.folder / "out/part-00000.deflate").read_bytes()
        self.assertEqual(zlib.decompress(packed).decode(), SORTED)
        self.run_job(f"{COMPRESS}{CODECS}.ZStandardCodec -mapper cat")
        self.assertEqual(self.shell("zstd -dc out/part-00000.zst").stdout, SORTED)

    def test_shuffle_ties_permutes_only_the_values_under_equal_keys(self):
        lines = [f"{key}\t{value}" for key in "ab" for value in range(50)]
        self.write("in/data.txt", "\n".join(lines))
        job = "-mapper cat -reducer cat"
        self.assertEqual(self.output_of(job).splitlines(), lines)
        shuffled = self.output_of(f"{job} --shuffle-ties 1").splitlines()
        self.assertNotEqual(shuffled, lines)
        self.assertCountEqual(shuffled[:50], lines[:50])
        self.assertCountEqual(shuffled[50:], lines[50:])
        for seed, same in [(1, True), (2, False)]:
            again = self.output_of(f"{job} --shuffle-ties {seed}").splitlines()
            self.assertEqual(again == shuffled, same)

    def test_a_standing_cluster_runs_the_job(self):
        self.addCleanup(self.shell, "faro cluster stop --cluster c")
        self.shell("faro cluster start --cluster c --workers 1")
        self.write("map.sh", "#!/bin/sh\ncat\n")
        job = "--cluster c -D mapred.job.name=mine -file map.sh -mapper map.sh"
        self.assertEqual(self.output_of(job), SORTED)
        self.assertIn("mine", self.shell("faro job list --cluster c").stdout)

    def test_hadoop_log_lines_replace_the_summary(self):
        self.environment["FARO_HADOOP_LOG"] = "1"
        self.write("map.sh", "echo reporter:counter:Mine,Seen,3 >&2; cat")
        log = self.run_job("-file map.sh -mapper 'sh map.sh'")["printed"]
        stamp = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} INFO mapreduce\.Job: "
        self.assertRegex(log, rf"^{stamp}Running job: job_\d+_\d{{4}}\n")
        self.assertRegex(log, rf"{stamp} map 100% reduce 100%\n")
        counters = log.count("\n\t\t")
        self.assertRegex(log, rf"{stamp}Counters: {counters}\n")
        self.assert_says(
            log,
            "\n\tMine\n\t\tSeen=3\n",
            "\n\tMap-Reduce Framework\n\t\tMap input records=3\n",
        )
        log = self.run_job("-mapper cat -reducer false", status=1)["printed"]
        task = r"Task Id : attempt_\d+_\d{4}_r_000000_\d, Status : FAILED"
        self.assertRegex(log, rf"{stamp}{task}\nerror: .*status 1")


class Refusals(StreamingTest):
    def assert_refused(self, cases, status=2):
        for options, *phrases in cases:
            with self.subTest(options):
                result = self.run_job(options, status)
                self.assertIsNone(result["id"])
                self.assert_says(result["printed"], *phrases)

    def test_java_that_faro_lacks_is_refused_by_name(self):
        self.assert_refused(
            (option + name, name)
            for option, name in [
                ("-mapper ", "com.example.WordMapper"),
                ("-reducer ", f"{LIB}.LongSumReducer"),
                ("-combiner ", f"{LIB}.LongSumReducer"),
                ("-partitioner ", f"{LIB}.TotalOrderPartitioner"),
                ("-partitioner ", "com.example.KeyFieldBasedPartitioner"),
                ("-inputformat ", "SequenceFileAsBinaryInputFormat"),
                ("-outputformat ", f"{LIB}.MultipleTextOutputFormat"),
                ("-inputreader ", "StreamXmlRecordReader"),
                ("-io ", "typedbytes"),
                ("-D stream.reduce.output=", "rawbytes"),
                ("-D mapred.output.key.comparator.class=", "com.example.Order"),
                ("-D mapred.output.value.groupfn.class=", "com.example.Order"),
                ("-D mapred.input.pathFilter.class=", "com.example.Filter"),
                (COMPRESS, f"{CODECS}.SnappyCodec"),
            ]
        )

    def test_wrong_usage_names_the_word_and_the_remedy(self):
        self.write("bad.xml", "<configuration>\n<property>\n</configuration>")
        self.write("other/data.txt", "")
        self.assert_refused(
            [
                ("-maper cat", "did you mean -mapper?"),
                ("-mapper python3 map.py", "map.py", "quotes"),
                ("-mapper -reducer cat", "-mapper needs a value"),
                ("-mapper ''", "-mapper is empty"),
                ("-D name", "NAME=VALUE"),
                ("-numReduceTasks two", "-numReduceTasks", "two"),
                ("-D mapred.reduce.tasks=10001", "limit of 10000"),
                ("-D 'a=${b}' -D 'b=x${c}' -D 'c=${b}'", "refer to each other"),
                (f"{COMPARATOR} {SORT_BY}-k1,x", "-k1,x", "-kFIELD"),
                ("-conf bad.xml", "bad.xml, line 3"),
                ("-input gs://bucket/logs", "gs:", "`hadoop` command"),
                ("-files hdfs:///map.py", "hdfs:", "`hadoop` command"),
                ("-input in,", "empty path"),
                ("-files in/data.txt,other/data.txt", "both shipped as data.txt"),
                ("-files 'in/data.txt#../up'", "no / in NAME"),
                ("--cluster c --workers 2", "--workers cannot go with --cluster"),
            ]
        )

    def test_a_missing_or_hidden_file_is_named(self):
        self.write("_hidden/data.txt", "a\n")
        self.assert_refused(
            [
                ("-file absent.py", "-file absent.py"),
                ("-conf no.xml", "no.xml"),
                ("-input in,_hidden/", "_hidden/", "start with _"),
            ],
            status=1,
        )


class Warnings(StreamingTest):
    def test_an_option_that_does_nothing_names_what_is_missing(self):
        commas = f"{TWO_FIELDS} -D stream.map.output.field.separator=,"
        by_fields = f"{PARTITIONER} -D num.key.fields.for.partition=1"
        grouping = f"-D mapred.output.value.groupfn.class={LIB}.KeyFieldBasedComparator"
        for code, options, phrase in [
            ("no-partitioner", f"{PARTITION_BY}-k1,1", PARTITIONER),
            ("no-comparator", f"{SORT_BY}-n", "KeyFieldBasedComparator"),
            ("no-key-options", COMPARATOR, "keycomparator.options"),
            ("no-key-options", PARTITIONER, "keypartitioner.options"),
            ("field-beyond-key", f"{COMPARATOR} {SORT_BY}-k2,2n", TWO_FIELDS),
            ("field-beyond-key", f"{PARTITIONER} {PARTITION_BY}-k2", TWO_FIELDS),
            ("key-separator", f"{commas} {COMPARATOR} {SORT_BY}-k2", "separator=,"),
            ("key-separator", f"{commas} {by_fields}", "separator=,"),
            ("malformed-key-spec", f"{COMPARATOR} {SORT_BY}-K1,2", "-K1,2"),
            (
                "malformed-key-spec",
                f"{TWO_FIELDS} {COMPARATOR} {SORT_BY}-k2,1",
                "-k2,2",
            ),
            ("grouping-comparator", grouping, "its own groups"),
            ("no-reducers", "-reducer cat -numReduceTasks 0", "-reducer does nothing"),
            ("overridden", f"{by_fields} {PARTITION_BY}-k1,1", "beats it"),
            ("overridden", "-mapper false", "only the first"),
            ("unknown-property", "-D stream.num.map.output.key.field=2", "fields?"),
            ("unknown-property", "-D mapred.job.reduces=2", "mapreduce.job.reduces?"),
            ("unknown-property", "-D mapreduce.reduce.tasks=2", "mapred.reduce.tasks?"),
            ("ignored-value", "-D mapred.output.compress=yes", "true or false"),
            ("ignored-value", "-D mapred.textoutputformat.separator=", "default"),
            ("literal-backslash", r"-D 'map.output.key.field.separator=\t'", r"$'\t'"),
            ("cmdenv-cut", "-cmdenv 'A=b c'", "first space"),
            ("no-effect", "-libjars a.jar", "-libjars"),
            ("no-effect", "--skip-bad-records 1", "only the mapper"),
            ("no-effect", f"-D {MARKS_SUCCESS}=false", "_SUCCESS"),
            ("no-shell", "-reducer 'echo a | sort'", "'sh -c \"echo a | sort\"'"),
            ("no-shell", "-reducer 'echo a >b'", "gets > as"),
        ]:
            with self.subTest(options):
                result = self.run_job(f"--workers 1 -mapper cat {options}")
                self.assertEqual([each["code"] for each in result["warnings"]], [code])
                self.assertIn(phrase, result["warnings"][0]["message"])
                self.assertEqual(result["printed"].count(f"[{code}]"), 1)

    def test_cluster_tuning_and_quoted_operators_pass_quietly(self):
        result = self.run_job(
            "-D mapreduce.job.queuename=q -D mapreduce.map.memory.mb=4096"
            " -D mapred.child.java.opts=-Xmx1g -D mapreduce.job.tags=t -D my.own=1"
            " -D mapreduce.map.output.compress=true -D mapreduce.map.cpu.vcores=2"
            f" -D mapreduce.map.output.compress.codec={CODECS}.SnappyCodec"
            """ -mapper "awk '\\$2 > 1'" -reducer 'sh -c "cat | cat"'"""
        )
        self.assertEqual(result["warnings"], [])
        self.assertEqual(self.parts()[0].read_text(), "b\t2\n")


if __name__ == "__main__":
    unittest.main()
