"""Result objects built by hand, so that renderers are tested without the engine."""

import re

from symcheck.checking.results import Counterexample, FileReport, Fix, Parameter, Side, Step
from symcheck.documents import tokenize
from symcheck.documents.source import Source, Span
from symcheck.report import Report

GAMMA = Parameter("γ", "γ", "discount", (), "1/2")
TINY = Counterexample(1, 1, "2", "3", (GAMMA, Parameter("r(0,0)", "r", "reward", (0, 0), "1")))


def chain(marked, *details, path="notes.md", cell=None, number=0):
    """Make a step between each two «marked» sides. A detail is a verdict, or the fields of a step."""
    source = Source(path, re.sub("[«»]", "", marked), cell)
    sides = [
        Side(Span(match.start() - 2 * n, match.end() - 2 * n - 2), tokenize(match[1], match.start() - 2 * n))
        for n, match in enumerate(re.finditer("«(.*?)»", marked, re.S))
    ]
    steps = []
    for left, right, detail in zip(sides[:-1], sides[1:], details, strict=True):
        sign = source.text.index("=", left.span.end)
        fields = {"verdict": detail} if isinstance(detail, str) else detail
        steps.append(Step(source, Span(sign, sign + 1), "=", left, right, number, **fields))
    return steps


def fails(**fields):
    return {"verdict": "fails", "counterexample": TINY, **fields}


def with_fix(step, old, new):
    start = step.source.text.index(old, step.span.end)
    step.fix = Fix(start, start + len(old), new)
    return step


def report(steps, **fields):
    return Report([FileReport(steps[0].source.path, steps, **fields)])


def model(states, actions):
    """A counterexample in which action a moves a + 1 states on, or stays, with equal chances."""
    parameters = [GAMMA]
    for s in range(states):
        parameters.append(Parameter(f"μ({s})", "μ", "start", (s,), str(int(s == 0))))
        for a in range(actions):
            parameters.append(Parameter(f"r({s},{a})", "r", "reward", (s, a), str(int(s == a == 0))))
            parameters.append(Parameter(f"π({a}|{s})", "π", "policy", (s, a), f"1/{actions}", matters=s == 0))
            for n in range(states):
                value = ("0", "1/2", "1")[(n == s) + (n == (s + a + 1) % states)]
                parameters.append(Parameter(f"P({n}|{s},{a})", "P", "transition", (s, a, n), value, matters=a == 0))
    return Counterexample(states, actions, "1/3", "2/3", tuple(parameters), {"s": "0"})
