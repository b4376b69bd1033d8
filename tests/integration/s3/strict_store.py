"""A small S3 in memory, as strict as Amazon documents its own to be in the ways that a test picks."""

import base64
import contextlib
import hashlib
import re
import ssl
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape

from relay import Server

ROLE_KEY = "key-of-the-role"
CUSTOMER_KEY = "x-amz-server-side-encryption-customer-key"


@dataclass
class Bucket:
    region: str = "us-east-1"
    key: str | None = None  # The one access key that it takes. None takes any, or none.
    needs_checksums: bool = False  # As with Object Lock.
    # "any", "folder" as in S3 Express, or for uploads "exact" as in MinIO.
    prefixes: str = "any"
    objects: dict = field(default_factory=dict)
    uploads: dict = field(default_factory=dict)
    written: dict = field(default_factory=dict)  # The headers of each key's last write.


class Refusal(Exception):
    pass


def xml(**fields):
    return "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())


def etag(content):
    return f'"{hashlib.md5(content).hexdigest()}"'


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        name, _, key = unquote(url.path)[1:].partition("/")
        query = {k: v[0] for k, v in parse_qs(url.query, True).items()}
        status, self.more = 200, {}
        try:
            with self.server.lock:
                content = self.answer(name, key, query) if name else self.assume_role()
        except Refusal as refusal:
            status, code = refusal.args
            content = xml(Error=xml(Code=code))
        content = content.encode() if isinstance(content, str) else content
        self.send_response_only(status)
        for header in [*self.more.items(), ("Content-Length", len(content))]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def assume_role(self):
        keys = xml(
            AccessKeyId=ROLE_KEY,
            SecretAccessKey="secret",
            SessionToken="token",
            Expiration="2999-01-01T00:00:00Z",
        )
        return xml(AssumeRoleResponse=xml(AssumeRoleResult=xml(Credentials=keys)))

    def admit(self, bucket):
        scope = r"Credential=([^/]*)/\d+/([^/]*)"
        signed = re.search(scope, self.headers.get("Authorization", ""))
        if signed and signed[2] != bucket.region:
            self.more["x-amz-bucket-region"] = bucket.region
            raise Refusal(400, "AuthorizationHeaderMalformed")
        if bucket.key and (not signed or signed[1] != bucket.key):
            raise Refusal(403, "AccessDenied")
        md5 = base64.b64encode(hashlib.md5(self.body).digest()).decode()
        is_unchecked = self.command == "PUT" and self.headers["Content-MD5"] != md5
        if bucket.needs_checksums and is_unchecked:
            raise Refusal(400, "InvalidRequest")

    def answer(self, name, key, query):
        if name not in self.server.buckets:
            raise Refusal(404, "NoSuchBucket")
        bucket = self.server.buckets[name]
        self.admit(bucket)
        if not key:
            return self.listing(bucket, query.get("prefix", ""), "uploads" in query)
        if "uploads" in query:
            upload = uuid.uuid4().hex
            bucket.uploads[upload], bucket.written[key] = (key, {}), self.headers
            return xml(InitiateMultipartUploadResult=xml(UploadId=upload))
        if "uploadId" in query:
            return self.upload(bucket, query)
        return self.object(bucket, key)

    def listing(self, bucket, prefix, of_uploads):
        if bucket.prefixes == "folder" and prefix[-1:] not in "/":
            raise Refusal(400, "InvalidRequest")
        if of_uploads:
            is_exact = bucket.prefixes == "exact"
            found = (
                xml(Upload=xml(Key=escape(key), UploadId=upload))
                for upload, (key, _) in bucket.uploads.items()
                if (key == prefix if is_exact else key.startswith(prefix))
            )
        else:
            found = (
                xml(Contents=xml(Key=escape(key), Size=len(data), ETag=etag(data)))
                for key, data in bucket.objects.items()
                if key.startswith(prefix)
            )
        return xml(Result="".join(found))

    def expect_customer_key(self, bucket, key):
        if self.headers[CUSTOMER_KEY] != bucket.written.get(key, {}).get(CUSTOMER_KEY):
            raise Refusal(400, "InvalidRequest")

    def upload(self, bucket, query):
        if query["uploadId"] not in bucket.uploads:
            raise Refusal(404, "NoSuchUpload")
        key, parts = bucket.uploads[query["uploadId"]]
        if self.command == "PUT":
            self.expect_customer_key(bucket, key)
            parts[int(query["partNumber"])] = self.body
            self.more["ETag"] = etag(self.body)
            return ""
        del bucket.uploads[query["uploadId"]]
        if self.command == "DELETE":
            return ""
        bucket.objects[key] = b"".join(parts[number] for number in sorted(parts))
        return xml(CompleteMultipartUploadResult=xml(ETag=etag(bucket.objects[key])))

    def object(self, bucket, key):
        if self.command == "DELETE":
            bucket.objects.pop(key, None)
            return ""
        if self.command == "PUT":
            bucket.objects[key], bucket.written[key] = self.body, self.headers
        if key not in bucket.objects:
            raise Refusal(404, "NoSuchKey")
        self.expect_customer_key(bucket, key)
        content = bucket.objects[key]
        self.more["ETag"] = etag(content)
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return content[int(span[1]) : int(span[2]) + 1]
        return "" if self.command == "PUT" else content


@contextlib.contextmanager
def strict_store(buckets, certificate=None):
    """Yields its endpoint, which is also that of STS. `certificate` is a file with its key."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.buckets, server.lock = buckets, threading.Lock()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
