"""What the prover has no rules for. It stands for any function of its free variables, and so equals only itself."""

from collections.abc import Hashable, Iterable

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Head, Index, Monomial, Polynomial
from symcheck.prove.environment import Place
from symcheck.prove.integers import Form

PATH_SORTS = ("state", "action", "outcome", "event")


def slots_of(track: int, place: Place) -> frozenset[Head]:
    return frozenset(place.shared.slot(track, sort) for sort in PATH_SORTS)


def _free_tracks(term: t.Term, place: Place) -> list[str]:
    """Return the tracks around a term that it may look at."""
    named = {x.track for x in t.walk(term) if isinstance(x, t.Slot)}
    return [name for name, _ in place.tracks if name in named]


def moving_levels(term: t.Term) -> list[int]:
    """Return the levels of the derivatives around a term under which it moves."""
    parts = t.walk(term)
    inside = min((x.level for x in parts if isinstance(x, t.Gradient)), default=None)
    return sorted({x.level for x in parts if isinstance(x, t.Varying) and (inside is None or x.level < inside)})


def epsilon(level: int) -> Atom:
    return Atom(a.EPSILON, (Atom(a.of_sort(f"level {level}", "level")),))


def identity_of(
    term: t.Term, place: Place, ignored: Iterable[t.Var] = ()
) -> tuple[Hashable, tuple[Argument, ...], frozenset[Head]]:
    """Return a key for a term as a function, its arguments here, and the slots that it may depend on."""
    variables = sorted(term.free - set(ignored), key=lambda var: (var.name, var.sort))
    args = tuple(place.variable(var) for var in variables)
    if not all(isinstance(arg, Index | Form | Atom) for arg in args):
        raise Unsupported("it depends on a function")
    tracks = tuple((name, place.track(name)) for name in _free_tracks(term, place))
    hidden = frozenset[Head]().union(*(slots_of(track, place) for _, track in tracks))
    return (term, tracks, *map(a.sort_of, args)), args, hidden


def unknown(term: t.Term, place: Place) -> Polynomial:
    """Under a derivative, it has a value and a rate."""
    levels = moving_levels(term)
    if len(levels) > 1:
        raise Unsupported("it takes a second derivative of what has no rules")
    key, args, hidden = identity_of(term, place)
    value = a.atom(place.shared.head(key, "opaque", hidden=hidden, is_scalar=not (args or hidden)), *args)
    if not levels:
        return value
    at_rest = build.rewritten(term, lambda x: x.value if isinstance(x, t.Varying) and x.level == levels[0] else None)
    return place.value(at_rest) + a.times(value, a.of_atom(epsilon(levels[0])))


def unknown_mean(body: Monomial, law: t.Process, place: Place) -> Polynomial:
    """Return the mean over the next track, as one atom. Equal bodies give the same one."""
    if moving_levels(law):
        raise Unsupported("it differentiates a mean that has no rules")
    key, args, hidden = identity_of(law, place)
    whole = place.shared.functions.atom((body,), keeps_slots=True)
    hidden = (whole.head.hidden - slots_of(len(place.tracks), place)) | hidden
    head = place.shared.head((key, whole.head), "opaque", hidden=hidden, sign=min(whole.head.sign, a.Sign.NONNEGATIVE))
    return a.atom(head, *args, *whole.args)
