"""Print every speed figure, each as a ratio to something that is timed in the same run.

    python benchmarks/speed.py [--baseline SCRIPT] [--handouts FOLDER] [--notes FOLDER] [--release COMMAND] [ROW ...]

SCRIPT proves the lemma with SymPy alone, as `SCRIPT ring STATES ACTIONS`. COMMAND is the `symcheck` of the first
release. Rows whose input is not given are left out. Linux only.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import editing
import workloads

SYMCHECK = (sys.executable, "-m", "symcheck")
CHECK = (*SYMCHECK, "check", "--output-format", "json")
ONE_CORE = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
REPEATS = 3


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process
    output: str


def run(*command: object) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


@cache
def best(*command: object) -> Run:
    return min(run(*command) for _ in range(REPEATS))


def in_process(setup: str, timed: str) -> float:
    """Time one statement in a new process, after its imports."""
    program = f"import time\n{setup}\nstart = time.perf_counter()\n{timed}\nprint(time.perf_counter() - start)"
    return min(float(run(sys.executable, "-c", program).output) for _ in range(REPEATS))


def scaling(size: int, command: Callable[[int], tuple[object, ...]]) -> str:
    small, large = run(*command(size // 10)), run(*command(size))
    ratios = f"{large.seconds / small.seconds:.1f}x the time and {large.megabytes / small.megabytes:.1f}x the memory"
    return f"{size:,} take {ratios} of a tenth as many ({large.seconds:.1f} s, {large.megabytes:.0f} MB)"


class Rows:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.hundred = self._file("hundred.md", workloads.notes(0, 100))

    def _file(self, name: str, text: str) -> Path:
        (path := self.scratch / name.partition(".")[0] / name).parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def lemma(self) -> str:
        setup = "import symcheck; symcheck.check_text('$$1 = 1$$')"
        ours = in_process(setup, f"assert symcheck.check_text({workloads.LEMMA!r}).steps[0].proved")
        theirs = float(run(sys.executable, self.options.baseline, "ring", 3, 3).output.split()[-2])
        return f"{theirs / ours:.0f}x faster than tuned SymPy at 3x3 ({1000 * ours:.1f} ms; {theirs:.1f} s)"

    def size(self) -> str:
        lemma = self._file("lemma.md", workloads.LEMMA)
        large, small = (best(*CHECK, "--size", size, lemma).seconds for size in ("8x8", "2x2"))
        return f"8x8 takes {large / small:.2f}x as long as 2x2 ({large:.2f} s)"

    def handouts(self) -> str:
        ours = best(*ONE_CORE, *SYMCHECK, "check", self.options.handouts).seconds
        theirs = best(*ONE_CORE, sys.executable, "-c", "import sympy").seconds
        return f"{ours / theirs:.1f}x `import sympy` ({ours:.2f} s; {theirs:.2f} s)"

    def notes(self) -> str:
        runs = [run(*x, *CHECK[len(SYMCHECK) :], self.options.notes) for x in (SYMCHECK, [self.options.release])]
        summaries = (json.loads(x.output)["summary"] for x in runs)
        shown = (
            f"{x.cpu_seconds:.0f} s, {x.megabytes:.0f} MB, {y['holds']} hold"
            for x, y in zip(runs, summaries, strict=True)
        )
        return f"{runs[0].cpu_seconds / runs[1].cpu_seconds:.2f}x the release's CPU time ({'; '.join(shown)})"

    def book(self) -> str:
        main = workloads.write_book(self.scratch / "book", 2_000)
        two, one = run(*CHECK, "-j2", main), run(*CHECK, "-j1", main)
        assert one.output == two.output
        return (
            f"two cores are {one.seconds / two.seconds:.2f}x faster than one ({two.seconds:.1f} s; {one.seconds:.1f} s)"
        )

    def server(self) -> str:
        cold, text = best(*ONE_CORE, *CHECK, self.hundred).seconds, self.hundred.read_text("utf-8")
        edits = {"true": "$$52 \\cdot 1^{{{}}} V", "false": "$$52{} V"}
        texts = {name: [text.replace("$$52 V", x.format(n)) for n in range(1, 6)] for name, x in edits.items()}
        waits = {name: asyncio.run(editing.wait_after_edit(SYMCHECK, self.hundred, x)) for name, x in texts.items()}
        shown = (
            f"{cold / x:.0f}x sooner if the edited step is {name} ({1000 * x:.0f} ms)" for name, x in waits.items()
        )
        return f"{', '.join(shown)} than a cold check ({cold:.2f} s)"

    def interfaces(self) -> str:
        command = best(*ONE_CORE, *SYMCHECK, "check", self.hundred).seconds
        python = (*ONE_CORE, sys.executable)
        api = best(*python, "-c", f"import symcheck; symcheck.check({str(self.hundred)!r})").seconds
        alone = ("env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", *python, "-m", "pytest", "-p", "symcheck.pytest_plugin")
        plugin = best(*alone, "-q", "-p", "no:cacheprovider", "--symcheck", self.hundred).seconds
        return f"API {api / command:.2f}x, pytest {plugin / command:.2f}x the command ({command:.2f} s for 100 steps)"

    def _growing(self, text: Callable[[int], str], size: int) -> str:
        return scaling(size, lambda n: (*CHECK, "-j1", self._file(f"{text.__name__}-{n}.md", text(n))))

    def steps(self) -> str:
        return self._growing(lambda count: workloads.notes(0, count), 3_000)

    def definitions(self) -> str:
        return self._growing(workloads.definitions, 3_000)

    def hypotheses(self) -> str:
        return self._growing(workloads.hypotheses, 1_000)

    def scopes(self) -> str:
        return self._growing(workloads.scopes, 1_000)

    def submissions(self) -> str:
        def grade(count: int) -> tuple[object, ...]:
            folder = workloads.write_submissions(self.scratch / f"proofs-{count}", count)
            return (*SYMCHECK, "grade", workloads.PROOF, folder, "--out", self.scratch / f"grades-{count}")

        return scaling(500, grade)


ROWS = [name for name in vars(Rows) if not name.startswith("_")]
NEEDS = {"lemma": ["baseline"], "handouts": ["handouts"], "notes": ["release", "notes"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("baseline", "handouts", "notes", "release"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = Rows(options, Path(scratch))
        for name in options.rows or ROWS:
            missing = [f"--{need}" for need in NEEDS.get(name, ()) if not getattr(options, need)]
            print(f"{name}: {'needs ' + ' and '.join(missing) if missing else getattr(rows, name)()}", flush=True)


if __name__ == "__main__":
    main()
