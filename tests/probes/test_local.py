from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

pytest.importorskip("peft")

import torch

from drive_stack.probes import vlm
from drive_stack.probes.agents.local import LocalModel
from drive_stack.probes.answer import format_answer
from drive_stack.probes.settings import Part
from tests.probes import tiny

ANSWER = format_answer(np.ones((15, 2)), "Clear, caf\N{LATIN SMALL LETTER E WITH ACUTE}.", 0)


@pytest.fixture(autouse=True)
def brevity(monkeypatch):
    monkeypatch.setattr(vlm, "MOST_TOKENS", 6)


@pytest.fixture(scope="module", params=[tiny.save_smol, tiny.save_llava])
def folder(request, tmp_path_factory):
    return request.param(tmp_path_factory.mktemp("model"))


def check_parts(agent, query, image_tokens):
    """Each token is in the part whose text it spells."""
    processor, ids = agent.vlm.processor, agent.vlm.encode([query], ANSWER)["input_ids"][0].tolist()
    labels = agent.label_tokens(ids, query)
    runs = groupby(zip(labels, ids, strict=True), lambda pair: pair[0])
    texts = {label: processor.decode([id_ for _, id_ in run]).strip() for label, run in runs}
    assert labels.count("image") == image_tokens
    assert {part: texts[part] for part in query.sections} == query.sections
    assert f"{texts['reasoning']}\n{texts['plan']}" == ANSWER
    return labels


def test_a_batch_answers_as_each_query_would(folder, samples):
    agent, query = LocalModel(str(folder)), samples[0].query
    queries = [query, query.without([Part.VISION]), samples[-1].query.without([Part.HISTORY])]

    answers = agent.answer_all(queries)

    assert answers == list(map(agent.answer, queries))
    assert len(set(answers)) == 3


def test_remembered_features_are_those_of_the_model(samples, tmp_path, monkeypatch):
    remembering = LocalModel(str(tiny.save_smol(tmp_path))).vlm
    monkeypatch.setattr(vlm, "_remember_features", lambda model: None)
    plain, passes = LocalModel(str(tmp_path)).vlm, []
    remembering.model.model.vision_model.register_forward_hook(lambda *_: passes.append(1))
    queries = [samples[0].query, replace(samples[0].query, view=None), samples[-1].query] * 2
    inputs = plain.encode(queries)

    torch.testing.assert_close(remembering.model(**inputs).logits, plain.model(**inputs).logits)
    assert len(passes) == 2


def test_even_attention_is_shared_out_by_length(folder, samples):
    agent, query = LocalModel(str(folder)), samples[0].query
    labels = check_parts(agent, query, tiny.IMAGE_TOKENS)
    agent.vlm.model.get_decoder().layers[0].self_attn.q_proj.weight.data.zero_()

    shares = agent.attention(query, ANSWER)

    for target in ("reasoning", "plan"):
        before = labels[: labels.index(target)]
        by_length = {source: before.count(source) / len(before) for source in before}
        first, second = ({k: v[layer] for k, v in shares[target].items()} for layer in (0, 1))
        assert first == pytest.approx(by_length, abs=1e-5)
        assert second != pytest.approx(by_length, abs=1e-3)
        assert sum(second.values()) == pytest.approx(1)


def test_babble_is_reported(folder, probe):
    result = probe("causal", "slow_truck", "--samples", 2, "--agent", f"hf:{folder}")

    assert result["unparsable"] == result["answers"] == 30
    assert (result["rid"], result["attention_samples"]) == (None, 0)


def test_a_folder_with_no_model_is_refused(refusal, tmp_path):
    assert "cannot load" in refusal("causal", "slow_truck", "--agent", f"hf:{tmp_path}")


def test_smolvlm_answers_and_shows_its_attention(samples):
    agent, query = LocalModel("HuggingFaceTB/SmolVLM-256M-Instruct"), samples[0].query

    assert agent.answer(query)
    check_parts(agent, query, image_tokens=64)
    shares = agent.attention(query, ANSWER)["plan"]

    assert set(shares) == {"instruction", "image", "ego", "history", "navigation", "reasoning"}
    assert np.sum(list(shares.values()), axis=0) == pytest.approx(np.ones(30))
