from drive_msgs import msg

from drive_stack.inner.interface import Order, Progress, Status
from drive_stack.messages.dialogue import instruction_msg, output_msg
from drive_stack.outer.loop import Heard, Output
from drive_stack.ros.understudy import Understudy
from drive_stack.world.plan import Outcome
from drive_stack.world.scenario import Instruction

WORDS = Instruction(text="Left")
DRIVING, DONE = Status(1.0, Progress(1)), Status(2.0, Progress(1, outcome=Outcome.DONE))


def mid_run():
    """The inner loop has task 1, task 2 is being understood, and a third was never heard."""
    understudy = Understudy()
    for id_ in "abc":
        understudy.expect(instruction_msg(msg, WORDS, id_))
    output = Output([Heard(1, WORDS), Heard(2, WORDS)], [Order(1)])
    understudy.follow(output_msg(msg, output, 0.0, {1: "a", 2: "b"}))
    return understudy


def endings(understudy, output):
    understudy.follow(output)
    return [(reply.instruction_id, reply.task, reply.outcome) for reply in output.replies]


def test_the_task_that_is_being_driven_ends_as_the_inner_loop_says():
    understudy = mid_run()
    notice, *ended = endings(understudy, understudy.answer(DRIVING))
    assert notice == ("", 0, "")
    assert ended == [("b", 2, "gave_up"), ("c", 3, "gave_up")]
    assert endings(understudy, understudy.answer(DRIVING)) == []
    assert endings(understudy, understudy.answer(DONE)) == [("a", 1, "done")]
    assert endings(understudy, understudy.close(DONE)) == []


def test_closing_leaves_nothing_open():
    understudy = mid_run()
    ended = endings(understudy, understudy.close(DRIVING))
    assert ended == [("a", 1, "gave_up"), ("b", 2, "gave_up"), ("c", 3, "gave_up")]
