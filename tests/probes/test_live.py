import json

import numpy as np
import pytest

from drive_stack.datasets.catalog import load_scenario
from drive_stack.errors import InputError
from drive_stack.probes.live import LiveProbe
from drive_stack.probes.settings import Examination
from drive_stack.sim.simulator import Simulator
from planners.vehicle import Control


def drive_beside(agent, folder):
    """Coasts for 5.5 s. Returns the probe, and the list that gets its traces."""
    simulator, traces = Simulator(load_scenario("slow_truck")), []
    probe = LiveProbe(Examination(f"tests.probes.agents:{agent}"), simulator.scenario)
    probe.begin(folder, traces.append)
    for _ in range(55):
        probe.observe(simulator.observe())
        simulator.advance(Control(0.0, 0.0))
    return probe, traces


def test_the_run_goes_on_while_the_agent_thinks(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GATE", str(tmp_path / "gate"))

    probe, traces = drive_beside("Gated", tmp_path)
    assert not traces
    (tmp_path / "gate").touch()
    probe.finish()

    [line] = traces
    assert "Probed 1 of 3 moments" in capsys.readouterr().err
    assert (tmp_path / "probe/traces.jsonl").read_text() == f"{line}\n"
    trace = json.loads(line)
    speed = trace["priors"]["ego"][0]
    assert (trace["format"], trace["time_s"]) == (1, 3.0)
    assert np.array(trace["priors"]["history"])[:, 0] == pytest.approx(speed * np.arange(-3, 0))
    summary = json.loads((tmp_path / "probe/summary.json").read_text())
    assert summary["rid"] == pytest.approx(1, abs=0.02)
    assert (tmp_path / "probe/report.html").exists()


@pytest.mark.parametrize(("agent", "cause"), [("Tiring", "out of memory"), ("Dying", "has died")])
def test_the_run_outlives_its_agent(tmp_path, capsys, agent, cause):
    probe, traces = drive_beside(agent, tmp_path)
    probe.finish()

    assert not traces
    assert cause in capsys.readouterr().err


def test_an_agent_that_cannot_load_is_refused_before_the_run(tmp_path):
    with pytest.raises(InputError, match="has no Nobody"):
        drive_beside("Nobody", tmp_path)
