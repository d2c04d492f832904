"""Other people's engines, from the wheel."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import stiction

STRAY = {"PATH": os.defpath, "VIRTUAL_ENV": "/another/environment"}


def test_python_engines_run_on_this_interpreter_and_can_be_logged(
    glide: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    import mujoco

    for name, value in STRAY.items():
        monkeypatch.setenv(name, value)
    result = stiction.run(glide, ["mujoco", "rapier"], protocol_log="logs", jobs=1)
    assert [own.verdict for own in result.verdicts] == ["pass", "pass"]
    assert mujoco.__version__ in result.summary["provenance"]["engines"]["mujoco"]["version"]
    assert '> {"request":"advance"' in Path("logs/mujoco-1.log").read_text()


def test_the_command_finds_this_interpreter_too() -> None:
    Path("study").symlink_to(Path(sys.executable).with_name("study"))
    listed = subprocess.check_output(["./study", "engines", "mujoco"], env=os.environ | STRAY)
    assert listed.split()[:2] == [b"mujoco", b"ready"]


def test_a_missing_engine_says_how_to_get_it(glide: str, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STUDY_PYTHON", "/no such/python")
    with pytest.raises(stiction.StudyError, match="'/no such/python' -m pip install pybullet"):
        stiction.run(glide, "bullet")


def test_a_missing_default_engine_gets_a_note_and_fails_only_if_strict(
    glide: str, capsys: pytest.CaptureFixture[str]
) -> None:
    Path("engines.toml").write_text(
        "[engine.mine]\ncommand = ['./absent']\ndefault = true\n[engine.gpu]\ndefault = false"
    )
    assert stiction.run(glide).passed
    assert "skipping mine" in capsys.readouterr().err
    assert not stiction.run(glide, strict=True, quiet=True).passed
    assert capsys.readouterr().err == ""
