"""Everything that decides a benchmark's result. Where and how fast it runs is not here."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from drive_stack.errors import InputError
from drive_stack.options import Options

PAPER_PAIRS = 1050
MOST_PAIRS = 100_000
MOST_SEED = 2**32 - 1


class Driver(StrEnum):
    """The stack, and what it is compared with."""

    STACK = "stack"
    REPLAY = "replay"
    IDM = "idm"
    IMITATION = "imitation"
    IGNORE = "ignore"
    UNCONDITIONAL = "unconditional"
    ONE_SHOT = "one-shot"
    CHOICE = "choice"
    UNSUPERVISED = "unsupervised"


DEAF = (Driver.REPLAY, Driver.IDM, Driver.IMITATION, Driver.IGNORE)


@dataclass(frozen=True)
class BenchOptions:
    paths: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    filter: str | None = None
    maps: str | None = None
    pairs: int = PAPER_PAIRS
    seed: int = 0
    witness: bool = True
    instructed: bool = True
    words: bool = True
    driver: Driver = Driver.STACK
    scheduler: str = "model"
    model: str | None = None
    latency: float | None = None
    traffic: str = "reactive"
    planner: str | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.pairs <= MOST_PAIRS:
            raise InputError(f"pairs is a number from 1 to {MOST_PAIRS:,}, not {self.pairs}")
        if not 0 <= self.seed <= MOST_SEED:
            raise InputError(f"seed is a number from 0 to {MOST_SEED}, not {self.seed}")
        if (self.driver is Driver.IMITATION) != bool(self.planner):
            raise InputError("--driver imitation and --planner go together; give both or neither")
        self.of_run()

    @property
    def listens(self) -> bool:
        """Whether there is an instruction, and a driver that takes any notice of it."""
        return self.instructed and self.driver not in DEAF

    @property
    def needs_model(self) -> bool:
        schedules = self.scheduler == "model" and self.driver is not Driver.UNCONDITIONAL
        return self.listens and (self.words or schedules)

    def of_run(self) -> Options:
        """Those that every episode shares."""
        return Options(
            maps=self.maps,
            traffic=self.traffic,
            cruise="hold" if self.instructed else "limit",
            scheduler=self.scheduler,
            model=self.model,
            latency=self.latency,
        )
