import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageColor

from drive_stack.datasets.catalog import load_scenario
from drive_stack.errors import InputError
from drive_stack.probes import render
from drive_stack.probes.answer import parse_answer
from drive_stack.probes.cameras import ROWS, TILE
from drive_stack.probes.dataset import read_lessons
from drive_stack.probes.moment import HISTORY_S, PLAN_S, recorded_moments
from drive_stack.probes.reasoning import reason
from drive_stack.probes.sampling import Selection, allocate, draw
from drive_stack.probes.settings import PRIORS, Part
from drive_stack.world.scene import Agents, Kind, Light
from tests.datasets.nuplan_files import START_US, token, write_data_set

CHANNELS = [channel for row in ROWS for channel in row]


@pytest.fixture
def log(tmp_path):
    """The ego goes east at 2 m/s, towards a light."""
    return write_data_set(tmp_path)


def among(moment, *others):
    """The same moment, with others that stand so far ahead and to the left."""
    ego = moment.scene.ego
    turn = np.exp(1j * ego.heading)
    places = [complex(ego.x, ego.y) + complex(ahead, left) * turn for _, ahead, left in others]
    states = np.array([(at.real, at.imag, ego.heading, 4, 2, 0, 0) for at in places])
    kinds = np.array([kind for kind, *_ in others], int)
    agents = Agents(np.arange(len(others)), kinds, states.reshape(-1, 7))
    return replace(moment, scene=replace(moment.scene, agents=agents))


def pixels_of(colour, image):
    rows, columns = np.nonzero((np.asarray(image) == ImageColor.getrgb(colour)).all(axis=-1))
    return columns, rows


def test_a_circle_is_seen_from_the_rear_axle():
    angle = 2.5 + 0.02 * np.arange(81)  # 10 m/s on a radius of 50 m, through a heading of pi.
    centre = (50 * -1j + 1.461) * np.exp(1j * angle) + (4e5 + 4e6j)
    expert = np.column_stack([centre.real, centre.imag, np.angle(np.exp(1j * angle))])

    moments = recorded_moments(replace(load_scenario("slow_truck"), expert=expert))

    assert [moment.scene.time_s for moment in moments] == [3, 4, 5]
    for times, motion in ((HISTORY_S, moments[1].history), (PLAN_S, moments[1].future)):
        cos, sin = np.cos(0.2 * times), np.sin(0.2 * times)
        circle = np.column_stack([50 * sin, 50 * (1 - cos), 10 * cos, 10 * sin])
        assert motion == pytest.approx(circle, abs=0.01)


def test_each_prior_leaves_the_prompt_alone(samples):
    query = samples[0].query
    assert query.parts == set(Part)
    for part in PRIORS:
        assert query.without([part]).prompt == query.prompt.replace(f"{query.sections[part]}\n", "")
    bare = query.without(Part)
    assert not bare.parts
    assert not any(word in bare.prompt for word in ("image", "<think>", "Velocity"))


@pytest.mark.parametrize(
    ("total", "shares"),
    [(16, [10, 5, 1]), (160, [104, 52, 4]), (9999, [400, 100, 4]), (1, [1, 0, 0])],
)
def test_types_are_drawn_by_the_root_of_their_size(total, shares):
    drawn = allocate({"common": 400, "rare": 100, "freak": 4}, total)
    assert [drawn[kind] for kind in ("common", "rare", "freak")] == shares


def test_the_seed_settles_the_draw():
    def names(seed):
        return [sample.name for sample in draw(Selection(("slow_truck",), 4, seed))]

    assert names(1) == names(1) != names(2)
    assert len(set(names(1))) == 4


