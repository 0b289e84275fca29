"""A probing run's folder: traces as they come, then the summary and the report."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from drive_stack.evaluation.report.pages import PAGE_FILE
from drive_stack.probes import stored
from drive_stack.probes.report import write_report
from drive_stack.probes.sample import Sample
from drive_stack.probes.settings import Examination
from drive_stack.probes.summary import Summary, summarize
from drive_stack.probes.trace import Trace
from drive_stack.saving import write_whole

TRACES_FILE, SUMMARY_FILE = "traces.jsonl", "summary.json"


class Logbook:
    """With no folder, it keeps the traces in memory alone."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.traces: list[Trace] = []
        if folder and (path := folder / TRACES_FILE).exists():
            with path.open("r+b") as file:  # An interruption may have cut the last line short.
                file.truncate(file.read().rfind(b"\n") + 1)
            self.traces = stored.read_lines(path, Trace)

    def add(self, trace: Trace) -> None:
        self.traces.append(trace)
        if self._folder:
            with (self._folder / TRACES_FILE).open("ab") as file:
                file.write(stored.encode(trace))

    def close(self, samples: Sequence[Sample], examination: Examination) -> Summary:
        """`samples` are those of the traces, in their order."""
        summary = summarize(self.traces, examination)
        if self._folder:
            write_whole(self._folder / SUMMARY_FILE, stored.encode(summary))
            write_report(self._folder / PAGE_FILE, summary, self.traces, samples)
        return summary
