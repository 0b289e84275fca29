"""What keeps instructions working when the model or a loop does not. None of it needs a node."""

import threading

import pytest

from drive_stack.errors import InputError
from drive_stack.inner.interface import URGENT, Order, Progress, Status
from drive_stack.inner.situation import Situation
from drive_stack.outer.scheduler import Brief, Understanding
from drive_stack.ros.dialogue.guarded_model import GuardedModel
from drive_stack.ros.dialogue.ledger import MAX_OPEN, PATIENCE_S, Ledger
from drive_stack.ros.dialogue.urgent import CANCEL, SCRIPTS, STOP, OrderGate
from drive_stack.world.plan import Outcome, parse_plan

LEFT = parse_plan("left")
BRIEF = Brief(STOP[0], None, Situation())


class Sleeper:
    def __init__(self):
        self.awake = threading.Event()

    def understand(self, text):
        self.awake.wait()
        return Understanding(LEFT)

    def schedule(self, brief):
        raise MemoryError


def test_a_hung_model_is_waited_for_once_and_used_again_when_it_wakes():
    sleeper = Sleeper()
    model = GuardedModel(lambda: sleeper, timeout_s=0.05)
    model.loaded.result()
    try:
        assert "not answering" in model.understand("Left").question
        assert model.state == "hung"
        assert model.schedule(BRIEF) == "true.then(Stop)"
        assert model.calls == 1
    finally:
        sleeper.awake.set()
    while not model.understand("Left").plan:
        pass
    assert model.schedule(BRIEF) == "true.then(Stop)"
    assert model.state == "ready"


def test_a_model_that_is_loading_and_then_fails():
    loaded = threading.Event()

    def load():
        loaded.wait()
        raise InputError("cut short")

    model = GuardedModel(load, timeout_s=1)
    try:
        assert "still loading" in model.understand("Left").question
        assert model.schedule(BRIEF) == "true.then(Stop)"
    finally:
        loaded.set()
    model.loaded.exception()
    assert "could not be loaded" in model.understand("Left").question


@pytest.fixture
def gate():
    """At 10 s, with a lane change running."""
    gate = OrderGate()
    gate.add(Order(1, LEFT, heard_s=5.0))
    gate.take(10.0)
    return gate


def test_what_was_asked_before_a_stop_cannot_undo_it(gate):
    gate.add_urgent(STOP)
    gate.add(Order(1, LEFT, script="true.then(LeftLaneChange)", heard_s=5.0))
    gate.add(Order(2, parse_plan("faster"), heard_s=10.0))
    assert gate.take(10.1) == [Order(URGENT, STOP, script=SCRIPTS[STOP], heard_s=10.0)]

    echo, later = Order(3, STOP, heard_s=9.9), Order(4, LEFT, heard_s=10.1)
    gate.add(echo)
    gate.add(later)
    assert gate.take(10.2) == [echo, later]


def test_a_stop_that_comes_after_its_echo_keeps_the_number(gate):
    gate.add(Order(2, STOP, heard_s=10.0))
    gate.add_urgent(STOP)
    assert gate.take(10.1)[-1] == Order(2, STOP, script=SCRIPTS[STOP], heard_s=10.0)


def test_a_second_stop_is_a_new_task_even_after_the_clock_is_set_back(gate):
    gate.add(Order(2, STOP, heard_s=10.0))
    gate.take(3.0)
    gate.add_urgent(STOP)
    assert gate.take(3.1)[-1].task == URGENT


def test_orders_pass_again_after_the_clock_is_set_back(gate):
    gate.forget()
    gate.take(1.0)
    gate.add(order := Order(2, LEFT, heard_s=1.1))
    assert gate.take(1.2) == [order]


def audit(ledger, elapsed_s, progress, fresh=True):
    replies = ledger.audit(elapsed_s, Status(0.0, progress), fresh=fresh)
    return [(id_, reply.outcome or reply.text) for id_, reply in replies]


def test_the_ledger_speaks_for_an_urgent_plan_but_not_from_an_earlier_ones_outcome():
    ledger, done = Ledger(), Progress(URGENT, outcome=Outcome.DONE)
    ledger.open("a", STOP)
    assert audit(ledger, 0.1, done) == []
    assert audit(ledger, 9, Progress(URGENT, script=SCRIPTS[STOP])) == [("a", "I will stop.")]
    ledger.open("b", CANCEL)
    assert audit(ledger, 1, done) == [
        ("a", "gave_up"),
        ("b", "I will drop what I was doing."),
        ("b", "done"),
    ]


def test_the_ledger_waits_for_a_loop_that_still_has_the_instruction():
    ledger = Ledger()
    for task, id_ in enumerate(["running", "waiting"], start=1):
        ledger.open(id_)
        ledger.number(id_, task)
    for _ in range(3):
        ledger.vouch(["waiting"])
        assert audit(ledger, PATIENCE_S - 1, Progress(1)) == []
    assert audit(ledger, 2, Progress(1)) == [("waiting", "gave_up")]
    assert audit(ledger, 1, Progress(1), fresh=False) == [("running", "gave_up")]


def test_the_ledger_stays_small():
    ledger = Ledger()
    for number in range(1000):
        ledger.open(f"words {number}")
        ledger.open(f"stop {number}", STOP)
    assert len(ledger) <= 2 * MAX_OPEN
