"""Measures every engine, and rewrites the comparison's tables in README.md and docs/engines.md.

A table stands between the comments `<!-- table: NAME -->` and `<!-- end -->`.
"""

import argparse
import json
import math
import re
from collections.abc import Iterable
from pathlib import Path

from library import PRESETS, ROOT, Json, Program
from measure import (
    CONTENDERS,
    FIGURES,
    GROUPS,
    HEADLINE,
    OURS,
    STACK,
    TIMED,
    Figure,
    library_runs,
    measure_costs,
    measure_errors,
)
from record import Measured, Record
from search import SPACES

PAGES = [ROOT / "README.md", ROOT / "docs/engines.md"]
PREFIXES = {0: "", -3: "m", -6: "µ", -9: "n", -12: "p", -15: "f", -18: "a"}
# An error or a cost must be below this share of ours to count as a win, not as a tie.
CLEARLY = 0.8


def digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def quantity(value: float | None, unit: str) -> str:
    if value is None:
        return "no result"
    value = float(f"{value:.2g}")
    if not unit:
        return re.sub(r"e-0", "e-", f"{value:.1e}") if 0 < value < 1e-3 else digits(value)
    power = min(max(3 * math.floor(math.log10(value) / 3), -18), 0) if value else 0
    return f"{digits(value / 10.0**power)} {PREFIXES[power]}{unit}"


def milliseconds(cost: float | None) -> str:
    return "–" if cost is None else digits(1000 * cost)


def step(own: Measured) -> str:
    return f"{1000 * own.contender.step:.3g} ms"


def name(own: Measured) -> str:
    return f"`{own.contender.engine}`" + (f" at {step(own)}" if own.contender.dt else "")


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def errors_table(everyone: list[Measured], figures: list[Figure]) -> str:
    def cell(own: Measured, figure: Figure) -> str:
        if not own.has(figure):
            return "not measured"
        verdict, error = own.verdict(figure), quantity(own.error(figure), figure.unit)
        if verdict in ("unsupported", "skipped"):
            return verdict
        cost = f" ({milliseconds(own.cost(figure))})" if figure.run else ""
        return (error if verdict == "pass" else f"**{error}**") + cost

    rows = (
        [f"`{own.contender.engine}`", step(own), *(cell(own, figure) for figure in figures)]
        for own in everyone
    )
    return table(["engine", "step", *(figure.title for figure in figures)], rows)


def losses_table(ours: Measured, peers: list[Measured]) -> str:
    def resolved(own: Measured, figure: Figure) -> float | None:
        error = own.error(figure) if own.has(figure) else None
        return None if error is None else max(error, figure.resolution)

    def winners(values: dict[str, float | None], our_value: float | None) -> str:
        bar = math.inf if our_value is None else CLEARLY * our_value
        below = {who: x for who, x in values.items() if x is not None and x < bar}
        return ", ".join(sorted(below, key=below.__getitem__)) or "none"

    rows = (
        [
            figure.title,
            winners({name(peer): resolved(peer, figure) for peer in peers}, resolved(ours, figure)),
            winners({name(peer): peer.cost(figure) for peer in peers}, ours.cost(figure))
            if figure.run
            else "not timed",
        ]
        for figure in filter(ours.has, FIGURES)
    )
    head = ["", "more exact than `cpu`, the best first", "cheaper than `cpu`"]
    return table(head, (row for row in rows if set(row[1:]) - {"none", "not timed"}))


def verdicts_table(everyone: list[Measured], studies: list[str]) -> str:
    def count(own: Measured, studies: list[str], prefix: str = "") -> str:
        tallies = [own.tally(study) for study in studies]
        passed, judged = (sum(t[prefix + key] for t in tallies) for key in ("passed", "judged"))
        return f"{passed}/{judged}" if judged else str(tallies[0]["lacks"])

    rows = [
        ["step", *map(step, everyone)],
        *([study, *(count(own, [study]) for own in everyone)] for study in studies),
        ["**all**", *(count(own, studies) for own in everyone)],
        ["**of those, not in the search**", *(count(own, studies, "unseen_") for own in everyone)],
        ["cost of the stack", *(milliseconds(own.cost(STACK)) for own in everyone)],
    ]
    return table(["study", *(f"`{own.contender.engine}`" for own in everyone)], rows)


def literal(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)


def written(options: Json) -> str:
    return ", ".join(f"`{key} = {literal(value)}`" for key, value in options.items())


