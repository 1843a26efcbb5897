"""The symbols that have several standard readings. The first reading of each is tried first."""

from typing import NamedTuple


class Convention(NamedTuple):
    symbol: str
    readings: dict[str, str]
    # Whether only a directive can choose a reading other than the first.
    by_directive: bool = False
    # Whether a step can be unreadable under one reading and readable under another.
    changes_sorts: bool = False


CONVENTIONS = {
    "visitation": Convention(
        "d",
        {
            "unnormalized": "unnormalized visitation",
            "normalized": "normalized visitation",
            "stationary": "the stationary distribution",
        },
    ),
    "first-reward": Convention(
        "r_t", {"t": "the reward of the move at time t is r_t", "t+1": "the reward of the move at time t is R_{t+1}"}
    ),
    "rewards": Convention(
        "r",
        {
            "state-action": "the reward of a move is r(s,a)",
            "transition": "the reward of a move is r(s,a,s')",
            "random": "rewards are random, with the mean r(s,a)",
        },
    ),
    "state-reward": Convention(
        "r(s)", {"departure": "paid for the state that a move leaves", "arrival": "paid for the state that it reaches"}
    ),
    "R_t": Convention("R_t", {"reward": "one reward", "return": "the return from time t"}),
    "time": Convention("t", {"0": "time starts at 0", "1": "time starts at 1"}),
    "start": Convention(
        "s_0",
        {
            "distribution": "J, d and τ start from the start distribution",
            "state": "J, d and τ start from the state s_0",
        },
    ),
    "value": Convention(
        "V", {"policy": "the value of the policy", "optimal": "the optimal value", "any": "any function"}
    ),
    "objective": Convention(
        "J",
        {
            "value": "the discounted value from the start distribution",
            "return": "the mean of R(τ)",
            "average-value": "the mean of the values under the visitation",
            "average": "the average reward in the stationary distribution",
        },
    ),
    "return": Convention(
        "R(τ)",
        {
            "discounted": "the discounted sum of the trajectory's rewards",
            "total": "the plain sum of the trajectory's rewards",
        },
    ),
    "trajectory": Convention(
        "τ",
        {
            "action": "a trajectory ends with s_T, a_T",
            "state": "a trajectory ends with s_T",
            "next-state": "a trajectory ends with a_T, s_{T+1}",
        },
    ),
    "episode": Convention(
        "G_t",
        {
            "endless": "the return is an infinite sum",
            "terminal": "the episode ends in the state at time T; rewards and values are zero after it",
            "last-move": "the episode ends with the move at time T; rewards and values are zero after it",
        },
    ),
    "stages": Convention("H", {"0": "the stages are 0 to H - 1", "1": "the stages are 1 to H"}),
    "finite-horizon": Convention(
        "V_h", {"total": "an undiscounted finite-horizon value", "discounted": "a discounted finite-horizon value"}
    ),
    "mu": Convention(
        "μ",
        {
            "start": "the start distribution",
            "stationary": "the stationary distribution",
            "visitation": "normalized visitation",
        },
    ),
    "rho": Convention("ρ", {"start": "the start distribution", "visitation": "the visitation distribution"}),
    "operator": Convention(
        "T", {"optimality": "the Bellman optimality operator", "policy": "the policy's Bellman operator"}
    ),
    "matrices": Convention(
        "P_π",
        {
            "rows": "a matrix over states whose rows are distributions",
            "columns": "a matrix over states whose columns are distributions",
            "pairs": "a matrix over state-action pairs",
        },
        changes_sorts=True,
    ),
    "norm": Convention("‖·‖", {"max": "the maximum norm", "2": "the Euclidean norm", "1": "the 1-norm"}),
    "gradient-policy": Convention(
        "π", {"separate": "unrelated to π_θ", "same": "short for π_θ, in notes on gradients"}
    ),
    "sampling": Convention("E", {"target": "a bare E follows π", "behaviour": "a bare E follows the behaviour policy"}),
    "process": Convention(
        "P", {"markov": "a Markov process", "general": "transitions and policies may depend on the whole past"}, True
    ),
}
Choices = dict[str, str]


def chosen(choices: Choices, key: str) -> str:
    return choices.get(key) or next(iter(CONVENTIONS[key].readings))
