"""Breed batches of float models for the ratio of a claim's sides, and hand the kernel those that seem to break it."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from math import frexp

import numpy as np
from flint import fmpq

from symcheck.core import terms as t
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.evaluate import SIGNS
from symcheck.kernel.numbers import ZERO, Number
from symcheck.kernel.points import Point
from symcheck.kernel.tables import spread
from symcheck.kernel.trials import Trial
from symcheck.search.genes import Gene, Genes, Layout
from symcheck.search.meeting import gaps_of
from symcheck.search.tape import Array, Tape

MODELS = 384
PARENTS = 6  # of each island
MOST_TERMS = 5
LARGEST_GENE = 14
NOISE = 1e-9  # of the sizes of the terms
TOLERANCE = 1e-12  # of a hypothesis
JITTER = 1e-9
MOST_SUSPECTS = 3
PATIENCE = 5  # generations without progress
# The significant bits of each number, and the size below which it is 0. The simplest model is tried first.
ROUNDINGS = ((2, 1e-2), (6, 1e-4), (14, 0), (40, 0))
VALUES: dict[Gene, Callable[[Array], Array]] = {
    Gene.REAL: lambda x: np.sinh(x / 2),
    Gene.WEIGHT: np.exp,
    Gene.DISTANCE: lambda x: np.maximum(np.exp(x) - np.exp(-4), 0),
    Gene.SHARE: lambda x: 1 / (1 + np.exp(-x)),
    Gene.POSITION: lambda x: np.clip(0.5 + x / 4, 0, 1),
}


def _rounded(x: float, bits: int, least: float = 0) -> Number:
    if abs(x) <= least:
        return ZERO
    fraction, exponent = frexp(x)
    return fmpq(round(fraction * 2**bits), 2**bits) * fmpq(2) ** exponent


class Population:
    """Islands of models. Each measures the gap between the sides against another term of the claim."""

    def __init__(self, analysis: Analysis, layout: Layout, point: Point, seed: int) -> None:
        self.analysis, self.layout, self.random = analysis, layout._replace(seed=seed), np.random.default_rng(seed)
        self.tape, self.places = Tape(), dict[tuple[Gene, Hashable], range]()
        self.kinds: list[Gene] = []
        self.inputs = {gene: self.tape.input() for gene in Gene}
        trial = Trial(analysis, point, Genes(self.layout, self._nodes))
        left, right = trial.sides(point.integers)
        claim, self.relation = analysis.claim, analysis.claim.relation
        terms = [x for side in (claim.left, claim.right) for x in (side.terms if isinstance(side, t.Add) else (side,))]
        terms = [x for x in terms if x.parameters] if 2 < len(terms) <= MOST_TERMS else []
        tables = [
            left,
            right,
            trial.made(point.integers),
            *(trial.evaluator.table(x, dict(point.integers)) for x in terms),
        ]
        entries = dict.fromkeys(zip(*(map(self.tape.node, spread(x, left.axes)) for x in tables), strict=True))
        self.outputs = [self.tape.stacked(list(column)) for column in zip(*entries, strict=True)]
        hypotheses = [(x.relation, x.value) for x in gaps_of(trial, point.integers, with_instances=False)]
        signs = {"<": (-1,), ">": (1,), "=": (1, -1), "!": ()}
        self.slacks = list(
            {self.tape.node(x * sign): None for relation, x in hypotheses for sign in signs[relation[0]]}
        )
        self.work = 300 + 10 * len(self.kinds) + self.tape.keep_only([*self.outputs, *self.slacks])
        self.point = Point(
            point.shape, point.integers, path=dict(trial.model.path) | trial.walked, settles=point.settles
        )
        self.rows = {gene: np.flatnonzero([x is gene for x in self.kinds]) for gene in set(self.kinds)}
        self.islands = 3 + len(terms)
        self.size = MODELS // self.islands
        scales = self.random.choice((0.5, 2, 4, 8), self.islands * self.size)
        self.genes = self.random.standard_normal((len(self.kinds), len(scales))) * scales
        self.meets_hypotheses = False
        self.floor = TOLERANCE  # of the gap. It rises when rounding errors have passed for a counterexample
        self.progress: list[Array] = []  # the best score of each island in each generation

    def _nodes(self, gene: Gene, name: Hashable, count: int) -> list[Number]:
        start = self.kinds.count(gene)
        if (gene, name) not in self.places:
            self.places[gene, name] = range(start, start + count)
            self.kinds += [gene] * count
        return [self.tape.row(self.inputs[gene], place) for place in self.places[gene, name]]

    def _exact(
        self, model: dict[Gene, Array], bits: int, least: float, gene: Gene, name: Hashable, count: int
    ) -> list[Number]:
        values = (
            [float(x) for x in model[gene][self.places[gene, name]]] if (gene, name) in self.places else [0.5] * count
        )
        if gene is Gene.SHARE:
            return [_rounded(x, bits) if x < 0.5 else 1 - _rounded(1 - x, bits) for x in values]
        scale = max(values) if gene is Gene.WEIGHT and count > 1 else 1
        return [_rounded(x / scale, bits, 0 if gene is Gene.WEIGHT and count == 1 else least) for x in values]

    def _scores(self) -> tuple[Array, Array]:
        """Return the score of each model on its island, and by how much it seems to break the claim."""
        values, width = self.tape.values, self.genes.shape[1]
        for gene, rows in self.rows.items():
            values[self.inputs[gene].place] = VALUES[gene](self.genes[rows])
        self.tape.replay()
        left, right, made, *terms = (np.broadcast_to(x := values[node.place], (len(x), width)) for node in self.outputs)
        sides = abs(left) + abs(right) + self.floor
        gap = abs(left - right) if self.relation == "=" else (left - right) * (1 if self.relation[0] == "<" else -1)
        gap = np.where(
            (made > 0) & np.isfinite(gap), gap - self.floor - NOISE * (sides + sum(map(abs, terms))), -np.inf
        )
        scores, shortfall = np.empty(width), np.zeros(width)
        for island, scale in enumerate((sides, sides, 1 + sides / 100, *(abs(x) + self.floor for x in terms))):
            own = slice(island * self.size, (island + 1) * self.size)
            scores[own] = np.arctan((gap[:, own] / scale[:, own]).max(0))
        for node in self.slacks:
            shortfall += np.maximum(-values[node.place] - TOLERANCE, 0)
        scores = np.nan_to_num(np.where(shortfall == 0, scores, -2 - np.arctan(shortfall)), nan=-9)
        return scores, np.nan_to_num(np.where(shortfall == 0, (gap / sides).max(0), -9), nan=-9)

    def _breed(self, scores: Array) -> None:
        """The best of an island stay. The others are their children, some or all of whose genes have moved."""
        random, (count, width) = self.random, self.genes.shape
        best = (
            np.argsort(-scores.reshape(self.islands, -1), kind="stable")[:, :PARENTS]
            + self.size * np.arange(self.islands)[:, None]
        )
        self.progress.append(scores[best[:, 0]])
        island = np.arange(width) // self.size
        parent, one, other = (self.genes[:, best[island, x]] for x in random.integers(PARENTS, size=(3, width)))
        chance, step, stretch, lean = random.random((4, width))
        moves = (random.random((count, width)) < np.maximum(chance**3, 1.5 / count)) * 8 * 40**-step
        children = parent * np.where(stretch < 0.15, 1 + 5 * stretch, 1) + (one - other) * lean * (lean > 0.5)
        children += moves * random.standard_normal((count, width))
        children.reshape(count, self.islands, -1)[:, :, :PARENTS] = self.genes[:, best]
        self.genes = children.clip(-LARGEST_GENE, LARGEST_GENE)

    def _trials(self, member: int) -> Iterator[Trial]:
        model = {gene: VALUES[gene](self.genes[rows, member]) for gene, rows in self.rows.items()}
        has_zeros = not (self.analysis.general or self.analysis.sampled)
        for bits, least in ROUNDINGS:
            least *= has_zeros
            yield Trial(
                self.analysis, self.point, Genes(self.layout, partial(self._exact, model, bits, least), bool(least))
            )

    def _is_rounding_error(self, member: int) -> bool:
        """A true gap survives a change in the last digits of a model. This costs far less than an exact evaluation."""
        genes = self.genes
        self.genes = genes[:, [member]] + JITTER * np.sin(np.arange(genes.size)).reshape(genes.shape)
        with np.errstate(all="ignore"):
            excess = self._scores()[1]
        self.genes = genes
        return bool(((excess > -9) & (excess <= 0)).mean() > 0.1)

    def _is_promising(self, generations_left: int) -> bool:
        """Whether some island, at its recent pace, may yet reach a counterexample."""
        if len(self.progress) <= PATIENCE:
            return True
        now, gain = self.progress[-1], self.progress[-1] - self.progress[-1 - PATIENCE]
        return bool(((gain * generations_left > -now) & (now < -1e-5)).any())

    def suspects(self, generations: int) -> Iterator[Trial]:
        """Yield exact models near those that seem to break the claim, or to leave a strict one no room."""
        suspects = 0
        for generation in range(generations):
            with np.errstate(all="ignore"):
                scores, excess = self._scores()
            worst, is_last = (
                int(excess.argmax()),
                generation == generations - 1 or not self._is_promising(generations - generation),
            )
            if is_last and 0 not in SIGNS[self.relation]:
                # The third island measures the plain gap, which also closes where both sides vanish.
                yield from self._trials(2 * self.size + int(scores[2 * self.size : 3 * self.size].argmax()))
            if excess[worst] > 0 or (is_last and 0 not in SIGNS[self.relation]):
                is_noise = self.layout.kinds and 0 in SIGNS[self.relation] and self._is_rounding_error(worst)
                yield from () if is_noise else self._trials(worst)
                suspects, self.floor = suspects + 1, self.floor * 10_000
                self.progress.clear()
            self.meets_hypotheses |= bool(excess[worst] > -9)
            if is_last or suspects == MOST_SUSPECTS:
                return
            self._breed(scores)
