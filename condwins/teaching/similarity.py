"""Finding students whose code is the same, apart from names, constants, comments and layout."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations

from condwins.teaching.source import get_reported_expressions, parse_statements
from condwins.teaching.submissions import Cell

FINGERPRINT_LENGTH = 40  # In syntax tree nodes, which is about four lines of code.
# Code that more students than this have is taken to come from a lecture or the book.
MAX_SHARING_STUDENTS = 8
MIN_SHARED_FINGERPRINTS = 150
MIN_SHARED_FRACTION = 0.25
GIVEN_NAMES = (
    *("report_answers", "games", "season", "cycles", "traces", "readings"),
    *("faulty_step", "faulty_weight", "faulty_log_weight"),
)

type Fingerprint = tuple[str, ...]


def find_similar_code(notebooks: Mapping[str, list[Cell]]) -> dict[str, dict[str, float]]:
    """Return, for each key of ``notebooks``, the fraction of its code that similar others have."""
    holders: dict[Fingerprint, set[str]] = defaultdict(set)
    given: set[Fingerprint] = set()
    for student, cells in notebooks.items():
        given_names = set(GIVEN_NAMES)
        for cell in cells:
            statements = []
            for statement in parse_statements(cell.source):
                # A notebook's first definition of each given name is the one that was handed out.
                if (name := get_defined_name(statement)) in given_names:
                    given_names.remove(name)
                    given |= compute_fingerprints([statement])
                elif not get_reported_expressions(statement):
                    statements.append(statement)
            for fingerprint in compute_fingerprints(statements):
                holders[fingerprint].add(student)

    counts: Counter[str] = Counter()
    shared_counts: Counter[tuple[str, str]] = Counter()
    for fingerprint, students in holders.items():
        if fingerprint not in given:
            counts.update(students)
            if len(students) <= MAX_SHARING_STUDENTS:
                shared_counts.update(permutations(students, 2))
    similar: dict[str, dict[str, float]] = defaultdict(dict)
    for (student, other), count in sorted(shared_counts.items()):
        min_count = MIN_SHARED_FRACTION * min(counts[student], counts[other])
        if count >= max(MIN_SHARED_FINGERPRINTS, min_count):
            similar[student][other] = count / counts[student]
    return similar


def get_defined_name(statement: ast.stmt) -> str:
    """Return the name of the function or variable that ``statement`` defines, if it has one."""
    match statement:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)]):
            return name
    return ""


def compute_fingerprints(statements: list[ast.stmt]) -> set[Fingerprint]:
    """Return every run of ``FINGERPRINT_LENGTH`` consecutive nodes in ``statements``."""
    labels = tuple(iterate_labels(statements))
    starts = range(len(labels) - FINGERPRINT_LENGTH + 1)
    return {labels[start : start + FINGERPRINT_LENGTH] for start in starts}


def iterate_labels(statements: list[ast.stmt]) -> Iterator[str]:
    """Yield the type of each node, depth first, or the name if it is an attribute."""
    stack: list[ast.AST] = [*statements]
    while stack:
        node = stack.pop()
        if not isinstance(node, ast.expr_context):
            yield node.attr if isinstance(node, ast.Attribute) else type(node).__name__
            stack += ast.iter_child_nodes(node)
