"""A user's function on its way to the processes that call it."""

from __future__ import annotations

import importlib
import importlib.util
import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from faro._declared import hints_of_result
from faro._engine import cloudpickle
from faro._errors import Error
from faro._types import Type

PYTHON_VERSION = "{}.{}".format(*sys.version_info)


@dataclass(frozen=True)
class Function:
    call: Callable[..., Any]
    columns: Sequence[str] | None = None  # Of its results.
    library: str = "arrow"  # Of the batches that it takes.
    has_tuple_keys: bool = False
    # Of those columns. With no columns, they are only hints.
    types: Mapping[str, Type] = field(default_factory=dict)
    # For `map`: the columns of its groups, as `group_by` took them, which each result needs too.
    kept: Sequence[str] = ()

    @property
    def name(self) -> str:
        return str(getattr(self.call, "__name__", "the function"))


@dataclass
class Parcel:
    """What a worker needs before it can unpickle the function, or else the way to the caller."""

    pickled: bytes = b""
    path: list[str] = field(default_factory=list)
    environment: dict[str, str] | None = None
    caller: str = ""  # A socket, with workers=0.
    python: str = ""  # The version that pickled it.


def kept_names(specs: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns that some such as "time:day" or "a,b:desc" are of."""
    folded = {name.casefold(): name for name in names}
    found = []
    for spec in specs:
        for text in [spec] if spec.casefold() in folded else spec.split(","):
            while text and text.casefold() not in folded:
                text = text.rpartition(":")[0]
            found += [folded[text.casefold()]] if text else []
    return found


def pack(function: Function, with_environment: bool) -> Parcel:
    pickler = cloudpickle()
    try:
        pickled = pickler.dumps(function)
    except (pickle.PickleError, TypeError) as error:
        raise Error(
            f"{function.name} cannot be sent to the workers: {error}",
            hint="open files, connections and locks within the function, or run it here with workers=0",
        ) from error
    path = [os.path.abspath(folder) for folder in sys.path]
    environment = dict(os.environ) if with_environment else None
    return Parcel(pickled, path, environment, python=PYTHON_VERSION)


def module_places() -> list[str]:
    """What a host needs to unpickle a function, if it has none of this one's folders."""
    beside_script = os.path.join(os.path.abspath(sys.path[0]), "")
    return [os.path.dirname(cloudpickle().__file__), beside_script]


def unpack(parcel: Parcel) -> Function:
    if parcel.python != PYTHON_VERSION:
        raise Error(
            f"the function is from Python {parcel.python}, and {sys.executable} is {PYTHON_VERSION}",
            hint="give the executors your version, and name it in PYSPARK_PYTHON",
        )
    sys.path[:] = parcel.path + [
        folder for folder in sys.path if folder not in parcel.path
    ]
    if parcel.environment is not None:
        os.environ.clear()
        os.environ.update(parcel.environment)
    function: Function = pickle.loads(parcel.pickled)
    return function


def find(spec: str, side_folder: Path) -> Function:
    """From FILE.py:NAME or MODULE:NAME. Raises Error if there is none such."""
    source, _, name = spec.rpartition(":")
    if not source or not name:
        raise Error(
            f"--apply takes FILE.py:FUNCTION, not {spec}",
            hint="name the function after a colon, as in debts.py:peak_debt",
        )
    copy = side_folder / Path(source).name
    is_shipped = copy.is_file() and not os.path.exists(source)
    found: Any = _import(str(copy) if is_shipped else source)
    for part in name.split("."):
        if not hasattr(found, part):
            own = [
                each
                for each, value in vars(found).items()
                if getattr(value, "__module__", None) == found.__name__
            ]
            raise Error(
                f"{source} has no function {name}",
                hint="it defines " + (", ".join(own) or "none"),
            )
        found = getattr(found, part)
    if not callable(found):
        raise Error(f"{name} in {source} is not a function")
    return Function(found, types=hints_of_result(found))


def _import(source: str) -> Any:
    path = Path(source).absolute()
    is_file = path.suffix == ".py"
    sys.path.insert(0, str(path.parent) if is_file else os.getcwd())
    if not (
        path.is_file()
        if is_file
        else "/" not in source and importlib.util.find_spec(source.partition(".")[0])
    ):
        raise Error(
            f"there is no {'file' if is_file else 'module'} {source} for --apply",
            hint=f"a relative path starts from {os.getcwd()}",
        )
    if not is_file:
        return importlib.import_module(source)
    # Its name may be that of a module which is loaded already.
    name = path.stem if path.stem not in sys.modules else f"_applied_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
