import subprocess
import sys

import pytest

NOTES = r"""$$\sum_a \pi(a|s) = 1$$

$$\sum_a \pi(a|s) = 2$$

$$\sum_a \pi(a|s) = \nosuchcommand$$

<!-- symcheck: expect-failure on purpose -->
$$\sum_a \pi(a|s) = 3$$

<!-- symcheck: skip an estimate -->
$$\sum_a \pi(a|s) = 4$$
"""


@pytest.fixture
def run_pytest(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "week.md").write_text(NOTES)

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-v", "--color=no", "-p", "no:hypothesispytest", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_each_step_is_a_test(run_pytest):
    output = run_pytest("--symcheck", "notes")
    assert "notes/week.md::step[3:19] FAILED" in output
    assert "^ this is 2" in output
    assert "2 failed, 1 passed, 1 skipped, 1 xfailed" in output


def test_unchecked_steps_may_be_skipped_and_a_bad_directive_fails(run_pytest, tmp_path):
    (tmp_path / "bad.md").write_text("<!-- symcheck: skp -->")
    output = run_pytest("--symcheck", "--symcheck-allow-unchecked", "notes/week.md", "bad.md")
    assert "2 failed, 1 passed, 2 skipped, 1 xfailed" in output


def test_without_the_flag_nothing_is_collected_or_imported(run_pytest, tmp_path):
    (tmp_path / "test_it.py").write_text("import sys\ndef test(): assert 'symcheck.checking' not in sys.modules")
    assert "= 1 passed in" in run_pytest()


def test_hypotheses_and_premises_reach_the_output(run_pytest, tmp_path):
    (tmp_path / "conftest.py").write_text(
        "from symcheck.checking.results import Given\n"
        "from symcheck.pytest_plugin import steps\n"
        "gather = steps.gather\n"
        "def with_hypotheses(*arguments):\n"
        "    report = gather(*arguments)\n"
        "    for step in report.steps:\n"
        "        step.given = (Given(step.line, f'a reason that it {step.verdict}'),)\n"
        "    report.steps[3].verdict = 'assumes'\n"
        "    return report\n"
        "steps.gather = with_hypotheses\n"
    )
    output = run_pytest("--symcheck", "--symcheck-allow-unchecked", "-rs", "notes")
    assert "given: a reason that it holds (line 1), used on line 1" in output
    assert "given: a reason that it fails (line 3)" in output
    assert "given: a reason that it unchecked (line 5)" in output
    assert "premises: `\\sum_a \\pi(a|s) = 3` (line 8)" in output
    assert "1 failed, 2 passed, 2 skipped" in output


def test_the_plugin_checks_the_files_that_the_command_does(run_pytest, tmp_path):
    (tmp_path / "notes" / "build").mkdir()
    (tmp_path / "notes" / "build" / "more.md").write_text("$$1 = 2$$")
    (tmp_path / "notes" / "build" / "test_old.py").write_text("def test(): assert False")
    assert "3 failed, 1 passed, 1 skipped, 1 xfailed" in run_pytest("--symcheck", "notes")
