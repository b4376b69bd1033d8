"""The wall time of a command, and the peak memory of it and all its descendants."""

import os
import select
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

PAGE_SIZE = os.sysconf("SC_PAGE_SIZE")


@dataclass(frozen=True)
class Timing:
    status: int
    seconds: float
    peak_bytes: int
    serial_share: float | None = None


def process_ids() -> set[int]:
    return {int(name) for name in os.listdir("/proc") if name.isdigit()}


def process_fields(pid: int, file: str) -> list[bytes]:
    """The fields after the process's name, if the file has one; none if it has ended."""
    try:
        with open(f"/proc/{pid}/{file}", "rb", buffering=0) as stream:
            return stream.read(1024).rpartition(b")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


class Descendants:
    """The processes that descend from this one, and started after this object was made.

    It asks for each process's parent only once, which keeps a sample cheap.
    """

    def __init__(self) -> None:
        self._included = dict.fromkeys(process_ids(), False)

    def resident_bytes(self) -> int:
        """A page that several processes share counts for each of them."""
        living = process_ids()
        for pid in self._included.keys() - living:
            del self._included[pid]
        sizes = (process_fields(pid, "statm") for pid in living if self._includes(pid))
        return PAGE_SIZE * sum(int(fields[1]) for fields in sizes if fields)

    def _includes(self, pid: int) -> bool:
        if pid not in self._included:
            if not (fields := process_fields(pid, "stat")):
                return False
            parent = int(fields[1])
            self._included[pid] = parent == os.getpid() or self._includes(parent)
        return self._included[pid]


def time_command(
    arguments: list[str], environment: dict[str, str], folder: Path, log: Path
) -> Timing:
    """Samples memory ten times a second, and more often during the first."""
    descendants, peak = Descendants(), 0
    with log.open("wb") as output:
        start = time.perf_counter()
        with subprocess.Popen(
            arguments,
            cwd=folder,
            env={**os.environ, **environment, "TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        ) as child:
            with os.fdopen(os.pidfd_open(child.pid)) as ended:
                pause = 0.01
                while not select.select([ended], [], [], pause)[0]:
                    peak = max(peak, descendants.resident_bytes())
                    pause = min(0.1, max(0.01, (time.perf_counter() - start) / 10))
            seconds = time.perf_counter() - start
    return Timing(child.returncode, seconds, peak)
