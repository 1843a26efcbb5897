"""The MDP's symbols and operators, for writing formulas in Python."""

from symcheck.api import spelling
from symcheck.api.formulas import Formula, Operand, latex

V, Q, A, J, G, P, d, r, s, a, t = map(Formula, "VQAJGPdrsat")
s_next, a_next, pi_tilde = map(Formula, ("s'", "a'", r"\tilde\pi"))
gamma, lam, mu, pi = map(Formula, (r"\gamma", r"\lambda", r"\mu", r"\pi"))


def Sum(index: Operand, body: Operand, low: "Operand | None" = None, high: Operand = r"\infty") -> Formula:
    """Sum over all states or actions, or over the integers from `low`."""
    return Formula(spelling.over(r"\sum", latex(index), latex(body), None if low is None else latex(low), latex(high)))


def Max(index: Operand, body: Operand) -> Formula:
    return Formula(spelling.over(r"\max", latex(index), latex(body)))


def E(law: Operand, body: Operand, given: "Operand | None" = None) -> Formula:
    r"""Take the expectation under a policy, or under a law such as `s \sim \mu`."""
    inside = latex(body if given is None else Formula(body) | given)
    return Formula(rf"\mathbb{{E}}_{{{latex(law)}}}\left[{inside}\right]")
