"""The base of tests that run under scripts/with-s3, with a client that is not Faro's."""

import os
import sys
import uuid

import boto3
from workbench import ROOT, WorkbenchTest, python_of, to_bytes, to_text

BUCKET = "faro"


def rerun_under(script):
    """Goes on as the command of that script."""
    python_of("spark")  # They are fetched together.
    if "S3_PID_FILE" not in os.environ:
        program = ROOT / "scripts" / script
        os.execv(program, [program, sys.executable, "-B", *sys.argv])


class ObjectStoreTest(WorkbenchTest):
    """Each test has a folder of its own, at `url`. Names are taken from there."""

    def setUp(self):
        super().setUp()
        endpoint = os.environ["AWS_ENDPOINT_URL"]
        self.store = boto3.client("s3", "us-east-1", endpoint_url=endpoint)
        self.addCleanup(self.store.close)
        self.prefix = f"{uuid.uuid4().hex}/"
        self.url = f"s3://{BUCKET}/{self.prefix}".rstrip("/")

    def put(self, name, content):
        key = self.prefix + name
        self.store.put_object(Bucket=BUCKET, Key=key, Body=to_bytes(content))

    def put_file(self, name):
        self.put(name, self.read(name))

    def get(self, name):
        reply = self.store.get_object(Bucket=BUCKET, Key=self.prefix + name)
        return to_text(reply["Body"].read())

    def names(self, start=""):
        lister = self.store.get_paginator("list_objects_v2")
        pages = lister.paginate(Bucket=BUCKET, Prefix=self.prefix + start)
        keys = (each["Key"] for page in pages for each in page.get("Contents", []))
        return [key.removeprefix(self.prefix) for key in keys if key[-1] != "/"]

    def get_all(self, folder):
        """As read_all."""
        names = self.names(f"{folder}/")
        return {name.removeprefix(f"{folder}/"): self.get(name) for name in names}

    def uploads(self):
        """MinIO lists by no prefix but a whole key, so this gives none."""
        found = self.store.list_multipart_uploads(Bucket=BUCKET).get("Uploads", [])
        return [each["Key"] for each in found if each["Key"].startswith(self.prefix)]

    def assert_no_stage(self):
        self.assertEqual([name for name in self.names() if ".faro-stage" in name], [])
        self.assertEqual(self.uploads(), [])
