"""The interface of an agent, and what it may offer besides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from drive_stack.probes.attention import Shares
    from drive_stack.probes.query import Query


@runtime_checkable
class Agent(Protocol):
    """It may also have `without`, the parts of a query that it was trained without."""

    def answer(self, query: Query) -> str:
        """Text in the form of `answer.format_answer`. Equal queries should get equal answers."""


@runtime_checkable
class Batching(Protocol):
    batch_size: int

    def answer_all(self, queries: Sequence[Query]) -> list[str]: ...


@runtime_checkable
class Transparent(Protocol):
    def attention(self, query: Query, answer: str) -> Shares: ...
