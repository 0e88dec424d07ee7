"""What the course's notebooks share: data, pictures, checks and hints."""

from labcheck.checks import CheckFailed, accuracy_on, checking
from labcheck.lesson import begin, hint

from . import plots
from .cohort import FEATURES, LEVELS, draw_patients, load_patients, load_split
from .handoffs import load_handoffs

__all__ = [
    "FEATURES",
    "LEVELS",
    "CheckFailed",
    "accuracy_on",
    "begin",
    "checking",
    "draw_patients",
    "hint",
    "load_handoffs",
    "load_patients",
    "load_split",
    "plots",
]
