"""A benchmark's summary as text for a terminal."""

from __future__ import annotations

from collections.abc import Sequence

from drive_stack.evaluation.bench.summary import Estimate, Figures, Spread, Summary


def format_summary(summary: Summary) -> str:
    ways = {"from words": summary.from_words, "given the plan": summary.given_plan}
    if not summary.options.instructed:
        ways = {"no instruction": summary.given_plan}
    columns = {title: _lines(figures) for title, figures in ways.items() if figures}
    names = dict.fromkeys(name for column in columns.values() for name in column)
    overall = [[name, *(column.get(name, "0") for column in columns.values())] for name in names]

    heading = f"pairs: {summary.pairs}, recordings: {summary.recordings}"
    if summary.understood is not None:
        heading += f", understood as labelled: {summary.understood:.1%}"
    parts = [heading, _table(["", *columns], overall)]
    if summary.classes:
        titles = ["class", "possible", "pool", "drawn", "egos", "from words", "given the plan"]
        classes = [
            [each.category, *map(str, (each.possible, each.pool, each.drawn, each.egos))]
            + [_estimate(f.realization) if f else "-" for f in (each.from_words, each.given_plan)]
            for each in summary.classes
        ]
        parts.append(_table(titles, classes))
    return "\n\n".join(filter(None, [*parts, "\n".join(summary.notes)]))


def _lines(figures: Figures) -> dict[str, str]:
    return {
        "realization": _estimate(figures.realization),
        **{name: _estimate(score) for name, score in figures.scores.items()},
        **{f"{name}, share of time": _estimate(f) for name, f in figures.fractions.items()},
        "with an emergency brake": _estimate(figures.emergency_brakes),
        "with a red light run": _estimate(figures.red_lights_run),
        "armed after, p50 and p95": _spread(figures.armed_after_s),
        "done after, p50 and p95": _spread(figures.done_after_s),
        **{f"failed: {cause}": str(count) for cause, count in figures.causes.items()},
    }


def _estimate(estimate: Estimate) -> str:
    interval = "" if estimate.low is None else f" ({estimate.low:.3f} to {estimate.high:.3f})"
    return f"{estimate.mean:.3f}{interval}"


def _spread(spread: Spread | None) -> str:
    return f"{spread.p50:.2f} s, {spread.p95:.2f} s" if spread else "-"


def _table(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(titles, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (titles, *rows))
