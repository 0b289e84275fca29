"""Worked examples for a model that was not trained on the prompts. A trained one sees none."""

from drive_stack.inner.situation import Car, Situation
from drive_stack.model.prompts import plan_example, script_example
from drive_stack.outer.scheduler import Brief
from drive_stack.world.plan import Do, Step
from drive_stack.world.side import Side
from schedulingdsl import Flag

PLAN_PRIMER = [
    plan_example(text, label)
    for label, text in [
        ("left", "Move over to the left lane."),
        ("none", "Turn the music down."),
        ("faster", "I'm going to be late."),
        ("overtake", "Can we get around this truck?"),
        ("speed(50 km/h)", "Slow to fifty kilometres an hour."),
        ("wait(3 s), right", "In three seconds, take the right lane."),
        ("pull_over", "Let me out here."),
        ("wider_gap", "We're too close to that van."),
        ("none", "My sister left her job."),
        ("gap(+10 m)", "Drop back another 10 metres."),
        ("after_junction, slower", "Ease off after the lights."),
        ("turn_left", "Take the next left."),
        ("unclear", "Do that thing."),
        ("fast_lane, faster(5 mph)", "Get in the fast lane and add 5 mph."),
        ("cancel", "Never mind."),
        ("overtake(right)", "Pass him on the right."),
        ("stop, wait(5 s), resume", "Halt for five seconds, then go."),
        ("gap(30 m)", "Follow at 30 metres."),
        ("change_lane", "This lane is all potholes."),
        ("straight, turn_right", "Straight on, then turn right."),
        ("slow_lane, closer_gap", "Get in the slow lane and close up."),
    ]
]

_TRAFFIC = Situation(
    speed=20,
    speed_limit=30,
    cars=(Car(id=1, lane=1, ahead_m=-12, gap_m=7, speed=22),),
    flags=frozenset({Flag.LEFT_LANE}),
)
SCRIPT_PRIMER = [
    script_example(Brief(Step(Do.FASTER), None, _TRAFFIC), "true.then(Accelerate)"),
    script_example(
        Brief(Step(Do.LEFT), Side.LEFT, _TRAFFIC),
        "(gap(left_front) > 10 m & gap(left_rear) > 10 m).then(LeftLaneChange)",
    ),
    script_example(Brief(Step(Do.STOP), None, _TRAFFIC), "true.then(Stop)"),
]
