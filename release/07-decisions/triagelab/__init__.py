"""What the course's notebooks share: data, pictures, checks and hints."""

from . import plots
from .checks import CheckFailed, accuracy_on, checking
from .cohort import FEATURES, LEVELS, draw_patients, load_patients, load_split
from .handoffs import load_handoffs
from .lesson import begin, hint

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
