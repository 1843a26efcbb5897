"""`symcheck check`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

import click

from symcheck.checking.options import Options
from symcheck.cli import console
from symcheck.cli.parameters import jobs_option, seed_option, size_option
from symcheck.cli.progress import progress_line
from symcheck.project.discovery import Plan, discover
from symcheck.project.runner import baseline_path, check_targets, gather
from symcheck.report import FORMATS, TERMINAL_FORMATS, Report
from symcheck.report.wording import location, summary


@click.command("check")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False, path_type=Path))
@click.option("--output-format", type=click.Choice(FORMATS), default="full", help="How to write the report.")
@click.option("--all", "lists_all", is_flag=True, help="List everything, even in a long report.")
@size_option
@click.option("--allow-unchecked", is_flag=True, help="Exit with 0, not 3, when steps are unchecked.")
@jobs_option
@seed_option
@click.option("--diff", is_flag=True, help="Print the fixes as a patch, in place of the report.")
@click.option("--watch", is_flag=True, help="Keep running, and check again when a file is saved.")
@click.option("--baseline", type=click.Path(dir_okay=False, path_type=Path), help="Accept the problems in this file.")
@click.option("--write-baseline", is_flag=True, help="Record the failing and unchecked steps as the baseline.")
@click.option("--force-exclude", is_flag=True, help="Leave out excluded files and macro files even when named.")
def command(
    paths: tuple[Path, ...],
    output_format: str,
    lists_all: bool,
    size: tuple[int, int],
    allow_unchecked: bool,
    jobs: int | None,
    seed: int,
    diff: bool,
    watch: bool,
    baseline: Path | None,
    write_baseline: bool,
    force_exclude: bool,
) -> None:
    """Check every step in files and folders (by default, the current folder).

    \b
    Exit codes:
      0  every step holds, defines, is skipped or fails as expected
      1  a step fails, or an expected failure did not happen
      2  a bad call, setting, directive or path, or a folder without steps
      3  a step is unchecked
    """
    if diff + watch + write_baseline > 1:
        raise click.UsageError("choose one of --diff, --watch and --write-baseline")
    if diff and output_format != "full":
        raise click.UsageError("--diff prints a patch, so it takes no --output-format")
    if watch and output_format not in TERMINAL_FORMATS:
        raise click.UsageError("--watch needs --output-format full or concise")
    options = Options(size=size, seed=seed)
    find = partial(discover, paths or [Path()], force_exclude=force_exclude)
    write = partial(_write_report, output_format=output_format, lists_all=lists_all)
    if watch:
        _watch(find, options, baseline, write, allow_unchecked)
    plan = find()
    with progress_line() as listener:
        results = check_targets(plan.targets, options, jobs, listener)
    report = gather(plan, results, allow_unchecked=allow_unchecked, baseline=baseline, write_baseline=write_baseline)
    if diff:
        _write_patch(report)
    else:
        write(report)
    if write_baseline:
        _tell_baselines(plan, baseline)
    sys.exit(int(report.exit_code))


def _write_report(report: Report, output_format: str, lists_all: bool) -> None:
    text = report.render(output_format, console.style()._replace(triage=not lists_all))
    if output_format in TERMINAL_FORMATS:
        console.write_text(text)
    else:
        console.write_bytes(text.encode("utf-8", "replace"))


def _write_patch(report: Report) -> None:
    from symcheck.report.patch import make_patch

    patch = make_patch(report)
    console.write_bytes(patch.text.encode("utf-8"))
    for problem in report.errors:
        console.tell(f"{location(problem.source, problem.span.start)}: {problem.message}")
    for reason in patch.left_out:
        console.tell(f"A fix was left out at {reason}.")
    console.tell(f"{summary(report)} Fixes in the patch: {patch.fixes}.")


def _tell_baselines(plan: Plan, chosen: Path | None) -> None:
    for path in dict.fromkeys(baseline_path(target, chosen, writing=True) for target in plan.targets):
        if not any(target.settings.baseline == path for target in plan.targets):
            console.tell(f"To use the baseline, pass `--baseline {path}` or name it as `baseline` in the settings.")


def _watch(
    find: Callable[[], Plan],
    options: Options,
    baseline: Path | None,
    write: Callable[[Report], None],
    allow_unchecked: bool,
) -> NoReturn:
    from symcheck.project.watch import Watcher

    watcher = Watcher(find, options, baseline)
    while True:
        plan = watcher.next_change()
        with progress_line() as listener:
            results = watcher.check(plan.targets, listener)
        click.clear()
        write(gather(plan, results, allow_unchecked=allow_unchecked, baseline=baseline))
        console.tell("Watching for changes; Ctrl-C ends.")
