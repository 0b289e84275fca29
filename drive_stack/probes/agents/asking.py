"""Calls an agent, which may be anyone's code, in batches if it takes them."""

from __future__ import annotations

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from drive_stack.errors import InputError
from drive_stack.probes.agents import Agent, Batching
from drive_stack.probes.query import Query


def batch_size_of(agent: Agent) -> int:
    return agent.batch_size if isinstance(agent, Batching) else 1


def answers_of(name: str, agent: Agent, queries: Sequence[Query]) -> list[str]:
    with blaming(name):
        if isinstance(agent, Batching):
            most = agent.batch_size
            starts = range(0, len(queries), most)
            texts = [text for i in starts for text in agent.answer_all(queries[i : i + most])]
        else:
            texts = [agent.answer(query) for query in queries]
    if len(texts) != len(queries) or not all(isinstance(text, str) for text in texts):
        raise InputError(f"{name} must answer each query with one str")
    return [text.encode(errors="replace").decode() for text in texts]  # One may end mid-character.


@contextmanager
def blaming(agent: str) -> Iterator[None]:
    """Turns an error in an agent into one line that says where."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{agent} failed at {place.filename}:{place.lineno}: {cause}") from error
