"""The settings of a training run. The defaults are sized for a GPU."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """How any model learns from examples."""

    learning_rate: float = 1.5e-3
    batch_size: int = 128
    seed: int = 0


@dataclass(frozen=True)
class Recipe(Schedule):
    """The adapter that does."""

    base: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    rank: int = 32
    noise: float = 0.35  # On the input embeddings, as a share of their own deviation.


@dataclass(frozen=True)
class Syllabus:
    """What the examples are made of."""

    epochs: int = 8
    scenes: int = 2000
    held_out: tuple[str, ...] = ()  # Voices of the corpus.


@dataclass(frozen=True)
class Practice:
    """How it then learns from rewards, by GRPO."""

    steps: int = 80
    prompts: int = 32  # In a step.
    group: int = 8  # Completions of each.
    learning_rate: float = 1e-4
    temperature: float = 1.2
    examine_every: int = 10  # Steps.
    exam_size: int = 300
