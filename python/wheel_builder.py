"""Builds the wheel, for `pip install .`: the package, and within it the installed engine.

The wheel takes Arrow's libraries out of pyarrow, so it reads Parquet whichever pyarrow its user has,
or none. Where the build lacks that version of pyarrow, the wheel lacks Parquet.
FARO_BUILD names a build folder to use, in place of a new one.
"""

from __future__ import annotations

import base64
import hashlib
import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = re.findall(
    r"project\(faro VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text()
)[0]
ARROW_VERSION = re.findall(
    r"FARO_ARROW_VERSION (\d+)", (ROOT / "cmake/Dependencies.cmake").read_text()
)[0]
TAG = "py3-none-" + sysconfig.get_platform().replace("-", "_")

METADATA = f"""\
Metadata-Version: 2.2
Name: faro
Version: {VERSION}
Summary: Any function over ordered groups of any size
License: Apache-2.0
Requires-Python: >=3.9
Requires-Dist: cloudpickle
"""
ENTRY_POINTS = """\
[console_scripts]
faro = faro._engine:main

[pytest11]
faro = faro.testing
"""


def _install_engine(prefix: Path, new_build: Path) -> None:
    build = Path(os.environ.get("FARO_BUILD", new_build))
    if build == new_build:
        configure: list[str | Path] = [
            "cmake",
            "-S",
            ROOT,
            "-B",
            build,
            "-G",
            "Ninja",
            "-DFARO_BUILD_TESTS=OFF",
        ]
        if (
            not shutil.which("cmake")
            or subprocess.run(configure, check=False).returncode != 0
        ):
            raise SystemExit(
                "Faro's engine lacks something to build with: run scripts/setup build, from its source"
            )
        subprocess.run(
            ["cmake", "--build", build, "--parallel", str(os.cpu_count())], check=True
        )
    for part in ("Unspecified", "runtime"):
        subprocess.run(
            [
                "cmake",
                "--install",
                build,
                "--prefix",
                prefix,
                "--strip",
                "--component",
                part,
            ],
            check=True,
        )
    for unused in ("lib/python3", "share/doc/faro/docs", "share/doc/faro/examples"):
        shutil.rmtree(prefix / unused)


def _add_parquet(prefix: Path) -> None:
    for pyarrow in importlib.metadata.distributions(name="pyarrow"):
        site = Path(str(pyarrow.locate_file("")))
        if any(site.glob(f"pyarrow/libparquet.so.{ARROW_VERSION}??")):
            subprocess.run([prefix / "lib/faro/add-parquet", site], check=True)
            return
    print(
        f"warning: without pyarrow {ARROW_VERSION} from pip, the wheel lacks Parquet",
        file=sys.stderr,
    )


def _record_of(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()
    return f"{name},sha256={digest.rstrip('=')},{len(data)}\n"


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    return [f"pyarrow=={ARROW_VERSION}.*; python_version >= '3.10'"]


def build_wheel(
    wheel_directory: str,
    config_settings: object = None,
    metadata_directory: object = None,
) -> str:
    name = f"faro-{VERSION}-{TAG}.whl"
    with tempfile.TemporaryDirectory() as temporary:
        tree = Path(temporary, "tree")
        shutil.copytree(
            ROOT / "python/faro",
            tree / "faro",
            ignore=shutil.ignore_patterns("__pycache__"),
        )
        _install_engine(tree / "faro/engine", Path(temporary, "build"))
        _add_parquet(tree / "faro/engine")
        info = tree / f"faro-{VERSION}.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(METADATA)
        (info / "entry_points.txt").write_text(ENTRY_POINTS)
        (info / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: faro\nRoot-Is-Purelib: false\nTag: {TAG}\n"
        )
        shutil.copy(ROOT / "LICENSE", info)
        files = {
            str(path.relative_to(tree)): path
            for path in sorted(tree.rglob("*"))
            if path.is_file()
        }
        record = "".join(
            _record_of(inside, path.read_bytes()) for inside, path in files.items()
        )
        with zipfile.ZipFile(
            Path(wheel_directory, name),
            "w",
            zipfile.ZIP_DEFLATED,
            strict_timestamps=False,
        ) as wheel:
            for inside, path in files.items():
                wheel.write(path, inside)
            wheel.writestr(f"{info.name}/RECORD", f"{record}{info.name}/RECORD,,\n")
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    top = f"faro-{VERSION}"
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    with (
        tempfile.TemporaryDirectory() as temporary,
        tarfile.open(Path(sdist_directory, f"{top}.tar.gz"), "w:gz") as archive,
    ):
        Path(temporary, "PKG-INFO").write_text(METADATA)
        archive.add(Path(temporary, "PKG-INFO"), f"{top}/PKG-INFO")
        for name in tracked.split("\0")[:-1]:
            archive.add(ROOT / name, f"{top}/{name}")
    return f"{top}.tar.gz"
