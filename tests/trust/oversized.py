"""Steps that are far past a limit. Each stands between two true steps, which must still be checked."""

from itertools import pairwise, product
from string import ascii_lowercase

TRUE_STEP = r"$$V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a)$$"
NAMES = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)]


def display(formula):
    return f"$${formula}$$"


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def states(count):
    return ["s" + "'" * primes for primes in range(count)]


def doubling_macros(count):
    rows = [rf"\def\m{name}{{\m{earlier}+\m{earlier}}}" for earlier, name in pairwise(NAMES[:count])]
    return "\n".join([r"\def\maa{1}", *rows, "", display(rf"\m{NAMES[count - 1]} = 1")])


def growing_definitions(count, body):
    rows = [display(f"w_{{{i + 1}}} := " + body.replace("x", f"w_{{{i}}}")) for i in range(count)]
    return "\n\n".join([display(r"w_{0} := 1 + \gamma"), *rows, display(f"w_{{{count}}} = 1")])


def nested_integer_sums(depth):
    sums = "".join(rf"\sum_{{k_{{{i}}}=0}}^{{3}}" for i in range(depth))
    return sums + r"\gamma^{" + "+".join(f"k_{{{i}}}" for i in range(depth)) + "}"


def nested_series(depth):
    return "".join(rf"\sum_{{{inner}={outer}}}^\infty \gamma^{inner}" for outer, inner in pairwise("0ijklmnht"[:depth]))


def linked_states(count):
    return "(" + "+".join(rf"V^\pi({state})" for state in states(count)) + ")^2"


FORMULAS = {
    "20,000 nested brackets": nested("(", "1", ")", 20_000) + " = 1",
    "20,000 nested braces": nested("{", "1", "}", 20_000) + " = 1",
    "20,000 open brackets": "1 = " + "(" * 20_000,
    "20,000 nested bars": nested(r"\left|", r"\gamma", r"\right|", 20_000) + " = 1",
    "5,000 nested fractions": nested(r"\frac{1}{", "2", "}", 5_000) + " = 1",
    "5,000 nested subscripts": nested("x_{", "1", "}", 5_000) + " = 1",
    "5,000 nested accents": nested(r"\hat{", "x", "}", 5_000) + " = 1",
    "40 nested expectations": nested(r"\mathbb{E}_\pi[r(s_0,a_0) + ", "1", "]", 40) + " = 1",
    "40 nested gradients": nested(r"\nabla_\theta ", r"\pi_\theta(a|s)", "", 40) + " = 0",
    "20,000 factors": r"\gamma " * 20_000 + "= 1",
    "100,000 terms": "+".join([r"\gamma"] * 100_000) + " = 1",
    "20,000 signs": "-" * 20_000 + "1 = 1",
    "20,000 primes": r"V^\pi(s" + "'" * 20_000 + ") = 0",
    "a tower of nines": "9^{9^{9^9}} = 1",
    "a tower as a bound": r"\sum_{t=0}^{9^{9^9}} \gamma^t = 1",
    "a huge power of γ": r"\gamma^{1000000000000} = 0",
    "a huge power of one": r"(\gamma + 1 - \gamma)^{1000000000000} = 1",
    "a huge power of a sum": r"(V^\pi(s) + r(s,a))^{2000} = (r(s,a) + V^\pi(s))^{2000}",
    "a huge power of a logarithm": r"(\log \gamma)^{10^{4000}} = 1",
    "a huge power of a series": r"\left(\sum_{t=0}^\infty \gamma^t r_t\right)^{100000} = 1",
    "a huge power of an index": r"\sum_{t=0}^\infty t^{40} \gamma^t = 1",
    "a huge power of a matrix": r"P_\pi^{1000000000000} = P_\pi",
    "a huge power of an operator": r"T^{1000000000000} V^* = V^*",
    "a tower of exponentials": nested(r"\exp(", "9", ")", 6) + " = 1",
    "a huge root": r"\sqrt[1000000000000]{2} = 1",
    "100,000 digits": "9" * 100_000 + " = 1",
    "100,000 decimals": "0." + "9" * 100_000 + " = 1",
    "a result of 30,000 digits": "10^{30000} = 1",
    "a huge factorial": "1000000000! = 1",
    "a huge binomial": r"\binom{1000000000}{500000000} = 1",
    "a sum to 10^12": r"\sum_{t=0}^{10^{12}} \gamma^t = 1",
    "a sum to 1000000000000": r"\sum_{t=0}^{1000000000000} \gamma^t = 1",
    "an ellipsis to 1000000000000": r"1 + 2 + \dots + 1000000000000 = 1",
    "a series from 1000000000000": r"\sum_{t=1000000000000}^\infty \gamma^t r_t = 1",
    "a far time": r"\mathbb{E}_\pi[r(s_{1000000000000}, a_{1000000000000})] = 0",
    "a far stage": r"V^\pi_{1000000000000}(s) = 0",
    "a long trajectory": r"p(s_0, a_0, \dots, s_{1000000000}, a_{1000000000}) = 1",
    "three long sums": r"\sum_{i=0}^{4000} \sum_{j=0}^{4000} \sum_{k=0}^{4000} i j k = 1",
    "60 nested sums over integers": nested_integer_sums(60) + " = 1",
    "60 nested sums over states": "".join(rf"\sum_{{{state}}}" for state in states(60)) + linked_states(60) + " = 1",
    "60 sums over one index": r"\sum_{t=0}^{T}" * 60 + "t = 1",
    "8 nested series": r"\mathbb{E}_\pi\left[" + nested_series(9) + r"r_i r_j r_k r_l r_m r_n r_h r_t\right] = 1",
    "60 free states": linked_states(60) + " = 1",
    "60 free integers": "+".join(rf"\gamma^{{k_{{{i}}}}}" for i in range(60)) + r" \le 60",
    "a maximum along a trajectory": r"\mathbb{E}_\pi[\max_{0 \le t \le 60} r(s_t,a_t)] = 0",
    "a product of 40 sums": r"\mathbb{E}_\pi\left[\prod_{t=0}^{40} (r_t + r_{t+20} + r_0)\right] = 0",
    "5 nested maxima over policies": r"\max_{\pi_1}\max_{\pi_2}\max_{\pi_3}\max_{\pi_4}\max_{\pi_5} "
    r"(V(\pi_1) + V(\pi_2) + V(\pi_3) + V(\pi_4) + V(\pi_5)) = 5 \max_\pi V(\pi)",
    "30 nested operators": nested("T(", "V^*", ")", 30) + " = V^*",
    "5,000 ellipses": r"r_1 + \dots + " * 5_000 + "r_T = 0",
}
NOTES = {name: display(formula) for name, formula in FORMULAS.items()} | {
    "a macro that calls itself": "\\def\\again{\\again\\again}\n\n" + display(r"\again = 1"),
    "60 doubling macros": doubling_macros(60),
    "60 doubling definitions": growing_definitions(60, r"x + \gamma x"),
    "60 squaring definitions": growing_definitions(60, r"x \cdot x"),
    "a recurrence at 1000000000": "\n\n".join(
        map(display, ["w_0 := 1", r"w_{k+1} := \gamma w_k + 1", "w_{1000000000} = 1"])
    ),
    "a recurrence that runs away": "\n\n".join(map(display, ["w_k := w_{k+1} + w_{k+2}", "w_0 = 1"])),
    "definitions in a circle": "$f(s) := g(s)$, $g(s) := f(s)$\n\n" + display("f(s) = 1"),
}


def between_true_steps(name):
    return "\n\n".join([TRUE_STEP, NOTES[name], TRUE_STEP]) + "\n"
