"""The table of built-in symbols. `symcheck notation` and the reference page are made from it."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from symcheck.core.build import equal, mul
from symcheck.core.terms import NEXT, STATE, Fn
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import PolicyLetter
from symcheck.resolve.formulas import (
    bandits,
    distributions,
    functions,
    laws,
    policies,
    probabilities,
    random_variables,
    responses,
    rewards,
    values,
)
from symcheck.resolve.formulas.conditions import Law
from symcheck.resolve.formulas.quantities import NEXT_ACTION, Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use, is_policy
from symcheck.resolve.formulas.variables import is_element
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import is_relation


class StandardSymbol(NamedTuple):
    letters: str  # the symbols that the entry may apply to; `read` returns None where it does not
    spellings: str  # separated by semicolons
    meaning: str
    read: Callable[[Use, Scope], Quantity | None] | None = None
    # A default gives way to the document's own definition, even one written with a plain `=`.
    default: bool = False


def _policy(use: Use, scope: Scope) -> Quantity | None:
    symbol = use.symbol
    conditional = len(use.arguments) == len(use.given) == 1 and letters.sort_of(use.given[0]) == "state"
    conditional = conditional and (letters.sort_of(use.arguments[0]) == "action" or letters.is_hole(use.arguments[0]))
    if conditional and symbol.name not in ("π", "b", "β", "μ") and not scope.step.look_up(PolicyLetter, symbol.name):
        scope.guess(f"`{plain(symbol)}` was read as a policy", symbol, f"policy {symbol.name}")
    if conditional:
        scope.step.note(traits.POLICY.of(symbol.name))
    if (
        not (conditional or is_policy(symbol, scope))
        or symbol.name == "θ"
        or (letters.is_theta(symbol) and not use.call)
    ):
        return None
    if symbol.name != "π" and not conditional and len(use.inputs) < 2 and scope.step.declares(symbol.name):
        return None
    at_stage = use.integers and (
        letters.mentions(use.integers[0], "h", "H", "t") or scope.step.ask(traits.STAGE_VALUES)
    )
    if at_stage and symbol.name == "π" and use.inputs:
        scope.step.note(traits.STAGED.of(policies.name_of(use)))
    for part in (symbol.sub, symbol.sup, *use.given):
        if part is not None and letters.is_theta(part):
            scope.step.note(traits.THETA.of(plain(part)[0]))
    return probabilities.acting(policies.of_use(use, scope), use, scope)


def _language_model(use: Use, scope: Scope) -> Quantity | None:
    return responses.chance(policies.of_use(use, scope), use, scope) if responses.takes_tokens(use, scope) else None


def _trajectory_law(use: Use, scope: Scope) -> Quantity | None:
    if [plain(node) for node in use.arguments] != ["τ"] or use.labels or use.integers:
        return None
    return probabilities.of_process(use, Law(), scope)


def _after_moves(use: Use, scope: Scope) -> Quantity | None:
    arrow = use.arguments[0] if use.arguments else None
    return probabilities.transition(use, scope) if is_relation(arrow, "->") else None


def _distribution_at_time(use: Use, scope: Scope) -> Quantity | None:
    one_state = len(use.inputs) == 1 and letters.sort_of(use.inputs[0]) == "state" and not use.given
    return distributions.visitation(use, scope) if one_state and use.policies and use.integers else None


def _pair_visitation(use: Use, scope: Scope) -> Quantity | None:
    if not use.policies or use.given or [letters.sort_of(node) for node in use.arguments] != ["state", "action"]:
        return None
    scope.guess(f"`{plain(use.symbol)}` was read as the visitation of its policy", use.symbol)
    return distributions.visitation(use, scope)


def _policy_matrix(use: Use, scope: Scope) -> Quantity | None:
    if use.symbol.name == "M" and use.policies and not scope.step.names.isdisjoint("qQ"):
        scope.step.note(traits.VECTORS, "values")
    if use.inputs or not use.only(policies=1) or not scope.step.ask(traits.VECTORS):
        return None
    if use.symbol.name == "M":
        if not use.policies:
            return None
        scope.guess(f"`{plain(use.symbol)}` was read as the mean over a policy's actions", use.symbol)
    scope.step.note(traits.PAIRS)
    law = policies.probability(policies.of_symbol(use, scope), STATE, NEXT_ACTION, None, scope)
    return Quantity(mul(equal(STATE, NEXT), law), (STATE,), (NEXT, NEXT_ACTION))


def _kernel_letter(use: Use, scope: Scope) -> Quantity | None:
    applied = len(use.inputs) > 1 and all(
        is_element(x, scope) or letters.is_hole(x) or letters.mentions(x, "π") for x in use.inputs
    )
    return probabilities.transition(use, scope) if applied else None


def _named_visitation(use: Use, scope: Scope) -> Quantity | None:
    named = use.policies or use.starred or (use.symbol.name == "η" and use.inputs)
    return distributions.visitation(use, scope) if named and not (use.call and not use.inputs) else None


def _normalised_visitation(use: Use, scope: Scope) -> Quantity | None:
    return distributions.visitation(use, scope) if use.symbol.accent == "bar" else None


def _if_scripted_constant(use: Use, scope: Scope) -> Quantity | None:
    return None if is_policy(use.symbol, scope) else functions.constant(use, scope)


SYMBOLS = (
    StandardSymbol(
        "γ λ",
        r"\gamma; \lambda",
        "the discount γ or the trace parameter λ, strictly between 0 and 1",
        functions.constant,
    ),
    StandardSymbol(
        "α β ε e", r"\alpha; \beta; \epsilon; e", "any real constants; e is Euler's number", _if_scripted_constant, True
    ),
    StandardSymbol(
        "π p P q μ b",
        r"\pi_\theta(y_t | x, y_{<t}); \pi(o_{i,t} | q, o_{i,<t})",
        "the probability of a token, given all before it; beside one, π(y|x) is that of a whole response",
        _language_model,
    ),
    StandardSymbol("𝜋", r"2 \pi", "the number π", lambda use, scope: Quantity(Fn("pi", ()))),
    StandardSymbol(
        "μ q Q r R",
        r"\mu_a; q_*(a); r(a)",
        "the mean reward of a bandit's arm; where the text speaks of arms, μ^* is the best one",
        bandits.mean_reward,
        True,
    ),
    StandardSymbol(
        "V v U",
        r"V^\pi(s); v_\pi(s); U^\pi(s); V^*(s); V(s); V^\pi",
        "the state value, of a policy or optimal; a vector without its argument",
        values.state_value,
    ),
    StandardSymbol("", r"V(\pi); V_\mu(\pi); V^\pi(\mu)", "the value from the start distribution"),
    StandardSymbol("", r"V_h^\pi(s); Q_h^*(s,a)", "values at stage h of a horizon H"),
    StandardSymbol(
        "", r"\hat V^\pi; V_C^\pi", "the value under the kernel or reward with the same accent; under the cost c"
    ),
    StandardSymbol("Q q", r"Q^\pi(s,a); q_*(s,a); Q(s,a)", "the action value", values.action_value),
    StandardSymbol("A", r"A^\pi(s,a); A(s,a)", "the advantage, Q - V", values.advantage),
    StandardSymbol("A", "A_t", "as a number, the advantage at time t", values.timed_advantage, True),
    StandardSymbol(
        r"J \mathcal{J} η ρ",
        r"J(\pi); J(\theta); \eta(\pi); \rho(\pi)",
        "the objective; J(x) of a state is its value",
        values.objective,
    ),
    StandardSymbol("d", r"\bar d^\pi(s)", "the normalized visitation", _normalised_visitation, True),
    StandardSymbol(
        "d",
        r"d^\pi(s); d^\pi_\mu(s,a); d^\pi_{s_0}(s); d_t^\pi(s)",
        "the visitation of a policy; with a time, the distribution at that time",
        distributions.visitation,
    ),
    StandardSymbol("ρ", r"\rho^\pi(s \to s', k)", "the probability of a state after k moves", _after_moves),
    StandardSymbol("ρ", r"\rho_\theta(\tau)", "the probability of a trajectory", _trajectory_law),
    StandardSymbol(
        "ρ μ ν η", r"\rho^\pi(s); \mu_\pi(s); \nu^\pi(s); \eta(s)", "the visitation of a policy", _named_visitation
    ),
    StandardSymbol(
        "μ ρ ν d p P D", r"\mu(s); \rho_0(s); d_0(s); p_0(s)", "a start distribution", distributions.start_distribution
    ),
    StandardSymbol("p P", r"P_t^\pi(s)", "the distribution of the state at a time", _distribution_at_time),
    StandardSymbol(
        " ".join(sorted(letters.PROBABILITIES)),
        r"P(X = x | Y = y); P(X \ge c)",
        "the probability of an event about random variables",
        random_variables.chance,
    ),
    StandardSymbol(
        r"p q P \Pr \mathbb{P}",
        r"p(x); q(z); p(x, z); p(z | x); p_\theta(x | z)",
        "any law over finite sets, with its marginals and conditionals",
        laws.joint,
        True,
    ),
    StandardSymbol(
        " ".join(sorted(letters.PROBABILITIES)),
        r"P(s'|s,a); P(s,a,s'); P_{ss'}^a; P_a(s,s'); p(s',r|s,a); \hat P(s'|s,a)",
        "the transition kernel; with an accent, a second one",
        probabilities.transition,
    ),
    StandardSymbol("", r"P_\pi; P^\pi(s'|s); P(s \to s', k, \pi)", "a policy's transition matrix, and its k-th power"),
    StandardSymbol(
        "",
        r"P(s_t = s | s_0, \pi); \Pr\{S_{t+1} = s' | S_t = s\}; p_\theta(\tau)",
        "a probability of the process, computed from its joint law",
    ),
    StandardSymbol("", r"P(E | F); P(E_1, \dots, E_n)", "the probability of arbitrary events"),
    StandardSymbol("p P", r"s, a \sim p_\theta(s,a)", "the visitation of a policy", _pair_visitation),
    StandardSymbol(r"T \mathcal{T}", r"T(s'|s,a); T(s,a,s')", "the transition kernel", _kernel_letter),
    StandardSymbol("r R", r"r_t; R_{t+1}", "the reward at a time", rewards.timed_reward),
    StandardSymbol(
        r"r R G \mathcal{R}", r"R(\tau); r(\tau); G(\tau)", "the return of a trajectory", rewards.total_return, True
    ),
    StandardSymbol(
        r"r R \mathcal{R} c C",
        r"r(s); r(s,a); r(s,a,s'); r_a(s); R_s^a; r_\pi; r_h(s,a); c(s,a)",
        "the mean reward, or cost",
        rewards.reward,
    ),
    StandardSymbol(
        "Π M", r"\Pi^\pi; M_\pi", "the matrix that averages Q over a policy's actions", _policy_matrix, True
    ),
    StandardSymbol("G", "G_t", "the discounted return from time t", rewards.future_return),
    StandardSymbol(
        r"H I \mathcal{H} \mathbb{H}",
        r"H(X); H(X | Y); I(X, Y)",
        "the entropy or mutual information of random variables",
        random_variables.information,
    ),
    StandardSymbol(r"H \mathcal{H} \mathbb{H}", r"H(\pi(\cdot|s))", "entropy", functions.entropy),
    StandardSymbol(
        r"D d \mathcal{D} \mathbb{D} \KL \TV",
        r"D_{KL}(\pi(\cdot|s) \| \pi'(\cdot|s)); D_{TV}^{\max}(\pi, \pi')",
        "Kullback-Leibler divergence and total variation, also at the worst state",
        functions.divergence,
    ),
    StandardSymbol(
        r"\mathbb{1} \mathbb{I} I δ χ",
        r"\mathbb{1}\{s = s'\}; \mathbb{I}(a \ne a')",
        "an indicator",
        functions.indicator,
    ),
    StandardSymbol(
        r"\mathbb{1} \mathbb{I} I", r"I; \mathbf{1}", "the identity matrix and the vector of ones", functions.unit
    ),
    StandardSymbol(
        r"e δ \mathbb{1}", r"e_s; \delta_s", "the vector that is 1 at one state", functions.basis_vector, True
    ),
    StandardSymbol(r"\clip", r"\text{clip}(\alpha, 0, 1)", "the nearest number in an interval", functions.clip),
    StandardSymbol(r"σ \text{sigmoid}", r"\sigma(\alpha)", "the logistic function", functions.logistic, True),
    StandardSymbol(
        r"\mathcal{N}", r"\mathcal{N}(\alpha | \beta, \epsilon^2)", "the normal density", functions.normal_density
    ),
    StandardSymbol(
        r"\text{mean} \text{std}",
        r"\text{mean}(r_1, \dots, r_G); \text{std}(\{r_j\}_{j=1}^G)",
        "the mean and the standard deviation of a group",
        functions.statistic,
    ),
    StandardSymbol(
        r"\text{greedy}", r"\text{greedy}(Q^\pi)(s)", "the best action for a value function", functions.greedy
    ),
    StandardSymbol(
        r"\text{stationary}",
        r"\text{stationary}(\pi)(s)",
        "the stationary distribution of a policy",
        distributions.stationary,
    ),
    StandardSymbol(r"\softmax", r"\text{softmax}(Q(s,\cdot))", "the softmax of a vector", functions.softmax),
    StandardSymbol(
        "*",
        r"\pi(a|s); \pi(s,a); \pi(s); \pi_\theta; \pi'; \pi_k; \pi^*; b(a|s)",
        "a policy; π(s) is the action of a deterministic one",
        _policy,
    ),
)
# Defaults that are themselves written in the notation.
PRELUDE = {
    r"\delta_t := R_{t+1} + \gamma V(S_{t+1}) - V(S_t)": "the TD error",
    r"\delta_t := R_{t+1} + \gamma Q(S_{t+1}, A_{t+1}) - Q(S_t, A_t)": "the TD error, in a step that has Q and no V",
    r"\Delta_a := \max_{a'} r(a') - r(a)": "the gap of an arm",
    r"\rho_t := \frac{\pi(A_t|S_t)}{b(A_t|S_t)}": "the importance ratio",
    r"\rho_{t:h} := \prod_{k=t}^{h} \frac{\pi(A_k|S_k)}{b(A_k|S_k)}": "the importance ratio of several moves",
    r"G_{t:h} := \sum_{k=t}^{h-1} \gamma^{k-t} R_{k+1} + \gamma^{h-t} V(S_h)": "the n-step return",
    r"G_t^{(n)} := \sum_{k=0}^{n-1} \gamma^k R_{t+k+1} + \gamma^n V(S_{t+n})": "the n-step return",
    r"G_t^\lambda := (1-\lambda) \sum_{n=1}^\infty \lambda^{n-1} G_t^{(n)}": "the λ-return",
}
OPERATORS = (
    StandardSymbol(
        "",
        r"\sum_s; \sum_{t=0}^\infty; \sum_{s_t}; \sum_\tau; \int_\tau; \prod_{t=1}^T",
        "sums, integrals and products over states, actions, rewards, times and trajectories",
    ),
    StandardSymbol(
        "",
        r"\mathbb{E}_\pi[\cdot | S_t = s]; \mathbb{E}_{s' \sim P}; \mathbb{E}_{\tau \sim \pi}; \mathbb{E}_\mu^\pi",
        "expectations",
    ),
    StandardSymbol(
        "",
        r"\text{Var}_\pi[\cdot]; \text{Cov}[\cdot, \cdot]",
        "variance and covariance, with the scripts of an expectation",
    ),
    StandardSymbol(
        "",
        r"\max_a; \min_s; \sup_\pi; \arg\max_a",
        "extremes over states, actions, times and policies; argmax takes the first of equals",
    ),
    StandardSymbol(
        "",
        r"\nabla_\theta; \frac{\partial}{\partial \theta}; |_{\theta = \theta_0}",
        "the gradient, for an arbitrary differentiable parametrisation",
    ),
    StandardSymbol("", r"T_\pi v; T^* Q; \mathcal{T}^k v; B v", "the Bellman operators and their powers"),
    StandardSymbol(
        "",
        r"\log; \exp; \sqrt{\cdot}; |\cdot|; \|\cdot\|_\infty; \langle \cdot, \cdot \rangle; M^\top; M^{-1}",
        "functions, norms and matrix algebra",
    ),
)


@cache
def entries_for(name: str) -> tuple[StandardSymbol, ...]:
    return tuple(entry for entry in SYMBOLS if entry.read and (name in entry.letters.split() or entry.letters == "*"))
