import pytest

from drive_stack.corpus.utterances import TRAIN
from drive_stack.errors import InputError
from drive_stack.inner.situation import Situation
from drive_stack.model.prompts import Example, script_example
from drive_stack.outer.scheduler import Brief
from drive_stack.training.examples import build_examples, read_examples, write_examples
from drive_stack.world.plan import Do, Step


def test_both_tasks_are_mixed_and_survive_a_file(tmp_path):
    demonstration = (Brief(Step(Do.STOP), None, Situation()), "true.then(Stop)")
    others = [path.stem for path in TRAIN.glob("*.tsv") if path.stem != "plain"]
    examples = build_examples([demonstration], 1, others, seed=0)
    for half in (examples[: len(examples) // 2], examples[len(examples) // 2 :]):
        assert 0.1 < half.count(script_example(*demonstration)) / len(half) < 0.3
    write_examples(examples, tmp_path / "examples.jsonl")
    assert read_examples(tmp_path / "examples.jsonl") == examples


@pytest.mark.parametrize(
    "damage", [lambda text: text[:-5], lambda text: text.replace("1", "2"), lambda text: ""]
)
def test_a_damaged_file_is_refused(tmp_path, damage):
    path = tmp_path / "examples.jsonl"
    write_examples([Example("a", "b")], path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(InputError, match="not a whole file of examples"):
        read_examples(path)
