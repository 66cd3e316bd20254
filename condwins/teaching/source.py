"""Static analysis of a student's code. Nothing here executes it."""

import ast
import re
from contextlib import suppress
from functools import lru_cache
from warnings import catch_warnings

CACHE_SIZE = 1_000  # Each cell of a notebook is analysed once for each answer.


def remove_magics(source: str) -> str:
    """Return ``source`` as plain Python: ``%time`` is dropped, and other magics become comments."""
    if parse_statements(source):
        return source
    source = re.sub(r"(?m)^([ \t]*)%time +", r"\1", source)
    return re.sub(r"(?m)^([ \t]*)(?=%%?[a-z]|! ?\w)", r"\1pass  # ", source)


@lru_cache(CACHE_SIZE)
def parse_statements(source: str) -> list[ast.stmt]:
    """Return the top-level statements of ``source``, or none if it is not valid Python."""
    errors = SyntaxError, ValueError, RecursionError, MemoryError
    with suppress(*errors), catch_warnings(action="ignore"):
        return ast.parse(source).body
    return []


@lru_cache(CACHE_SIZE)
def find_assigned_names(source: str) -> set[str]:
    """Return the variables that ``source`` assigns to, outside its functions and classes."""
    return set().union(*map(_find_targets, parse_statements(source)))


def get_reported_expressions(statement: ast.stmt) -> dict[str | None, ast.expr]:
    """Return the keyword arguments of ``statement``, if it is a call of ``report_answers``."""
    match statement:
        case ast.Expr(ast.Call(func=ast.Name("report_answers"), keywords=keywords)):
            return {keyword.arg: keyword.value for keyword in keywords}
    return {}


def reports_answer(source: str, name: str) -> bool:
    """Return whether a top-level statement of ``source`` reports the answer ``name``."""
    return any(name in get_reported_expressions(item) for item in parse_statements(source))


def find_typed_value(source: str, name: str) -> object:
    """Return the literal that ``source`` reports as ``name``, or else last assigns to it.

    The result is None if that value is computed, or if there is none.
    """
    statements = parse_statements(source) if name in source else []
    for index, statement in reversed(list(enumerate(statements))):
        match get_reported_expressions(statement).get(name):
            case ast.Name(id=variable):
                return _find_last_literal(statements[:index], variable)
            case ast.expr() as expression:
                return _evaluate_literal(expression)
    return _find_last_literal(statements, name)


def list_displayed_variables(source: str) -> list[str]:
    """Return the items that the last statement displays or prints, with "" for a non-variable."""
    match parse_statements(source)[-1:]:
        case [ast.Expr(ast.Tuple(items) | ast.Call(func=ast.Name("print"), args=items))]:
            return [item.id if isinstance(item, ast.Name) else "" for item in items]
        case [ast.Expr(ast.Name(id=variable))]:
            return [variable]
    return []


def _find_last_literal(statements: list[ast.stmt], name: str) -> object:
    for statement in reversed(statements):
        match statement:
            case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
                return _evaluate_literal(value)
        if name in _find_targets(statement):
            return None
    return None


def _find_targets(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    variables = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {variable.id for variable in variables if isinstance(variable.ctx, ast.Store)}


def _evaluate_literal(node: ast.expr) -> object:
    """Return the value of a literal or of a quotient of literals, or None for other expressions."""
    with suppress(ValueError, TypeError, ArithmeticError):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            return ast.literal_eval(node.left) / ast.literal_eval(node.right)
        return ast.literal_eval(node)
    return None
