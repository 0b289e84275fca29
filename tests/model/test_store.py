import json
import os
import socket
import subprocess
import sys

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

from drive_stack.errors import InputError
from drive_stack.model import store
from drive_stack.model.language import LanguageModel
from drive_stack.model.weights import read_tensors

RESOLVE = """
import sys
from drive_stack.model.store import resolve
try:
    print(resolve(sys.argv[1]), "torch" in sys.modules)
except Exception as error:
    print(type(error).__name__, error)
"""


def start(adapter, **environment):
    command = [sys.executable, "-c", RESOLVE, adapter]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)


def configure(adapter, **changes):
    path = adapter / store.ADAPTER_CONFIG
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_adapter_is_merged_at_its_scale(adapter):
    base = read_tensors(adapter.parent / "base/model.safetensors")
    tensors = {each.name: each for each in gguf.GGUFReader(store.resolve(str(adapter))).tensors}
    for name, change in [("up", 2 * 4 * 0.25 * 0.5), ("down", 0)]:
        built = tensors[f"blk.0.ffn_{name}.weight"]
        wanted = base[f"model.layers.0.mlp.{name}_proj.weight"] + change
        assert built.tensor_type == gguf.GGMLQuantizationType.Q8_0
        assert np.abs(gguf.dequantize(built.data, built.tensor_type) - wanted).max() < 0.03


def test_concurrent_first_uses_build_once_and_without_torch(adapter):
    replies = [process.communicate() for process in [start(adapter) for _ in range(3)]]
    assert {out for out, _ in replies} == {f"{store.cache_path(adapter)} False\n"}
    assert sum("Preparing" in progress for _, progress in replies) == 1


def test_a_later_use_needs_no_base_and_says_nothing(adapter, capfd):
    path = store.resolve(str(adapter))
    (adapter.parent / "base").rename(adapter.parent / "gone")
    capfd.readouterr()
    LanguageModel(store.resolve(str(adapter))).understand("go left")
    assert capfd.readouterr() == ("", "")
    assert [model.path for model in store.cached_models()] == [path]


def test_a_changed_adapter_gets_its_own_model_and_both_can_be_removed(adapter):
    first = store.resolve(str(adapter))
    configure(adapter, lora_alpha=1)
    second = store.resolve(str(adapter))
    assert first.read_bytes() != second.read_bytes()
    assert set(store.remove_cached()) == {first, second}
    assert store.cached_models() == []


def test_a_truncated_model_in_the_cache_is_rebuilt(adapter):
    path = store.resolve(str(adapter))
    whole = path.read_bytes()
    path.write_bytes(whole[:-100])
    assert store.resolve(str(adapter)).read_bytes() == whole


def test_an_interrupted_build_leaves_nothing(adapter, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(gguf.GGUFWriter, "write_tensors_to_file", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.resolve(str(adapter))
    assert {path.name for path in store.cache_folder().iterdir()} <= {"build.lock"}


def test_an_unreachable_hub_gets_a_remedy(adapter, tmp_path):
    configure(adapter, base_model_name_or_path="some/model")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        out, _ = start(adapter, HF_ENDPOINT=hub, HF_HOME=str(tmp_path), NO_PROXY="*").communicate()
    assert out.startswith("InputError cannot download some/model")
    assert out.count("\n") == 1


def test_a_cache_that_cannot_be_written_gets_a_remedy(adapter, monkeypatch):
    monkeypatch.setenv("DRIVE_STACK_CACHE", str(adapter / store.ADAPTER_CONFIG))
    with pytest.raises(InputError, match="set DRIVE_STACK_CACHE"):
        store.resolve(str(adapter))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: whole[:-100], "cut short"),
        (lambda whole: whole[:50], "cut short"),
        (lambda whole: whole.replace(b"llama", b"camel"), "not a language model"),
        (lambda whole: b"", "not a GGUF file"),
        (lambda whole: b"version https://git-lfs", "not a GGUF file"),
    ],
)
def test_a_bad_file_gets_one_line(adapter, tmp_path, capfd, damage, message):
    path = tmp_path / "mine.gguf"
    path.write_bytes(damage(store.resolve(str(adapter)).read_bytes()))
    capfd.readouterr()
    with pytest.raises(InputError, match=message):
        LanguageModel(store.resolve(str(path)))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("adapter/adapter_model.safetensors", "junk", "cut short or damaged"),
        ("adapter/adapter_config.json", "{}", "not a plain LoRA adapter"),
        ("base/config.json", '{"model_type": "qwen2"}', "convert_hf_to_gguf"),
        ("base/config.json", '{"model_type": "llama"}', "not a whole SmolLM"),
        ("base/model.safetensors", "junk", "cut short or damaged"),
    ],
)
def test_a_bad_adapter_or_base_gets_one_line(adapter, file, content, message):
    (adapter.parent / file).write_text(content)
    with pytest.raises(InputError, match=message):
        store.resolve(str(adapter))


@pytest.mark.parametrize(
    ("changes", "up"),
    [
        ({"r": 0}, np.ones((64, 4), "f4")),
        ({"base_model_name_or_path": None}, np.ones((64, 4), "f4")),
        ({}, np.full((64, 4), np.nan, "f4")),
        ({}, np.ones((64, 3), "f4")),
        ({}, np.ones(64, "f4")),
        ({}, np.ones((64, 4), "i8")),
    ],
)
def test_an_adapter_that_cannot_be_merged_builds_nothing(adapter, changes, up):
    configure(adapter, **changes)
    tensors = read_tensors(adapter / store.ADAPTER_WEIGHTS)
    save_file(tensors | {max(tensors): up}, adapter / store.ADAPTER_WEIGHTS)
    with pytest.raises(InputError, match=r"not a plain LoRA adapter|damaged"):
        store.resolve(str(adapter))
    assert store.cached_models() == []


def test_absent_models_get_one_line(tmp_path):
    with pytest.raises(InputError, match="there is no model at"):
        store.resolve(str(tmp_path / "absent.gguf"))
    with pytest.raises(InputError, match="holds no adapter_config"):
        store.resolve(str(tmp_path))
