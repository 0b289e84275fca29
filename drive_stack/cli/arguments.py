"""Arguments that several commands share."""

import argparse
import importlib
import math
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


class _Commands(argparse._SubParsersAction):  # type: ignore[type-arg]
    """argparse would silently drop options that stand before a command's name."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        if any(value != parser.get_default(name) for name, value in vars(namespace).items()):
            parser.error(f"options go after '{values[0]}'")
        super().__call__(parser, namespace, values, option_string)


def add_commands(
    parser: argparse.ArgumentParser,
    package: str,
    names: Iterable[str],
    noun: str,
    *,
    required: bool = True,
) -> list[argparse.ArgumentParser]:
    """A command's module gives its help as a docstring, `EXAMPLE`, `add_arguments` and `run`."""
    commands = parser.add_subparsers(
        title=f"{noun}s", metavar=noun.upper(), required=required, action=_Commands
    )
    for name in names:
        module = importlib.import_module(f"{package}.{name}")
        command = commands.add_parser(
            name,
            help=str(module.__doc__).splitlines()[0],
            description=module.__doc__,
            epilog=f"example:\n  {module.EXAMPLE}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(command)
        command.set_defaults(run=getattr(module, "run", None))  # A group has none of its own.
    return list(commands.choices.values())


def add_setting(
    parser: argparse.ArgumentParser,
    name: str,
    kind: Callable[[str], object],
    default: object,
    meaning: str,
) -> None:
    parser.add_argument(name, type=kind, default=default, help=f"{meaning} (default: {default})")


def add_seed(parser: argparse.ArgumentParser) -> None:
    add_setting(parser, "--seed", bounded(int, 0, 2**32 - 1), 0, "of every random choice")


def add_scenario_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds `scenario`, `token`, `ego`, `start` and `maps`. An option that is left out is None."""
    parser.add_argument(
        "scenario",
        metavar="SCENARIO",
        help="a built-in name, a scenario YAML, a nuPlan .db, a ScenarioNet .pkl, "
        "a CommonRoad .xml or a bag",
    )
    parser.add_argument("--token", help="which of a nuPlan log's scenarios (default: the first)")
    parser.add_argument("--ego", metavar="ID", help="the recorded vehicle whose place to take")
    parser.add_argument(
        "--start", metavar="S", type=float, help="seconds into the recording to start (default: 0)"
    )
    parser.add_argument(
        "--maps",
        metavar="DIR",
        help="nuPlan's maps (default: NUPLAN_MAPS_ROOT, or a maps folder above the log)",
    )


def bounded(
    kind: Callable[[str], float], least: float, most: float = math.inf
) -> Callable[[str], float]:
    """An argument's type, for a finite number in a range."""

    def number(text: str) -> float:
        if not (least <= kind(text) <= most and math.isfinite(kind(text))):
            raise argparse.ArgumentTypeError(f"{text} is not from {least} to {most}")
        return kind(text)

    return number


def listed(kind: Callable[[str], T]) -> Callable[[str], list[T]]:
    """An argument's type, for a list with commas or spaces."""

    def items(text: str) -> list[T]:
        return [kind(item) for item in text.replace(",", " ").split()]

    return items
