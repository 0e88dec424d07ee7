"""Checks and hints for notebooks on any subject. It needs only NumPy and pandas."""

from .answers import check_choice, check_value, partial_credit
from .checks import checking
from .failures import CheckFailed
from .lesson import begin, hint
from .progress import show_progress

__all__ = [
    "CheckFailed",
    "begin",
    "check_choice",
    "check_value",
    "checking",
    "hint",
    "partial_credit",
    "show_progress",
]
