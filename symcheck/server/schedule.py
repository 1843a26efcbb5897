"""One check at a time, in a thread, so that the editor is answered meanwhile. An edit ends the running check."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from symcheck.checking.options import Options
from symcheck.server.buffers import Checked, check


class _Stale(BaseException):
    """No `Exception`, which the checker would report as a fault of one step."""


class Schedule:
    def __init__(self, options: Options, publish: Callable[[Path, Checked], None]) -> None:
        self._options, self._publish = options, publish
        self.texts: dict[Path, str] = {}
        self.checked: dict[Path, Checked] = {}
        self._waiting: list[Path] = []
        self._edits = 0
        self._task: asyncio.Task[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self._task is None or self._task.done()

    def set_text(self, path: Path, text: str | None) -> None:
        """Take the text of an open file, or None for one that was closed."""
        if text is None:
            self.texts.pop(path, None)
            self.checked.pop(path, None)
        else:
            self.texts[path] = text
        real = os.path.realpath(path)
        self.recheck([path, *(other for other, known in self.checked.items() if real in known.rests_on)])

    def recheck(self, paths: list[Path]) -> None:
        self._edits += 1
        self._waiting = [path for path in dict.fromkeys([*paths, *self._waiting]) if path in self.texts]
        if self.is_idle:
            self._task = asyncio.create_task(self._work())

    def stop(self) -> None:
        self._edits, self._waiting = self._edits + 1, []

    def _give_up_if_stale(self, edits: int) -> None:
        if edits != self._edits:
            raise _Stale

    def _publish_early(self, edits: int, results: dict[Path, Checked]) -> None:
        """A step that newly fails is shown at once, as the search for its fix takes longer than the check."""
        for path, checked in results.items() if edits == self._edits else ():
            known = self.checked[path].failures if path in self.checked else {}
            if not checked.failures.keys() <= known.keys():
                bare = [replace(x, notes=[], steps=()) if x.severity == "error" else x for x in checked.findings]
                self._publish(path, checked._replace(findings=bare))

    async def _work(self) -> None:
        in_loop: Callable[..., object] = asyncio.get_running_loop().call_soon_threadsafe
        while self._waiting:
            tick = partial(self._give_up_if_stale, self._edits)
            early = partial(in_loop, self._publish_early, self._edits)
            try:
                results = await asyncio.to_thread(check, self._waiting, dict(self.texts), self._options, tick, early)
                tick()
            except _Stale:
                continue
            self._waiting = [path for path in self._waiting if path not in results]
            self.checked |= results
            for path, checked in results.items():
                self._publish(path, checked)
