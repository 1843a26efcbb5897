"""Check each oversized step in a process of its own, and print its verdict, CPU time and peak memory."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.trust.oversized import NOTES, between_true_steps

SECONDS, BYTES = 10, 2 * 1024**3


def confine():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS + 2, SECONDS + 2))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))


def measure(name, folder):
    notes, report, errors = folder / "notes.md", folder / "report.json", folder / "errors.txt"
    notes.write_text(between_true_steps(name), encoding="utf-8")
    command = [sys.executable, "-m", "symcheck", "check", "--output-format", "json", str(notes)]
    with report.open("w") as output, errors.open("w") as error_output:
        process = subprocess.Popen(command, stdout=output, stderr=error_output, preexec_fn=confine)
        _, status, usage = os.wait4(process.pid, 0)
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    steps = json.loads(report.read_text())["files"][0]["steps"] if report.stat().st_size else []
    if len(steps) < 3:
        return False, seconds, megabytes, f"ended with status {status}: {errors.read_text()[-120:]!r}"
    contained = steps[0]["verdict"] == steps[-1]["verdict"] == "holds" and seconds < SECONDS
    return contained, seconds, megabytes, f"{steps[-2]['verdict']}: {steps[-2]['message'][:70]}"


def main(names):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            rows.append(measure(name, Path(folder)))
            contained, seconds, megabytes, outcome = rows[-1]
            print(
                f"{'ok ' if contained else 'BAD'} {name:32} {seconds:5.1f} s {megabytes:5.0f} MB  {outcome}", flush=True
            )
    contained, seconds, megabytes, _ = zip(*rows, strict=True)
    print(f"{sum(contained)} of {len(rows)} contained; at most {max(seconds):.1f} s and {max(megabytes):.0f} MB")
    return not all(contained)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or list(NOTES)))
