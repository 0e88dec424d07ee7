"""Checks and hints for notebooks on any subject. It needs only NumPy and pandas."""

from .checks.own_copies import on_copies
from .checks.randomness import same_randomness
from .failures import CheckFailed
from .notebook.checking import checking
from .notebook.hints import hint
from .notebook.predictions import my_prediction, predicted, reveal
from .notebook.progress_table import show_progress
from .notebook.start import begin
from .notebook.variables import Score, check_choice, check_value, partial_credit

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
