"""Checks and hints for notebooks on any subject. It needs only NumPy and pandas."""

from .answers import Score, check_choice, check_value, partial_credit
from .checks import checking
from .failures import CheckFailed
from .lesson import begin, hint
from .own_copies import on_copies
from .predictions import my_prediction, predicted, reveal
from .progress import show_progress
from .randomness import same_randomness

__all__ = [
    "CheckFailed",
    "Score",
    "begin",
    "check_choice",
    "check_value",
    "checking",
    "hint",
    "my_prediction",
    "on_copies",
    "partial_credit",
    "predicted",
    "reveal",
    "same_randomness",
    "show_progress",
]
