"""Reads a Hugging Face model's weights and a peft LoRA adapter into NumPy."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

from drive_stack.errors import InputError
from drive_stack.model.store import ADAPTER_CONFIG, ADAPTER_WEIGHTS

Tensor = NDArray[np.float32]

_BASE_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model*.safetensors"]
_UNMERGEABLE = ("use_dora", "use_rslora", "rank_pattern", "alpha_pattern", "modules_to_save")


@dataclass(frozen=True, eq=False)
class Adapter:
    base: str
    factors: dict[str, tuple[Tensor, Tensor]]  # By base tensor; their product is its change.

    @classmethod
    def read(cls, folder: Path) -> Adapter:
        tensors = read_tensors(folder / ADAPTER_WEIGHTS)
        try:
            config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
            scale = config["lora_alpha"] / config["r"]
            factors = {
                name.removeprefix("base_model.model.").replace(".lora_A", ""): (
                    scale * tensors[name.replace(".lora_A", ".lora_B")],
                    down,
                )
                for name, down in tensors.items()
                if ".lora_A" in name
            }
            base = config["base_model_name_or_path"]
            plain = 0 < 2 * len(factors) == len(tensors) and not any(map(config.get, _UNMERGEABLE))
            if plain and isinstance(base, str) and all(map(_multiplies, factors.values())):
                return cls(base, factors)
        except (ValueError, KeyError, TypeError, ZeroDivisionError):
            pass
        raise InputError(f"{folder} is not a plain LoRA adapter; make one with 'drive-stack train'")

    def merged(self, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
        for name, (up, down) in self.factors.items():
            if name not in tensors or tensors[name].shape != (len(up), down.shape[1]):
                raise InputError(f"the adapter does not fit {self.base} at {name}; train it again")
        return tensors | {
            name: tensors[name] + up @ down for name, (up, down) in self.factors.items()
        }


def _multiplies(factors: tuple[Tensor, Tensor]) -> bool:
    """A training run that diverged leaves weights that are not finite."""
    up, down = factors
    fits = up.ndim == down.ndim == 2 and up.shape[1] == len(down)
    return fits and all(np.isfinite(each).all() for each in factors)


def read_tensors(path: Path) -> dict[str, Tensor]:
    """NumPy has no bfloat16, so the raw bytes go through gguf's own decoders."""
    try:
        return {
            name: gguf.dequantize(
                np.frombuffer(stored["data"], np.uint8), gguf.GGMLQuantizationType[stored["dtype"]]
            ).reshape(stored["shape"])
            for name, stored in safetensors.deserialize(path.read_bytes())  # type: ignore[no-untyped-call]
        }
    except (safetensors.SafetensorError, KeyError, NotImplementedError):
        raise InputError(f"{path} is cut short or damaged; delete it and fetch it again") from None


def fetch_base(name: str) -> Path:
    """The folder of a model that is given by its folder or by its name on the Hugging Face Hub."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_BASE_FILES))
    except Exception as error:  # The client passes on the errors of whichever transport it uses.
        raise InputError(
            f"cannot download {name} from the Hugging Face Hub ({type(error).__name__}); "
            "check the network and run 'drive-stack model prepare', or give a GGUF file"
        ) from None
