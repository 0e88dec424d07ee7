"""Our short list of nbgrader's columns agrees with nbgrader's own."""

from nbgrader.api import Base
from sqlalchemy import Table

from triagestaff.term import nbgrader_tables


def test_each_column_is_nbgraders_and_has_its_type():
    ours = [each for each in vars(nbgrader_tables).values() if isinstance(each, Table)]
    assert len(ours) == 11
    for table in ours:
        for column in table.columns:
            theirs = Base.metadata.tables[table.name].columns[column.name]
            assert isinstance(theirs.type, type(column.type)), column
