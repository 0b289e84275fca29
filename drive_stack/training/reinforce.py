"""GRPO on trl. Of the checkpoints, the one that does best in an exam is kept."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol
from unittest.mock import patch

import datasets
import huggingface_hub.constants
import transformers
import trl

from drive_stack.errors import InputError
from drive_stack.saving import write_whole
from drive_stack.training.adapting import Adapting
from drive_stack.training.finetune import FORMAT
from drive_stack.training.recipe import Practice

LOG = "log.json"
_CPU_COMPLETIONS = 8  # In one pass through the model.


class Course(Protocol):
    most_tokens: int  # Of a completion.

    def rows(self) -> Sequence[Mapping[str, object]]:
        """Each has a `prompt`. Its other columns come back to `rewards`."""

    def rewards(self, completions: list[Any], **columns: Any) -> list[float]: ...

    def examine(self, student: Any) -> dict[str, float]:
        """Figures on held-out cases. The one named `reward` chooses the checkpoint."""


def reinforce(student: Adapting, course: Course, practice: Practice, folder: Path) -> Path:
    """Returns the adapter's folder. The student as it came sits the first exam, and may win."""
    examiner = _Examiner(student, course, practice, folder)
    if examiner.finished:
        return examiner.adapter
    completions, on_cpu = practice.prompts * practice.group, student.device == "cpu"
    at_once = _CPU_COMPLETIONS if on_cpu and completions % _CPU_COMPLETIONS == 0 else completions
    config = trl.GRPOConfig(
        output_dir=str(folder),
        seed=student.recipe.seed,
        use_cpu=on_cpu,
        bf16=student.halved,
        activation_checkpointing=False,
        max_steps=practice.steps,
        learning_rate=practice.learning_rate,
        lr_scheduler_type="constant_with_warmup",
        warmup_steps=3,
        num_generations=practice.group,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=completions // at_once,
        max_completion_length=course.most_tokens,
        temperature=practice.temperature,
        # Scaled by its own group, a tenth of a second would count for as much as a failure.
        scale_rewards="batch",
        logging_steps=practice.examine_every,
        save_steps=practice.examine_every,
        save_total_limit=1,
        report_to="none",
    )
    # trl would report each run to its makers.
    with patch.object(huggingface_hub.constants, "HF_HUB_DISABLE_TELEMETRY", True):
        trainer = trl.GRPOTrainer(
            student.model,
            course.rewards,
            config,
            datasets.Dataset.from_list(list(course.rows())),
            processing_class=student.processor,
            callbacks=[examiner],
        )
    trainer.remove_callback(transformers.ProgressCallback)
    trainer.train(resume_from_checkpoint=any(folder.glob("checkpoint-*")))
    return examiner.adapter


def read_exams(folder: Path) -> list[dict[str, float]]:
    exams: list[dict[str, float]] = json.loads((folder / LOG).read_bytes())["exams"]
    return exams


class _Examiner(transformers.TrainerCallback):  # type: ignore[misc]
    def __init__(self, student: Adapting, course: Course, practice: Practice, folder: Path) -> None:
        self._student, self._course, self._practice = student, course, practice
        self._log, self.adapter = folder / LOG, folder / "adapter"
        self._record = {"format": FORMAT, **asdict(practice)}
        self._history = [*student.history, self._record]
        self._exams: list[dict[str, float]] = []
        folder.mkdir(parents=True, exist_ok=True)
        if self._log.exists():
            if json.loads(self._log.read_bytes())["history"] != self._history:
                raise InputError(f"{folder} is from other settings; choose another --out")
            self._exams = read_exams(folder)
        else:
            self._examine(0)

    @property
    def finished(self) -> bool:
        return self._exams[-1]["step"] == self._practice.steps

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        step, practice = state.global_step, self._practice
        due = step % practice.examine_every == 0 or step == practice.steps
        if due and step > self._exams[-1]["step"]:
            self._examine(step)

    def _examine(self, step: int) -> None:
        exam = {"step": step, **self._course.examine(self._student)}
        if all(exam["reward"] > earlier["reward"] for earlier in self._exams):
            self._student.save(self.adapter, self._record | {"chosen_step": step})
        self._exams.append(exam)
        log = {"history": self._history, "exams": self._exams}
        write_whole(self._log, json.dumps(log, indent=1).encode())
