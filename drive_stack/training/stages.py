"""The whole of training: examples first, then rewards. Each stage resumes where it stopped."""

from __future__ import annotations

from pathlib import Path

from tqdm import tqdm

from drive_stack.corpus.utterances import training_utterances
from drive_stack.evaluation.bench.workers import Crew
from drive_stack.training.curves import plot_exams
from drive_stack.training.demonstrations import demonstrations_in
from drive_stack.training.examples import build_examples
from drive_stack.training.finetune import Run
from drive_stack.training.recipe import Practice, Syllabus
from drive_stack.training.reinforce import read_exams, reinforce
from drive_stack.training.scheduling import Scheduling, Track
from drive_stack.training.student import Student


def train(student: Student, syllabus: Syllabus, practice: Practice, crew: Crew, out: Path) -> Path:
    """Returns the folder of the last stage's adapter."""
    utterances, recipe = training_utterances(syllabus.held_out), student.recipe
    scenes = crew.map(demonstrations_in, range(syllabus.scenes))
    scenes = iter(tqdm(scenes, "scenes", syllabus.scenes, disable=None))
    scripts = [example for scene in scenes for example in scene]
    examples = build_examples(utterances, scripts, syllabus.epochs, recipe.seed)
    adapter = Run(student, examples, out / "sft").train()
    if practice.steps:
        course = Scheduling(Track(crew), practice)
        adapter = reinforce(Student(recipe, adapter), course, practice, out / "grpo")
        plot_exams(read_exams(out / "grpo"), out / "grpo/exams.png")
    return adapter
