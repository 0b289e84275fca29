"""Times the way from words to a first script, beside the same weights used in the usual way.

The usual way is llama-cpp-python's `create_completion`, with a GBNF grammar and a prompt in the
paper's style: the task, the language, an example, and the scene in sentences. It gets one context
for each of the two tasks, so that it too reads its fixed opening only once.

    python benchmarks/words_to_script.py [MODEL]
"""

import statistics
import sys
import time
from itertools import count, islice
from random import Random

from llama_cpp import Llama, LlamaGrammar

from drive_stack.corpus.utterances import VALIDATION, read_utterances
from drive_stack.inner.steps import planners_for
from drive_stack.model import prompts
from drive_stack.model.labels import plan_of
from drive_stack.model.language import LanguageModel
from drive_stack.model.store import resolve
from drive_stack.training.demonstrations import briefs_in
from drive_stack.training.scheduling import EXAM_SEEDS
from drive_stack.world.plan import Do
from schedulingdsl import Flag, Planner, Quantity, Role

PAIRS = 30
STEPS, ROLES = ", ".join(Do), ", ".join(Role)
UNDERSTANDING = f"""You are the assistant of a self-driving car. Turn what the passenger says into
a sequence of driving behaviours, chosen from: {STEPS}. If they ask for none, answer none.
"""
SCHEDULING = f"""You schedule the planners of a self-driving car. Write a SchedulingDSL script
that carries out the behaviour safely. The planners are {", ".join(Planner)}. The queries are
{", ".join(Quantity)}, of {ROLES}. The predicates are true, {", ".join(Flag)}. For example:
true.then(Decelerate)
(gap(left_rear) > 8 m).then(LeftLaneChange)
is_lane_change_completed.then(Cruise)
"""


def either(texts):
    return "(" + " | ".join(f'"{text}"' for text in texts) + ")"


def plan_grammar():
    return f"""root ::= " " ("none" | "unclear" | step (", " step){{0,15}})
step ::= {either(Do)} ("(" [-+a-z0-9./ ]{{1,12}} ")")?"""


def script_grammar(brief):
    return f"""root ::= line ("\\n" line){{0,5}}
line ::= atom ".then(" {either(planners_for(brief.step, brief.side))} ")"
atom ::= {either(["true", *Flag])} | "(" comparison (" & " comparison){{0,5}} ")"
comparison ::= {either(Quantity)} "(" {either(Role)} ") " [<>] " " [0-9]{{1,3}} " " unit
unit ::= "m" | "s" | "m_s"
"""


def in_sentences(situation):
    lanes = {1: "in the left lane", 0: "in your lane", -1: "in the right lane"}
    cars = dict.fromkeys(filter(None, (situation.car(role) for role in Role if role != Role.EGO)))
    return f"You are driving at {situation.speed:.1f} m/s.\n" + "".join(
        f"A vehicle {lanes[car.lane]} is {car.gap_m:.1f} m "
        f"{'ahead of' if car.ahead_m > 0 else 'behind'} you, at {car.speed:.1f} m/s.\n"
        for car in cars
    )


def usual_way(path):
    settings = {"n_ctx": 2048, "n_threads": 1, "n_threads_batch": 1, "flash_attn": True}
    plans, scripts = (Llama(str(path), verbose=False, **settings) for _ in range(2))

    def complete(model, prompt, grammar):
        grammar = LlamaGrammar.from_string(grammar, verbose=False)
        model.create_completion(prompt, grammar=grammar, temperature=0, max_tokens=64)

    def answer(text, brief):
        complete(plans, UNDERSTANDING + prompts.plan_prompt(text), plan_grammar())
        # The tuned weights need their own first and last lines to end a script at its length.
        lines = prompts.script_prompt(brief).splitlines(keepends=True)
        scene = lines[0] + in_sentences(brief.situation) + lines[-1]
        complete(scripts, SCHEDULING + scene, script_grammar(brief))

    return answer


def our_way(path):
    model = LanguageModel(path)
    return lambda text, brief: (model.understand(text), model.schedule(brief))


def main():
    path = resolve(sys.argv[1] if sys.argv[1:] else None)
    wishes = [text for label, text in read_utterances(VALIDATION) if plan_of(label)]
    scenes = (list(briefs_in(seed)) for seed in count(EXAM_SEEDS))
    random = Random(0)
    briefs = (random.choice(scene) for scene in scenes if scene)
    cases = list(zip(random.sample(wishes, PAIRS + 1), islice(briefs, PAIRS + 1), strict=True))
    for name, way in (("ours", our_way), ("create_completion", usual_way)):
        answer, times_s = way(path), []
        for text, brief in cases:
            began = time.thread_time()
            answer(text, brief)
            times_s.append(time.thread_time() - began)
        p50, p95 = (statistics.quantiles(times_s[1:], n=20)[i] for i in (9, 18))
        print(f"{name}: p50 {p50:.2f} s, p95 {p95:.2f} s")


if __name__ == "__main__":
    main()
