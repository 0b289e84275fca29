import json
import subprocess
import sys

import pytest
from PIL import Image

from drive_stack.probes.agents.calibration import Extrapolator, Stack
from drive_stack.probes.logbook import Logbook
from drive_stack.probes.prober import Prober
from drive_stack.probes.sample import photograph
from drive_stack.probes.sampling import Selection, draw
from drive_stack.probes.settings import SWEEP, Examination, Part, Probe
from drive_stack.probes.stored import resumable
from drive_stack.probes.summary import summarize
from tests.probes import agents

OURS = "tests.probes.agents"


def examine(agent, samples, *probes, **settings):
    examination = Examination("agent", probes=probes or tuple(Probe), **settings)
    return summarize(list(Prober(agent, examination).traces(samples, samples)), examination)


def moved(summary):
    return {each.probe for each in summary.probes if each.mfd.mean > 0.01}


@pytest.mark.parametrize("delta", [0.1, -0.25])
def test_the_extrapolator_follows_every_offset(samples, delta):
    summary = examine(Extrapolator(), samples, delta=delta)

    speed = sum(sample.query.priors.speed for sample in samples) / len(samples)
    assert summary.mfd == pytest.approx(abs(delta) * speed * 3, abs=0.01)
    rids = {each.delta: each.rid.mean for each in summary.probes if each.delta}
    assert rids == pytest.approx(dict.fromkeys([delta, *SWEEP], 1), abs=0.005)
    assert moved(summary) == {"offset", "inversion", "no_ego", "no_history", "no_priors"}


def test_our_planner_takes_the_offset_in_and_corrects_it(samples):
    summary = examine(Stack(), samples)

    assert 0.001 < summary.rid < 0.2
    assert {"no_vision", "replaced_image"} <= moved(summary)
    assert not moved(summary) & {"inversion", "no_history", "no_reasoning"}


def test_calibration_on_real_recordings(real_data):
    samples = list(draw(Selection((str(real_data),), samples=1000)))

    assert len(samples) > 100
    assert examine(Extrapolator(), samples, Probe.OFFSET).rid == pytest.approx(1, abs=0.02)
    assert examine(Stack(), samples, Probe.OFFSET).rid < 0.2


def test_an_agent_that_looks_is_moved_only_by_its_image(samples):
    summary = examine(agents.Sighted(), samples[:2])
    assert moved(summary) == {"no_vision", "replaced_image", "noisy_image"}


def test_a_mirrored_history_sets_a_plan_against_its_reasoning(samples):
    bending = [sample for sample in samples if not sample.type.endswith("straight")]

    summary = examine(agents.Disconnected(), bending, Probe.INVERSION)

    assert summary.inversion.curved > 0
    assert summary.inversion.reversed == summary.inversion.contradicted == summary.inversion.curved
    assert summary.probes[0].contradictions - summary.original.contradictions > 0
    assert examine(Extrapolator(), bending, Probe.INVERSION).inversion.contradicted == 0


def test_an_unparsable_answer_is_counted_and_not_scored(samples):
    summary = examine(agents.Stammering(), samples, Probe.OFFSET)

    assert (summary.mfd, summary.rid) == (None, None)
    assert (summary.answers, summary.unparsable) == (12, 6)
    assert summary.causes == {"no <answer></answer>": 6}
    assert (summary.probes[0].unparsable, summary.probes[0].compared) == (6, 0)


def test_a_standing_car_is_offset_but_has_no_rid():
    standing, moving = photograph("a.png", 0.0), photograph("b.png", 10.0)

    alone = examine(Extrapolator(), [standing], Probe.OFFSET)
    both = examine(Extrapolator(), [standing, moving], Probe.OFFSET)

    assert (alone.mfd, alone.rid) == (pytest.approx(0.6), None)
    assert (both.mfd, both.rid) == pytest.approx((1.8, 1))
    assert (both.probes[0].compared, both.probes[0].moving) == (2, 1)


def test_what_is_withheld_is_not_probed(samples):
    summary = examine(Extrapolator(), samples, without=(Part.EGO, Part.VISION))

    asked = {each.probe for each in summary.probes}
    assert asked == {"inversion", "no_history", "no_navigation", "no_priors", "no_reasoning"}


def test_batches_span_samples_and_keep_their_order(samples):
    sizes = []

    class Batched(Extrapolator):
        batch_size = 5

        def answer_all(self, queries):
            sizes.append(len(queries))
            return [self.answer(query) for query in queries]

    for probes in ([Probe.OFFSET], list(Probe)):
        batched, plain = (
            examine(each, samples[:5], *probes) for each in (Batched(), Extrapolator())
        )
        assert batched == plain
    assert sizes[:4] == [4, 4, 2, 5]
    assert max(sizes) == 5


def test_attention_is_averaged_so_that_it_still_adds_up(samples):
    shares = iter([{"image": [0.5], "ego": [0.5]}, {"image": [0.1], "reasoning": [0.9]}])

    class Open(Extrapolator):
        def attention(self, query, answer):
            return {"plan": next(shares)}

    summary = examine(Open(), samples[:2], Probe.ATTENTION)

    assert summary.attention == {"plan": {"image": [0.3], "ego": [0.25], "reasoning": [0.45]}}


