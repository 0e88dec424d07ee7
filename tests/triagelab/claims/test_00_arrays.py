"""What 00-arrays says of its five patients, and of the messages that it quotes, is true."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from nbclient import NotebookClient

from lesson_code import heavy, namespace
from scratch_course import ASSIGNMENTS, REPOSITORY, cell, code, printed, read

NAME = "00-arrays"
pytestmark = heavy(NAME)


@pytest.fixture(scope="module")
def ward():
    return SimpleNamespace(**namespace(NAME))


def text_of(cell_id):
    return next(found.source for found in ASSIGNMENTS[NAME].cells if found.id == cell_id)


def quoted_in(cell_id):
    return re.search(r"```text\n(.*?)\n```", text_of(cell_id), re.DOTALL)[1]


def plain_lines(text):
    """Without colours, blank lines or cell numbers."""
    text = re.sub(r"\x1b\[[\d;]*m", "", text)
    return [line.rstrip() for line in re.sub(r"In\[\d+\]", "In", text).splitlines() if line.strip()]


def test_the_alarm_misses_the_patient_who_climbs(ward):
    assert ward.count_in_range(ward.pulse, 60, 100)[2] == 4
    assert ward.pulse[2, [0, -1]].tolist() == [62, 98]
    assert (np.diff(ward.pulse) > 0).all(axis=1).tolist() == [False, False, True, False, False]
    assert ward.patient_swings(ward.pulse).argmax() == 2
    assert np.abs(ward.gaps_from_mean(ward.pulse)).max(axis=1).argmax() == 2


def test_their_own_mean_hides_the_patient_who_is_always_fast(ward):
    assert (ward.pulse > 100).all(axis=1).tolist() == [False, True, False, False, False]
    assert ward.pulse[1].mean() == 108
    assert np.abs(ward.gaps_from_mean(ward.pulse)[1]).max() == 4


def test_without_keepdims_a_square_chart_loses_another_patients_lowest(ward):
    chart = ward.pulse[:4]
    taken_off = chart[0, 3] - (chart - chart.min(axis=1))[0, 3]
    assert taken_off == 84
    assert np.flatnonzero(chart.min(axis=1) == taken_off).tolist() == [3]
    with pytest.raises(ValueError, match="broadcast"):
        ward.pulse - ward.pulse.min(axis=1)


def test_the_quoted_message_and_traceback_are_what_a_student_sees():
    folder = REPOSITORY / "release" / NAME
    notebook = read(folder)
    wrong = re.search(r"Had you written `(.*?)`", text_of("about-messages"))[1]
    traceback = quoted_in("about-tracebacks")
    numbered = dict(re.findall(r"^(?:---->|     ) (\d) (.*)", traceback, re.MULTILINE))
    notebook.cells = [
        cell(notebook, "setup"),
        code(f"def latest_readings(readings):\n    {wrong}"),
        examples := cell(notebook, "latest_readings-examples"),
        own := code("\n".join(numbered.values())),
    ]
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()

    assert plain_lines(printed(examples)) == plain_lines(quoted_in("about-messages"))
    rule, *lines = plain_lines("\n".join(own.outputs[0].traceback))
    assert lines == plain_lines(traceback)
