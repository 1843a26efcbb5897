"""Each row is a submission with the share of the points that it must earn, and whether it goes to a person."""

import pytest

from symcheck import DataError, Exercise, check_text

NEXT = r"\sum_{s'} P(s'|s,a) V^\pi(s')"
LOOKAHEAD = rf"r(s,a) + \gamma {NEXT}"
BELLMAN = [r"V^\pi(s)", r"= \sum_a \pi(a|s) Q^\pi(s,a)", rf"= \sum_a \pi(a|s) [{LOOKAHEAD}]"]
START, SERIES = r"\sum_s d^\pi(s)", r"\sum_{t=0}^\infty \gamma^t"
SPREAD, GOAL = rf"{SERIES} \sum_s P(s_t = s | \pi)", r"\frac{1}{1-\gamma}"
MASS = [START, f"= {SPREAD}", f"= {SERIES}", f"= {GOAL}"]
RIGHT, WRONG, REVIEW = (1, False), (0, False), (0, True)


def math(*formulas):
    return "".join(f"$$\n{formula}\n$$\n\n" for formula in formulas)


def earned(exercise, text):
    grade = exercise.grade(text)
    return grade.score, grade.needs_review


@pytest.fixture(scope="module")
def fill():
    return Exercise("fill", BELLMAN, line=3, blank=LOOKAHEAD)


@pytest.fixture(scope="module")
def prove():
    return Exercise("prove", MASS, waypoints=[2, 3], points=3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (math(LOOKAHEAD), RIGHT),
        (r"It is $\sum_x p(x|s,a) (\gamma v_\pi(x) + r(s,a))$.", RIGHT),
        (r"\newcommand{\g}{\gamma}" + "\n\n" + math(rf"= r(s,a) + \g {NEXT}"), RIGHT),
        (math(f"r(s,a) + {NEXT}"), WRONG),
        (math(r"Q^\pi(s,a)"), WRONG),
        (math(r"Q^\pi(s,a) + 0"), WRONG),
        (math(r"1 \cdot q_\pi(s,a) + \gamma - \gamma"), WRONG),
        (math(r"\frac{2 Q^\pi(s,a)}{2} \sum_{s'} P(s'|s,a)"), WRONG),
        (math(r"V^\pi(s)"), WRONG),
        (math(r"Q^\pi(s,a) + \sum_b \pi(b|s) A^\pi(s,b)"), WRONG),
        (math(r"Q^\pi(s,a) (1 - \gamma) \sum_{t=0}^\infty \gamma^t"), WRONG),
        (math(rf"Q^\pi(s,a) = {LOOKAHEAD}"), RIGHT),
        (math(rf"V^\pi(s) = \sum_a \pi(a|s) [{LOOKAHEAD}]"), RIGHT),
        (rf"It is ${LOOKAHEAD}$, where $s'$ is the next state.", RIGHT),
        ("<!-- symcheck: assume \\gamma = 1 -->\n" + math(f"r(s,a) + {NEXT}"), WRONG),
        ("<!-- symcheck: skip -->\n" + math("0"), WRONG),
        ("\\renewcommand{\\gamma}{1}\n\n" + math(LOOKAHEAD), WRONG),
        (r"Let $f(s,a) := Q^\pi(s,a)$." + "\n\n" + math("f(s,a)"), WRONG),
        (math(r"r(s,\pi(s)) + \gamma \sum_{s'} P(s'|s,\pi(s)) V^\pi(s')"), REVIEW),
        (math(rf"r(s,a) + \gamma^{{t+1}} {NEXT} + 0 \cdot r(s_{{0-t}},a)"), REVIEW),
        (math("0", LOOKAHEAD), REVIEW),
        (math(r"0] + [V^\pi(s)"), REVIEW),
        ("", REVIEW),
    ],
)
def test_fill(fill, text, expected):
    assert earned(fill, text) == expected


