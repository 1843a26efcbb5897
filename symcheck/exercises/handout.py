"""The files that set an exercise: the students' sheets, and the key that records who got which variant."""

import json
import re
from itertools import permutations
from pathlib import Path
from typing import Any

from symcheck.documents.data_files import VERSION, DataError, read_text
from symcheck.exercises import selfcheck
from symcheck.exercises.problem_set import ProblemSet, SetProblem, Variants
from symcheck.exercises.spot import Variant

Key = dict[str, Variants]  # by the names of the sheets
_FILE_NAME = re.compile(r"\w[\w .@+'-]{0,99}")


def read_roster(path: Path) -> list[str]:
    names = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    if bad := [name for name in names if not _FILE_NAME.fullmatch(name)]:
        raise DataError(f"`{bad[0]}` can't name a file")
    if not names or len({name.casefold() for name in names}) < len(names):
        raise DataError("a roster lists each name once, one a line")
    return names


def deal(problems: ProblemSet, count: int, seed: int, roster: list[str] | None) -> Key:
    if not problems.varied:
        raise DataError("only exercises of the kind `spot` have variants")
    variants = {label: exercise.variants(count, seed) for label, exercise in problems.varied}
    names = roster or [f"variant-{number + 1:02}" for number in range(count)]
    return {name: {label: own[place % count] for label, own in variants.items()} for place, name in enumerate(names)}


def _letters(name: str) -> list[str]:
    return sorted(re.findall(r"[^\W_]+", name.casefold()))


def variants_of(names: list[str], key: Key) -> Variants:
    """Find a student's sheet. A platform may write their name in another order, or without its spaces."""
    for name in names:
        if name in key:
            return key[name]
        own = _letters(name)
        alike = [x for x in key if _letters(x) == own or "".join(own) in map("".join, permutations(_letters(x)[:5]))]
        if len(alike) == 1:
            return key[alike[0]]
    return {}


def _solution(problem: SetProblem, key: Key, level: str) -> str:
    label, exercise = problem
    parts = [
        f"{level} {'Key: ' * (not label)}{problem.heading}",
        exercise.notation.strip(),
        exercise.solution().strip(),
    ]
    for variant in dict.fromkeys(own[label] for own in key.values() if label in own):
        names = ", ".join(name for name, own in key.items() if own[label] == variant)
        parts += [
            f"{level}# {names}",
            f"In line {variant.line}, {variant.slip}:",
            f"$$\n{variant.latex}\n$$",
            variant.counterexample,
        ]
    return "".join(f"{part}\n\n" for part in parts if part)


def _record(problem: SetProblem, key: Key) -> dict[str, Any]:
    return {
        "lines": problem.exercise.lines,
        "sheets": {name: own[problem.label]._asdict() for name, own in key.items()},
    }


def handout(problems: ProblemSet, key: Key) -> dict[str, str]:
    """Return each file's path and text. The key is empty where no problem has variants."""
    solutions = "".join(_solution(problem, key, "#" if problems.is_single else "##") for problem in problems.problems)
    files = {
        "key.md": f"# Key: {problems.title}\n\n" * (not problems.is_single) + solutions.strip() + "\n",
        selfcheck.FILE_NAME: selfcheck.public_part(problems),
    }
    if not key:
        return files | {"sheet.md": problems.sheet()}
    records = {problem.label: _record(problem, key) for problem in problems.varied}
    record = {"version": VERSION} | (records[""] if problems.is_single else {"problems": records})
    sheets = {f"sheets/{name}.md": problems.sheet(variants) for name, variants in key.items()}
    return files | sheets | {"key.json": json.dumps(record, indent=1) + "\n"}


def read_key(path: Path, problems: ProblemSet) -> Key:
    text, key = read_text(path), dict[str, Variants]()
    try:
        record = json.loads(text)
        records = record.get("problems", {"": record})
        made_for = record["version"], {label: tuple(own["lines"]) for label, own in records.items()}
        for label, own in records.items():
            for name, variant in own["sheets"].items():
                key.setdefault(name, {})[label] = Variant(**variant)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DataError("this is not a `key.json` that `symcheck exercise` wrote") from None
    if made_for != (VERSION, {label: exercise.lines for label, exercise in problems.varied}):
        raise DataError("this key was made for another derivation, or by another version of symcheck")
    return key
