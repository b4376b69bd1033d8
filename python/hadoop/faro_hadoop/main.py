"""Picks the subcommand of hadoop, hdfs, mapred or yarn."""

import io
import signal
import sys
from fnmatch import fnmatch
from pathlib import Path

from . import fs_shell, streaming
from .errors import Failure, describe

_VERSION = "Hadoop 3.4.2\nThis is Faro's stand-in for Hadoop's commands."
_STREAMING_CLASS = "org.apache.hadoop.streaming.HadoopStreaming"
_SUBCOMMANDS = {
    "hadoop": ("fs", "dfs", "jar", "streaming", "version"),
    "hdfs": ("dfs", "version"),
    "mapred": ("streaming", "version"),
    "yarn": ("jar", "version"),
}


def main(program: Path, words: list[str]) -> int:
    """`program` is the command's real path, in HADOOP_HOME/bin."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # File names are any bytes.
    try:
        return _dispatch(program, words)
    except (Failure, OSError) as error:
        print(f"{program.name}: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def _dispatch(program: Path, words: list[str]) -> int:
    while words and words[0] in ("--config", "--loglevel"):
        words = words[2:]
    offered = _SUBCOMMANDS[program.name]
    usage = f"Usage: {program.name} {'|'.join(offered)} ..."
    if not words:
        raise Failure(f"no command given\n{usage}")
    command, *words = words
    if command in ("-h", "-help", "--help"):
        print(usage)
        return 0
    if command not in offered:
        raise Failure(f"Faro does not have the command '{command}'\n{usage}")
    if command == "version":
        print(_VERSION)
        return 0
    if command in ("fs", "dfs"):
        return fs_shell.run(words)
    if command == "jar":
        words = _after_streaming_jar(words)
    return streaming.run(program.parents[1], words)


def _after_streaming_jar(words: list[str]) -> list[str]:
    if not words:
        raise Failure("no jar given\nUsage: hadoop jar hadoop-streaming.jar ...")
    jar, *words = words
    if not fnmatch(Path(jar).name, "*streaming*.jar"):
        raise Failure(
            f"cannot run {jar}: Faro runs no Java, only jobs for a jar named *streaming*.jar"
        )
    return words[1:] if words[:1] == [_STREAMING_CLASS] else words
