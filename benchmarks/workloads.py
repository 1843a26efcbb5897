"""Generated inputs for the speed benchmark. Every step is distinct, so that no cache can stand in for the work."""

import tomllib
from pathlib import Path

PROOF = Path(__file__).parent.parent / "examples" / "performance-difference" / "exercise.toml"
LEMMA = r"""$$V(\tilde\pi) - V(\pi) = \mathbb{E}_{\tau \sim \tilde\pi}
\left[\sum_{t=0}^\infty \gamma^t A^\pi(s_t, a_t)\right]$$
"""
# K stands for a number that differs from step to step.
STEPS = (
    r"K V^\pi(s) = \sum_a K \pi(a|s) \left(r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')\right)",
    r"Q^\pi(s,a) + K = \mathbb{E}_\pi[r_t + \gamma V^\pi(s_{t+1}) + K \mid s_t = s, a_t = a]",
    r"K V(\pi) = \sum_s d^\pi_\mu(s) \sum_a \pi(a|s) r(s,a) \cdot K",
    r"V(\pi') - V(\pi) + K = K + \mathbb{E}_{\tau \sim \pi'}\left[\sum_{t=0}^\infty \gamma^t A^\pi(s_t,a_t)\right]",
    r"\mathbb{E}_{a \sim \pi_\theta(\cdot|s)}[K \nabla_\theta \log \pi_\theta(a|s)] = 0",
)


def notes(first: int, count: int) -> str:
    steps = (STEPS[number % len(STEPS)].replace("K", str(number + 2)) for number in range(first, first + count))
    return "".join(f"Some words on the next step.\n\n$${step}$$\n\n" for step in steps)


def write_book(folder: Path, steps: int, per_chapter: int = 100) -> Path:
    folder.mkdir()
    for first in range(0, steps, per_chapter):
        (folder / f"chapter-{first}.tex").write_text("\\chapter{More}\n" + notes(first, per_chapter), "utf-8")
    chapters = "".join(f"\\include{{chapter-{first}}}\n" for first in range(0, steps, per_chapter))
    (folder / "main.tex").write_text(f"\\documentclass{{book}}\n\\begin{{document}}\n{chapters}\\end{{document}}\n")
    return folder / "main.tex"


def write_submissions(folder: Path, count: int) -> Path:
    """Write proofs that each have one line of their own; every third has a sign error too."""
    lines = tomllib.loads(PROOF.read_text("utf-8"))["lines"]
    folder.mkdir()
    for number in range(count):
        own = [*lines[:3], lines[2] + f" + {number + 2} - {number + 2}", *lines[3:]]
        if number % 3 == 0:
            own[4] = own[4].replace(" - ", " + ")
        (folder / f"proof-{number}.md").write_text("$$" + " \\\\\n".join(own) + "$$\n", "utf-8")
    return folder


def definitions(count: int) -> str:
    return "".join(f"$$f_{{{n}}}(s) := V^\\pi(s) + {n}$$\n\n" for n in range(count))


def hypotheses(count: int) -> str:
    """All of them stay in scope, and each step needs one."""
    return "".join(f"Suppose $c_{{{n}}} > {n}$. Then\n\n$$2 c_{{{n}}} \\ge {2 * n}$$\n\n" for n in range(count))


def scopes(count: int) -> str:
    step = "Suppose $|r(s,a)| \\le K$. Then\n\n$$|V^\\pi(s)| \\le \\frac{K}{1-\\gamma}$$\n\n"
    return "".join(f"## Section {n}\n\n{step.replace('K', str(n + 1))}" for n in range(count))
