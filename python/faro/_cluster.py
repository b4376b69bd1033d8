"""A cluster that lasts for several jobs."""

from __future__ import annotations

import os
from typing import Any

from faro import _options
from faro._errors import Error

_open: list[Cluster] = []


def current_options() -> dict[str, object]:
    return dict(_open[-1]._for_jobs) if _open else {}


class Cluster:
    """Runs every job within a `with` block, and is gone after it, or once this process has ended.

        with faro.Cluster(workers=4, memory="1G"):
            ...

    `memory` is for each worker. Any other option, such as `faults`, is the default for its jobs.
    With `workers=0` or `engine="spark"` there is nothing to keep, and it only sets those defaults.
    """

    def __init__(
        self,
        workers: int | None = None,
        memory: str | int | None = None,
        **options: object,
    ) -> None:
        allowed = _options.OF_CLUSTER | _options.OF_JOB
        self._options = _options.checked(
            {"workers": workers, "memory": memory, **options}, allowed
        )
        self._for_jobs = self._options
        self._exits: Any = None
        self.page: str | None = None
        """The address of its job page, while it runs."""

    def __enter__(self) -> Cluster:  # noqa: PYI034
        import contextlib
        import json

        from faro import _launch

        if self._exits is not None:
            raise Error("this cluster is open already")
        options = self._options
        with contextlib.ExitStack() as exits:
            if (
                options.get("workers") != 0
                and options.get("engine") != "spark"
                and "cluster" not in options
            ):
                folder = exits.enter_context(_launch.workspace(options)) / "cluster"
                size = {
                    name: options[name] for name in _options.OF_CLUSTER & options.keys()
                }
                exits.callback(_launch.command, "cluster", "stop", "--cluster", folder)
                flags = _options.as_flags(
                    {**size, "cluster": folder, "owner": os.getpid()}
                )
                self.page = json.loads(
                    _launch.command("cluster", "start", "--json", *flags)
                )["page"]
                self._for_jobs = {**options, "cluster": folder}
            self._exits = exits.pop_all()
        _open.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _open.remove(self)
        exits, self._exits, self.page = self._exits, None, None
        exits.close()
