"""Optional libraries, of which none is imported unless it is in use."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import sys
from typing import Any


def library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {name}, which faro does not install: pip install {name}",
            name=name,
        ) from error


@functools.cache
def is_installed(name: str) -> bool:
    return (
        sys.modules[name] is not None
        if name in sys.modules
        else bool(importlib.util.find_spec(name))
    )
