"""What this course's notebooks share: patients, handoffs and pictures, and labcheck's checks."""

from labcheck import (
    CheckFailed,
    begin,
    check_choice,
    check_value,
    checking,
    hint,
    partial_credit,
    predicted,
    reveal,
)

from . import plots
from .cohort import FEATURES, LEVELS, draw_patients, load_patients, load_split
from .handoffs import load_handoffs
from .measures import accuracy_on

__all__ = [
    "FEATURES",
    "LEVELS",
    "CheckFailed",
    "accuracy_on",
    "begin",
    "check_choice",
    "check_value",
    "checking",
    "draw_patients",
    "hint",
    "load_handoffs",
    "load_patients",
    "load_split",
    "partial_credit",
    "plots",
    "predicted",
    "reveal",
]
