"""The documentation against the product: its examples, its figures and its list of names."""

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from condwins import finite
from condwins.sampler import reference

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text(encoding="utf-8")
CHAPTERS = {path: json.loads(path.read_bytes())["cells"] for path in ROOT.glob("notebooks/*.ipynb")}


def read_page(name):
    return (ROOT / "book" / name).read_text(encoding="utf-8")


def find_code_blocks(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def run_command(line, directory):
    command = [sys.executable, "-m", *shlex.split(line, comments=True)]
    completed = subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")
    assert completed.returncode == 0, f"{line}: {completed.stderr}"
    return completed.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", ["api.md", "input.md", "students.md"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    games = pd.read_csv(shutil.copy(ROOT / "data/example_league.csv", "league.csv"))
    for index, name in enumerate(["otters.csv", "moles.csv", "yetis.csv"]):
        games[index::3].to_csv(name, index=False)
    pd.concat([games, games]).to_csv("scraped.csv", index=False)
    frame = pd.DataFrame({"H": ["A"], "away": "B", "home_runs": 2, "away_runs": 1})
    frame.assign(home="한화", date="2024-04-01").drop(columns="H").to_csv(
        "kbo.csv", index=False, encoding="cp949"
    )
    namespace = {"frame": frame.assign(gametype="regular")}
    for code in find_code_blocks(read_page(page), "python"):
        exec(code, namespace)
    plt.close("all")
    assert namespace["season"].games.sum() > 0


@pytest.mark.slow
def test_command_examples_with_bundled_data_run(tmp_path):
    lines = "".join(find_code_blocks(read_page("commands.md"), "sh")).splitlines()
    # An example with a year or a name needs no file. All seasons would take too long.
    examples = [line for line in lines if re.match(r"condwins \w+ (\d{4}|--name)", line)]
    assert len(examples) >= 5
    for line in examples:
        assert run_command(line, tmp_path).count("\n") > 2


@pytest.mark.slow
def test_readme_console_example_matches_output(tmp_path):
    [example] = find_code_blocks(README, "console")
    command, *expected = example.removesuffix("...\n").splitlines()
    output = run_command(command.removeprefix("$ "), tmp_path).splitlines()
    assert [line.rstrip() for line in output[: len(expected)]] == expected


@pytest.mark.parametrize(
    "template",
    [
        "All {entries-agreeing} entries",
        "to within {largest-gap} wins",
        "{scored-seasons} from {rmse-annis} wins to {rmse-calibrated}",
        "as well there ({rmse-pythagenpat})",
        "{college-rmse-calibrated} against {college-rmse-pythagenpat}",
        "standard deviation of {season-luck} wins",
        "upper limit is {spread-high}, or up to {spread-high-max}",
    ],
)
def test_readme_figure_matches_chapter(template):
    values = {
        record["name"]: "".join(*output["data"].values())
        for cells in CHAPTERS.values()
        for cell in cells
        for output in cell.get("outputs", [])
        if (record := output.get("metadata", {}).get("scrapbook"))
    }
    assert template.format_map(values) in " ".join(README.split())


def test_readme_speed_matches_performance_page():
    [sentence] = re.findall(r"(?s)\*\*Speed\.\*\* (.*?)\n- ", README)
    assert " ".join(sentence.split()) in " ".join(read_page("performance.md").split())


def test_api_page_lists_every_name_that_an_open_cell_calls():
    documented = set(re.findall(r"(?m)^\.\. auto\w+:: (?:[\w.]+\.)?(\w+)", read_page("api.md")))
    documented |= {*finite.__all__, *vars(reference)}  # The page has both modules whole.
    called = set()
    for cells in CHAPTERS.values():
        code_cells = [cell for cell in cells if cell["cell_type"] == "code"]
        trees = [(cell, ast.parse("".join(cell["source"]))) for cell in code_cells]
        imported = {"condwins"} | {
            alias.name
            for _, tree in trees
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom) and node.module.startswith("condwins")
            for alias in node.names
        }
        for cell, tree in trees:
            if not cell["metadata"].get("jupyter") or "solution" in cell["metadata"].get(
                "tags", []
            ):
                calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
                paths = (ast.unparse(call.func).split(".") for call in calls)
                called |= {
                    path[:2][-1]
                    for path in paths
                    if path[0] in imported and "(" not in path[:2][-1]
                }
    assert len(called) > 20
    assert sorted(called - documented) == []
