"""The base of every Python test: a private folder, and commands run in it.

FARO names the built program, and TEST_JOBS the folder of the jobs in built_job.
"""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

FARO = Path(os.environ["FARO"]).absolute()
ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
NEEDS_QUOTING = "it's here"
SKIPPED = 77


def built_job(name):
    """One of tests/integration or of examples, as a word for a command line."""
    folder = Path(os.environ.get("TEST_JOBS", FARO.parent / "tests/integration"))
    return shlex.quote(str(folder / f"{name}.so"))


def python_of(environment):
    """That of an environment of scripts/test --all. Without it, the suite is skipped."""
    python = ROOT / "build" / environment / "bin/python"
    if not python.exists() or not (FARO.parent / "lib/faro/faro-arrow").exists():
        print(f"skipped: it needs Parquet and {python}; scripts/test --all adds them")
        sys.exit(SKIPPED)
    return python


def rerun_in(environment):
    """Goes on under that Python."""
    python = python_of(environment)
    if not os.path.samefile(sys.executable, python):
        os.execv(python, [python, "-B", *sys.argv])


def to_bytes(text):
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def to_text(data):
    """Keeps line endings, and bytes that are not UTF-8."""
    return data.decode(errors="surrogateescape")


def state_of(pid):
    """Its letter in ps, such as T for a process that is stopped."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


def view_in(document):
    """The data that a report holds."""
    return json.loads(
        re.search(r'id="view"[^>]*>(.*?)</script>', document, re.DOTALL)[1]
    )


class WorkbenchTest(unittest.TestCase):
    """Commands run in `folder` with `environment`, whose TMPDIR is `scratch`.

    Both folders are in `top`. A relative name is taken from `folder`.
    """

    folder_name = "work"
    program = FARO
    has_samples = False  # Starts with numbers.txt, weather.txt and pairs.txt.
    leaves_nothing = True  # Ends with assert_nothing_left, after its other clean-ups.

    def setUp(self):
        self.top = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.folder, self.scratch = self.top / self.folder_name, self.top / "tmp"
        self.folder.mkdir()
        self.scratch.mkdir()
        self.environment = os.environ | {
            "PATH": f"{FARO.parent}:{os.environ['PATH']}",
            "TMPDIR": str(self.scratch),
            "AWS_EC2_METADATA_DISABLED": "true",
            "XDG_CACHE_HOME": str(self.folder),
            "XDG_STATE_HOME": str(self.folder),
        }
        if self.leaves_nothing:
            self.addCleanup(self.assert_nothing_left)
        if self.has_samples:
            numbers = (f"{n * 7919 % 4000:04}\n" for n in range(4000))
            self.write("numbers.txt", "".join(numbers))
            for name in ["weather.txt", "pairs.txt"]:
                self.write(name, self.read(EXAMPLES / name))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes(content))

    def write_all(self, folder, files):
        for name, content in files.items():
            self.write(Path(folder, name), content)

    def read(self, name):
        return to_text((self.folder / name).read_bytes())

    def read_all(self, folder):
        """The text of every file below `folder`, by relative name."""
        base = (self.folder / folder).resolve(strict=True)
        files = (path for path in base.rglob("*") if path.is_file())
        return {str(path.relative_to(base)): self.read(path) for path in files}

    def start(self, *words, **options):
        """Takes Popen's options. The process is killed if it outlasts the test."""
        place = {"cwd": self.folder, "env": self.environment}
        process = self.enterContext(subprocess.Popen(words, **place | options))
        self.addCleanup(process.kill)
        return process

    def command(self, *words, status=0, stdin="", **options):
        """Checks the exit status, and returns the result with its output as text."""
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=self.environment,
            input=to_bytes(stdin),
            capture_output=True,
            timeout=600,
            check=False,
            **options,
        )
        done.stdout, done.stderr = to_text(done.stdout), to_text(done.stderr)
        self.assertEqual(
            done.returncode, status, f"{words}: {done.stdout}{done.stderr}"
        )
        return done

    def shell(self, script, status=0):
        """Stops at the first command that fails, even within a pipe."""
        return self.command("bash", "-eo", "pipefail", "-c", script, status=status)

    def on_terminal(self, *words, status=0):
        """Returns all that the command printed on a pseudo-terminal."""
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        colours = self.environment | {"TERM": "xterm-256color", "NO_COLOR": ""}
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        process = self.start(*words, env=colours, **streams)
        os.close(theirs)
        printed = b""
        with contextlib.suppress(OSError):  # A terminal ends with EIO.
            while block := os.read(ours, 4096):
                printed += block
        text = printed.decode().replace("\r\n", "\n")
        self.assertEqual(process.wait(), status, text)
        return text

    def faro(self, line, *words, status=0):
        """Runs the words of `line`, and then `words` as they are."""
        return self.command(self.program, *shlex.split(line), *words, status=status)

    def faro_json(self, line, *words, status=0):
        return json.loads(self.faro(line, *words, "--json", status=status).stdout)

    def start_cluster(self):
        """Returns the address of its page."""
        self.addCleanup(self.faro, "cluster stop")
        started = self.faro(f"cluster start --workers 2 --owner {os.getpid()}")
        return re.search(r"^job page: (\S+)$", started.stdout, re.MULTILINE)[1]

    def need_system_libraries(self):
        """Skips the test for a build that is bound to another prefix, such as conda's."""
        if re.search(r"R(UN)?PATH +/", self.command("objdump", "-p", FARO).stdout):
            self.skipTest("this build's libraries are not the system's")

    def processes(self):
        """The ids of the live processes that came from this test."""
        mark = to_bytes(f"TMPDIR={self.scratch}\0")
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):  # It has ended, or is someone else's.
                if mark in path.read_bytes():
                    found.append(int(path.parent.name))
        return found

    def await_process(self, is_wanted):
        """Returns the first of those of which that holds."""
        for _ in range(30_000):
            for pid in self.processes():
                with contextlib.suppress(OSError):  # It has ended.
                    if is_wanted(pid):
                        return pid
            time.sleep(0.002)
        self.fail("no such process came")

    def assert_nothing_left(self):
        """No process, no temporary file, and no hidden file such as a stage."""
        self.assertEqual(self.processes(), [])
        self.assertEqual(list(self.scratch.iterdir()), [])
        self.assertEqual(list(self.folder.rglob(".*")), [])

    def assert_says(self, text, *phrases):
        for phrase in phrases:
            self.assertIn(phrase, text)
