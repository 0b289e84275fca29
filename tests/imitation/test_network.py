import json
from contextlib import closing

import numpy as np
import pytest

pytest.importorskip("torch", reason="needs the train extra")

import torch

from drive_stack.cli.main import main
from drive_stack.evaluation.bench.sources import Source
from drive_stack.evaluation.bench.workers import Crew, local_process
from drive_stack.imitation import world
from drive_stack.imitation.lessons import PLAN_S, Lessons, gather
from drive_stack.imitation.network import WEIGHTS, Network
from drive_stack.imitation.recipe import ImitationRecipe
from drive_stack.imitation.scaling import fit
from drive_stack.imitation.training import train
from drive_stack.imitation.vectors import Vectors
from drive_stack.probes.layers import HELD_OUT, RAW, probe_layers

LEVELS = torch.tensor([level for level, n in world.QUERIES.items() for _ in range(n)])
SCENES, TAUGHT = 10, 7


@pytest.fixture(scope="module")
def lessons():
    with closing(Crew(local_process, 1)) as crew:
        sources = [Source(f"generated:{n}") for n in range(SCENES)]
        return gather(sources, None, crew, displaced=True)


@pytest.fixture
def scenes(lessons):
    return Vectors(*(torch.from_numpy(rows[::60]) for rows in lessons.vectors))


@pytest.fixture(scope="module")
def planner(lessons, tmp_path_factory):
    recipe = ImitationRecipe(steps=100, batch_size=16, width=32, scenes=TAUGHT)
    return train(recipe, lessons, tmp_path_factory.mktemp("run"))


def influence(encoder, scenes, level):
    """The levels whose states move when one level's queries do."""
    before = encoder(scenes)
    encoder.queries.data[level == LEVELS] = torch.randn(world.QUERIES[level], before.shape[-1])
    return set(LEVELS[(encoder(scenes) != before).any(dim=(0, 2))].tolist())


@pytest.mark.parametrize("level", world.QUERIES)
def test_masked_levels_cannot_influence_each_other(level, scenes, monkeypatch):
    encoder = world.WorldEncoder(16)
    assert influence(encoder, scenes, level) == {level}
    with torch.no_grad():  # torch has another kernel for this.
        assert influence(encoder.eval(), scenes, level) == {level}

    monkeypatch.setattr(world, "level_mask", lambda levels: None)
    assert influence(encoder, scenes, level) == set(world.QUERIES)


def test_every_layer_of_the_head_attends_to_every_query(scenes):
    network, seen = Network(16), []
    states = network.world(scenes).detach().requires_grad_()
    for layer in network.head.layers:
        layer.multihead_attn.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[1]))

    network.head.sample(states).sum().backward()

    assert all(keys is states for keys in seen)
    assert states.grad.any(dim=(0, 2)).all()


def test_it_plans_better_than_constant_velocity_in_scenes_that_it_has_not_seen(planner, lessons):
    plans = Network.open(planner)(Vectors(*map(torch.from_numpy, lessons.vectors))).detach()
    coasting = lessons.truth.speed[:, None, None] * np.outer(PLAN_S, (1, 0))
    unseen = lessons.scene >= TAUGHT

    learnt, steady = (
        np.abs(each - lessons.truth.plan)[unseen].mean() for each in (plans.numpy(), coasting)
    )
    assert learnt < 0.95 * steady


class Leaky(torch.nn.Module):
    """Its `leak` layer passes on what it is shown of the ego, and its `blank` layer nothing."""

    def __init__(self):
        super().__init__()
        self.leak, self.blank = torch.nn.Identity(), torch.nn.Identity()

    def forward(self, scene):
        return self.leak(scene.ego[:, 0]), self.blank(torch.ones(len(scene.ego)))


def test_a_signal_planted_in_one_layer_is_found_there_on_other_scenes(lessons):
    rows = np.resize(np.arange(len(lessons.scene)), 1000)
    vectors, truth = (type(each)(*(column[rows] for column in each)) for each in lessons[:2])
    vectors.ego[:, 0] = np.random.default_rng(0).integers(2, size=len(rows))
    truth.plan[:] = vectors.ego[:, :1, None]
    planted = Lessons(vectors, truth, lessons.scene[rows], lessons.family[rows])

    findings = probe_layers(Leaky(), ["leak", "blank"], planted)

    found = {each.features: each for each in findings if (each.target, each.ahead_s) == ("ego", 4)}
    assert list(found) == [RAW, "leak", "blank"]
    assert found["leak"].marks.accuracy == 1
    assert found["blank"].marks.accuracy == pytest.approx(0.5, abs=0.1)
    assert found["leak"].marks.samples == (planted.family % HELD_OUT == 0).sum()


def test_a_power_law_is_recovered():
    law = fit([10, 100, 1000], [3 * size**-0.5 for size in (10, 100, 1000)])

    assert (law.factor, law.exponent, law.r) == pytest.approx((3, -0.5, -1))
    assert fit([10, 100, 1000], [0.1, 0.1, 0.1]) is None


def test_the_commands_train_score_and_probe(tmp_path, capsys):
    def printed(*arguments):
        assert main([*map(str, arguments), "--workers=1", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    sizes = ["--steps=2", "--width=8", f"--out={tmp_path}"]
    planner = printed("train", "imitation", "--scenes=1", *sizes)["path"]
    scaling = printed("probe", "scaling", "--sizes=1,2,3", "--test-scenes=1", *sizes)
    standings = printed("probe", "planner", planner, "--scenes=1", "--traffic=0,1")["standings"]
    findings = printed("probe", "linear", planner, "--scenes=2")["findings"]

    assert {"ade_m", "pdms", "epdms", "closed_loop"} < scaling["standings"][2]["figures"].keys()
    assert (tmp_path / "scaling.png").is_file()
    assert [each["traffic"] for each in standings] == [0, 1]
    assert len(findings) == 2 * 4 * 3


def test_a_damaged_planner_or_unknown_layer_is_refused(planner, tmp_path, capsys):
    Network(8).save(tmp_path, {})
    (tmp_path / WEIGHTS).write_bytes((tmp_path / WEIGHTS).read_bytes()[:-9])

    for arguments, complaint in [
        (["probe", "planner", str(tmp_path)], "is damaged"),
        (["bench", "--driver=imitation", f"--planner={planner.parent}"], "has no planner.json"),
        (["probe", "linear", str(planner), "--layers=early"], "such as world, head"),
    ]:
        assert main(arguments) == 2
        assert complaint in capsys.readouterr().err
