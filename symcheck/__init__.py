"""Check the derivations in reinforcement-learning notes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symcheck.api.checks import check, check_text
    from symcheck.api.derivation import Derivation
    from symcheck.api.formulas import Formula
    from symcheck.api.mdp import MDP
    from symcheck.checking.results import Step
    from symcheck.documents.data_files import DataError
    from symcheck.exercises.exercise import Exercise
    from symcheck.exercises.grades import Grade
    from symcheck.exercises.problem_set import ProblemSet
    from symcheck.report import Report

__all__ = [
    "MDP",
    "DataError",
    "Derivation",
    "Exercise",
    "Formula",
    "Grade",
    "ProblemSet",
    "Report",
    "Step",
    "check",
    "check_text",
]

# Each name is imported when it is first used, so that the command starts quickly.
_HOMES = {
    "MDP": "api.mdp",
    "DataError": "documents.data_files",
    "Derivation": "api.derivation",
    "Exercise": "exercises.exercise",
    "Formula": "api.formulas",
    "Grade": "exercises.grades",
    "ProblemSet": "exercises.problem_set",
    "Report": "report",
    "Step": "checking.results",
    "check": "api.checks",
    "check_text": "api.checks",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:  # A type checker that saw this would accept any misspelt name.

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
