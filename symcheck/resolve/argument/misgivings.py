"""Why a counterexample may not show that the author is wrong."""

from collections.abc import Iterator

from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.argument.roles import Role, Utterance
from symcheck.resolve.entries import Declaration, Definition, Doubt, Elements, Hypothesis
from symcheck.resolve.formulas.claims import Meaning
from symcheck.resolve.vocabulary import latex
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Group, Symbol, Unreadable, descendants


def _is_of_the_model(term: t.Term) -> bool:
    return any(isinstance(x, t.Param) and x.role not in ("discount", "other") for x in t.walk(term))


def _script_kind(symbol: Symbol) -> tuple[bool, bool]:
    """A doubt about the iterates θ_k or θ^k is none about θ."""
    is_iterate = letters.is_theta(symbol) and letters.is_index(symbol.sup)
    return bool(symbol.sub) or is_iterate, bool(symbol.sub and letters.is_policy_letter(symbol.sub))


def _doubts(said: Utterance, meaning: Meaning) -> Iterator[Unreadable]:
    table = said.table
    for symbol in (x for side in (said.left, said.right) if side for x in letters.symbols_in(side)):
        for doubt in table.find(Doubt, stem(symbol)):
            if doubt.symbol and _script_kind(doubt.symbol) == _script_kind(symbol):
                message = f"line {doubt.line} seems to define or restrict `{plain(symbol)}`, but could not be used"
                yield Unreadable(message, symbol.span, f"define {plain(symbol)} := ...")
    data = table.latest(Doubt)
    if data and meaning.bare and (_is_of_the_model(meaning.bare.left) or _is_of_the_model(meaning.bare.right)):
        yield Unreadable(
            f"it may rest on what line {data.line} says of the MDP, which could not be used", directive="skip"
        )


def _loose_constants(said: Utterance, meaning: Meaning) -> Iterator[Unreadable]:
    """A bound by a constant that nothing ties to its other side must rest on what the text says of that constant."""
    claim = meaning.bare
    if claim is None or claim.relation[0] not in "<>" or said.right is None:
        return
    tests = (test for support in meaning.supports for test in support.tests)
    tied = {name for test in tests if len(test.parameters) > 1 or test.relation == "=" for name in test.parameters}
    for node, own, other in ((said.left, claim.left, claim.right), (said.right, claim.right, claim.left)):
        constants = {x.name for x in t.walk(own) if isinstance(x, t.Param) and x.domain == "real" and not x.args}
        for name in sorted(
            constants
            & {plain(x).replace("{", "").replace("}", "") for x in letters.symbols_in(node)} - other.parameters - tied
        ):
            declaration = said.table.latest(Declaration, name)
            if _is_of_the_model(other) and not (declaration and declaration.origin.kind == "directive"):
                message = f"the bound depends on `{name}`, but nothing that could be read says what that is"
                yield Unreadable(message, directive=f"define {name} := ...")


def _rates(said: Utterance, meaning: Meaning) -> Iterator[Unreadable]:
    """A power such as (1 - ε)^t is a decay, so its constant is a rate even where the text forgets to say so."""
    claim = meaning.bare
    ranged = {name for support in meaning.supports for test in support.tests for name in test.parameters}
    for side in (said.left, said.right) if claim and claim.relation != "=" and said.right else ():
        for power in (x for x in descendants(side) if isinstance(x, Group) and letters.is_index(x.sup)):
            one, _, name = plain(power.body).partition("-")
            if one == "1" and name in {*"αβεη"} - ranged:
                yield Unreadable(f"`{name}` has no range", power.span, f"assume 0 \\le {latex(name)} \\le 1")


def _unlinked(said: Utterance, meaning: Meaning) -> Iterator[Unreadable]:
    """`π(a|s) > 0 ⟹ μ(a|s) > 0` can't be a deduction, as nothing ties its halves. It states a condition."""
    claim, earlier = meaning.bare, said.table.latest(Hypothesis)
    if claim and earlier and earlier.origin.kind == "display" and said.voice.follows_an_arrow:
        supposed = frozenset[str]().union(*(test.parameters for test in earlier.tests))
        concluded = claim.left.parameters | claim.right.parameters
        if supposed and concluded and supposed.isdisjoint(concluded) and said.is_alone:
            yield Unreadable(
                "nothing ties it to what stands before the arrow, so this may be a condition", directive="skip"
            )


def misgivings(said: Utterance, role: Role, meaning: Meaning) -> Iterator[Unreadable]:
    left = said.left
    is_variable = (
        isinstance(left, Symbol) and letters.is_index(left) and not said.table.latest(Definition, left.name)
    ) or (role.proposal and role.proposal.standing == "variable")
    if is_variable and not (said.voice.is_conclusion and any(support.particular for support in meaning.supports)):
        yield Unreadable(f"this sets or restricts the variable `{plain(left)}`, and claims nothing", directive="skip")
    if said.voice.in_definition and said.is_alone and said.relation[0] in "<>":
        yield Unreadable("it stands in a definition, so it may be the condition that is being named", directive="skip")
    yield from _doubts(said, meaning)
    if not meaning.guesses:
        yield from _loose_constants(said, meaning)
    yield from _rates(said, meaning)
    yield from _unlinked(said, meaning)


def may_rest_on_data(said: Utterance, meaning: Meaning) -> bool:
    """Whether it gives a quantity of the model a value, in an example whose data may stand in words or in a figure."""
    claim = meaning.bare
    if claim is None or claim.relation != "=":
        return False
    if traits.NAMED_ELEMENTS in meaning.traits and said.table.latest(Elements):
        return True
    values = [side for side in (claim.left, claim.right) if not _is_of_the_model(side)]
    is_number = len(values) == 1 and not (isinstance(values[0], t.Num) and values[0].value in (0, 1))
    fractions = (x.value for x in t.walk(claim.left, claim.right) if isinstance(x, t.Num))
    decimals = (
        x for x in fractions if x.denominator % 5 == 0 and 10 ** x.denominator.bit_length() % x.denominator == 0
    )
    return (said.voice.in_example and is_number) or (any(decimals) and not meaning.supports)
