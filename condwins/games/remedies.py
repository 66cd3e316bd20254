"""Finding the arguments of ``read_games`` that resolve a ReadError, by trying them."""

from collections.abc import Callable

from condwins.errors import InputError
from condwins.messages import format_count
from condwins.season import Season
from condwins.tabular.errors import Arguments, ReadError

MAX_TRIALS = 6


def merge_arguments(first: Arguments, second: Arguments) -> Arguments:
    """Return the arguments of both, with their ``where`` and ``columns`` mappings merged."""
    merged = {**first, **second}
    for key in {"where", "columns"} & merged.keys():
        merged[key] = {**first.get(key, {}), **second.get(key, {})}
    return merged


def attach_remedy(error: ReadError, read: Callable[[Arguments], Season]) -> ReadError:
    """Return ``error`` with the first candidate for which ``read(candidate)`` succeeds.

    The search is depth-first: a candidate that leads to another ReadError is extended with that
    error's candidates. If none succeeds, the message reports the first error that they raised.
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
