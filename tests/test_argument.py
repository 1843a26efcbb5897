"""What the prose gives a step: in each language, and as the report shows it."""

from fractions import Fraction

import pytest

from symcheck.checking.options import Options
from symcheck.checking.verdicts import Verdicts
from symcheck.documents import Loader
from symcheck.project.engine import check_document

GREEDY = {
    "English": r"Let $\pi'$ be greedy with respect to $Q^\pi$.",
    "German": r"Es sei $\pi'$ die Strategie, die gierig bezüglich $Q^\pi$ ist.",
    "French": r"Soit $\pi'$ une politique gloutonne par rapport à $Q^\pi$.",
    "Spanish": r"Sea $\pi'$ una política voraz con respecto a $Q^\pi$ para todos los estados.",
    "Italian": r"Sia $\pi'$ una politica avida rispetto a $Q^\pi$ per ogni stato.",
    "Russian": r"Пусть $\pi'$ — жадная политика относительно $Q^\pi$ для каждого состояния.",
    "Chinese": r"令 $\pi'$ 为关于 $Q^\pi$ 的贪心策略。",
    "Japanese": r"$\pi'$ を $Q^\pi$ に関して貪欲な方策とする。",
    "Korean": r"$\pi'$ 를 $Q^\pi$ 에 대한 탐욕 정책이라고 하자.",
}
SUPPOSED = {
    "English": "Suppose that\n\n{}\n\nThen",
    "German": "Wir nehmen an, dass\n\n{}\n\nDann ist",
    "French": "Supposons que\n\n{}\n\nAlors on a pour tout état",
    "Spanish": "Supongamos que\n\n{}\n\nEntonces, para todos los estados",
    "Italian": "Supponiamo che\n\n{}\n\nAllora, per ogni stato",
    "Russian": "Предположим, что\n\n{}\n\nТогда для каждого состояния",
    "Chinese": "假设\n\n{}\n\n那么",
    "Japanese": "ここでは\n\n{}\n\nと仮定する。したがって",
    "Korean": "여기에서\n\n{}\n\n라고 가정하자. 그러면",
}


def steps(text, explain=False):
    return check_document(Loader().text(text), Options(explain=explain))[0].steps


@pytest.mark.parametrize("language", GREEDY)
def test_a_greedy_policy_improves_but_need_not_be_optimal(language):
    better, best = steps(GREEDY[language] + "\n\n$$V^{\\pi'}(s) \\ge V^\\pi(s)$$\n\n$$V^{\\pi'}(s) \\ge V^*(s)$$")
    assert (better.verdict, best.verdict) == ("holds", "fails")
    assert [(x.line, x.text) for x in better.given] == [(1, "π' is greedy with respect to Q^π")]


@pytest.mark.parametrize("language", SUPPOSED)
def test_a_displayed_premise(language):
    text = SUPPOSED[language].format(r"$$r(s,a) \ge 0$$") + "\n\n$$V^\\pi(s) \\ge 0$$\n\n$$V^\\pi(s) \\ge 1$$"
    found = steps(text)
    assert [step.verdict for step in found] == ["assumes", "holds", "fails"]
    assert [x.line for x in found[1].given] == [3]


def test_given_lists_only_what_the_step_needs():
    text = "Let $\\alpha > 0$.\nLet $\\beta > 1$.\n\n$$\\beta^2 + \\alpha^2 \\ge \\beta$$\n\n$$\\alpha = \\alpha + 0$$"
    assert [[x.line for x in step.given] for step in steps(text)] == [[2], []]


def test_a_false_step_names_the_one_that_it_follows_from():
    text = "$$Q^\\pi(s,a) \\le V^\\pi(s)$$\n\nHence\n\n$$\\max_a Q^\\pi(s,a) \\le V^\\pi(s)$$\n\n$$\\gamma \\ge 1$$"
    found = steps(text, explain=True)
    assert [(step.verdict, step.cause) for step in found] == [("fails", None), ("fails", 1), ("fails", None)]
    assert "follows from line 1" in found[1].message


def test_an_internal_error_costs_one_step(monkeypatch):
    decide = Verdicts.decide

    def flawed(self, case, *rest):
        if case.step.line == 3:
            raise KeyError("flaw")
        decide(self, case, *rest)

    monkeypatch.delenv("SYMCHECK_DEBUG", raising=False)
    monkeypatch.setattr(Verdicts, "decide", flawed)
    found = steps("$$1 = 1$$\n\n$$2 = 2$$\n\n$$3 = 4$$")
    assert [step.verdict for step in found] == ["holds", "unchecked", "fails"]
    assert "a bug in symcheck" in found[1].message


def test_a_numbered_definition_reads_none_of_the_others():
    text = "".join(f"$$f_{{{number}}}(s) := V^\\pi(s) + {number}$$\n\n" for number in range(400))
    *definitions, claim, unknown = steps(text + "$$f_7(s) = V^\\pi(s) + 7$$\n\n$$f_{400}(s) = V^\\pi(s)$$")
    assert {step.verdict for step in definitions} == {"defines"}
    assert (claim.verdict, [x.line for x in claim.given]) == ("holds", [15])
    assert unknown.given == ()


def test_a_counterexample_meets_the_latest_range_in_words():
    earlier = "Assume that rewards lie between 0 and 1.\n\nNow assume that rewards lie between 0 and 3.\n\n"
    (step,) = steps(earlier + "$$r(s,a) \\le 2$$", explain=True)
    assert [(x.line, x.text) for x in step.given] == [(3, "rewards lie in [0, 3]")]
    assert 2 < Fraction(step.counterexample.left) <= 3