def test_limits():
    exercise = Exercise("fill", BELLMAN, line=3, require=["r"], forbid=["A", r"\mathbb{E}"])
    feedback = {
        r"\mathbb{E}_\pi[G_t | S_t = s]": r"must not use `\mathbb{E}`",
        r"\sum_a \pi(a|s) q_\pi(s,a)": "must use `r`",
        r"V^\pi(s) + r(s,a) - r(s,a)": "`r` plays no part",
    }
    for answer, reason in feedback.items():
        assert reason in exercise.grade(math(answer)).feedback[0]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (r"\alpha + (\beta - \alpha) \gamma", RIGHT),
        (r"\alpha - \gamma (\alpha - \beta)", RIGHT),
        (r"(1 - \gamma) \alpha + \gamma \beta + 0", WRONG),
        (r"\beta \gamma + \alpha (1 - \gamma)", REVIEW),
    ],
)
def test_fill_of_a_rearrangement(answer, expected):
    lines = [r"(1 - \gamma) \alpha + \gamma \beta", r"= \alpha + \gamma (\beta - \alpha)"]
    assert earned(Exercise("fill", lines, line=2), math(answer)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (math(f"{START} = {SPREAD} = {SERIES} = {GOAL}"), (3, False)),
        (math(f"{GOAL} = {SERIES} = {SPREAD} = {START}"), (3, False)),
        (math(f"{START} = {GOAL}", f"{START} := {SPREAD}", f"= {SERIES}", f"{SERIES} = {GOAL}"), (3, False)),
        (math(f"{START} = {SPREAD} = {SERIES}", f"{GOAL} = {SERIES}"), (3, False)),
        (math(f"{START} = {SPREAD} = {GOAL}"), (2, False)),
        (math(f"{START} = {SERIES} = {SPREAD} = {GOAL}"), (2, False)),
        (math(f"{START} = {SPREAD} = 1 = {SERIES} = {GOAL}"), (1, False)),
        (math(f"{START} = {SPREAD}"), (1, False)),
        (math(rf"{START} = {SPREAD} = \mystery = {GOAL}"), (1, True)),
        (math(rf"{START} = {SPREAD} \le {SERIES} = {GOAL}"), (1, True)),
        (math(f"{START} = {GOAL}"), WRONG),
        (math(rf"{START} = \sum_x d^\pi(x) + 0 = \frac{{2}}{{2 - 2\gamma}} = 1 \cdot {GOAL} = {GOAL}"), WRONG),
        (math(rf"{START} = {GOAL} + V^\pi(s) - \sum_a \pi(a|s) Q^\pi(s,a) = {GOAL}"), REVIEW),
        (math(rf"{START} = 1 + \gamma {START}", f"{START} = {GOAL}"), REVIEW),
        (math(f"{START} = {START} + 0", f"{GOAL} + 0 = {GOAL}"), WRONG),
        (math(f"{START} = {GOAL}", f"{SPREAD} = {SERIES}"), REVIEW),
        (math(rf"{START} = {GOAL} = {SPREAD} = {SERIES} = {GOAL}"), WRONG),
        ("<!-- symcheck: skip -->\n" + math(f"{START} = 7 = {SPREAD} = {SERIES} = {GOAL}"), WRONG),
        ("<!-- symcheck: convention visitation=normalized -->\n" + math(f"{START} = 1"), WRONG),
        (math(f"{START} := 1 = {SPREAD} = {SERIES} = {GOAL}"), WRONG),
        (math(f"{START} =: X = {SPREAD} = {SERIES} = {GOAL}"), (3, False)),
        (math(f"{START} = {GOAL}" + " = 1" * 100), REVIEW),
    ],
)
def test_prove(prove, text, expected):
    assert earned(prove, text) == expected


def test_prove_an_inequality_from_either_side():
    value, mean, best, optimal = r"V^\pi(s)", r"\sum_a \pi(a|s) Q^\pi(s,a)", r"\max_a Q^\pi(s,a)", "V^*(s)"
    exercise = Exercise("prove", [value, f"= {mean}", rf"\le {best}", rf"\le {optimal}"], waypoints=[3])
    assert earned(exercise, math(rf"{optimal} \ge {best} \ge {value}")) == RIGHT
    assert earned(exercise, math(rf"{value} = {best} \le {optimal}")) == WRONG
    assert earned(exercise, math(rf"{value} \le {optimal}")) == WRONG


def test_feedback_has_a_small_counterexample(prove):
    feedback = prove.grade(math(f"{START} = 1")).feedback[0]
    assert feedback.startswith("The step on line 2 is false. With one state, one action, γ = 1/2")


def test_a_sheet_hides_the_answer_and_can_be_handed_in(prove, fill):
    assert SERIES not in prove.sheet() and "unnormalized visitation" in prove.sheet() and NEXT not in fill.sheet()
    assert earned(prove, prove.sheet()) == earned(fill, fill.sheet()) == REVIEW
    assert earned(fill, fill.sheet() + math(LOOKAHEAD)) == RIGHT


def test_notation_defines_symbols_and_macros():
    notation = "\\newcommand{\\gap}{g(s,a)}\n\n" + math(r"\gap := V^*(s) - Q^*(s,a)")
    exercise = Exercise(
        "fill", [r"\min_a \gap", r"= V^*(s) - \max_a Q^*(s,a)"], notation=notation, line=2, forbid=["g"]
    )
    assert earned(exercise, math(r"V^*(s) - \max_b Q^*(s,b)")) == RIGHT
    assert earned(exercise, math(r"\min_a g(s,a)")) == WRONG


