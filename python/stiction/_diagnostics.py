"""The program's errors and warnings, as Python's."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """What is wrong with the input, or likely to be."""

    message: str
    file: str | None = None
    """Its place, if it has one: a path, `<stdin>` for a study's text, or `-P` for `params`."""
    line: int | None = None
    """Counted from 1."""
    hint: str | None = None
    """What to do about it. Several hints have a line each."""
    rendered: str | None = None
    """All of that as the terminal shows it, with the line and a caret under the mistake."""


class _Diagnosed(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic
        self.message, self.hint = diagnostic.message, diagnostic.hint
        self.file, self.line = diagnostic.file, diagnostic.line

    def __str__(self) -> str:
        # A traceback names the class, so the level would be said twice.
        text = self.diagnostic.rendered or self.message
        return text.removeprefix("error: ").removeprefix("warning: ")


class StudyError(_Diagnosed):
    """The study could not run: its input is bad, or an engine that it needs is missing.

    It has the `message`, `file`, `line` and `hint` of its `diagnostic`. A check that fails is no
    error, but a result.
    """

    __module__ = "stiction"


class StudyWarning(_Diagnosed, UserWarning):
    """Valid input is probably a mistake, or a fit is doubtful. Its fields are an error's."""

    __module__ = "stiction"
