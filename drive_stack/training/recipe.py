"""The settings of a training run. The defaults are those of the shipped adapter."""

from dataclasses import dataclass

EPOCHS = 1
SCENES = 1000


@dataclass(frozen=True)
class Recipe:
    base: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    rank: int = 24
    learning_rate: float = 1.2e-3
    batch_size: int = 16
    noise: float = 0.2  # On the input embeddings, as a share of their own deviation.
    seed: int = 0
