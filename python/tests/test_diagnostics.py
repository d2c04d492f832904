"""The program's errors and warnings, as exceptions and warnings."""

import pickle
from pathlib import Path
from typing import Any

import pytest

import stiction


def test_an_error_has_its_place_and_hint(glide: str) -> None:
    text = glide.replace("sphere", "sphre")
    Path("côte.md").write_text(text)
    for study, file in [(text, "<stdin>"), ("côte.md", "côte.md")]:
        with pytest.raises(stiction.StudyError) as raised:
            stiction.run(study)
        error = pickle.loads(pickle.dumps(raised.value))
        assert (error.file, error.line) == (file, text.splitlines().index("sphre = 0.1") + 1)
        assert "`sphre`" in error.message and "`sphere`" in error.hint
        assert "sphre = 0.1\n" in str(error) and "^^^^^" in str(error)


def test_a_warning_points_at_the_caller(glide: str) -> None:
    with pytest.warns(stiction.StudyWarning, match="has no check") as warned:
        result = stiction.run(glide.partition("```toml check")[0], "cpu64")
    assert warned[0].filename == __file__
    assert "has no check" in result.warnings[0].message


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"study": "slidng"}, stiction.StudyError, "`sliding`"),
        ({"study": Path("sliding")}, stiction.StudyError, "sliding"),
        ({"study": "."}, IsADirectoryError, "takes one study"),
        ({"study": " "}, ValueError, "`study` is empty"),
        ({"study": ["sliding", "rolling"]}, TypeError, "one study"),
        ({"engines": ["cpu", "mojuco"]}, stiction.StudyError, "`mujoco`"),
        ({"engines": []}, ValueError, "`engines` is empty"),
        ({"frames": "arrow"}, ValueError, "'pandas' or 'polars'"),
        ({"jobs": 0}, stiction.StudyError, "from 1 to 1024"),
        ({"cwd": "absent"}, FileNotFoundError, "absent"),
        ({"out": __file__}, stiction.StudyError, "cannot write"),
    ],
)
def test_a_bad_argument_is_named(
    arguments: dict[str, Any], error: type[Exception], words: str
) -> None:
    with pytest.raises(error, match=words):
        stiction.run(**{"study": "sliding", "engines": "cpu64", **arguments})
