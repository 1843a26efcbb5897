"""Tell a student whether their work is readable, valid and connected. Its file holds nothing of the solution."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from symcheck.api.chains import read_line
from symcheck.api.setting import Setting
from symcheck.documents import data_files
from symcheck.documents.data_files import DataError, Table
from symcheck.exercises import sections, submissions
from symcheck.exercises.credit import fault
from symcheck.exercises.fill import HOLE, Fill, given_line
from symcheck.exercises.grades import Exhibit, refutation, refuted
from symcheck.exercises.problem_set import ProblemSet, SetProblem
from symcheck.exercises.prove import Prove
from symcheck.exercises.spot import named_lines
from symcheck.exercises.submissions import Submission, Ungradable
from symcheck.exercises.work import Work

FILE_NAME = "selfcheck.toml"


class Remark(NamedTuple):
    question: str  # "readable", "valid" or "connected"
    answer: bool
    reason: str = ""


def _public(problem: SetProblem) -> Table:
    exercise, rules = problem.exercise, problem.exercise.rules
    table: Table = {"label": problem.label, "title": exercise.title, "kind": exercise.kind}
    if isinstance(rules, Prove):
        table |= {"sides": [rules.claim.left, rules.claim.right], "relation": rules.relation}
    elif isinstance(rules, Fill):
        table |= rules.public()
    else:
        return table
    conventions = [f"convention {key}={value}" for key, value in rules.solution.setting.conventions.items()]
    directives = exercise.portable()["directives"] + conventions
    return table | {"notation": exercise.notation, "directives": directives, "sheet": exercise.sheet()}


def public_part(problems: ProblemSet) -> str:
    return data_files.text_of({"selfcheck": problems.title}, map(_public, problems.problems))


def _of_proof(table: Table, answer: Submission, setting: Setting) -> Iterator[Remark]:
    work = Work(answer, setting, [read_line(side, table["notation"]) for side in table["sides"]], table["relation"])
    steps = [*work.steps, *filter(None, [work.conclusion]), *work.side_steps]
    unchecked, false = ([fault(x) for x in steps if x.verdict == verdict][:1] for verdict in ("unchecked", "fails"))
    yield Remark("readable", not unchecked, "".join(outcome.doubt for outcome in unchecked))
    yield Remark("valid", not false, "".join(outcome.remark for outcome in false))
    arrives = bool(work.steps) and (
        work.conclusion is not None or any(work.outline.position(x.move.to) == 1 for x in work.steps)
    )
    yield Remark(
        "connected", arrives, "no chain of steps leads from one side of the claim to the other" * (not arrives)
    )


def _of_blank(table: Table, answer: Submission, setting: Setting) -> Iterator[Remark]:
    printed = [read_line(line, table["notation"]) for line in table["lines"]]
    link, setting = given_line(answer, setting, printed)
    line = table["template"].replace(HOLE, f"({link.latex})") if table["template"].strip() != HOLE else link.latex
    other, judge = printed[table["neighbour"]], setting.judge()
    rulings = [judge(other, table["relation"], x) for x in (read_line(line), link.expression)]
    ruling = next((x for x in rulings if x.verdict == "holds"), rulings[0])
    yield Remark("readable", ruling.verdict != "unchecked", ruling.reason)
    if ruling.verdict != "unchecked":
        shown = (
            refutation(refuted(Exhibit("", "", "", ""), ruling), "the line beside it", "yours")
            if ruling.refuted
            else ""
        )
        yield Remark("valid", not ruling.refuted, shown)


def _findings(table: Table, answer: Submission | None) -> list[Remark]:
    try:
        if answer is None:
            raise Ungradable(f"no heading for problem {table['label']} was found")
        if table["kind"] == "spot":
            is_named = len(named_lines(answer.final().text)) == 1
            return [Remark("readable", is_named, "name exactly one line, as in `Line: 3`" * (not is_named))]
        setting, own = (
            Setting(table["notation"], table["directives"]),
            answer.without(submissions.from_text(table["sheet"])),
        )
        return list((_of_proof if table["kind"] == "prove" else _of_blank)(table, own, setting))
    except (Ungradable, DataError) as reason:
        return [Remark("readable", False, str(reason))]


def check(path: Path, answer: Submission) -> dict[str, list[Remark]]:
    """Return the findings under the heading of each problem."""
    data: Any = data_files.parse_table(data_files.read_text(path))
    try:
        tables = data_files.contents(
            {"version": data.get("version")} | {x: data[x] for x in ("selfcheck", "problems")}, data
        )["problems"]
        found = sections.split(answer, [sections.name_of(x["title"], x["label"]) for x in tables]).answers
        parts = found if tables[0]["label"] else [found[0] if found[0] and found[0].formulas else answer]
        return {x["label"] or data["selfcheck"]: _findings(x, part) for x, part in zip(tables, parts, strict=True)}
    except (LookupError, TypeError):
        raise DataError(f"this is not a `{FILE_NAME}` that `symcheck exercise` wrote") from None
