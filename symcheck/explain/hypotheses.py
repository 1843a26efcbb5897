"""Standard hypotheses under which a false step may hold. Each is tried as the directive that the author would paste."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from symcheck.checking.readings import Question
from symcheck.core import terms as t
from symcheck.documents import Directive, tokenize
from symcheck.documents.source import Source, Span
from symcheck.explain.edits import quoted
from symcheck.explain.failures import Angle, Failure, with_side
from symcheck.explain.triviality import is_bound, is_vacuous
from symcheck.kernel.analysis import Analysis
from symcheck.resolve import letters, vocabulary
from symcheck.resolve.argument import directives
from symcheck.resolve.conventions import CONVENTIONS
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Node, Number, Symbol, Unreadable, descendants, mapped

FULL_JUDGEMENTS = 4
MOST_POLICIES = 3


class Remedy(NamedTuple):
    words: str
    directive: str


def _scalars(analysis: Analysis) -> list[t.Param]:
    params = (term for term in analysis.terms if isinstance(term, t.Param) and not term.args)
    return [x for x in params if x.name in vocabulary.GREEK_LETTERS and x.name not in analysis.replacements]


def _with_symbol(node: Node, number: Node, symbol: Symbol) -> Node:
    if node == number:
        return replace(symbol, span=node.span)
    if isinstance(node, Group) and node.body == number and node.bracket == "(":
        return replace(symbol, sup=node.sup, span=node.span)
    return mapped(node, lambda child: _with_symbol(child, number, symbol))


def _stands_for(number: Node, name: str, failure: Failure, angle: Angle) -> bool:
    """Whether the number takes the symbol's place on a side, and the step is true with the symbol put back."""
    question = failure.question
    for side, tree in enumerate((failure.question.left, failure.question.right)):
        if number in descendants(tree) and name not in tree.names:
            question = with_side(question, side, _with_symbol(tree, number, Symbol(name)))
    return failure.may_hold(question, angle)


def _values(failure: Failure, angle: Angle, analysis: Analysis) -> Iterator[Remedy]:
    numbers = ((parts, node) for parts in failure.parts for node in parts.nodes if isinstance(node, Number))
    stated = {node: parts.page.spelled(node) for parts, node in numbers if 0 < node.value < 1}
    for param in _scalars(analysis):
        values = [text for node, text in stated.items() if _stands_for(node, param.name, failure, angle)]
        if analysis.claim.relation == "=":
            values += vocabulary.SPECIAL_VALUES.get(param.name, ())
        for value in values:
            yield Remedy(f"{param.name} = {value}", f"assume {vocabulary.latex(param.name)} = {value}")


def _ranges(failure: Failure, analysis: Analysis) -> Iterator[Remedy]:
    for param in _scalars(analysis):
        if param.domain == "real" and param.name not in analysis.bounds:
            yield Remedy(f"{param.name} > 0", f"assume {vocabulary.latex(param.name)} > 0")
            yield Remedy(f"0 < {param.name} < 1", f"assume 0 < {vocabulary.latex(param.name)} < 1")
    rewards = {x.name for x in analysis.terms if isinstance(x, t.Param) and x.role == "reward"}
    if vocabulary.REWARD in rewards and vocabulary.REWARD not in analysis.bounds:
        yield Remedy("no reward is negative", "assume r(s,a) \\ge 0")
        symbols = ((parts, x) for parts in failure.parts for x in parts.symbols)
        limits = dict.fromkeys(parts.page.spelled(x) for parts, x in symbols if vocabulary.is_largest_reward(x))
        for limit in limits or ["1"]:
            shown = quoted(limit) if limits else limit
            yield Remedy(f"rewards are at most {shown} in size", f"assume |r(s,a)| \\le {limit}")
            yield Remedy(f"rewards lie between 0 and {shown}", f"assume 0 \\le r(s,a) \\le {limit}")


