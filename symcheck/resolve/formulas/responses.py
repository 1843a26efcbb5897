"""The probability of a token given the prompt and the tokens before it, and that of a whole response."""

from collections.abc import Callable
from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import at, shift
from symcheck.resolve import letters, traits
from symcheck.resolve.formulas import members, tangents
from symcheck.resolve.formulas.members import TOKEN
from symcheck.resolve.formulas.quantities import Quantity, row
from symcheck.resolve.formulas.scope import Policy, Scope
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element, integer
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Joined, Node, Quotient, Symbol, Unreadable, descendants, is_named


def takes_tokens(use: Use, scope: Scope) -> bool:
    """Whether a symbol is applied to a token given those before it, or to a response in a step that has tokens."""
    if use.call:
        members.note_tokens(use.call, scope)
    if not use.given or len(use.arguments) != 1 or not scope.step.ask(traits.TOKENS):
        return False
    target = members.as_prefix(use.arguments[0]) or use.arguments[0]
    return letters.is_hole(target) or (isinstance(target, Symbol) and members.split(target, scope) is not None)


def _next_token(chosen: Policy, prompt: tuple[t.Term, ...], before: t.Term, token: t.Term, scope: Scope) -> t.Term:
    if not isinstance(chosen.law, t.Param):
        raise Unreadable(f"{chosen.name} is defined for whole responses, but the step also has tokens")
    indices = (arg for arg in chosen.law.args if arg.result == "int" and arg is not t.TIME)
    law = t.Param(chosen.name, "other", "distribution", (*indices, *prompt, before, row(TOKEN)))
    return at(tangents.distribution(law, row(TOKEN), (chosen.theta,), scope), {row(TOKEN): token})


def _conditions(use: Use, scope: Scope) -> list[Node]:
    """The state s_t in which a token is chosen is the prompt with the tokens before it."""
    token, state = use.arguments[0], use.given[0]
    time = letters.time_of(state) if len(use.given) == 1 and letters.sort_of(state) == "state" else None
    if time is None or not isinstance(token, Symbol) or token.sub != time:
        return use.given
    scope.guess(f"`{plain(state)}` was read as the prompt with the tokens so far", state)
    prompt = next((x for x in "xq" if x in scope.step.names), "s")
    return [Symbol(prompt), replace(token, sub=Joined("relation", ("<",), (Symbol("·"), time)))]


def chance(chosen: Policy, use: Use, scope: Scope) -> Quantity:
    given = [element(members.as_prefix(node) or node, None, scope) for node in _conditions(use, scope)]
    prompt, runs = (tuple(x for x in given if isinstance(x, t.Listing) == is_run) for is_run in (False, True))
    node = use.arguments[0]
    if letters.is_hole(node) and not runs and len(scope.holes) == 1:
        node = scope.holes[0]
    target = row(TOKEN) if letters.is_hole(node) else element(members.as_prefix(node) or node, None, scope)
    if (
        target.result != TOKEN
        or any(x.result == TOKEN for x in prompt)
        or len(runs) != (not isinstance(target, t.Listing))
    ):
        raise Unreadable(
            f"`{plain(use.symbol)}` takes a token with all those before it, or a response", use.symbol.span
        )
    if not isinstance(target, t.Listing):
        rows = (row(TOKEN),) * letters.is_hole(node)
        return Quantity(_next_token(chosen, prompt, runs[0], target, scope), rows, distribution=True)
    place = scope.fresh("·token", "int")
    before = t.Listing(target.var, target.low, shift(place, -1), target.body)
    each = _next_token(chosen, prompt, before, members.token_at(target, place), scope)
    return Quantity(t.Range("prod", place, target.low, target.high, each))


def bind(response: Symbol, scope: Scope) -> tuple[Callable[[t.Term], t.Term], Scope]:
    """Return the sum over all responses of one length, and the scope under it."""
    track = f"{plain(response)}{scope.depth}"
    tokens = members.whole(response, integer, scope, track)
    _vet_length(response, scope)
    inner = scope.binding({plain(response): Quantity(tokens)})
    return lambda body: t.SlotSum(track, TOKEN, tokens.low, tokens.high, body), inner


def _vet_length(response: Symbol, scope: Scope) -> None:
    bottoms = (x.bottom for side in scope.step.sides for x in descendants(side) if isinstance(x, Quotient))
    if any(plain(bottom).startswith(f"|{response.name}") for bottom in bottoms):
        scope.void(
            "it divides by the length of a response, and responses of several lengths are out of scope", response
        )


def length(response: Symbol, scope: Scope, ends_a_range: bool = False) -> t.Var:
    """Numbered responses share one length. That is harmless only where one of them ends a range."""
    shared = members.length(response)
    bars = (x for side in scope.step.sides for x in descendants(side) if isinstance(x, Group) and x.bracket == "|")
    is_alone = all(x.body == response for x in bars if is_named(x.body, response.name))
    if response.sub and shared.name == f"|{response.name}|" and not (ends_a_range and is_alone):
        scope.void("it computes with the lengths of several responses, which is out of scope", response)
    return shared
