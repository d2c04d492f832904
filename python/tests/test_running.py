"""Naming a study, its verdicts, and what a run leaves behind."""

import json
import os
import pickle
import signal
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import stiction


def test_a_built_in_study_runs_by_name_and_leaves_no_file(folder: Path) -> None:
    result = stiction.run("sliding", engines=["cpu", "cpu64"], params={"mu_k": 0.4})
    assert result.passed
    assert (result.name, result.title, result.runs) == ("sliding", "Sliding", ["slope", "level"])
    assert {(own.engine, own.verdict) for own in result.verdicts} == {
        ("cpu", "pass"),
        ("cpu64", "pass"),
    }
    level = result.table("level")
    stops_after = level.speed**2 / (2 * 0.4 * 9.81)
    assert list(level.distance) == pytest.approx(list(stops_after), abs=1e-4)
    assert not any(folder.iterdir())


@pytest.mark.parametrize("name", ["glissé de côté.md", "-dash.md", "a b/sliding.md"])
def test_a_path_runs_as_text_or_as_a_path(name: str, glide: str) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(glide)
    studies: list[str | Path] = [name, Path(name), Path(name).absolute()]
    for study in studies:
        result = stiction.run(study, "cpu64")
        assert (result.name, result.title) == (Path(name).stem, "Gliding ball")


def test_a_text_may_be_indented_and_reads_files_from_the_working_folder(glide: str) -> None:
    Path("lab").mkdir()
    Path("lab/speeds.csv").write_text("speed\n1\n3\n")
    text = "\n" + textwrap.indent(glide.replace("duration", "cases = 'speeds.csv'\nduration"), "  ")
    result = stiction.run(text, "cpu64", cwd="lab")
    assert result.name == "gliding-ball"
    assert list(result.table().distance) == pytest.approx([0.1, 0.3])


def test_a_failed_check_is_a_result_whose_command_shows_it_again(glide: str) -> None:
    Path("glide.md").write_text(glide)
    result = stiction.run("glide.md", "cpu64", {"speed": [2, 3], "hint": "a, b"})
    (verdict,) = result.verdicts
    assert not result and not result.passed
    assert (verdict.check, verdict.verdict, verdict.rows) == ("It goes 20 cm", "fail", 2)
    assert verdict.worst_error == pytest.approx(0.1)
    assert (verdict.tolerance, verdict.unit) == (1e-5, "m")
    assert "FAIL" in repr(result) and "Report:" not in repr(result)
    assert verdict.rerun is not None
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath])}
    assert subprocess.run(verdict.rerun, shell=True, env=os.environ | path).returncode == 1


def test_runs_at_once_into_one_folder_each_get_their_own_rows(glide: str) -> None:
    def run(speed: int) -> "stiction.Result[object]":
        return stiction.run(glide, "cpu64", {"speed": speed}, out="all reports")

    speeds = [1, 2, 3, 4]
    with ThreadPoolExecutor(len(speeds)) as threads:
        errors = [result.verdicts[0].worst_error for result in threads.map(run, speeds)]
    assert errors == pytest.approx([0.1, 0, 0.1, 0.2])
    (saved,) = json.loads(Path("all reports/summary.json").read_bytes())["studies"]
    assert Path("all reports", saved["name"], "index.html").is_file()


def test_a_result_can_be_pickled(glide: str) -> None:
    result = stiction.run(glide, "cpu64")
    copy = pickle.loads(pickle.dumps(result))
    assert copy.verdicts == result.verdicts and copy.trace().equals(result.trace())


def test_the_cache_can_be_left_out(glide: str) -> None:
    said = [repr(stiction.run(glide, "cpu64", cache=cache)) for cache in [True, True, False]]
    assert ["all cached" in text for text in said] == [False, True, False]


def test_the_list_gives_what_run_takes(glide: str) -> None:
    library, quick = stiction.studies(), stiction.studies(quick=True)
    assert library["sliding"] == "Sliding" and "sliding" in quick and quick.keys() < library.keys()
    Path("own").mkdir()
    Path("own/glide.md").write_text(glide)
    assert [stiction.run(study, "cpu64").name for study in stiction.studies("own")] == ["glide"]


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_an_interrupt_ends_the_program(glide: str) -> None:
    # An adapter that never answers holds the program still, and says which process that is.
    Path("engines.toml").write_text(
        "[engine.mute]\ncommand = ['sh', '-c', 'echo $PPID > started; sleep 600']\ntimeout = 600"
    )
    os.mkfifo("started")
    script = "import stiction, sys; stiction.run(sys.argv[1], 'mute')"
    # A shell starts its background jobs with the signal ignored, which a child would inherit.
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {script}"
    with subprocess.Popen([sys.executable, "-c", script, glide], stderr=subprocess.PIPE) as python:
        program = int(Path("started").read_text())
        python.send_signal(signal.SIGINT)
        assert python.communicate()[1].endswith(b"KeyboardInterrupt\n")
    with pytest.raises(ProcessLookupError):
        os.kill(program, 0)


def test_the_module_is_the_command() -> None:
    command = [sys.executable, "-m", "stiction"]
    version = subprocess.check_output([*command, "--version"], text=True)
    assert version == f"study {stiction.__version__}\n"
    assert subprocess.run([*command, "run", "absent"]).returncode == 2
