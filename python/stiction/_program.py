"""Finds the `study` program, runs it, and reads its messages."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ._diagnostics import Diagnostic, StudyError

StrPath = str | os.PathLike[str]

NAME = "study.exe" if sys.platform == "win32" else "study"


@cache
def executable() -> Path:
    """The program of this package's own wheel, whatever other `study` is on the path."""
    files = distribution("stiction").files or []
    places = [Path(file.locate()) for file in files if file.name == NAME]
    # After `pip install --target`, the wheel's record of its files does not lead there.
    places.append(Path(__file__).parent.parent / "bin" / NAME)
    for place in places:
        if place.is_file():
            return place.resolve()
    raise StudyError(Diagnostic(f"the package's program `{NAME}` is gone; install the wheel again"))


def environment() -> dict[str, str]:
    """Has the Python engines run on this interpreter, unless the user has named another."""
    return {**os.environ, "STUDY_PYTHON": os.environ.get("STUDY_PYTHON") or sys.executable}


@dataclass
class Finished:
    """What a command said that had no error."""

    passed: bool = False
    output: str = ""
    warnings: list[Diagnostic] = field(default_factory=list)


def call(
    command: str, arguments: Sequence[str], cwd: Path, text: str = "", quiet: bool = False
) -> Finished:
    """Runs a command with `text` as its input. Its notes, as on progress, show as they come."""
    finished = Finished()
    errors: list[Diagnostic] = []
    strays: list[str] = []
    # With files for input and output, the only pipe is the one that is being read.
    with TemporaryFile() as source, TemporaryFile() as output:
        source.write(text.encode())
        source.seek(0)
        with subprocess.Popen(
            [executable(), command, "--message-format=json", *arguments],
            stdin=source,
            stdout=output,
            stderr=subprocess.PIPE,
            cwd=cwd,
            env=environment() | {"NO_COLOR": "1"},
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                for line in process.stderr or []:
                    match message := _parse(line):
                        case {"kind": "error"}:
                            errors.append(_diagnostic(message))
                        case {"kind": "warning"}:
                            finished.warnings.append(_diagnostic(message))
                        case {"kind": "note", "rendered": note} if not quiet:
                            print(note, file=sys.stderr, flush=True)
                        case None:
                            strays.append(line)
                status = process.wait()
            except BaseException:
                # This is safe: the program writes files whole, and its adapters end with it.
                process.kill()
                process.wait()
                raise
        output.seek(0)
        finished.output = output.read().decode(errors="replace")
    if status not in (0, 1):
        said = "".join(strays).strip() or f"`study {command}` ended with status {status}"
        raise StudyError(errors[0] if errors else Diagnostic(said))
    finished.passed = status == 0
    return finished


def _parse(line: str) -> Any:
    """`None` for a line that is no message, such as a graphics driver's."""
    try:
        return json.loads(line)
    except ValueError:
        return None


def _diagnostic(message: dict[str, Any]) -> Diagnostic:
    hint = "\n".join(message["hints"]) or None
    return Diagnostic(
        message["message"], message["file"], message["line"], hint, message["rendered"]
    )
