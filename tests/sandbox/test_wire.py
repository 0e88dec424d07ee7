"""What a student's code returns is, in the judge, what it was in their notebook."""

import collections
import datetime
import json
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from triagestaff.sandbox.wire import Encoder, decode


def sent(value):
    return decode(json.loads(json.dumps(Encoder()(value))), lambda *_: pytest.fail("a handle"))


SINGLE = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.text(),
    st.binary(),
    st.fractions(),
    st.dates(),
    st.floats(allow_nan=False),
    st.complex_numbers(allow_nan=False),
)


def holding(inner):
    lists = st.lists(inner, max_size=3)
    return st.one_of(
        lists,
        lists.map(tuple),
        lists.map(collections.deque),
        st.dictionaries(SINGLE, inner, max_size=3),
    )


@given(st.recursive(SINGLE, holding, max_leaves=12))
def test_plain_data_comes_back_equal(value):
    assert sent(value) == value and type(sent(value)) is type(value)


def test_so_do_the_standard_librarys_other_values():
    point = collections.namedtuple("Point", "x y")(1, 2)
    values = [
        Decimal("0.1"),
        Fraction(1, 3),
        datetime.datetime(2027, 2, 1, 17),
        datetime.timedelta(3),
    ]
    assert sent(values) == values and sent(point).y == 2
    assert sent(collections.Counter("aab")).most_common(1) == [("a", 2)]
    assert sent({"a": 1}.keys()) == {"a"}


TABLE = pd.DataFrame(
    {"n": [1, 5, 9], "word": list("aab"), "day": pd.to_datetime(["2027-01-01", None, "2027-01-03"])}
)


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE.iloc[:0][["n"]],
        TABLE.set_index("day"),
        TABLE.groupby(["word", "n"]).count(),
        TABLE.assign(band=pd.cut(TABLE["n"], [0, 4, 10])),
        TABLE.groupby("word").agg({"n": ["min", "max"]}),
        pd.crosstab(TABLE["word"], TABLE["n"]),
        pd.DataFrame(np.eye(2, dtype=np.float32), columns=["a", "a"]),
    ],
)
def test_a_table_keeps_its_index_and_its_types(table):
    pd.testing.assert_frame_equal(sent(table), table)
