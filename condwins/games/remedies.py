"""Errors that an argument of ``read_games`` can resolve, and verification of that remedy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from condwins.errors import InputError
from condwins.games.text import format_count
from condwins.season import Season

MAX_TRIALS = 6

type Arguments = Mapping[str, Any]
type Formatter = Callable[[str, Any], str]


def format_keyword(parameter: str, value: object) -> str:
    """Return a keyword argument as Python source, or only its name if ``value`` is None."""
    return f"the argument {parameter}" if value is None else f"{parameter}={value!r}"


@dataclass(eq=False)
class ReadError(InputError):
    """An error whose advice is data, so that each interface can use its own syntax.

    Attributes:
        problem: The cause and its location.
        advice: A sentence in which ``{}`` stands for ``arguments``.
        arguments: Keyword arguments of ``read_games``. A value of None only names the parameter.
        candidates: Additional arguments that might resolve the problem, the most plausible first.
        remedy: Additional arguments with which the source was in fact read, or None.
    """

    problem: str
    advice: str = ""
    arguments: Arguments = frozendict()
    candidates: Sequence[Arguments] = ()
    remedy: Arguments | None = None

    def format_message(self, formatter: Formatter = format_keyword) -> str:
        """Return the message, with each argument formatted by ``formatter(parameter, value)``."""
        separator = ", " if formatter is format_keyword else " "
        arguments = separator.join(formatter(*item) for item in self.arguments.items())
        return f"{self.problem} {self.advice.format(arguments)}".rstrip()

    def __str__(self) -> str:
        return self.format_message()


def merge_arguments(first: Arguments, second: Arguments) -> Arguments:
    """Return the arguments of both, with their ``where`` and ``columns`` mappings merged."""
    merged = {**first, **second}
    for key in {"where", "columns"} & merged.keys():
        merged[key] = {**first.get(key, {}), **second.get(key, {})}
    return merged


def attach_remedy(error: ReadError, read: Callable[[Arguments], Season]) -> ReadError:
    """Return ``error`` with the first candidate for which ``read(candidate)`` succeeds.

    The search is depth-first: a candidate that leads to another ReadError is extended with that
    error's candidates. If none succeeds, the message reports the error that blocked them.
    """
    pending = list(error.candidates)
    second_error = ""
    for _ in range(MAX_TRIALS):
        if not pending:
            break
        remedy = pending.pop(0)
        try:
            game_count = format_count(int(read(remedy).games.sum()), "decided game")
        except ReadError as next_error:
            extended = [merge_arguments(remedy, extra) for extra in next_error.candidates]
            extended = [candidate for candidate in extended if candidate != remedy]
            pending[:0] = extended
            if not extended and next_error.problem != error.problem:
                second_error = second_error or next_error.problem
        except InputError as next_error:
            second_error = second_error or str(next_error)
        else:
            return ReadError(error.problem, f"Add {{}} to read {game_count}.", remedy, (), remedy)
    suffix = f" There is a second error: {second_error}" if second_error else ""
    return ReadError(error.problem + suffix, error.advice, error.arguments)