def _policies(failure: Failure, analysis: Analysis) -> Iterator[Remedy]:
    free = {x.name for x in analysis.terms if isinstance(x, t.Param) and x.role == "policy"}
    spelled = {
        node: text for node, text in failure.site(1).policies.items() if any(node in x.symbols for x in failure.parts)
    }
    if vocabulary.POLICY in free and len(spelled) < 2:
        spelled.setdefault(Symbol(vocabulary.POLICY), vocabulary.latex(vocabulary.POLICY))
    named = [(plain(node), text) for node, text in spelled.items() if "*" not in plain(node)][:MOST_POLICIES]
    for (old, old_text), (new, text) in permutations(named, 2):
        yield Remedy(
            f"{new} is greedy with respect to {old}", f"define {text}(s) := \\arg\\max_a Q^{{{old_text}}}(s,a)"
        )
    if not _may_be_certain(analysis):
        return
    # A policy with parameters is there to be differentiated, so it is neither deterministic nor optimal.
    smooth = {plain(node) for node in spelled if letters.mentions(node, *letters.THETAS)}
    named = [(name, text) for name, text in named if name not in smooth]
    for name, text in named:
        yield Remedy(f"{name} is deterministic", f"assume {text}(a|s) \\in \\{{0,1\\}}")
    # A bound on the distance from the optimum says nothing of an optimal policy.
    optimum = any(vocabulary.is_optimal_mark(x) for parts in failure.parts for x in parts.symbols)
    if not (optimum and is_bound(failure.question.relation)):
        for name, text in named:
            yield Remedy(f"{name} is optimal", f"define {text}(s) := \\arg\\max_a Q^*(s,a)")


def _may_be_certain(analysis: Analysis) -> bool:
    """In a product of probabilities, or under a logarithm, certainty would only hide a wrong factor or term."""
    has_logarithm = any(isinstance(x, t.Fn) and x.name in ("log", "xlogy") for x in analysis.terms)
    return not has_logarithm and any(isinstance(x, t.Param) and x.domain == "real" for x in analysis.terms)


def _conventions(failure: Failure, angle: Angle) -> Iterator[Remedy]:
    tried = {pair for x in failure.angles for pair in failure.question.meaning(x.choices).consulted.items()}
    for key in failure.question.meaning(angle.choices).consulted:
        convention = CONVENTIONS[key]
        for value, meaning in convention.readings.items():
            if (key, value) not in tried and not (convention.by_directive and value == "general") and value != "any":
                words = f"{convention.symbol} is read another way ({meaning})"
                yield Remedy(words, f"convention {key}={value}")


def _candidates(failure: Failure, angle: Angle, has_slip: bool) -> Iterator[Remedy]:
    analysis = Analysis(angle.claim)
    yield from _values(failure, angle, analysis)
    yield from _conventions(failure, angle)
    if has_slip:
        return
    if angle.claim.relation != "=" or analysis.piecewise:
        yield from _ranges(failure, analysis)
    for horizon in (var.name for var in analysis.integers if vocabulary.is_horizon(var.name)):
        yield Remedy("the horizon is infinite", f"assume {horizon} = \\infty")
    if not angle.symptoms.with_one_action:
        yield from _policies(failure, analysis)
    if not angle.symptoms.with_one_state and _may_be_certain(analysis):
        yield Remedy("transitions are deterministic", "assume P(s'|s,a) \\in \\{0,1\\}")


def assuming(question: Question, directive: str) -> Question | None:
    name, _, text = directive.partition(" ")
    pasted = Directive(Source("", text), Span(0, len(text)), name, text, tuple(tokenize(text)))
    try:
        return replace(question, table=directives.apply(question.table, pasted))
    except Unreadable:
        return None


def find_hypothesis(failure: Failure, has_slip: bool) -> Remedy | None:
    """For a step that a small edit mends, only a value or a convention is worth a mention."""
    judgements = FULL_JUDGEMENTS
    for angle in failure.angles[:1]:
        for hypothesis in _candidates(failure, angle, has_slip):
            question = assuming(failure.question, hypothesis.directive)
            if not judgements or not question or not failure.may_hold(question, angle):
                continue
            if not is_vacuous(question, question.meaning(angle.choices).claim):
                judgements -= 1
                if failure.reading_that_holds(question, angle) is not None:
                    return hypothesis
    return None
