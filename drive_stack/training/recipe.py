"""The settings of a training run. The defaults make the shipped adapter."""

from dataclasses import dataclass

EPOCHS = 10
SCENES = 1000


@dataclass(frozen=True)
class Recipe:
    base: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    rank: int = 24
    learning_rate: float = 3e-3
    batch_size: int = 128
    noise: float = 0.5  # On the input embeddings, as a share of their own deviation.
    seed: int = 0
