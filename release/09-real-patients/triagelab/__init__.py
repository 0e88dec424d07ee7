"""What this course's notebooks share: patients, handoffs and pictures, and labcheck's checks."""

import sys

import labcheck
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

# Earlier releases had the checker's modules here.
for _name in ("by_hand", "checks", "diagnosis", "failures", "lesson", "values", "wording"):
    globals()[_name] = sys.modules[f"{__name__}.{_name}"] = getattr(labcheck, _name)
vars(labcheck.checks).update(accuracy_on=accuracy_on)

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
