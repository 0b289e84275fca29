"""Results as rows of text, for a terminal and for the report."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from drive_stack.evaluation.bench.summary import Estimate
from drive_stack.probes.summary import Figures, Summary
from drive_stack.probes.trace import Reply

if TYPE_CHECKING:
    from drive_stack.probes import layers
    from drive_stack.probes.lens import Finding
    from drive_stack.probes.retention.exam import Knowledge, Mean

HEADINGS = ("probe", "unparsable", "MFD m", "n", "RID", "median", "n", "FDE m", "contradictions")


def format_summary(summary: Summary) -> str:
    lines = [
        f"{summary.agent} on {summary.samples} samples, at delta {summary.delta:g}: "
        f"MFD {number(summary.mfd)} m, RID {number(summary.rid)}",
        aligned([HEADINGS, *rows_of(summary)]),
        *notes_on(summary),
    ]
    for target, sources in summary.attention.items():
        rows = [
            (source, *(f"{shares[layer]:.1%}" for layer in (0, len(shares) // 2, -1)))
            for source, shares in sources.items()
        ]
        lines.append(aligned([(f"attention of the {target}", "first", "middle", "last"), *rows]))
    return "\n\n".join(lines)


def rows_of(summary: Summary) -> list[tuple[str, ...]]:
    return [
        (
            title(each),
            f"{each.unparsable}/{each.asked}",
            with_interval(each.mfd),
            str(each.compared) if each.probe else "",
            with_interval(each.rid) if each.delta else "",
            number(each.median_rid) if each.delta else "",
            str(each.moving) if each.delta else "",
            number(each.fde_m),
            f"{each.contradictions}/{each.decided}",
        )
        for each in (summary.original, *summary.probes)
    ]


def notes_on(summary: Summary) -> list[str]:
    notes = []
    if summary.unparsable:
        causes = ", ".join(f"{cause} ({count})" for cause, count in summary.causes.items())
        notes.append(
            f"{summary.unparsable} of {summary.answers} answers have no plan, and are in no mean: "
            f"{causes}."
        )
    if inversion := summary.inversion:
        notes.append(
            f"Of {inversion.curved} curved histories, mirroring reversed the plan in "
            f"{inversion.reversed}, and set it against its reasoning in {inversion.contradicted}."
        )
    return notes


def format_lens(findings: Sequence[Finding]) -> str:
    rows = [
        (
            each.change,
            "change" if each.matters else "stay",
            *map(str, (each.asked, each.in_prompt, each.changed, each.invalid)),
        )
        for each in findings
    ]
    return aligned([("change", "should", "asked", "in prompt", "changed", "invalid"), *rows])


def format_layers(findings: Sequence[layers.Finding]) -> str:
    rows = [
        (
            f"{each.target} in {each.ahead_s} s, {each.features}",
            *map(
                number,
                (marks.accuracy, marks.f1, each.control and each.control.accuracy, marks.chance),
            ),
            str(marks.samples),
        )
        for each in findings
        if (marks := each.marks)
    ]
    return aligned([("position of", "accuracy", "F1", "shuffled", "chance", "n"), *rows])


def format_retention(results: Sequence[Knowledge]) -> str:
    def cell(mean: Mean) -> str:
        unjudged = f", {mean.unjudged} unjudged" if mean.unjudged else ""
        return f"{number(mean.value)} of {mean.count}{unjudged}"

    rows = [
        (
            each.agent,
            *map(cell, (each.description, each.traffic_qa, each.object_recall)),
            number(each.retention),
        )
        for each in results
    ]
    return aligned([("", "description", "traffic QA", "object recall", "retention"), *rows])


def title(of: Figures | Reply) -> str:
    name = (of.probe or "original").replace("_", " ")
    return name if of.delta is None else f"{name} {of.delta:g}"


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"


def with_interval(estimate: Estimate | None) -> str:
    if not estimate or estimate.low is None:
        return number(estimate.mean if estimate else None)
    return f"{number(estimate.mean)} ({number(estimate.low)} to {number(estimate.high)})"


def aligned(rows: Sequence[Sequence[str]]) -> str:
    first, *rest = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ([name.ljust(first), *map(str.rjust, cells, rest)] for name, *cells in rows)
    return "\n".join(map("  ".join, lines))
