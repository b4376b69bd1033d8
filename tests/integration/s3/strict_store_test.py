"""What Amazon's S3 and others demand, and SeaweedFS does not."""

import base64
import json
import unittest

from strict_store import ROLE_KEY, Bucket, strict_store
from workbench import ROOT, WorkbenchTest, python_of

SSE = "x-amz-server-side-encryption"
LINES = b"b\t\na\t\n"
SORTED = b"a\t\nb\t\n"
ON_SPARK = "--engine spark --spark-master local[1] --spark-conf spark.ui.enabled=false"


class StrictStoreTest(WorkbenchTest):
    def setUp(self):
        super().setUp()
        self.buckets = {"in": Bucket(objects={"lines": LINES}), "out": Bucket()}
        self.environment = {
            name: value
            for name, value in self.environment.items()
            if not name.startswith("AWS_")
        } | {
            "HOME": str(self.folder),
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": self.enterContext(strict_store(self.buckets)),
            "AWS_ACCESS_KEY_ID": "usual",
            "AWS_SECRET_ACCESS_KEY": "secret",
        }

    def sort(self, *properties, words="", status=0):
        given = " ".join(f"-D 'fs.s3a.{each}'" for each in properties)
        job = f"streaming {given} -input s3://in/lines -output s3://out/o -mapper cat"
        return self.faro(f"{job} --overwrite {words}", status=status)

    def assert_sorted(self, bucket=None):
        bucket = bucket or self.buckets["out"]
        self.assertEqual(bucket.objects, {"o/part-00000": SORTED, "o/_SUCCESS": b""})
        self.assertEqual(bucket.uploads, {})

    def sent(self, header):
        """What every write to the output's bucket had, its stage's included."""
        return {headers[header] for headers in self.buckets["out"].written.values()}

    def forget_keys(self):
        del self.environment["AWS_ACCESS_KEY_ID"]
        del self.environment["AWS_SECRET_ACCESS_KEY"]


class Properties(StrictStoreTest):
    def test_everything_is_encrypted_as_they_say(self):
        self.sort("server-side-encryption-algorithm=AES256")
        self.assertEqual(self.sent(SSE), {"AES256"})
        self.buckets["out"] = Bucket()
        self.sort(
            "server-side-encryption-algorithm=AES256",
            "bucket.out.encryption.algorithm=SSE-KMS",
            "bucket.out.encryption.key=arn:key",
            "bucket.out.encryption.context=team=a, use = b",
        )
        self.assertEqual(self.sent(SSE), {"aws:kms"})
        self.assertEqual(self.sent(f"{SSE}-aws-kms-key-id"), {"arn:key"})
        (context,) = map(base64.b64decode, self.sent(f"{SSE}-context"))
        self.assertEqual(json.loads(context), {"team": "a", "use": "b"})
        self.assert_sorted()

    def test_a_customers_key_goes_with_reads_too_and_is_never_shown(self):
        key = base64.b64encode(bytes(range(32))).decode()
        given = ["encryption.algorithm=SSE-C", f"encryption.key={key}"]
        for _ in range(2):
            done = self.sort(
                *(f"bucket.out.{each}" for each in given), words="--verbose"
            )
        self.assertEqual(self.sent(f"{SSE}-customer-key"), {key})
        self.assertNotIn(key, done.stderr)
        self.assert_sorted()

    def test_a_bucket_may_have_its_own_endpoint_and_keys(self):
        self.buckets["in"].key = "usual"
        other = Bucket(key="other")
        endpoint = self.enterContext(strict_store({"out": other}))
        own = [f"endpoint={endpoint}", "access.key=other", "secret.key=hush"]
        self.sort(*(f"bucket.out.{each}" for each in own))
        self.assert_sorted(other)
        self.assertEqual(self.buckets["out"].written, {})

    def test_one_that_cannot_be_honoured_is_refused_before_anything_is_written(self):
        for given, words in [
            ("encryption.algorithm=CSE-KMS", "CSE-KMS"),
            ("encryption.key=arn:key", "no algorithm"),
            ("bucket.out.acl.default=Private", "fs.s3a.acl.default for the bucket out"),
            ("assumed.role.arn=arn:role", "AWS_PROFILE"),
            ("aws.credentials.provider=com.example.Vault", "Vault"),
        ]:
            with self.subTest(given):
                self.assertIn(words, self.sort(given, status=1).stderr)
                self.assertEqual(self.buckets["out"].written, {})

    def test_tuning_and_what_is_for_other_buckets_do_no_harm(self):
        self.sort(
            "connection.maximum=50",
            "requester.pays.enabled=false",
            "bucket.third.acl.default=Private",
        )
        self.assert_sorted()


