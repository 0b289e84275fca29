"""In lockstep the three nodes are `drive-stack run`, to the bit."""

import json

import pytest

from tests.ros.launching import command

US_101 = "nuplan_format/nuplan-v1.1/splits/mini/ngsim_us101_22.db"


def assert_same_as_run(launch, scenario, **options):
    """Returns the result."""
    flags = [f"--{name.replace('instruction', 'say')}={value}" for name, value in options.items()]
    expected = json.loads(command("run", scenario, "--json", *flags).stdout)
    nodes = launch(scenario=scenario, realtime="false", **options)
    assert nodes.finish() == 0, nodes.output
    result = nodes.result
    assert result | {"tick_ms": None} == expected | {"tick_ms": None}
    assert list(nodes.folder.glob("runs/*/report.html"))
    for event in result["events"]:
        assert event["text"].splitlines()[0] in nodes.output
    return result


@pytest.mark.parametrize(
    ("scenario", "plan", "latency", "outcome"),
    [("motorway", "left", 0.35, "done"), ("city_junction", "slower, wait(99 s)", 0, "gave_up")],
)
def test_a_plan_and_the_template(launch, scenario, plan, latency, outcome):
    options = {"plan": plan, "latency": latency, "at": 0.5, "scheduler": "template"}
    result = assert_same_as_run(launch, scenario, **options)
    assert result["scripts"]
    assert result["outcome"] == outcome


def test_words_and_the_real_model(launch):
    words = "Could you move over one lane to the left?"
    result = assert_same_as_run(launch, "motorway", instruction=words, latency=0.4)
    assert result["plan"] == [{"do": "left"}]
    assert result["scripts"]


def test_recorded_traffic(launch, real_data):
    options = {"plan": "left", "latency": 0.2, "scheduler": "template"}
    assert assert_same_as_run(launch, real_data / US_101, **options)["scripts"]
