"""The archive that takes Faro and a job to executors, where nothing of it is installed.

It has every library that its programs link. Those of glibc are kept apart, and are used
only on a host whose own is older. It has this machine's time zones too, since a slim
image has none, and two versions of them could disagree.
"""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import struct
import subprocess
import tarfile
from pathlib import Path

ARROW_PROGRAM = "lib/faro/faro-arrow"
# Each program's RPATH names its folder of libraries.
LIBRARY_FOLDERS = {"faro": "faro-runtime", ARROW_PROGRAM: "lib/faro/arrow/lib"}
OF_GLIBC = re.compile(r"(lib(c|m|dl|rt|pthread|resolv|util)|ld-linux.*)\.so")
PT_INTERP = 3
ZONES = "zoneinfo"
NOT_ZONES = {"localtime", "posix", "right"}  # A link to /etc, and two further copies.


def glibc_version() -> str:
    return (os.confstr("CS_GNU_LIBC_VERSION") or "").split()[-1]


def libraries_of(*programs: Path) -> dict[str, str]:
    """Their paths by name, the loader among them."""
    listing = subprocess.check_output(["ldd", *programs], text=True)
    found = re.findall(r"^\s+(?:(\S+) => )?(/.*) \(0x", listing, re.MULTILINE)
    return {Path(name or path).name: path for name, path in found}


def zone_files() -> dict[str, Path]:
    folder = Path(os.environ.get("TZDIR") or "/usr/share/zoneinfo")
    entries = (entry for entry in folder.glob("*") if entry.name not in NOT_ZONES)
    return {f"{ZONES}/{entry.name}": entry for entry in entries}


def variables_for(folder: Path) -> dict[str, str]:
    """Those that lead a task to the time zones of the unpacked bundle."""
    zones = folder / ZONES
    names = ["TZDIR", "PYTHONTZPATH"]
    return dict.fromkeys(names, str(zones)) if zones.exists() else {}


def pack(
    bundle: Path, program: Path, arrow: Path, python: Path, job: Path, ships_arrow: bool
) -> None:
    files = {
        "faro": program,
        "share/faro/python/faro": (python / "faro").resolve(),
        **{f"job/{name}": job / name for name in ("job.so", "files", "inputs")},
        **zone_files(),
    }
    libraries = {"faro": libraries_of(program, job / "job.so")}
    if ships_arrow:
        files[ARROW_PROGRAM], libraries[ARROW_PROGRAM] = arrow, libraries_of(arrow)
    for user, paths in libraries.items():
        for name, path in paths.items():
            is_glibc = OF_GLIBC.match(name)
            folder = f"glibc-{glibc_version()}" if is_glibc else LIBRARY_FOLDERS[user]
            files[f"{folder}/{name}"] = Path(path).resolve()
    # Spark keeps the modes of a .tgz's files, but not of a .tar's. To compress them
    # would take longer than to send them.
    with tarfile.open(bundle, "w:gz", compresslevel=0) as archive:
        for name, file in files.items():
            if file.exists():
                archive.add(file, name)
        if not ships_arrow:
            link = tarfile.TarInfo(ARROW_PROGRAM)
            link.type, link.linkname = tarfile.SYMTYPE, str(arrow)
            archive.addfile(link)


def set_loader(program: Path, loader: Path) -> None:
    """The kernel finds that name by its offset in the file, so a longer one can go last."""
    image = bytearray(program.read_bytes())
    (headers,) = struct.unpack_from("<Q", image, 32)
    size, count = struct.unpack_from("<HH", image, 54)
    name = os.fsencode(loader) + b"\0"
    for header in range(headers, headers + size * count, size):
        if struct.unpack_from("<I", image, header)[0] == PT_INTERP:
            struct.pack_into("<Q", image, header + 8, len(image))
            struct.pack_into("<Q", image, header + 32, len(name))
    program.write_bytes(image + name)


def fit_to_host(folder: Path, host_glibc: str) -> None:
    """Takes the unpacked bundle. Several tasks may call it at once."""
    (glibc,) = folder.glob("glibc-*")
    versions = (host_glibc, glibc.name.partition("-")[2])
    host, own = ([int(number) for number in text.split(".")] for text in versions)
    if host >= own:
        return
    with (folder / "fitted").open("a") as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        if os.fstat(mark.fileno()).st_size != 0:
            return
        (loader,) = glibc.glob("ld-linux*")
        for program, libraries in LIBRARY_FOLDERS.items():
            if not (folder / program).is_symlink():
                shutil.copytree(glibc, folder / libraries, dirs_exist_ok=True)
                set_loader(folder / program, loader)
        mark.write(host_glibc)
