"""Shows a running job: as a bar in a notebook, and as one live line on a terminal."""

from __future__ import annotations

import sys
from typing import Any

LEAST_SECONDS = 0.3


class Progress:
    def __init__(self, is_wanted: bool) -> None:
        ipython: Any = sys.modules.get("IPython")
        self._ipython = (
            ipython
            if is_wanted and ipython and hasattr(ipython.get_ipython(), "kernel")
            else None
        )
        self._on_terminal = (
            is_wanted and not self._ipython and bool(sys.stderr) and sys.stderr.isatty()
        )
        self._bar: Any = None
        self._is_shown = False

    def show(self, status: dict[str, Any]) -> None:
        if status["seconds"] < LEAST_SECONDS or status["state"] != "running":
            return
        phases = [name for name in ("map", "reduce") if status[name]["tasks"]]
        of_step = sum(status[name]["fraction"] for name in phases) / max(len(phases), 1)
        done = (status["step"] - 1 + of_step) / status["steps"]
        tasks = "  ".join(
            f"{name} {status[name]['done']}/{status[name]['tasks']}" for name in phases
        )
        text = f"step {status['step']}/{status['steps']}  {tasks}  {status['seconds']:.1f} s"
        if self._ipython:
            self._display(
                {
                    "text/html": f'<progress value="{done:.3f}"></progress> {text}',
                    "text/plain": text,
                }
            )
        elif self._on_terminal:
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)
        self._is_shown = True

    def erase(self) -> None:
        if self._is_shown and self._ipython:
            self._display({"text/plain": ""})
        elif self._is_shown and self._on_terminal:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self._is_shown = False

    def _display(self, content: dict[str, str]) -> None:
        if self._bar is None:
            self._bar = self._ipython.display.display(
                content, raw=True, display_id=True
            )
        else:
            self._bar.update(content, raw=True)
