"""Matching each returned file to a student: whose homework it is, and who handed it in."""

import re
from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from condwins.tabular.text import extract_alphanumeric
from condwins.teaching.answer_sheet import AnswerKey
from condwins.teaching.class_list import Student
from condwins.teaching.submissions import Submission

MAX_NAME_TOKENS = 8
# A shorter id could equal a year, a serial number or "hw3" in a file name.
MIN_ID_DIGITS, MIN_LOGIN_LENGTH = 5, 4
CHECKPOINT_PATH = re.compile(r"(^|/)\.(ipynb_checkpoints|virtual_documents)/")
SYSTEM_PATH = re.compile(r"(^|/)(\.[^./]|__MACOSX/|__pycache__/|Thumbs\.db$|desktop\.ini$)")


class Match(NamedTuple):
    """A file, and the students that it belongs to, by their homework ids.

    Attributes:
        file: The file.
        owner: The student whose homework it is, or an empty string.
        senders: The students that its path or its ``student`` variable names instead. There are
            several only if they have the same name.
    """

    file: Submission
    owner: str
    senders: frozenset[str]

    @property
    def is_checkpoint(self) -> bool:
        """Whether the file is an editor's automatic copy."""
        return bool(CHECKPOINT_PATH.search(self.file.path))

    @property
    def is_system_file(self) -> bool:
        """Whether the file is not a notebook, and was added by an operating system or a tool."""
        return bool(self.file.error and SYSTEM_PATH.search(self.file.path))


class Matcher:
    """Finds the students of ``keys`` in paths and notebooks."""

    def __init__(self, keys: list[AnswerKey]) -> None:
        self.homework_ids = {key.homework_id for key in keys}
        self.ids_by_alias: dict[str, set[str]] = defaultdict(set)
        # The notebooks of format version 1, whose keys have no bug_answers, hold only a name.
        self.version_1_ids: dict[tuple[str, str, int], list[str]] = defaultdict(list)
        for key in keys:
            for alias in list_aliases(key):
                self.ids_by_alias[alias].add(key.homework_id)
            if not key.bug_answers:
                self.version_1_ids[Student(key.student.name).key].append(key.homework_id)

    def match_file(self, file: Submission) -> Match:
        """Return whose homework ``file`` is, by its content if possible, and who sent it."""
        student_name = file.find_student_name()
        path_ids = self.homework_ids.intersection(split_tokens(file.path))
        path_students = self.find_students(file.path)
        path_students = path_students & path_ids or path_students
        version_1_ids = self.version_1_ids.get(Student(student_name).key, [])
        if file.homework_ids:
            known_ids = [item for item in file.homework_ids if item in self.homework_ids]
            owners = set(known_ids[:1])
        elif len(version_1_ids) == 1:
            owners = set(version_1_ids)
        else:
            # A notebook with no id is from another version, unless its file name has one.
            owners = path_students if file.error else path_ids
        owner = min(owners) if len(owners) == 1 else ""
        named = (path_students, self.find_students(student_name))
        senders = next((students for students in named if students and owner not in students), ())
        return Match(file, owner, frozenset(senders))

    def find_students(self, text: str) -> set[str]:
        """Return the students with the first and longest alias in ``text``, such as a path."""
        tokens = split_tokens(text)
        phrases = (
            "".join(tokens[start : start + length])
            for start in range(len(tokens))
            for length in range(MAX_NAME_TOKENS, 0, -1)
        )
        # A number is weaker evidence than a name, and the joined parts of a date are none.
        aliases = chain((phrase for phrase in phrases if not phrase.isdigit()), tokens)
        return next(filter(None, map(self.ids_by_alias.get, aliases)), set())


def list_aliases(key: AnswerKey) -> list[str]:
    """Return the homework id, the student's ids, and the name with each of its words first."""
    words = split_tokens(key.student.name)
    aliases = ["".join(words[index:] + words[:index]) for index in range(len(words))]
    for student_id in key.student.id, *key.student.other_ids:
        alias = extract_alphanumeric(student_id.partition("@")[0])
        if len(alias) >= (MIN_ID_DIGITS if alias.isdigit() else MIN_LOGIN_LENGTH):
            aliases.append(alias)
    return [key.homework_id, *aliases]


def split_tokens(text: str) -> list[str]:
    """Return the runs of letters and digits in ``text``, without case or accents."""
    return list(map(extract_alphanumeric, re.findall(r"[^\W_]+", text)))
