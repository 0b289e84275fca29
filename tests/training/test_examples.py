from drive_stack.corpus.utterances import TRAIN, read_utterances
from drive_stack.model.prompts import SCRIPT_OPENING
from drive_stack.training.demonstrations import demonstrations_in
from drive_stack.training.examples import build_examples


def test_both_tasks_are_mixed_throughout():
    utterances = read_utterances(TRAIN / "plain.tsv")
    examples = build_examples(utterances, 200 * demonstrations_in(0), epochs=2, seed=0)
    for half in (examples[: len(examples) // 2], examples[len(examples) // 2 :]):
        scripts = sum(prompt.startswith(SCRIPT_OPENING) for prompt, _ in half)
        assert 0.2 < scripts / len(half) < 0.3


def test_scripts_that_prepare_a_gap_are_not_drowned_by_the_plain_ones():
    scripts = [
        example.completion for seed in range(100, 106) for example in demonstrations_in(seed)
    ]
    assert 0.2 < sum("gap(" in script for script in scripts) / len(scripts) < 0.7
