"""Finds the `faro` program, and what lies beside it."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any, NoReturn

from faro._errors import Error


def program() -> Path:
    package = Path(__file__).resolve().parent
    places = {
        "in a wheel": package / "engine/bin/faro",
        "in an installed tree": package.joinpath("../../../../bin/faro").resolve(),
        "in a checkout": package.joinpath("../../build/faro").resolve(),
    }
    built = (str(place) for place in places.values() if place.is_file())
    found = os.environ.get("FARO_PROGRAM") or next(built, None)
    if found is None:
        raise Error(
            "the faro package cannot find its engine",
            hint="in Faro's source folder, run scripts/demo or pip install . ; or name the program in FARO_PROGRAM",
        )
    return Path(found).absolute()


def environment() -> dict[str, str]:
    return {**os.environ, "FARO_PYTHON": sys.executable}


def cloudpickle() -> Any:
    """A checkout's build has a link to the system's, for a Python that lacks its own."""
    if importlib.util.find_spec("cloudpickle") is None:
        sys.path.append(str(program().parent / "lib/faro/python"))
    return importlib.import_module("cloudpickle")


def main() -> NoReturn:
    """The `faro` command of a wheel, whose --apply uses the Python that it was installed for."""
    os.execve(
        program(),
        ["faro", *sys.argv[1:]],
        {"FARO_PYTHON": sys.executable, **os.environ},
    )
