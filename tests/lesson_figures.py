"""The figures that the lessons print, for checking a notebook that has been run."""

import re

from scratch_course import cell, printed
from triagestaff.model.assignment import MARK_SCHEME

# Patterns, where ties at the k-th neighbour leave the third decimal open.
FIGURES = {
    "01-patients": {
        "show-levels": ["Red: 158 of 4000"],
        "show-split_patients": ["training 118 398 585 1253 646", "test 40 132 195 418 215"],
    },
    "02-knn": {
        "show-nearest_neighbors": [
            "A, 1.200 away row 9: class B, 1.250 away row 8: class B, 1.273"
        ],
        "show-library": ["0.739"],
        "show-knn_predict": ["1000 of 1000", "45 tied"],
        "show-confusion_counts": ["261 errors, 90%"],
        "show-precision_recall": ["23 of 40", "F1: 0.722", "red 0.958 0.575"],
    },
    "03-scaling": {
        "show-compare_scalers": ["none 0.48[45], min-max 0.684, standardized 0.692, robust 0.663"],
        "show-choose_k": [
            "k: 9",
            "0.645 0.658 0.692 0.700 0.708 0.695 0.697 0.691 0.681 0.670 0.648",
        ],
        "show-metrics": ["euclidean 0.708 manhattan 0.719 chebyshev 0.6(67|68|69|70)"],
        "show-add_noise": ["0.719 0.671 0.604 0.511"],
        "show-test-score": ["0.739"],
    },
    "04-gaussian-nb": {
        "show-symptom_posterior": ["0.116 0.671 0.204 0.009 0.000"],
        "show-gaussian_nb_predict": ["1000 of 1000", "0.477", "0.65 0.67 0.25 0.25 0.98", "0.899"],
        "show-variances": [r"consciousness( \S+){4} 5.36e-07", r"chest_pain( \S+){4} 5.36e-07"],
        "show-dropping": ["0.442 without chest_pain 0.508 without consciousness 0.557 without"],
    },
    "05-categorical-nb": {
        "show-cut_points": ["heart_rate 72 78 84 90 98", r"spo2( \d+){4} temperature"],
        "show-count_table": ["0.089 0.032 0.065 0.081 0.153 0.581"],
        "show-count_log_likelihood": ["1000 of 1000"],
        "show-mixed_log_scores": ["all Gaussian 0.477 mixed 0.742 all counted 0.761"],
        "show-confusion": ["recall 0.650, red precision 0.406"],
        "show-correlations": ["spo2 -0.68 dyspnea 0.59"],
        "show-repeat_evidence": [
            "1 0.761 0.710 0.320",
            r"2 \S+ \S+ 0.644",
            "3 0.725 0.737 0.847",
            "5 0.701 0.759 0.976",
        ],
    },
    "07-decisions": {
        "show-difference": [r"False \d+ 86 True 108"],
        "show-mcnemar": ["0.131"],
        "show-multiclass_log_loss": [
            "Gaussian log loss 3.400 counted log loss 0.736",
            "recalibrated log loss 0.6[56]",
        ],
        "show-cheapest_level": ["1.098 0.770 0.832 0.6[678]"],
        "show-forest": ["0.8[678]"],
    },
    "06-handoffs": {"show-small": ["0 0 0.2 0.2 1 0 1 0.5 0.5 2 1 0 0.5 0.5 3 1 1 0.8 0.8"]},
}
QUOTED = re.compile(r"\d+\.\d\d+(?:e-\d+)?|\d+%|\d+ of \d+")


def assert_expected_figures(name, notebook):
    for shown_in, patterns in FIGURES.get(name, {}).items():
        text = " ".join(printed(cell(notebook, shown_in)).split())
        for pattern in patterns:
            assert re.search(pattern, text), (shown_in, text)


def assert_quoted_figures_were_printed(notebook):
    above, quoted = "", 0
    for found in notebook.cells:
        if found.cell_type == "markdown":
            prose = re.sub(r"```.*?```", "", MARK_SCHEME.sub("", found.source), flags=re.DOTALL)
            for figure in QUOTED.findall(" ".join(prose.split())):
                assert figure in above, f"{figure} in {found.id}"
                quoted += 1
        above += printed(found)
    assert quoted
