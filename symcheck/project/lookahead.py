"""Share one long document between cores.

Each step depends on those before it, so one process walks them all. Helpers walk the same document ahead of it, judge
some of the steps there, and send the claims that hold. A judgement depends on its claim alone, so the report is the
same with any number of helpers. One that has read a step otherwise has only wasted its time.
"""

import multiprocessing
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import blake2b
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from symcheck.checking.judge import Judgement, judge
from symcheck.checking.options import Options
from symcheck.checking.walker import Walker
from symcheck.core import terms as t
from symcheck.core.claims import Claim
from symcheck.project.discovery import Target, load
from symcheck.project.pool import helpers

LEAD = 20  # steps, so that a helper is done with one before the main walk needs it
_MAIN, _TAKEN = 0, 1  # the shared numbers: where the main walk is, and the last step that a helper took


def _digest(claim: Claim) -> bytes:
    """Name a claim in a way that holds across processes."""
    terms = t.walk(claim.left, claim.right, *claim.assumptions, *claim.instances)
    numbers = {term: number for number, term in enumerate(terms)}

    def spelled(part: object) -> object:
        return (
            [numbers[part]]
            if isinstance(part, t.Term)
            else tuple(map(spelled, part))
            if isinstance(part, tuple)
            else part
        )

    return blake2b(repr([spelled(claim), *((type(x).__name__, spelled(x.parts)) for x in terms)]).encode()).digest()


def _run_ahead(path: Path, options: Options, places: Any, end: Connection) -> None:
    def judge_and_send(claim: Claim, size: tuple[int, int], seed: int) -> Judgement:
        if (judgement := judge(claim, size, seed)).verdict == "holds":
            end.send((_digest(claim), judgement))
        return judgement

    def choose_next(_: object) -> None:
        step = len(walker.cases)
        is_mine = step >= max(places[_MAIN] + LEAD, places[_TAKEN] + 1)
        places[_TAKEN] = step if is_mine else places[_TAKEN]
        walker.verdicts.passes_over_claims = not is_mine

    walker = Walker(load(path).document, options, judge=judge_and_send)
    walker.on_case = choose_next
    walker.walk()


@contextmanager
def helped_walker(target: Target, options: Options, tick: Callable[[], None], count: int) -> Iterator[Walker]:
    places = multiprocessing.RawArray("q", 2)
    sent: dict[bytes, Judgement] = {}

    def recall_or_judge(claim: Claim, size: tuple[int, int], seed: int) -> Judgement:
        places[_MAIN] = len(walker.cases)
        for end in ends:
            while end.poll():
                sent.update([end.recv()])
        return sent.get(_digest(claim)) or judge(claim, size, seed)

    with helpers(count, partial(_run_ahead, target.path, options, places)) as ends:
        walker = Walker(target.document, options, tick, recall_or_judge)
        yield walker
