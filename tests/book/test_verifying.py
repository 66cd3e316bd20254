import doctest
import re
import shutil
import tomllib
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
LOG_EXAMPLE, *OTHER_EXAMPLES = re.findall(
    r"(?s)```pycon\n(.*?)```", (ROOT / "book/verifying.md").read_text(encoding="utf-8")
)


def run_doctest(text):
    test = doctest.DocTestParser().get_doctest(text, {}, "verifying.md", None, 0)
    return doctest.DocTestRunner().run(test)


def test_trace_from_game_log_prints_documented_output(source_directory, tmp_path, monkeypatch):
    (tmp_path / "_build/game_logs").mkdir(parents=True)
    shutil.copy(source_directory / "data/retrosheet/gl2004.zip", tmp_path / "_build/game_logs")
    monkeypatch.chdir(tmp_path)
    failed_count, attempted_count = run_doctest(LOG_EXAMPLE)
    assert (failed_count, attempted_count > 0) == (0, True)


@pytest.mark.slow
def test_trace_from_meetings_prints_documented_output():
    failed_count, attempted_count = run_doctest("".join(OTHER_EXAMPLES))
    assert (failed_count, attempted_count > 0) == (0, True)


def test_citation_file_matches_project_metadata():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text(encoding="utf-8"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])
