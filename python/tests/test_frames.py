"""Tables, traces and fits, in pandas and in polars."""

import sys
from pathlib import Path
from typing import Any

import pandas
import polars
import pytest

import stiction

BOTH = pytest.mark.parametrize("library", [pandas, polars], ids=["pandas", "polars"])


@BOTH
def test_tables_and_traces_are_frames_with_units(glide: str, library: Any) -> None:
    result = stiction.run(glide, "cpu64", {"speed": [2, 4]}, frames=library.__name__)
    table, trace = result.table("glide"), result.trace()
    assert isinstance(table, library.DataFrame) and isinstance(trace, library.DataFrame)
    assert list(table["distance"]) == pytest.approx([0.2, 0.4])
    assert list(trace["t"]) == [0, 0.05, 0.1] * 2
    assert list(trace["ball.x"]) == pytest.approx([0, 0.1, 0.2, 0, 0.2, 0.4])
    assert {"distance": "m", "ball.x": "m", "t": "s"}.items() <= result.units().items()
    assert list(library.DataFrame(result.verdicts)["verdict"]) == ["fail"]
    assert len(result.fits()) == 0


@BOTH
def test_a_fit_gives_its_values(glide: str, library: Any) -> None:
    Path("lab.csv").write_text("t,x\n0,0\n0.025,0.076\n0.05,0.149\n0.075,0.225\n0.1,0.3\n")
    fit = "cases = 'lab'\n[fit]\nparams = { speed = [1, 5] }\nresidual = 'ball.dx - lab.x'\n"
    text = glide.replace("[measure]", f"{fit}[measure]") + "```toml data lab\nfile = 'lab.csv'\n```"
    fits = stiction.run(text, "cpu64", frames=library.__name__).fits()
    assert list(fits["parameter"]) == ["speed"]
    assert list(fits["value"]) == pytest.approx([3], abs=0.01)


def test_an_absent_table_or_trace_names_those_that_there_are(glide: str) -> None:
    result = stiction.run(glide + "```toml run rest\nspeed = 0\nduration = 0.1\n```", "cpu64")
    with pytest.raises(KeyError, match=r"name a run.*'glide', 'rest'"):
        result.table()
    with pytest.raises(KeyError, match=r"no trace of a run 'rest'.*'glide'"):
        result.trace("rest")


@pytest.mark.parametrize(
    ("frames", "absent"), [("pandas", "pandas"), ("pandas", "pyarrow"), ("polars", "polars")]
)
def test_only_a_frame_needs_its_library(
    glide: str, frames: Any, absent: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setitem(sys.modules, absent, None)
    result = stiction.run(glide, "cpu64", frames=frames)
    assert result.passed
    with pytest.raises(ModuleNotFoundError, match=f"pip install .*{absent}"):
        result.table()