class Access(StrictStoreTest):
    def test_each_bucket_is_reached_in_its_own_region(self):
        self.buckets["in"].region, self.buckets["out"].region = "eu-west-1", "ap-east-1"
        self.sort()
        self.assert_sorted()

    def test_a_public_bucket_needs_no_credentials(self):
        self.forget_keys()
        job = "run sort --input s3://in/lines --output -"
        self.assertEqual(self.faro(job).stdout, SORTED.decode())
        self.buckets["in"].key = "private"
        self.assertIn("had no credentials", self.faro(job, status=1).stderr)

    def test_executors_get_a_profiles_role_and_the_certificates(self):
        self.shell(
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=store -keyout key.pem"
            " -addext subjectAltName=IP:127.0.0.1 -out ca.pem; cat ca.pem >> key.pem"
        )
        store = self.enterContext(strict_store(self.buckets, self.folder / "key.pem"))
        self.buckets["in"].key = self.buckets["out"].key = ROLE_KEY
        self.write(
            "config",
            "[profile source]\naws_access_key_id=usual\naws_secret_access_key=secret\n"
            "[profile work]\nrole_arn=arn:aws:iam::123456789012:role/w\nsource_profile=source\n"
            f"ca_bundle={self.folder}/ca.pem\n",
        )
        self.forget_keys()
        self.environment |= {
            "AWS_PROFILE": "work",
            "AWS_CONFIG_FILE": str(self.folder / "config"),
            "AWS_ENDPOINT_URL": store,
            "PATH": f"{ROOT}/build/spark/bin:{self.environment['PATH']}",
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        self.environment.pop("SPARK_HOME", None)
        lacks_files = "--spark-conf spark.executorEnv.AWS_CONFIG_FILE=/nowhere"
        self.sort(words=f"{ON_SPARK} {lacks_files}")
        self.assert_sorted()
        self.shell(f"rm -rf {self.scratch}/*")  # What Spark itself leaves.


class Buckets(StrictStoreTest):
    def test_object_lock_gets_a_checksum_with_every_body(self):
        self.buckets["out"].needs_checksums = True
        self.sort()
        self.assert_sorted()

    def test_no_upload_is_left_however_the_store_lists_them(self):
        for prefixes in ["exact", "folder"]:
            with self.subTest(prefixes):
                self.buckets["out"] = Bucket(prefixes=prefixes)
                self.sort(words="--fault crash-task@reduce:0")
                self.assert_sorted()

    def test_a_pattern_is_matched_where_only_folders_can_be_listed(self):
        self.buckets["in"] = Bucket(
            prefixes="folder", objects={"d/ab": b"2\n", "d/aa": b"1\n", "d/b": b"3\n"}
        )
        done = self.faro("run sort --input s3://in/d/a* --output -")
        self.assertEqual(done.stdout, "1\n2\n")

    def test_a_lake_table_is_refused(self):
        for name, log, data in [
            ("Delta", "_delta_log/0.json", "day=1"),
            ("Hudi", ".hoodie/hoodie.properties", "day=1"),
            ("Iceberg", "metadata/v1.metadata.json", "data"),
        ]:
            self.buckets["in"].objects = {
                f"t/{log}": b"{}",
                f"t/{data}/a.parquet": b"x",
            }
            for path in ("t", f"t/{data}"):
                done = self.faro(f"group s3://in/{path} --recursive", status=1)
                self.assertIn(f"s3://in/t is a table of {name}", done.stderr)

    def test_an_object_is_read_by_its_very_key(self):
        self.buckets["in"].objects = {"d//x": b"1\n", "d/x": b"2\n"}
        done = self.faro("run sort --input s3://in/d --recursive --output -")
        self.assertEqual(done.stdout, "1\n2\n")


if __name__ == "__main__":
    python_of("spark")
    unittest.main()
