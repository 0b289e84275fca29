"""Probes an agent on samples from files, going on from wherever an earlier attempt stopped."""

from __future__ import annotations

import sys
from contextlib import nullcontext
from dataclasses import asdict

from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.evaluation.report.pages import PAGE_FILE
from drive_stack.probes.agents.catalog import load_agent
from drive_stack.probes.logbook import Logbook
from drive_stack.probes.prober import Prober
from drive_stack.probes.sampling import Selection, draw
from drive_stack.probes.settings import Examination
from drive_stack.probes.stored import resumable
from drive_stack.probes.summary import Summary


def probe_offline(selection: Selection, examination: Examination, out: str | None) -> Summary:
    prober = Prober(load_agent(examination.agent), examination)
    samples = list(draw(selection))
    settings = asdict(selection) | asdict(examination)
    with resumable(out, settings) if out else nullcontext() as folder:
        logbook = Logbook(folder)
        done = [(trace.source, trace.time_s) for trace in logbook.traces]
        if done != [(sample.source, sample.time_s) for sample in samples[: len(done)]]:
            raise InputError(f"the files have changed since {out} began; give a new --out")
        traces = prober.traces(samples[len(done) :], samples)
        for trace in tqdm(traces, "Probing", len(samples), initial=len(done), disable=None):
            logbook.add(trace)
        summary = logbook.close(samples, examination)
    if folder:
        print(f"Wrote {folder / PAGE_FILE}", file=sys.stderr)
    return summary
