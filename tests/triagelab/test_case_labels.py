"""A test that names its cases with `check.on` leaves none of its calls unnamed."""

import pytest

from labcheck import checking
from lesson_code import namespace, swept
from scratch_course import ASSIGNMENTS

LONGEST_LABEL = 70


@pytest.mark.parametrize("name", swept())
def test_a_test_names_all_its_cases_or_none(name):
    labels = []

    class noting(checking):
        def on(self, case):
            labels.append(case)

        def _make(self, *_, **__):  # Every call comes here, a method's or a constructor's too.
            if not labels:
                labels.append(None)

        def __exit__(self, *_):
            pass

    names, labelled = namespace(name) | {"checking": noting}, 0
    for test in ASSIGNMENTS[name].tests:
        labels.clear()
        exec(test.source, names)
        if labels not in ([], [None]):
            labelled += 1
            assert None not in labels, f"The first call in {test.id} has no label."
            assert len(set(labels)) > 1, f"One label tells nothing apart in {test.id}."
            assert max(map(len, labels)) <= LONGEST_LABEL, (test.id, labels)
    assert labelled
