"""Next week's download, collected by mistake, leaves no trace."""

from scratch_course import zipped
from term_course import NAME, OTHER, collect, work


def test_another_assignments_download_is_refused_whole(course):
    theirs = work(course, name=OTHER)
    entries = {"a_1_71_odds.ipynb": theirs, "b_2_72_w.zip": zipped({"x/y.json": theirs})}
    said = collect(course, entries | {"c_3_73_odds.ipynb": work(course)}, ok=False)
    assert f"are those of {OTHER}, and not of {NAME}" in said
    assert not (course.root / "submitted").exists()
    with course.gradebook() as gradebook:
        assert gradebook.students == []


def test_one_students_wrong_notebook_stops_nobody_else(course):
    entries = {"ann.ipynb": work(course, name=OTHER), "bo.ipynb": work(course), "cy.ipynb": "{"}
    assert "3 new" in collect(course, entries)
    assert f"is the notebook of {OTHER}" in course.call("grade", NAME)
