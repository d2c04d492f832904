"""Keeps the figures behind the tables in record.json, so that one part can be measured again."""

import json
import re
import sys
from pathlib import Path

from library import Json, Results
from measure import FIGURES, OURS, TIMED, Contender, Figure
from search import RUNS

PATH = Path(__file__).with_name("record.json")
# A study's checks that an engine passes and can run, and those of them that the search never saw.
KEYS = ("passed", "judged", "unseen_passed", "unseen_judged")


class Measured:
    """One contender's part of the record."""

    def __init__(self, contender: Contender, kept: Json) -> None:
        self.contender, self.kept = contender, kept

    def has(self, figure: Figure) -> bool:
        return figure.title in self.kept["errors"]

    def verdict(self, figure: Figure) -> str:
        return str(self.kept["errors"][figure.title][0])

    def error(self, figure: Figure) -> float | None:
        error: float | None = self.kept["errors"][figure.title][1]
        return error

    def cost(self, figure: Figure) -> float | None:
        """Seconds of one core for a simulated second."""
        cost: float | None = self.kept["costs"].get(figure.scene)
        return cost

    def tally(self, study: str) -> Json:
        """The counts of `KEYS`, and who `lacks` a feature if no check could run."""
        unmeasured = dict.fromkeys(KEYS, 0) | {"lacks": "not measured"}
        return dict(self.kept["tallies"].get(study, unmeasured))


class Record:
    def __init__(self) -> None:
        self.kept: Json = json.loads(PATH.read_text(encoding="utf-8"))

    def of(self, contender: Contender) -> Measured:
        empty: Json = {"errors": {}, "costs": {}, "tallies": {}}
        return Measured(contender, self.kept["contenders"].setdefault(contender.folder, empty))

    def shared(self) -> dict[str, list[str]]:
        """For each study, the checks that other engines are held to."""
        return {study: names for study, names in sorted(self.kept["shared"].items()) if names}

    def add_errors(self, contender: Contender, results: Results) -> None:
        own = self.of(contender).kept
        for study in results.studies():
            name, checks = study["name"], {check["name"]: check for check in study["checks"]}
            own["version"] = study["provenance"]["engines"][contender.engine]["version"]
            if contender != OURS:
                # A check of our own solver's settings selects no row of a peer.
                self.kept["shared"][name] = [
                    key
                    for key, c in checks.items()
                    if c["verdict"] != "skipped" and not c["parity"]
                ]
            shared = self.kept["shared"].get(name)
            if shared is None or set(shared) - set(checks):
                sys.exit(f"the checks of {name} are new: measure every engine with --only {name}")
            own["tallies"][name] = tally(results, name, [checks[key] for key in shared])
            for figure in (figure for figure in FIGURES if figure.study == name):
                check = checks[figure.check]
                own["errors"][figure.title] = [check["verdict"], worst_error(results, name, check)]
        self.save()

    def add_costs(self, contender: Contender, results: Results) -> None:
        studies = {study["name"]: study for study in results.studies()}
        for scene in {figure.scene for figure in TIMED} & set(studies):
            (row,) = results.rows(scene, "cost")
            self.of(contender).kept["costs"][scene] = (
                rounded(float(row["cost"])) if row["cost"] else None
            )
            self.kept["processor"] = studies[scene]["provenance"]["cpu"]
        self.save()

    def save(self) -> None:
        """With a line for each figure and tally, so that a diff shows what changed."""
        text = json.dumps(self.kept, indent=1, sort_keys=True, ensure_ascii=False)
        text = re.sub(r"\n {5}|\n {4}(?=[\]}])", " ", text)
        PATH.write_text(text + "\n", encoding="utf-8")


def rounded(value: float) -> float:
    return float(f"{value:.6g}")


def worst_error(results: Results, study: str, check: Json) -> float | None:
    """None if a row crashed or has no value, since the others' worst would flatter the engine."""
    crashed = any(row["status"] == "error" for row in results.rows(study, check["run"]))
    if crashed or check["worst_error"] is None or check["worst_row_error"] is None:
        return None
    return rounded(max(check["worst_error"], 0.0))


def tally(results: Results, study: str, checks: list[Json]) -> Json:
    def count(checks: list[Json]) -> list[int]:
        verdicts = [c["verdict"] for c in checks if c["verdict"] not in ("unsupported", "skipped")]
        return [verdicts.count("pass"), len(verdicts)]

    unseen = [check for check in checks if check["run"] not in RUNS.get(study, [])]
    counts: Json = dict(zip(KEYS, count(checks) + count(unseen), strict=True))
    if checks and not counts["judged"]:
        rows = (row for check in checks for row in results.rows(study, check["run"]))
        notes = (row["note"] for row in rows if row["status"] == "unsupported")
        is_ours = any(all("adapter" in reason for reason in note.split("; ")) for note in notes)
        counts["lacks"] = "adapter" if is_ours else "engine"
    return counts