def test_slips_are_of_many_kinds_and_the_key_quotes_each():
    slips = [variant.slip for variant in Exercise("spot", BELLMAN).variants(16)]
    assert len({slip.partition(" (")[0] for slip in slips}) >= 8
    assert all("`" in slip for slip in slips)


def test_slips_are_put_inside_the_instructors_macros():
    lines = [r"A^\pi(s,a)", r"= \gap", r"= -V^\pi(s) + Q^\pi(s,a)"]
    exercise = Exercise("spot", lines, notation=r"$\newcommand{\gap}{Q^\pi(s,a) - V^\pi(s)}$")
    assert sum(variant.line == 2 for variant in exercise.variants(8)) == 4


def test_variants_are_distinct_seeded_and_false_on_their_line():
    exercise = Exercise("spot", BELLMAN)
    variants = exercise.variants(10, seed=3)
    assert variants == exercise.variants(10, seed=3) != exercise.variants(10, seed=4)
    assert len({variant.latex for variant in variants}) == 10
    for variant in variants[:4]:
        verdicts = [step.verdict for step in check_text(exercise.sheet(variant)).steps]
        assert verdicts.index("fails") + 2 == variant.line
    with pytest.raises(DataError, match=r"only \d+ different slips"):
        exercise.variants(500)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Line: {0}", RIGHT),
        ("**line {0}**, as a factor 2 is off", RIGHT),
        ("Line 1 is fine, the slip is in line {0}.", RIGHT),
        ("Line {0} does not follow from line 1.", RIGHT),
        ("It is not in line 1 but in line {0}", RIGHT),
        ("Line {0} is fine.", REVIEW),
        ("Line: 1", WRONG),
        ("Line: {0} or 1", REVIEW),
        ("Line: {0}, 1", REVIEW),
        ("Line: 1\nLine: {0}", REVIEW),
        ("no idea", REVIEW),
    ],
)
def test_spot(text, expected):
    exercise = Exercise("spot", BELLMAN)
    (variant,) = exercise.variants(1)
    grade = exercise.grade(exercise.sheet(variant) + text.format(variant.line), variant)
    assert (grade.score, grade.needs_review) == expected


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("spot", {"lines": [*BELLMAN, "= 0"]}, "line 4 must hold"),
        ("spot", {"lines": ["X(s)", "= 1", "= 1"]}, "line 2 must hold"),
        ("spot", {"lines": ["1", "1", "= 1"]}, "line 2 must start with"),
        ("spot", {"lines": "abc"}, "list of strings"),
        ("spot", {"blank": "x"}, "belongs to exercises of the kind `fill`"),
        ("spot", {"directives": ["lett x"]}, "no directive `lett`"),
        ("quiz", {}, "`kind` must be"),
        ("fill", {"line": 3, "blank": "s"}, "exactly once"),
        ("fill", {"line": 9}, "no line 9"),
        ("fill", {"line": 3, "forbid": ["V"]}, "own text would earn nothing"),
        ("prove", {"lines": MASS, "waypoints": [4]}, "only rearranges"),
        ("prove", {"lines": [r"\gamma", r"= \gamma + 0", r"= 1 \cdot \gamma"]}, "more than repeat"),
    ],
)
def test_an_exercise_that_cannot_be_graded_is_refused(kind, keys, message):
    with pytest.raises(DataError, match=message):
        Exercise(kind, **{"lines": BELLMAN} | keys)


def test_an_exercise_survives_its_file(fill, tmp_path):
    fill.save(tmp_path / "fill.toml")
    assert Exercise.load(tmp_path / "fill.toml").sheet() == fill.sheet()


def test_a_forbidden_symbol_earns_nothing_under_another_name():
    exercise = Exercise("fill", [r"Q^\pi(s,a)", f"= {LOOKAHEAD}"], line=2, forbid=["Q"])
    assert "another name" in exercise.grade(math(r"V^\pi(s) + A^\pi(s,a)")).feedback[0]


@pytest.mark.parametrize(("answer", "expected"), [("3.333", RIGHT), ("3.34", WRONG), ("3.3", REVIEW), ("3", WRONG)])
def test_a_rounded_answer(answer, expected):
    assert earned(Exercise("fill", [r"\sum_{t=0}^\infty 0.7^t", r"= \frac{10}{3}"], line=2), math(answer)) == expected
