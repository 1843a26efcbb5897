"""Put a witness into the words of a report."""

from collections.abc import Collection, Iterator

from flint import arb

from symcheck.checking.results import Counterexample, Parameter, Role
from symcheck.core.terms import MATRIX_DOMAINS
from symcheck.kernel.model import Family, Key
from symcheck.kernel.numbers import Number
from symcheck.kernel.points import Witness

LETTERS = {"state": "s", "action": "a", "outcome": "outcome"}
SHOWN_DIGITS = 15


def number_text(value: Number) -> str:
    """Write an exact number as a fraction, and a ball as the digits that are sure."""
    return f"≈{value.str(SHOWN_DIGITS, radius=False)}" if isinstance(value, arb) else str(value)


def _name(family: Family, others: Collection[Family]) -> str:
    """Functions that share a name, such as φ(s) and φ(a), are told apart by what they take."""
    name = family.name.replace("·", " ").strip()
    if not any(x.name == family.name and len(x.sorts) == len(family.sorts) and x.sorts != family.sorts for x in others):
        return name
    return f"{name}[{', '.join(sort for sort in family.sorts if not sort.startswith('dimension'))}]"


def parameters(key: Key, value: Number, matters: bool = True, others: Collection[Family] = ()) -> Iterator[Parameter]:
    family, args = key.family, tuple(x for x in key.args if isinstance(x, int))
    name, listed = _name(family, others), ",".join(map(str, args))
    if reals := [number_text(x) for x in key.args if not isinstance(x, int)]:
        name += f"({','.join(reals)})"  # arguments are whole numbers, so f(1/2) is a symbol of its own
    # Only parameters of the usual shape are drawn in a state diagram.
    role: Role = family.role if set(family.sorts) <= {"state", "action"} and len(family.sorts) <= 3 else "other"
    if family.domain == "distribution":
        for place, share in enumerate(value):
            label = f"{name}({place}|{listed})" if args else f"{name}({place})"
            yield Parameter(label, name, role, (*args, place), str(share), matters, 1, is_probability=True)
    elif family.domain in MATRIX_DOMAINS:
        rows = "; ".join(", ".join(map(str, row)) for row in value)
        yield Parameter(f"{name}({listed})" if args else name, name, "other", args, f"[{rows}]", matters)
    elif family.domain == "choice":
        yield Parameter(f"{name}({listed})", name, "other", args, str(value), matters)
    elif family.sorts == ("outcome",):
        yield Parameter(f"{name}[outcome {listed}]", name, "other", args, str(value), matters)
    else:
        axes = name.startswith("value") or sum(sort.startswith("dimension") for sort in family.sorts)
        yield Parameter(f"{name}({listed})" if args else name, name, role, args, str(value), matters, int(axes))


def _is_of_an_mdp(witness: Witness) -> bool:
    families = {key.family for key in witness.point.values}
    is_apart = all(x.role == "other" and "action" not in x.sorts for x in families) and not witness.point.path
    has_sets = witness.point.shape.sets or any(x.domain == "distribution" for x in families)
    return not (is_apart and has_sets)


def counterexample(witness: Witness, idle: frozenset[Key] = frozenset()) -> Counterexample:
    """`idle` holds the parameters that make no difference to the two values."""
    point = witness.point
    roles = ("discount", "start", "transition", "policy", "reward", "other")
    keys = sorted(point.values, key=lambda key: (roles.index(key.family.role), key.family, key.args))
    variables = {var.name: str(value) for var, value in point.integers.items()}
    variables |= {name: str(value) for name, value in witness.elements.items()}
    for (sort, time), value in sorted(
        point.path.items(), key=lambda item: (item[0][1], list(LETTERS).index(item[0][0]))
    ):
        variables[f"{LETTERS[sort]}_{time}"] = str(value)
    if witness.endless:
        variables["repeats from time"] = str(point.settles)
    families = {key.family for key in keys}
    listed = tuple(x for key in keys for x in parameters(key, point.values[key], key not in idle, families))
    return Counterexample(
        point.shape.states,
        point.shape.actions,
        number_text(witness.left),
        number_text(witness.right),
        listed,
        variables,
        dict(point.shape.sets),
        has_mdp=_is_of_an_mdp(witness),
    )
