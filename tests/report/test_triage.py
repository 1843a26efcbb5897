import pytest
from click.testing import CliRunner

import symcheck
from symcheck.cli import main


def run(tmp_path, *options):
    unknown = "".join(f"$$\\gain + {n} = {n}$$\n\n" for n in range(30))
    (tmp_path / "one.md").write_text(unknown + "$$\\loss = 1$$\n\n$$1 = (2$$")
    (tmp_path / "two.md").write_text(unknown + "$$1 + 1 = 3$$")
    return CliRunner().invoke(main, ["check", "-j1", str(tmp_path), *options]).output.replace(f"{tmp_path}/", "")


def test_a_long_report_has_the_failures_then_the_causes_then_the_files(tmp_path):
    failure, causes, change, files, _, summary = run(tmp_path).split("\n\n")
    assert failure.startswith("error[false-step]")
    assert causes.splitlines() == [
        "62 unchecked steps, by cause:",
        "  61  … is not a command or sign that symcheck knows",
        "        one.md:1:13: `\\gain` (60)",
        "        one.md:61:9: `\\loss` (1)",
        "   1  the bracket `(` is never closed",
        "        one.md:63:5",
    ]
    assert "60 steps, from one.md:1:13 on: `\\gain` is not a command or sign that symcheck knows; define it" in change
    assert files.splitlines()[1:] == ["  one.md: 32 are unchecked", "  two.md: 1 fails, 30 are unchecked"]
    assert summary.startswith("63 steps in 2 files")


def test_an_option_lists_them_all(tmp_path):
    assert run(tmp_path, "--all").count("warning[unchecked-step]") == 62


@pytest.mark.parametrize("formula", [r"\Pr + 1 = 2", r"1 + \infty = 2", r"1 \pm 2 = 3"])
def test_a_standard_sign_is_not_called_unknown(formula):
    (step,) = symcheck.check_text(f"$${formula}$$").steps
    assert step.verdict == "unchecked"
    assert "knows" not in step.message


def test_a_message_spells_a_symbol_as_its_author_does():
    (step,) = symcheck.check_text(r"\newcommand{\est}{\widehat{\mathcal F}} $$2 \est(s) = 1$$").steps
    assert step.message.startswith(r"`\est` has no meaning yet")
    assert step.directive == r"let \est(s)"


def test_skip_is_not_offered_as_a_way_to_have_a_step_checked():
    report = str(symcheck.check_text(r"$$\max_a Q^\pi(s,a) = V^\pi(s) \quad \text{if the stars align}$$"))
    assert "symcheck: skip" in report
    assert "to have the step checked" not in report
