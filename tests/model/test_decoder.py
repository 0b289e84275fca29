import re

import pytest
from llguidance import LLMatcher

from drive_stack.model import labels, store
from drive_stack.model.decoder import Decoder
from drive_stack.model.language import LanguageModel
from drive_stack.model.llama import Context, Network
from drive_stack.model.prompts import TUNED

regex = LLMatcher.grammar_from_regex


@pytest.fixture
def network(adapter):
    return Network(store.resolve(str(adapter)))


@pytest.fixture
def batches(monkeypatch):
    """The number of tokens read for each prediction."""
    lengths, extend = [], Context.extend

    def counted(self, tokens, predictions=1):
        lengths.append(len(tokens))
        return extend(self, tokens, predictions)

    monkeypatch.setattr(Context, "extend", counted)
    return lengths


def test_random_weights_still_write_a_label(network):
    decoder = Decoder(network, "Q:")
    for text in ["a", "bb", "turn", "日本語"]:
        label, probability = decoder.complete(f"Q: {text}", regex(labels.LABEL))
        assert re.fullmatch(labels.LABEL, label)
        assert 0 < probability <= 1


def test_the_opening_is_read_once_and_forced_tokens_need_no_prediction(network, batches):
    decoder = Decoder(network, "Question:")
    for _ in range(2):
        text, _ = decoder.complete("Question: x", regex("ab[cd]efg[hi]jk"))
        assert re.fullmatch("ab[cd]efg[hi]jk", text)
    assert batches == [len("Question:"), *2 * [len(" xab"), len("cefg")]]


def test_a_draft_saves_work_and_changes_no_text(network, batches):
    decoder, grammar = Decoder(network, "Q:"), regex("[a-k]{12}")
    text = decoder.complete("Q: x", grammar).text
    astray = text[:5] + "zzzzzzz"
    for drafts, readings in [([text], 1), ([astray, text], 2), ([astray], 7), (["z"], 12)]:
        batches.clear()
        assert decoder.complete("Q: x", grammar, drafts=drafts).text == text
        assert len(batches) == readings


def test_the_probability_is_among_the_texts_that_the_grammar_allows(network):
    decoder = Decoder(network, "Q:")
    forced, chosen = (decoder.complete("Q: x", regex(each)) for each in ("a", "[abcd]"))
    assert 1 / 4 < chosen.probability < forced.probability == 1


def test_a_reply_does_not_depend_on_earlier_ones(network):
    used, grammar = Decoder(network, "Q:"), regex("[a-z]{20}")
    used.complete("Q: the same start, and then a much longer ending", grammar)
    fresh = Decoder(network, "Q:")
    assert used.complete("Q: the same", grammar) == fresh.complete("Q: the same", grammar)


def test_special_tokens_stay_text(network):
    tokens = network.tokenize("<|end|>")
    assert network.tokenizer.eos_token not in tokens
    assert len(tokens) == len("<|end|>")


def test_only_an_untrained_model_is_shown_the_primers(network, tmp_path, batches):
    untrained = tmp_path / "untrained.gguf"
    untrained.write_bytes(network.path.read_bytes().replace(TUNED.encode(), b"x" * len(TUNED)))
    LanguageModel(network.path)
    LanguageModel(untrained)
    assert max(batches[:2]) < 20 < 200 < min(batches[2:])
