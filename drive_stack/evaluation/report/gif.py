"""A run as an animated GIF: the words, the view from above, and the chain beneath it."""

from __future__ import annotations

import io
import unicodedata
from bisect import bisect_right
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont
from tqdm import tqdm

from drive_stack.errors import InputError
from drive_stack.evaluation.report import birdseye
from drive_stack.evaluation.report.stored import Result, Run
from drive_stack.saving import write_whole
from drive_stack.sim.phases import Phase, Predicate, State
from drive_stack.sim.transcript import driver
from drive_stack.terminal import printable
from drive_stack.world.scenario import FRAME_S

LONGEST_S = 120.0
LAST_FRAME_MS = 1500
REPLY_S = 2.0  # How long a reply stays.
LONGEST_TEXT = 200  # More characters than fit on any line.

WIDTH, HEIGHT, MARGIN = 880, 384, 16
VIEW_TOP, VIEW_HEIGHT = 68, 190
ROW_TOP, ROW_HEIGHT, ROWS = 288, 22, 4
PLAN_X, SCRIPT_X, PLANNER_X = MARGIN, 176, 680

PAPER, INK, MUTED = "#fcfcfb", "#1d232b", "#5f6975"
ACCENT, GOOD, WARN, BAD = birdseye.EGO, "#17784a", "#a85f00", birdseye.HIT


class _Text(NamedTuple):
    text: str
    colour: str = INK
    size: int = 15


def write_gif(path: Path, run: Run, start_s: float, end_s: float) -> Path:
    time_s = run.result.time_s
    frames = [frame for frame, t in enumerate(time_s) if start_s <= t <= end_s]
    if not frames:
        raise InputError(f"the run lasts {time_s[-1]:g} s; give a start and an end within it")
    if time_s[frames[-1]] - time_s[frames[0]] > LONGEST_S:
        raise InputError(f"a GIF lasts at most {LONGEST_S:g} s; pick a part with --start and --end")
    palette = _palette()
    first, *rest = (
        _picture(run, frame).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in tqdm(frames, unit="frame", disable=None, leave=False)
    )
    durations_ms = [round(FRAME_S * 1000)] * len(rest) + [LAST_FRAME_MS]
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=rest, duration=durations_ms, loop=0)
    return write_whole(path, content.getvalue())


def _picture(run: Run, frame: int) -> Image.Image:
    result, time_s = run.result, run.result.time_s[frame]
    phase = result.phases[_latest([each.time_s[0] for each in result.phases], time_s)]
    state, right = phase.state, WIDTH - MARGIN
    image = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
    view = birdseye.paint_view(run.footage, frame, state.watched, (WIDTH, VIEW_HEIGHT))
    image.paste(view, (0, VIEW_TOP))

    draw, words = ImageDraw.Draw(image), _said(result, "words", 0.0, time_s)
    clock = f"{time_s:.1f} s  ·  {result.speed_mps[frame] * 3.6:.0f} km/h"
    reply = _said(result, "reply", time_s - REPLY_S, time_s)
    _write(draw, _Text(f"“{words}”" if words else result.scenario, INK, 22), MARGIN, right, 10)
    _write(draw, _Text(reply, ACCENT, 16), MARGIN, PLANNER_X - MARGIN, 40)
    _write(draw, _Text(clock, MUTED, 14), PLANNER_X, right, 42)
    columns = [
        ("PLAN", PLAN_X, SCRIPT_X - MARGIN, _plan(result.plans.get(state.task, []), state)),
        ("SCRIPT", SCRIPT_X, PLANNER_X - MARGIN, _script(phase, _latest(phase.time_s, time_s))),
        ("PLANNER", PLANNER_X, right, _planner(state)),
    ]
    for title, left, limit, rows in columns:
        _write(draw, _Text(title, MUTED, 11), left, limit, ROW_TOP - 18)
        for i, row in enumerate(rows):
            _write(draw, row, left, limit, ROW_TOP + i * ROW_HEIGHT)
    return image


def _latest(times_s: list[float], time_s: float) -> int:
    return max(bisect_right(times_s, time_s) - 1, 0)


def _said(result: Result, kind: str, since_s: float, time_s: float) -> str:
    said = (event for event in reversed(result.events) if since_s <= event.time_s <= time_s)
    return next((event.text for event in said if event.kind == kind), "")


def _plan(steps: list[str], state: State) -> list[_Text]:
    colour = {None: ACCENT, "done": GOOD}.get(state.outcome, BAD)
    return _around(steps, state.step, colour, ROWS)


def _script(phase: Phase, tick: int) -> list[_Text]:
    state = phase.state
    lines = _around(state.script.splitlines(), state.line, ACCENT, ROWS - 1)
    readings = ";  ".join(_reading(predicate, tick) for predicate in phase.predicates)
    return [*lines, _Text(readings, GOOD if state.fired else WARN, 14)]


def _around(lines: list[str], active: int, colour: str, rows: int) -> list[_Text]:
    """The active line in colour, scrolled into sight."""
    texts = [_Text(line, colour if i == active else MUTED) for i, line in enumerate(lines)]
    return texts[: max(active + 1, rows)][-rows:]


def _reading(predicate: Predicate, tick: int) -> str:
    truth = "true" if predicate.truths[tick] else "false"
    value = predicate.values[tick] if predicate.unit else None
    measured = "" if value is None else f" ({value:.1f} {predicate.unit})"
    return f"{predicate.text} is {truth}{measured}"


def _planner(state: State) -> list[_Text]:
    rows = [_Text(driver(state.planner, state.emergency), BAD if state.emergency else INK)]
    if state.requested != state.planner:
        rows.append(_Text(f"{state.requested} withheld", WARN))
    if state.binding:
        rows.append(_Text(f"bound by {state.binding}", MUTED, 14))
    return rows


def _write(draw: ImageDraw.ImageDraw, line: _Text, left: int, right: int, top: int) -> None:
    """On one line, cut short to fit. Pillow's own font has no accented letters."""
    letters = unicodedata.normalize("NFKD", printable(line.text[:LONGEST_TEXT]))
    text, font = "".join(c for c in letters if not unicodedata.combining(c)), _font(line.size)
    while (over := font.getlength(text) - (right - left)) > 0:
        text = text[: -2 - int(over / line.size)] + "…"
    draw.text((left, top), text, line.colour, font)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _palette() -> Image.Image:
    """Each colour, blended into its ground. With one palette, only what moves is stored."""
    pairs = [(PAPER, colour) for colour in (INK, MUTED, ACCENT, GOOD, WARN, BAD)]
    pairs += [(birdseye.ROAD, colour) for colour in birdseye.COLOURS]
    pairs += [(birdseye.GROUND, MUTED)]
    ramps = [np.linspace(ImageColor.getrgb(a), ImageColor.getrgb(b), 6) for a, b in pairs]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.unique(np.vstack(ramps).round().astype(np.uint8), axis=0).tobytes())
    return palette
