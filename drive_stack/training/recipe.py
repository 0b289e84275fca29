"""The settings of a training run. The defaults make the shipped adapter."""

from dataclasses import dataclass

EPOCHS = 6
SCENES = 400


@dataclass(frozen=True)
class Recipe:
    base: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    rank: int = 24
    learning_rate: float = 1e-3
    batch_size: int = 64
    dropout: float = 0.05
    seed: int = 0
