"""From a call's arguments to the program's."""

import json
import os
import textwrap
import warnings
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, overload

from ._diagnostics import StudyWarning
from ._frames import Frames, Pandas, Polars
from ._params import Params, overrides
from ._program import StrPath, call
from ._result import Result

if TYPE_CHECKING:
    import pandas
    import polars

FRAMES: dict[str, Frames[Any]] = {"pandas": Pandas(), "polars": Polars()}


@overload
def run(
    study: StrPath,
    engines: str | Iterable[str] | None = ...,
    params: Params | None = ...,
    *,
    frames: Literal["pandas"] = ...,
    out: StrPath | None = ...,
    cwd: StrPath | None = ...,
    jobs: int | None = ...,
    strict: bool = ...,
    cache: bool = ...,
    protocol_log: StrPath | None = ...,
    quiet: bool = ...,
) -> "Result[pandas.DataFrame]": ...
@overload
def run(
    study: StrPath,
    engines: str | Iterable[str] | None = ...,
    params: Params | None = ...,
    *,
    frames: Literal["polars"],
    out: StrPath | None = ...,
    cwd: StrPath | None = ...,
    jobs: int | None = ...,
    strict: bool = ...,
    cache: bool = ...,
    protocol_log: StrPath | None = ...,
    quiet: bool = ...,
) -> "Result[polars.DataFrame]": ...
def run(
    study: StrPath,
    engines: str | Iterable[str] | None = None,
    params: Params | None = None,
    *,
    frames: Literal["pandas", "polars"] = "pandas",
    out: StrPath | None = None,
    cwd: StrPath | None = None,
    jobs: int | None = None,
    strict: bool = False,
    cache: bool = True,
    protocol_log: StrPath | None = None,
    quiet: bool = False,
) -> Result[Any]:
    """Runs one study, as `study run` does.

    Args:
        study: A name from `studies()`, the path of a Markdown file, or a study's text.
        engines: Their names. By default `cpu`, `cpu64`, and `gpu` if there is one.
        params: Values that replace the study's: numbers, bools, text, or formulas such as
            "1/500". A list or an array sweeps them.
        frames: The library whose data frames the result gives.
        out: A report folder to write to. Without one, no report is left on disk.
        cwd: The working folder. It holds any `engines.toml` and `studies/`, and paths start from
            it, also those in a study's text.
        jobs: Threads, and processes of each external engine. By default, one for each core.
        strict: Count unsupported and skipped rows as failures.
        cache: Reuse rows that were simulated before.
        protocol_log: A folder for all that passes between the program and the engines' adapters.
        quiet: Leave out the notes on progress and on skipped engines.

    Raises:
        StudyError: The input is bad, or a named engine is missing. A failed check raises nothing.
    """
    if frames not in FRAMES:
        raise ValueError(f"`frames` is 'pandas' or 'polars', and not {frames!r}")
    folder = _whole(cwd or ".", Path.cwd())
    argument, text = _study(study, folder)
    with TemporaryDirectory(prefix="stiction-") as scratch:
        # A file has room for a longer sweep than a command has.
        values = Path(scratch, "params")
        values.write_text("\n".join(overrides({} if params is None else params)), encoding="utf-8")
        # The result is read from a folder of its own, since another run may write to `out` too.
        reports = Path(scratch, "reports")
        arguments = [*_engines(engines), "-P", f"@{values}", f"--out={reports}"]
        arguments += [] if out is None else [f"--also-out={_whole(out, folder)}"]
        arguments += [] if jobs is None else [f"--jobs={jobs}"]
        arguments += ["--strict"] if strict else []
        arguments += [] if cache else ["--no-cache"]
        if protocol_log is not None:
            arguments += [f"--protocol-log={_whole(protocol_log, folder)}"]
        finished = call("run", [*arguments, "--", argument], folder, text, quiet)
        result = Result(reports, finished, FRAMES[frames])
    for warning in result.warnings:
        warnings.warn(StudyWarning(warning), stacklevel=2)
    return result


def studies(
    folder: StrPath | None = None, *, quick: bool = False, cwd: StrPath | None = None
) -> dict[str, str]:
    """The title of each study, under the name or path that `run` takes for it.

    Args:
        folder: Where they are. By default `studies/` if there is one, or else the built-in library.
        quick: Only those marked `quick: true`, which in the library take seconds on any engine.
        cwd: The working folder.
    """
    arguments = ["--json", *(["--quick"] if quick else [])]
    working = _whole(cwd or ".", Path.cwd())
    arguments += [] if folder is None else [str(_whole(folder, working))]
    lines = call("list", arguments, working).output.split("\n")
    return {study["source"]: study["title"] for study in map(json.loads, filter(None, lines))}


def _whole(path: StrPath, folder: Path) -> Path:
    return folder / os.path.expanduser(path)


def _study(study: StrPath, folder: Path) -> tuple[str, str]:
    """The program's argument for it, and the text for the program's input."""
    if not isinstance(study, str | os.PathLike):
        raise TypeError(f"`run` takes one study's name, path or text, not {type(study).__name__}")
    if not str(study).strip():
        raise ValueError("`study` is empty; give a name, a path or a study's text")
    if isinstance(study, str) and "\n" in study.strip():
        # A string inside a function is indented, which Markdown would take for a block of code.
        return "-", textwrap.dedent(study.replace("\r\n", "\n"))
    path = os.path.expanduser(study.strip() if isinstance(study, str) else study)
    if (folder / path).is_dir():
        raise IsADirectoryError(
            f"{path!r} is a folder, and `run` takes one study; `stiction.studies({path!r})` lists "
            "those that it holds"
        )
    # A Path is never a built-in study's name, and `-` would be standard input.
    is_bare = not os.path.dirname(path) and (not isinstance(study, str) or path == "-")
    return os.path.join(os.curdir, path) if is_bare and not path.endswith(".md") else path, ""


def _engines(engines: str | Iterable[str] | None) -> list[str]:
    if engines is None:
        return []
    names = [engines] if isinstance(engines, str) else list(engines)
    if not names:
        raise ValueError("`engines` is empty; name one, or leave it out for the default engines")
    return [f"--engine={name}" for name in names]