def presets_table(everyone: list[Measured]) -> str:
    costs = {own.contender.engine: own.cost(STACK) for own in everyone if not own.contender.dt}

    def row(engine: str, found: Json) -> list[str]:
        scores = [found["scores"][stage] for stage in ("default", "advice", "preset")]
        preset, default = costs[f"{engine}-accurate"], costs[engine]
        return [
            f"`{engine}-accurate`",
            written(found["options"]),
            str(found["trials"]),
            " → ".join(str(score["passed"]) for score in scores) + f" of {scores[-1]['checks']}",
            " → ".join(f"{score['penalty']:.1f}" for score in scores),
            f"{digits(preset / default)} ×" if preset and default else "–",
        ]

    head = ["preset", "options", "settings tried", "checks passed", "penalty", "cost"]
    return table(head, (row(*item) for item in json.loads(PRESETS.read_text()).items()))


def spaces_table() -> str:
    def listed(option: str, values: list[object]) -> str:
        is_flag = all(isinstance(value, bool) for value in values)
        return f"`{option}`" + ("" if is_flag else f" {', '.join(map(literal, values))}")

    rows = (
        [f"`{engine}`", written(space.advice), "; ".join(listed(*o) for o in space.values.items())]
        for engine, space in SPACES.items()
    )
    return table(["engine", "starts from", "tries, with the default first"], rows)


def versions(peers: list[Measured], processor: str) -> str:
    named = dict.fromkeys(own.kept["version"] for own in peers)
    return f"{'; '.join(named)}. The processor: {processor}."


def rewrite(record: Record) -> None:
    everyone = [record.of(contender) for contender in CONTENDERS]
    ours, *peers = everyone
    presets = [own for own in peers if own.contender.engine.endswith("-accurate")]
    plain = [own for own in peers if own not in presets]
    studies = sorted(set(record.shared()) & set(library_runs()))
    tables = {
        "hard": errors_table([ours, *(own for own in presets if not own.contender.dt)], HEADLINE),
        **{group: errors_table(everyone, figures) for group, figures in GROUPS.items()},
        "losses": losses_table(ours, peers),
        "verdicts": verdicts_table([ours, *plain], studies),
        "preset_verdicts": verdicts_table([ours, *presets], studies),
        "presets": presets_table(everyone),
        "spaces": spaces_table(),
        "versions": versions(peers, record.kept["processor"]),
    }
    marked = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.S)
    texts = {page: page.read_text(encoding="utf-8") for page in PAGES}
    places = {found[2] for text in texts.values() for found in marked.finditer(text)}
    if unmatched := places ^ set(tables):
        raise SystemExit(f"the pages' markers and the tables differ: {sorted(unmatched)}")
    for page, text in texts.items():
        page.write_text(marked.sub(lambda m: f"{m[1]}\n{tables[m[2]]}\n\n{m[3]}", text), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", help="measure only these again, and keep the rest")
    parser.add_argument("--only", nargs="+", metavar="STUDY", help="the same for studies")
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--timing-only", action="store_true", help="keep the recorded errors")
    part.add_argument("--errors-only", action="store_true", help="keep the recorded costs")
    parser.add_argument("--study", help="the binary; by default cargo builds this checkout's")
    parser.add_argument("-j", "--jobs", type=int, help="as for `study run`; timing takes one")
    parser.add_argument("--out", type=Path, default=ROOT / "target/comparison", help="for reports")
    arguments = parser.parse_args()
    if unknown := set(arguments.engines) - {contender.engine for contender in CONTENDERS}:
        parser.error(f"the tables have no {', '.join(sorted(unknown))}")
    studies = arguments.only or list(library_runs())
    if unknown := set(studies) - set(library_runs()):
        parser.error(f"the tables have no study {', '.join(sorted(unknown))}")
    chosen = [c for c in CONTENDERS if c.engine in arguments.engines or not arguments.engines]
    program, record = Program.find(arguments.study, arguments.jobs), Record()
    if not arguments.timing_only:
        # Ours is counted on the checks that the others were held to, so it comes last.
        for contender in sorted(chosen, key=lambda contender: contender == OURS):
            record.add_errors(contender, measure_errors(program, arguments.out, contender, studies))
    if not arguments.errors_only and any(figure.study in studies for figure in TIMED):
        for contender in chosen:
            record.add_costs(contender, measure_costs(program, arguments.out, contender, studies))
    rewrite(record)


if __name__ == "__main__":
    main()
