import ast
import pickle
from pathlib import Path

import pytest
import yaml

from drive_stack import devkit
from drive_stack.devkit.booking import book
from drive_stack.errors import InputError
from drive_stack.options import Options
from drive_stack.world.plan import parse_plan
from drive_stack.world.scenario import Instruction

TOKEN, DIGITS = "08bdb05a72b61b47", "0012345678901e34"
TEMPLATE = Options(scheduler="template")


@pytest.fixture
def booked(tmp_path):
    def from_text(text, token=TOKEN, options=TEMPLATE):
        file = tmp_path / "what to say.yaml"
        file.write_bytes(text.encode())
        return book(token, 150, 0.1, options, file)

    return from_text


def test_each_scenario_gets_its_own_instructions_in_order_of_time(booked):
    text = f"""\ufeffformat: 1\r
Instructions:\r
  - {{token: {TOKEN}, at: 5 s, plan: stop}}\r
  - {{token: {DIGITS}, script: true.then(Stop)}}\r
  - {{Token: {TOKEN.upper()}, at: 1, plan: left}}\r
"""
    booking = booked(text)
    plans = parse_plan("left"), parse_plan("stop")
    assert booking.instructions == (Instruction(1, plan=plans[0]), Instruction(5, plan=plans[1]))
    assert (booking.steps, booking.needs_model) == (149, False)
    assert pickle.loads(pickle.dumps(booking)) == booking
    assert booked(text, DIGITS).instructions == (Instruction(script="true.then(Stop)"),)
    assert booked(text, "f" * 16).instructions == ()


def test_an_edited_file_is_read_again(booked):
    for plan in ("left", "stop"):
        [given] = booked(f"instructions: [{{token: {TOKEN}, plan: {plan}}}]").instructions
        assert given.plan == parse_plan(plan)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("token: 08bd, plan: left", "entry 1, token: '08bd' is not 16 hexadecimal digits"),
        ("plan: left", "entry 1, token: this key is required"),
        (f"token: {TOKEN}", "entry 1: give 'say'"),
        (f"token: {TOKEN}, sey: hello", "did you mean 'say'"),
        (f"token: {DIGITS}, plan: lift", "entry 1: there is no step 'lift'"),
        (f"token: {DIGITS}, plan: then", "entry 1: the plan .* has no step"),
        (f"token: {TOKEN}, script: true.then(Fly)", "entry 1: line 1, column 11"),
        (f"token: {TOKEN}, at: 14.9, plan: left", "ends, at 14.8 s; give it sooner"),
        (f"token: {TOKEN}, say: hello", "there is no model at"),
    ],
)
def test_a_bad_entry_is_refused_before_any_scenario_runs(booked, entry, cause):
    with pytest.raises(InputError, match=cause):
        booked(f"instructions: [{{{entry}}}]", options=Options(model="missing.gguf"))


def test_a_later_format_is_refused(booked):
    with pytest.raises(InputError, match="have format 2; this release reads 1"):
        booked("format: 2\ninstructions: []")


def test_another_frame_rate_is_refused():
    with pytest.raises(InputError, match="runs at 20 Hz"):
        book(TOKEN, 300, 0.05, TEMPLATE, None)


def test_the_hydra_config_fits_the_planner_which_reads_no_future():
    """From the source, since importing the planner needs the devkit."""
    folder = Path(devkit.__file__).parent
    config = yaml.safe_load((folder / "config/planner/drive_stack.yaml").read_text())["drive_stack"]
    source = ast.parse((folder / "planner.py").read_text())
    [planner] = [node for node in source.body if isinstance(node, ast.ClassDef)]
    [init] = [node for node in planner.body if getattr(node, "name", "") == "__init__"]
    assert config["_target_"] == f"drive_stack.devkit.planner.{planner.name}"
    keys = {key for key in config if not key.startswith("_")}
    assert {argument.arg for argument in init.args.args} == {"self", "scenario", *keys}

    uses = [node for node in ast.walk(source) if getattr(node, "id", "") == "scenario"]
    read = [node.attr for node in ast.walk(source) if getattr(node, "value", None) in uses]
    assert len(read) == len(uses)
    assert set(read) == {"token", "get_number_of_iterations", "database_interval"}