def test_each_camera_sees_what_lies_its_way(samples):
    width, height = TILE
    moment = among(samples[-1].moment, (Kind.VEHICLE, 21, 3), (Kind.PEDESTRIAN, -20, 3))

    image = render.render(moment)

    # The car's rear is 17.54 m from the camera, and from 2 to 4 m to the left.
    columns, rows = pixels_of(render.BODIES[Kind.VEHICLE][0], image)
    focal = width / 2 / np.tan(np.radians(30))
    assert columns.min() == pytest.approx(1.5 * width - focal * 4 / 17.54, abs=2)
    assert rows.max() == pytest.approx(height / 2 + focal * render.CAMERA_M / 17.54, abs=2)
    columns, rows = pixels_of(render.BODIES[Kind.PEDESTRIAN][0], image)
    assert 1.5 * width < columns.min() < columns.max() < 2 * width
    assert rows.min() > 2 * height


def test_reasoning_and_image_tell_of_the_scene(log):
    first = recorded_moments(load_scenario(log))[0]
    moment = among(first, (Kind.VEHICLE, 12, 0), (Kind.CONE, -5, -4), (Kind.VEHICLE, 0, 30))
    lit = dict.fromkeys(moment.roadmap.lanes.keys() & {"11", "12", "13"}, Light.RED)
    moment = replace(moment, scene=replace(moment.scene, lights=lit))

    text = reason(moment, moment.future)

    assert "Red light in 38 m. Vehicle 12 m ahead stands." in text
    assert text.endswith("Near: cone at -5 -4, vehicle at 12 0. Decision: keep speed, straight.")
    assert len(pixels_of(render.LAMPS[Light.RED], render.render(moment))[0])
    assert "The lane is clear. Near: nobody." in reason(among(first), first.future)


def test_nuplan_cameras_are_stitched_where_all_their_files_exist(log):
    blobs = log.parents[2] / "sensor_blobs"
    blobs.mkdir()
    with closing(sqlite3.connect(log)) as db, db:
        db.execute("CREATE TABLE camera (token, channel)")
        db.execute("CREATE TABLE image (camera_token, filename_jpg, timestamp)")
        for i, channel in enumerate(CHANNELS):
            db.execute("INSERT INTO camera VALUES (?, ?)", (token(i), channel))
            for ms, green in ((19_960, 0), (20_010, 250), (21_000, 0)):
                name = f"{channel}_{ms}.jpg"
                db.execute(
                    "INSERT INTO image VALUES (?, ?, ?)", (token(i), name, START_US + ms * 1000)
                )
                Image.new("RGB", (64, 36), (30 * i, green, 0)).save(blobs / name)
    (blobs / "CAM_B0_21000.jpg").unlink()

    filmed, short_of_one, *_ = draw(Selection((str(log),), types=("starting_left_turn",)))

    tiles = np.asarray(filmed.query.view.image)[TILE[1] // 2 :: TILE[1], TILE[0] // 2 :: TILE[0]]
    assert (tiles[..., 0] / 30).round().tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 7]]
    assert (tiles[..., 1] > 200).sum() == 8
    assert short_of_one.query.view.image == render.render(short_of_one.moment)


def test_an_export_holds_the_parts_together_and_apart(probe, refusal, tmp_path):
    result = probe("export", "--samples", 3, "--out", tmp_path)

    lessons = read_lessons(tmp_path)
    assert len(lessons) == result["samples"] == sum(result["types"].values()) == 3
    for lesson in lessons:
        row = lesson.row
        assert (row.prompt[0]["content"], row.completion[0]["content"]) == (
            lesson.query.prompt,
            lesson.answer,
        )
        assert parse_answer(lesson.answer).plan == pytest.approx(np.array(row.plan), abs=0.051)
        assert row.reasoning.endswith(f"Decision: {row.type}.")
        assert lesson.query.view.image.size == (3 * TILE[0], 3 * TILE[1])
    blind = read_lessons(tmp_path, (Part.VISION, Part.REASONING))[0]
    assert not blind.query.view
    assert blind.answer.startswith("<answer>")
    assert "not an empty folder" in refusal("export", "--out", tmp_path)

    index = tmp_path / "train/metadata.jsonl"
    index.write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="jsonl:1 has format 2"):
        read_lessons(tmp_path)