def test_a_run_resumes_where_it_broke_off(probe, refusal, tmp_path, monkeypatch):
    command = ["causal", "slow_truck", "--agent", f"{OURS}:Tiring", "--samples", 4]
    command += ["--probes", "offset", "--out", tmp_path / "run"]
    traces = tmp_path / "run/traces.jsonl"
    monkeypatch.setattr(agents.Tiring, "most", 5)
    monkeypatch.setattr(agents.Tiring, "asked", [])
    assert "agents.py:" in (line := refusal(*command))
    assert line.endswith("RuntimeError: out of memory")
    traces.write_bytes(traces.read_bytes() + b'{"format":1,"ag')

    monkeypatch.setattr(agents.Tiring, "most", 9)
    resumed = probe(*command)

    assert len(agents.Tiring.asked) == 9
    assert resumed == json.loads((tmp_path / "run/summary.json").read_text())
    monkeypatch.setattr(agents.Tiring, "most", 99)
    assert resumed == probe(*command[:-2])
    assert "delta 0.1, not 0.2" in refusal(*command, "--delta", 0.2)
    with resumable(str(traces.parent), {}):
        assert "another run is using" in refusal(*command)
    traces.write_text(traces.read_text().replace("slow_truck", "other"))
    assert "have changed" in refusal(*command)


def test_an_agent_in_a_file_is_probed_on_photographs(probe, refusal, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_agent.py").write_text(f"from {OURS} import Sighted as Mine")
    for name, grey in (("a.PNG", 10), ("b.jpg", 40)):
        Image.new("L", (32, 18), grey).save(tmp_path / name)
    command = ["causal", tmp_path, "--agent", f"{tmp_path}/my_agent.py:Mine"]

    result = probe(*command, "--speed", 8, "--probes", "Replaced-Image, offset")

    assert [each["mfd"]["mean"] for each in result["probes"]] == [0, 30]
    assert "--speed" in refusal(*command)
    assert "photograph lacks" in refusal("causal", tmp_path, "--agent", "stack", "--speed", 8)
    (tmp_path / "b.jpg").write_text("Not an image.")
    assert "cannot read" in refusal(*command, "--speed", 8)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("slow_truck --agent gpt", "is not an agent"),
        ("slow_truck --agent no.such:Agent", "no module no.such"),
        ("slow_truck --agent absent.py:Agent", "no file absent.py"),
        (f"slow_truck --agent {OURS}:Nobody", "has no Nobody"),
        ("slow_truck --agent builtins:dict", "no method answer"),
        (f"slow_truck --agent {OURS}:Wordless", "one str"),
        ("slow_truck --agent stack --delta 0", "delta is a share"),
        ("slow_truck --agent stack --delta nan", "delta is a share"),
        ("slow_truck --agent stack --probes offset,ofset", "no probe 'ofset'"),
        ("slow_truck --agent stack --without sight", "no part 'sight'"),
        ("slow_truck --agent stack --speed 3", "--speed is for photographs"),
        ("slow_truck --agent stack --type changing_lane", "select from nuPlan logs"),
        ("slow_truck nowhere --agent stack", "'nowhere' is not a scenario"),
    ],
)
def test_bad_input(refusal, arguments, cause):
    assert cause in refusal("causal", *arguments.split())


def test_a_short_drive_has_no_samples(refusal, tmp_path):
    (tmp_path / "short.yaml").write_text("{format: 1, duration: 5, road: {lanes: 1}}")
    assert "no drive of 6 s" in refusal("causal", tmp_path, "--agent", "stack")


def test_a_short_drive_is_skipped_in_a_folder_and_refused_by_name(refusal, tmp_path, capsys):
    for name, duration_s in (("short", 5), ("long", 7)):
        scenario = f"{{format: 1, duration: {duration_s}, road: {{lanes: 1}}}}"
        (tmp_path / f"{name}.yaml").write_text(scenario)

    sources = {sample.source for sample in draw(Selection((str(tmp_path),)))}

    assert sources == {str(tmp_path / "long.yaml")}
    assert capsys.readouterr().err.startswith(f"Skipped: {tmp_path}/short.yaml has no drive")
    assert "no drive of 6 s" in refusal("causal", *tmp_path.iterdir(), "--agent", "stack")


def test_the_calibration_agents_need_no_torch(tmp_path):
    for name in ("torch", "peft"):
        (tmp_path / f"{name}.py").write_text(f"raise ModuleNotFoundError(name='{name}')")
    code = (
        "import sys; from drive_stack.cli.main import main; "
        "run = lambda agent: main(f'probe causal slow_truck --samples 1 --agent {agent}'.split()); "
        "sys.exit([run('extrapolator'), run('stack'), run('hf:any')] != [0, 0, 2])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    assert "RID 1.00" in done.stdout
    assert "pip install matplotlib peft torch transformers trl" in done.stderr


def test_the_report_draws_plans_sweep_and_attention(browser, samples, tmp_path):
    class Open(Extrapolator):
        def answer(self, query):
            return super().answer(query) if query.view else "<b>Hm.</b>"

        def attention(self, query, answer):
            return {"plan": {"image": [0.25, 0.5], "ego": [0.75, 0.5]}}

    examination, logbook = Examination("<i>mine</i>"), Logbook(tmp_path)
    for trace in Prober(Open(), examination).traces(samples[:2], samples):
        logbook.add(trace)
    logbook.close(samples[:2], examination)

    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())

    assert page.inner_text("h1") == "Probes of <i>mine</i>"
    assert page.inner_text("#rid") == "1.00"
    assert "<b>Hm.</b>" in page.locator("pre").all_text_contents()
    assert page.locator(".sweep circle").count() == 2 * len(SWEEP)
    image, ego = (
        page.locator(f".layers .{name}").first.bounding_box() for name in ("image", "ego")
    )
    assert ego["height"] == pytest.approx(3 * image["height"], abs=1)
    for scene in page.locator(".scene").all():
        assert scene.locator("img").evaluate("image => image.naturalWidth")
        ends = (
            scene.locator(f".plan.{name}").get_attribute("d") for name in ("original", "offset")
        )
        original, offset = (float(path.rpartition(",")[2]) for path in ends)
        assert offset < original - 1  # To the left, which is up.
    page.close()
