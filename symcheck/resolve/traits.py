"""What one step shows as a whole, and each of its symbols must agree with: that its rewards are random, say.

A reader notes a trait where it sees it, and asks for it where it matters. A trait that `lasts` goes into the symbol
table, with its line. One that has words is printed by `symcheck explain`.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from symcheck.core.terms import Sort, Term, Var
from symcheck.syntax.tree import Node

V = TypeVar("V")


class TraitKind(Generic[V]):
    """A trait that each of several subjects can have. Its values are of the type V."""

    def __init__(self, symbol: str = "", words: str = "", lasts: bool = False) -> None:
        self.symbol, self.words, self.lasts = symbol, words, lasts
        self.of: Callable[..., Trait[V]] = lru_cache(maxsize=512)(lambda subject=None: Trait(self, subject))


class Trait(NamedTuple, Generic[V]):
    kind: TraitKind[V]
    subject: Hashable

    @property
    def symbol(self) -> str:
        return self.kind.symbol.format(self.subject)

    @property
    def words(self) -> str:
        return self.kind.words


Traits = dict[Trait[Any], tuple[Any, ...]]

# Variables and shapes
SORT = TraitKind[Sort]()  # of a letter
LETTERS = TraitKind[str]()  # with which the trajectory's variables of a sort are written
HORIZONS = TraitKind[str]().of()
OUTER_SLOTS = TraitKind[tuple[Sort, Term]]().of()  # the trajectory's variables outside all expectations
VECTOR = TraitKind[bool]("{}", "a vector, as it is used as one")
VECTORS = TraitKind[Literal["values", "rewards", "kernel", "any"]]().of()
PAIRS = TraitKind[bool]("vectors", "are over state-action pairs").of()
NAMED_ELEMENTS = TraitKind[bool]().of()
NO_CHOICE = TraitKind[bool]("P", "a chain without actions").of()
EVENTS = TraitKind[str]().of()
NUMBERED_EVENTS = TraitKind[str]().of()
PROPORTIONAL = TraitKind[bool]().of()
UNKNOWNS = TraitKind[str]().of()
FACTOR = TraitKind[bool]()  # of a symbol that stands somewhere with no bracket after it
DEPENDS_ON = TraitKind[Node]()  # the indices around a symbol that has no meaning
INDICES_AROUND = TraitKind[frozenset[Node]]()  # each occurrence of such a symbol
TERMS_OF = TraitKind[Term]()  # the indices at which a recurrence is used
SHAPE = TraitKind[tuple[Var, ...]]()  # of a recurrence

WANTED = TraitKind[Sort]()  # by the places in which a letter without a sort of its own stands
ARRAY = TraitKind[tuple[Sort, ...]]()  # the shape that an undeclared symbol is used with
ARGUMENT_SORTS = TraitKind[tuple[Sort, ...]]()  # of an undeclared function
COUNTS = TraitKind[Sort]()  # of a letter, as the K of a sum over the arms 1 to K
NAMED_SETS = TraitKind[str]()  # of a sort

# Laws over other sets
# Of a law: its parameter, targets and conditions
APPLICATIONS = TraitKind[tuple[str, tuple[str, ...], tuple[str, ...]]]()
# Of a law, some of whose factors are written without it
SHARED_PARAMETER = TraitKind[tuple[str, frozenset[str | None]]]()
MIXED = TraitKind[bool]()  # of a law that takes states beside other variables
ROLE_SORT = TraitKind[Sort]()  # of a law's variable
REPEATED = TraitKind[bool]()  # of a letter that one law takes twice
RANDOM = TraitKind[bool]("{}", "a random variable")
VALUE_OF = TraitKind[str]()  # the random variable that a letter is compared with
RANDOM_VARIABLES = TraitKind[bool]().of()
TOKENS = TraitKind[str]().of()  # the letter of the tokens of a response
POSITIONS = TraitKind[str]().of()  # the letters that count them
INDEXED = TraitKind[bool]()  # of a letter whose subscript counts samples
ARMS = TraitKind[bool]("r", "the mean reward depends on the arm alone").of()

# Policies and their parameters
POLICIES = TraitKind[str]().of()
POLICY = TraitKind[bool]()  # of a letter that is used as one
DETERMINISTIC = TraitKind[bool]("{}", "deterministic, as it is used as an action")
STAGED = TraitKind[bool]("{}", "may change with the stage")
STATELESS = TraitKind[bool]("{}", "a distribution over actions, with no state")
THETA = TraitKind[bool]()  # of a letter that parametrises a policy
THETAS = TraitKind[str]().of()
APPROXIMATORS = TraitKind[str]().of()  # the parameters of other functions
GRADIENTS = TraitKind[str]().of()  # the parameters that they are taken with respect to
DIFFERENTIATED = TraitKind[bool]()  # of a symbol that a derivative is taken by
EXPLICIT = TraitKind[bool]()  # of a parameter that the step computes with
BARE_GRADIENT = TraitKind[bool]().of()
MOVING = TraitKind[bool]().of()  # something under a gradient depends on its variable

# Rewards and trajectories
COSTS = TraitKind[bool]().of()
REWARDS = TraitKind[bool]().of()
VALUES = TraitKind[bool]().of()  # a quantity is built from whichever of the two the step has
REWARD_ARGUMENTS = TraitKind[int]()
OUTCOMES = TraitKind[bool]("r", "rewards are random").of()
PLAIN_KERNEL = TraitKind[bool]().of()  # the kernel is written without a parameter
RETURNS = TraitKind[bool]().of()
STAGE_VALUES = TraitKind[bool]().of()
FINITE_OBJECTIVE = TraitKind[bool]().of()
VISIT_COUNTS = TraitKind[bool]().of()  # η(s), whose normalised form is μ(s)
STARTS = TraitKind[str]().of()
DRAWS_PAIRS = TraitKind[bool]()
ENDLESS = TraitKind[bool]().of()
TRAJECTORY_LAW = TraitKind[bool]().of()
SAMPLES = TraitKind[bool]().of()

# What later steps inherit
SECOND_KERNEL = TraitKind[bool]("P{}", "a second kernel, which the values with its accent use", lasts=True)
SECOND_REWARD = TraitKind[bool]("r{}", "a second reward, which the values with its accent use", lasts=True)
START = TraitKind[bool]("{}", "a start distribution", lasts=True)
RANDOM_REWARDS = TraitKind[bool]("r", "rewards are random, with the mean r(s,a)", lasts=True).of()
MEAN_STATE_REWARD = TraitKind[bool]("r(s)", "the policy's mean of r(s,a)", lasts=True).of()
SMALL_REWARDS = TraitKind[bool]("r", "the letter of rewards, so that R_t may be a return", lasts=True).of()
VISITATION = TraitKind[bool](
    "d", "the letter of the visitation, so that μ and ρ are start distributions", lasts=True
).of()
STAGES = TraitKind[bool]("V_h", "the index of a value is a stage of a finite horizon", lasts=True).of()
PARAMETRISED = TraitKind[bool]("π_θ", "the subject of gradients, so that π may be short for it", lasts=True).of()
BASELINE = TraitKind[bool]("b", "a baseline: any function of its arguments", lasts=True).of()
HISTORY = TraitKind[bool]("h_t", "the history up to time t", lasts=True).of()
JOINT = TraitKind[bool]("{}", "a joint law, with its marginals and conditionals", lasts=True)
WHOLE_SET = TraitKind[bool]("{}", "all the values of its variable", lasts=True)
INTEGRAL = TraitKind[bool]("∫", "a sum over a finite set", lasts=True).of()
BANDIT = TraitKind[bool]("μ_a", "the mean reward of an arm", lasts=True).of()
ERGODIC = TraitKind[bool]("P_π", "a chain that mixes", lasts=True).of()
