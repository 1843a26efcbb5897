"""Check the files of a run, on one core or several, and gather one report."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from symcheck.checking.options import Options
from symcheck.checking.results import FileReport
from symcheck.documents import Math
from symcheck.project.baseline import DEFAULT_NAME, Baseline, BaselineError
from symcheck.project.discovery import Plan, Target, bug, discover, load
from symcheck.project.engine import check_document, finish
from symcheck.report import Report
from symcheck.report.outcome import path_problem

# Starting a pool costs about as much as checking this many tokens of displayed math.
_TOKENS_WORTH_A_POOL = 700
_TOKENS_WORTH_HELPERS = 4_000
_MOST_HELPERS = 3  # The main walk, which reads every step, could not keep up with more.
_MOST_JOBS = 60  # Windows allows no more


class Progress(NamedTuple):
    files: int
    files_done: int
    steps_done: int


ProgressListener = Callable[[Progress], None]
Results = list[list[FileReport]]  # for each target, its own report and those of the files that it includes


def run(
    paths: Sequence[Path],
    options: Options,
    *,
    jobs: int | None = 1,
    allow_unchecked: bool = False,
    baseline: Path | None = None,
) -> Report:
    """Check files and folders. With `jobs=None`, use every core if that pays."""
    plan = discover(paths)
    return gather(plan, check_targets(plan.targets, options, jobs), allow_unchecked=allow_unchecked, baseline=baseline)


def check_targets(
    targets: Sequence[Target], options: Options, jobs: int | None = 1, listener: ProgressListener | None = None
) -> Results:
    weights = [_weight(target) for target in targets]
    largest, rest = max(weights, default=0), sum(weights) - max(weights, default=0)
    # A pool saves at most the time of the other files. Where one file is most of the work, its steps are shared out.
    is_one_book = largest > max(_TOKENS_WORTH_HELPERS, 4 * rest)
    helpers = min(process_count(jobs, _MOST_JOBS) - 1, _MOST_HELPERS) if is_one_book else 0
    if not is_one_book and (jobs or rest > _TOKENS_WORTH_A_POOL):
        processes = process_count(jobs, sum(map(bool, weights)))
        if processes > 1:
            return _check_in_pool(targets, weights, options, processes, listener)
    results: Results = []
    steps_done = 0

    def tick() -> None:
        nonlocal steps_done
        steps_done += 1
        if listener:
            listener(Progress(len(targets), len(results), steps_done))

    for target, weight in zip(targets, weights, strict=True):
        results.append(_check(target, options, tick, helpers if weight == largest else 0))
    return results


def _weight(target: Target) -> int:
    return sum(len(item.tokens) for item in target.document.items if isinstance(item, Math) and item.display)


def process_count(jobs: int | None, inputs: int) -> int:
    """Return how many processes to use. With `jobs=None`, that is one for each core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(jobs or cores, inputs, _MOST_JOBS))


def _check(target: Target, options: Options, tick: Callable[[], None], helpers: int = 0) -> list[FileReport]:
    try:
        if helpers:
            from symcheck.project.lookahead import helped_walker

            with helped_walker(target, options, tick, helpers) as walker:
                return finish(walker, target.asked)
        return check_document(target.document, options, tick, target.asked)
    except Exception as error:
        return [FileReport(str(target.path), problems=[bug(target.path, error)])]


def _load_and_check(
    options: Options, files: tuple[Path, tuple[Path, ...]], tick: Callable[[], None]
) -> list[FileReport]:
    # A document carries its macro tables, so reading it again is cheaper than sending it.
    path, asked = files
    return _check(load(path)._replace(asked=asked), options, tick)


def _check_in_pool(
    targets: Sequence[Target], weights: list[int], options: Options, jobs: int, listener: ProgressListener | None
) -> Results:
    from symcheck.project.pool import map_in_pool

    def relay(files_done: int, steps_done: int) -> None:
        if listener:
            listener(Progress(len(targets), files_done, steps_done))

    inputs = [(targets[n].path, targets[n].asked) for n in sorted(range(len(targets)), key=lambda n: -weights[n])]
    results = dict(zip(inputs, map_in_pool(partial(_load_and_check, options), inputs, jobs, relay), strict=True))
    return [results[target.path, target.asked] or [_lost(str(target.path))] for target in targets]


def _lost(path: str) -> FileReport:
    message = "the file was not checked: its process was killed, perhaps for lack of memory"
    return FileReport(path, problems=[path_problem(path, message)])


def gather(
    plan: Plan,
    results: Results,
    *,
    allow_unchecked: bool = False,
    baseline: Path | None = None,
    write_baseline: bool = False,
) -> Report:
    """Make the report of a run. `baseline` overrides the setting of that name."""
    report = Report([file for files in results for file in files], list(plan.problems), allow_unchecked)
    if plan.searched and not report.steps and not report.errors:
        message = "no step was found; symcheck looks for relations in displayed math"
        report.problems.append(path_problem(", ".join(map(str, plan.searched)), message))
    covered: dict[Path, list[FileReport]] = {}
    for target, files in zip(plan.targets, results, strict=True):
        if path := baseline_path(target, baseline, writing=write_baseline):
            covered.setdefault(path, []).extend(files)
    for path, files in covered.items():
        try:
            if stale := _apply_baseline(path, files, write=write_baseline):
                message = f"entries that match no step any more: {stale}; `--write-baseline` drops them"
                report.problems.append(path_problem(str(path), message, error=False))
        except BaselineError as error:
            report.problems.append(path_problem(str(path), str(error)))
    return report


def baseline_path(target: Target, chosen: Path | None, *, writing: bool = False) -> Path | None:
    return chosen or target.settings.baseline or (Path(DEFAULT_NAME) if writing else None)


def _apply_baseline(path: Path, files: list[FileReport], *, write: bool) -> int:
    baseline = Baseline(path) if write and not os.path.exists(path) else Baseline.read(path)
    if write:
        baseline.record(files)
        baseline.write()
    return sum(baseline.mark(file) for file in files)
