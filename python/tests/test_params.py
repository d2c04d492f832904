"""Python's values as parameters."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy
import pandas
import polars
import pytest

import stiction


@pytest.mark.parametrize(
    ("given", "speeds"),
    [
        (0.1 + 0.2, [0.30000000000000004]),
        (-1e-7, [-1e-7]),
        ("max(1, 3) / 2", [1.5]),
        ([1, "1/4"], [1, 0.25]),
        (range(1, 3), [1, 2]),
        ({3, 1}, [1, 3]),
        ((Fraction(1, 2), Decimal("0.25")), [0.5, 0.25]),
        (numpy.float32(0.5), [0.5]),
        (numpy.array(3), [3]),
        (numpy.linspace(1, 2, 3), [1, 1.5, 2]),
        ([numpy.int64(4), numpy.float64(5)], [4, 5]),
        (pandas.Series([1, 2], index=[7, 8]), [1, 2]),
        (polars.Series([1.0, 2.0]), [1, 2]),
    ],
)
def test_numbers_arrive_with_all_their_bits(glide: str, given: Any, speeds: list[float]) -> None:
    assert list(stiction.run(glide, "cpu64", {"speed": given}).table().speed) == speeds


def test_texts_flags_and_dotted_names_arrive_as_they_are(glide: str) -> None:
    hints = ["ice, wet", 'it\'s "dry"', "µ = 0.3", "two\nlines"]
    params: Any = {"hint": hints, "held": numpy.True_, "solver": {"positions": "euler"}}
    table = stiction.run(glide, "cpu64", params).table()
    assert list(table.hint) == hints and table.held.all()
    assert set(table["solver.positions"]) == {"euler"}


@pytest.mark.parametrize(
    ("params", "error", "words"),
    [
        ({"speed": None}, TypeError, "`speed` takes a number"),
        ({"speed": numpy.eye(2)}, TypeError, "flat list"),
        ({"speed": 1j}, TypeError, "not complex"),
        ({"speed": []}, ValueError, "is empty"),
        ({"speed": numpy.nan}, ValueError, "finite"),
        ({"speed=1\nheld": 1}, ValueError, "cannot be the name"),
        ({"@file": 1}, stiction.StudyError, "@file"),
        ({"sped": 1}, stiction.StudyError, "`speed`"),
        ({"speed": "0,3"}, stiction.StudyError, "0,3"),
        (["speed=1"], TypeError, "is a dict"),
    ],
)
def test_a_bad_value_is_named(glide: str, params: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        stiction.run(glide, "cpu64", params)
