import pytest

from drive_stack.probes.lens import examine_scheduler


class Scripted:
    def __init__(self, write):
        self.schedule = write


def test_the_template_follows_what_matters_and_nothing_else(probe):
    changes = probe("scheduler", "slow_truck", "--scheduler", "template", "--samples", 4)["changes"]

    assert {each["matters"] for each in changes} == {True, False}
    for each in changes:
        assert each["asked"] >= 4
        assert each["changed"] == (each["asked"] if each["matters"] else 0), each


def test_a_scheduler_that_ignores_the_scene_is_found_out(samples):
    findings = examine_scheduler(Scripted(lambda brief: "true.then(Cruise)"), samples)

    assert all(each.in_prompt == each.asked > 0 for each in findings if each.matters)
    assert not any(each.changed for each in findings)


def test_a_scheduler_that_hangs_on_a_trifle_is_found_out(samples):
    counting = Scripted(lambda brief: f"(gap(front) > {len(brief.situation.cars)} m).then(Cruise)")

    findings = examine_scheduler(counting, samples)

    assert any(each.changed == each.asked for each in findings if not each.matters)


def test_scripts_that_do_not_parse_are_counted(samples):
    findings = examine_scheduler(Scripted(lambda brief: f"go {brief}"), samples)
    assert all((each.invalid, each.changed) == (each.asked, 0) for each in findings)


@pytest.mark.parametrize(
    ("options", "cause"), [([], "a lane beside it"), (["--model", "a.gguf"], "--model is for")]
)
def test_bad_input(refusal, tmp_path, options, cause):
    (tmp_path / "lane.yaml").write_text("{format: 1, duration: 7, road: {lanes: 1}}")
    assert cause in refusal("scheduler", tmp_path, "--scheduler", "template", *options)
