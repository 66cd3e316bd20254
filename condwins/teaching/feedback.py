"""Each student's feedback, which mentions no other student."""

from condwins.messages import format_count, format_quoted_list, truncate_text
from condwins.teaching.answer_sheet import Answer
from condwins.teaching.causes import BUGS, SLIPS, explain_error, find_likely_bugs
from condwins.teaching.execution import EXECUTION_TIMEOUT
from condwins.teaching.marking import Mark

STATUS_MESSAGES = frozendict(
    {
        "missing": "No notebook was found.",
        "unreadable": "The file was not marked: {detail}.",
        "not run": "The notebook was saved without being run, so only typed numbers were marked.",
        "error": "A cell raised {detail}. The answers that the notebook gives were marked.",
        "timeout": f"Execution was stopped after {EXECUTION_TIMEOUT} seconds.",
    }
)


def format_names(names: list[str]) -> str:
    """Join the names of answers, with none omitted."""
    return ", ".join(names)


def describe_mark(mark: Mark) -> list[str]:
    """Return the sentences about ``mark`` that both the student and the teacher see."""
    remarks = []
    if mark.status in STATUS_MESSAGES:
        remarks.append(STATUS_MESSAGES[mark.status].format(detail=truncate_text(mark.detail)))
    if mark.unstored_names:
        remarks.append(f"No single number is stored for {format_names(mark.unstored_names)}.")
    if mark.superseded_names:
        remarks.append(
            f"The notebook has a correct value of {format_names(mark.superseded_names)}, but only "
            "what is reported last in the run that is marked counts."
        )
    if mark.unknown_names:
        names = format_quoted_list(mark.unknown_names)
        remarks.append(f"Reported under a name that no problem gives, and not marked: {names}.")
    for slip, (charged_name, *credited_names) in mark.slips.items():
        remark = f"{charged_name} is what results if {SLIPS.get(slip, slip)}."
        if credited_names:
            remark += (
                f" That costs one mark, with follow-through in {format_names(credited_names)}."
            )
        remarks.append(remark)
    if bugs := [BUGS.get(bug, bug) for bug in find_likely_bugs(mark)]:
        remarks.append(f"The estimates fit a sampler that {', or one that '.join(bugs)}.")
    return remarks


def describe_version(mark: Mark) -> list[str]:
    """Return the sentence that says which file was marked, if any was."""
    if mark.match is None:
        return []
    if mark.match.senders:
        return ["File: your notebook, which was handed in under another name."]
    sentence = f"File: {mark.match.file.path}"
    if mark.other_versions:
        sentence += f", the best of {format_count(len(mark.other_versions) + 1, 'version')}"
    return [sentence]


def format_answer(mark: Mark, answer: Answer) -> str:
    """Return one line of feedback on ``answer``."""
    value = mark.values.get(answer.name)
    label = f"Problem {answer.problem}, {answer.name}:"
    if value is None:
        return f"{label} no answer."
    if mark.is_correct(answer):
        return f"{label} {value:.8g} is correct."
    expected = f"expected {answer.value:.8g} ± {answer.tolerance:.2g}"
    if mark.has_credit(answer):
        return f"{label} {value:.8g} follows from an earlier slip, and has its mark; {expected}."
    slips = (SLIPS.get(slip, slip) for slip, names in mark.slips.items() if answer.name in names)
    cause = next((f"It is what results if {slip}." for slip in slips), explain_error(answer, value))
    return f"{label} {value:.8g} is incorrect; {expected}. {cause}".rstrip()


def format_feedback(mark: Mark) -> str:
    """Return the student's feedback as plain text."""
    lines = [
        f"{mark.key.student.name}: {mark.total:g} of {mark.out_of:g}",
        *describe_version(mark),
        *describe_mark(mark),
        "",
        *(format_answer(mark, answer) for answer in mark.key.answers),
    ]
    if mark.manual.written_out_of:
        lines.append(f"Written parts: {mark.manual.written:g} of {mark.manual.written_out_of:g}.")
    if mark.manual.adjustment:
        lines.append(f"Adjustment by the teacher: {mark.manual.adjustment:+g}.")
    return "\n".join(lines) + "\n"
