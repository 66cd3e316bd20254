"""An error in a file, which an argument of the reader may resolve."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from condwins.errors import InputError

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
        advice: A sentence in which ``{}`` is the placeholder for ``arguments``.
        arguments: Keyword arguments of ``read_games``. A value of None only names the parameter.
        candidates: Additional arguments that might resolve the problem, the most plausible first.
        remedy: Additional arguments with which the source was read successfully, or None.
    """

    problem: str
    advice: str = ""
    arguments: Arguments = field(default_factory=dict)
    candidates: Sequence[Arguments] = ()
    remedy: Arguments | None = None

    def format_message(self, formatter: Formatter = format_keyword) -> str:
        """Return the message, with each argument formatted by ``formatter(parameter, value)``."""
        separator = ", " if formatter is format_keyword else " "
        arguments = separator.join(formatter(*item) for item in self.arguments.items())
        return f"{self.problem} {self.advice.format(arguments)}".rstrip()

    def __str__(self) -> str:
        return self.format_message()
