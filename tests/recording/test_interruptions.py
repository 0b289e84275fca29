"""A run that is killed, or whose disk fills, leaves a bag that lacks at most a second."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

from tests.recording.bags import SCENE, TEMPLATE, drive_of

# Each frame is printed before it is driven.
PROGRAM = f"""
import os, resource, signal, sys
from drive_stack.cli.main import main
from drive_stack.sim.simulator import Simulator

def observe(self, observe=Simulator.observe):
    print("frame", self.frame, flush=True)
    if self.frame == 47:
        exec(sys.argv[1])
    return observe(self)

Simulator.observe = observe
sys.exit(main(["run", "pass.yaml", *{TEMPLATE}, "--out", "out"]))
"""
KILL = "os.kill(os.getpid(), signal.SIGKILL)"
FILL = """
room = os.path.getsize("out/bag/bag_0.mcap") + 20_000
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
"""


@pytest.mark.parametrize(
    ("mishap", "code"), [(KILL, -signal.SIGKILL), (FILL, 2)], ids=["kill", "fill"]
)
def test_all_but_the_last_second_is_left(recorded, command, tmp_path, mishap, code):
    (tmp_path / "pass.yaml").write_text(SCENE)
    words = [sys.executable, "-c", PROGRAM, mishap]
    ended = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == code
    if mishap == FILL:
        assert ended.stderr.startswith("drive-stack: cannot write to out/bag")
        assert ended.stderr.count("\n") == 1
    frames = ended.stdout.count("frame ")

    code, out, err = command("replay", tmp_path / "out", "--json")
    assert code == 0
    assert "did not finish" in err
    assert frames - 10 <= json.loads(out)["matched"] <= frames < 91

    assert command("run", tmp_path / "out", *TEMPLATE, "--out", tmp_path / "again")[0] == 0
    same = slice(frames)
    assert (
        drive_of(tmp_path / "again")["trajectory"][same] == drive_of(recorded)["trajectory"][same]
    )


def test_a_file_that_ends_anywhere_is_read_to_its_last_whole_chunk(recorded, command, tmp_path):
    bag = shutil.copytree(recorded / "bag", tmp_path / "bag")
    (bag / "metadata.yaml").rename(bag / "UNFINISHED")
    content, matched = (bag / "bag_0.mcap").read_bytes(), []
    for size in [*range(0, len(content) // 3, 7001), len(content) - 3]:
        (bag / "bag_0.mcap").write_bytes(content[:size])
        code, out, err = command("replay", bag, "--json")
        assert code == 0 or "holds no tick" in err
        matched.append(0 if code else json.loads(out)["matched"])
    assert matched == sorted(matched)
    assert (matched[0], matched[-1]) == (0, 91)
