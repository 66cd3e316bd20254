"""The record of a verification: its entries, its verdict, and the inputs that produced them."""

import json
import platform
import re
from datetime import UTC, datetime
from hashlib import sha256
from importlib.metadata import requires, version
from importlib.resources import files
from typing import Any

import pandas as pd

from condwins.mlb import NOTICE
from condwins.paper.comparison import compare_estimators, compare_extremes, compare_ranks
from condwins.paper.study import STUDY_MCSE, Study

# The files that run_study and the comparison read. A test checks this against the actual reads.
DATA_FILES = ("meetings.csv", "published.csv", "scores.csv", "teams.csv")
DECIMALS = 6


def build_record(study: Study) -> dict[str, Any]:
    """Compare ``study`` with the paper's Tables 1–3, and describe the run.

    Args:
        study: From :func:`run_study`.

    Returns:
        The JSON object that ``condwins reproduce --report`` writes.
    """
    extremes, ranks = compare_extremes(study.teams), compare_ranks(study.teams)
    ranks = ranks.assign(
        published=ranks["rank"],
        computed=ranks["rank_label"].str.rstrip("=").astype(int),
        tied=ranks["rank_label"].str.endswith("="),
        # The largest MCSE of the excess wins that were ranked, all of which affect a rank sum.
        mcse=pd.Series(study.teams["mcse"].max(), ranks.index).where(ranks["tolerance"] > 0),
    ).drop(columns="rank_label")
    entries = [
        entry
        for rows in (extremes, ranks)
        for entry in json.loads(rows.to_json(orient="records", double_precision=DECIMALS))
    ]
    agreeing_count = sum(entry["agrees"] for entry in entries)
    estimators = compare_estimators(study.teams)
    estimators_agree = bool(estimators["agrees"].all())
    return {
        "reproduced": agreeing_count == len(entries) and estimators_agree,
        "entry_count": len(entries),
        "agreeing_count": agreeing_count,
        "saddlepoint_agrees": estimators_agree,
        "saddlepoint_max_difference": round(estimators["difference"].abs().max(), DECIMALS),
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "model": "annis",
        "seed": study.seed,
        "max_mcse": STUDY_MCSE,
        **describe_environment(),
        "notice": NOTICE,
        "entries": entries,
    }


def describe_environment() -> dict[str, Any]:
    """Return the ``versions`` of the software, the ``platform``, and the data's ``sha256``."""
    requirements = [text for text in requires("condwins") or [] if ";" not in text]
    libraries = [re.split(r"[^\w.-]", text)[0] for text in requirements]
    data_directory = files("condwins.data")
    return {
        "versions": {"condwins": version("condwins"), "python": platform.python_version()}
        # llvmlite is numba's compiler.
        | {name: version(name) for name in sorted([*libraries, "llvmlite"])},
        "platform": platform.platform(),
        "sha256": {
            name: sha256((data_directory / name).read_bytes()).hexdigest() for name in DATA_FILES
        },
    }
