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


class Kind(Generic[V]):
    """A trait that each of several subjects can have. Its values are of the type V."""

    def __init__(self, symbol: str = "", words: str = "", lasts: bool = False) -> None:
        self.symbol, self.words, self.lasts = symbol, words, lasts
        self.of: Callable[..., Trait[V]] = lru_cache(maxsize=512)(lambda subject=None: Trait(self, subject))


class Trait(NamedTuple, Generic[V]):
    kind: Kind[V]
    subject: Hashable

    @property
    def symbol(self) -> str:
        return self.kind.symbol.format(self.subject)

    @property
    def words(self) -> str:
        return self.kind.words


Traits = dict[Trait[Any], tuple[Any, ...]]

# Variables and shapes
SORT = Kind[Sort]()  # of a letter
LETTERS = Kind[str]()  # with which the trajectory's variables of a sort are written
HORIZONS = Kind[str]().of()
OUTER_SLOTS = Kind[tuple[Sort, Term]]().of()  # the trajectory's variables outside all expectations
VECTOR = Kind[bool]("{}", "a vector, as it is used as one")
VECTORS = Kind[Literal["values", "rewards", "kernel", "any"]]().of()
PAIRS = Kind[bool]("vectors", "are over state-action pairs").of()
NAMED_ELEMENTS = Kind[bool]().of()
NO_CHOICE = Kind[bool]("P", "a chain without actions").of()
EVENTS = Kind[str]().of()
NUMBERED_EVENTS = Kind[str]().of()
PROPORTIONAL = Kind[bool]().of()
UNKNOWNS = Kind[str]().of()
FACTOR = Kind[bool]()  # of a symbol that stands somewhere with no bracket after it
DEPENDS_ON = Kind[Node]()  # the indices around a symbol that has no meaning
INDICES_AROUND = Kind[frozenset[Node]]()  # each occurrence of such a symbol
TERMS_OF = Kind[Term]()  # the indices at which a recurrence is used
SHAPE = Kind[tuple[Var, ...]]()  # of a recurrence

WANTED = Kind[Sort]()  # by the places in which a letter without a sort of its own stands
ARRAY = Kind[tuple[Sort, ...]]()  # the shape that an undeclared symbol is used with
ARGUMENT_SORTS = Kind[tuple[Sort, ...]]()  # of an undeclared function
COUNTS = Kind[Sort]()  # of a letter, as the K of a sum over the arms 1 to K
NAMED_SETS = Kind[str]()  # of a sort

# Laws over other sets
APPLICATIONS = Kind[tuple[str, tuple[str, ...], tuple[str, ...]]]()  # of a law: its parameter, targets and conditions
SHARED_PARAMETER = Kind[tuple[str, frozenset[str | None]]]()  # of a law, some of whose factors are written without it
MIXED = Kind[bool]()  # of a law that takes states beside other variables
ROLE_SORT = Kind[Sort]()  # of a law's variable
REPEATED = Kind[bool]()  # of a letter that one law takes twice
RANDOM = Kind[bool]("{}", "a random variable")
VALUE_OF = Kind[str]()  # the random variable that a letter is compared with
RANDOM_VARIABLES = Kind[bool]().of()
TOKENS = Kind[str]().of()  # the letter of the tokens of a response
POSITIONS = Kind[str]().of()  # the letters that count them
INDEXED = Kind[bool]()  # of a letter whose subscript counts samples
ARMS = Kind[bool]("r", "the mean reward depends on the arm alone").of()

# Policies and their parameters
POLICIES = Kind[str]().of()
POLICY = Kind[bool]()  # of a letter that is used as one
DETERMINISTIC = Kind[bool]("{}", "deterministic, as it is used as an action")
STAGED = Kind[bool]("{}", "may change with the stage")
STATELESS = Kind[bool]("{}", "a distribution over actions, with no state")
THETA = Kind[bool]()  # of a letter that parametrises a policy
THETAS = Kind[str]().of()
APPROXIMATORS = Kind[str]().of()  # the parameters of other functions
GRADIENTS = Kind[str]().of()  # the parameters that they are taken with respect to
DIFFERENTIATED = Kind[bool]()  # of a symbol that a derivative is taken by
EXPLICIT = Kind[bool]()  # of a parameter that the step computes with
BARE_GRADIENT = Kind[bool]().of()
MOVING = Kind[bool]().of()  # something under a gradient depends on its variable

# Rewards and trajectories
COSTS = Kind[bool]().of()
REWARDS = Kind[bool]().of()
VALUES = Kind[bool]().of()  # a quantity is built from whichever of the two the step has
REWARD_ARGUMENTS = Kind[int]()
OUTCOMES = Kind[bool]("r", "rewards are random").of()
PLAIN_KERNEL = Kind[bool]().of()  # the kernel is written without a parameter
RETURNS = Kind[bool]().of()
STAGE_VALUES = Kind[bool]().of()
FINITE_OBJECTIVE = Kind[bool]().of()
VISIT_COUNTS = Kind[bool]().of()  # η(s), whose normalised form is μ(s)
STARTS = Kind[str]().of()
DRAWS_PAIRS = Kind[bool]()
ENDLESS = Kind[bool]().of()
TRAJECTORY_LAW = Kind[bool]().of()
SAMPLES = Kind[bool]().of()

# What later steps inherit
SECOND_KERNEL = Kind[bool]("P{}", "a second kernel, which the values with its accent use", lasts=True)
SECOND_REWARD = Kind[bool]("r{}", "a second reward, which the values with its accent use", lasts=True)
START = Kind[bool]("{}", "a start distribution", lasts=True)
RANDOM_REWARDS = Kind[bool]("r", "rewards are random, with the mean r(s,a)", lasts=True).of()
MEAN_STATE_REWARD = Kind[bool]("r(s)", "the policy's mean of r(s,a)", lasts=True).of()
SMALL_REWARDS = Kind[bool]("r", "the letter of rewards, so that R_t may be a return", lasts=True).of()
VISITATION = Kind[bool]("d", "the letter of the visitation, so that μ and ρ are start distributions", lasts=True).of()
STAGES = Kind[bool]("V_h", "the index of a value is a stage of a finite horizon", lasts=True).of()
PARAMETRISED = Kind[bool]("π_θ", "the subject of gradients, so that π may be short for it", lasts=True).of()
BASELINE = Kind[bool]("b", "a baseline: any function of its arguments", lasts=True).of()
HISTORY = Kind[bool]("h_t", "the history up to time t", lasts=True).of()
JOINT = Kind[bool]("{}", "a joint law, with its marginals and conditionals", lasts=True)
WHOLE_SET = Kind[bool]("{}", "all the values of its variable", lasts=True)
INTEGRAL = Kind[bool]("∫", "a sum over a finite set", lasts=True).of()
BANDIT = Kind[bool]("μ_a", "the mean reward of an arm", lasts=True).of()
ERGODIC = Kind[bool]("P_π", "a chain that mixes", lasts=True).of()
