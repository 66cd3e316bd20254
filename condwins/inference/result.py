"""The result of an analysis, and its assembly from independent estimates."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from condwins._numerics.arrays import FloatArray
from condwins.errors import InputError, validate_type
from condwins.formulas import james
from condwins.inference.estimators import Estimate
from condwins.models.score import ScoreModel
from condwins.models.summary import ZERO_VARIANCE_TOLERANCE, summarize_distributions
from condwins.models.target import TargetDistribution
from condwins.models.wins import evaluate_mixtures
from condwins.names import match_names
lazy from condwins.report import plots
lazy from condwins.report import result as report

MAX_LISTED_TEAMS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Each team's observed wins, and its distribution of wins given the runs.

    Attributes:
        table: One row per team. ``percentile`` is P(wins ≤ observed), ``sd_wins`` the standard
            deviation of wins, and ``mcse`` the Monte Carlo standard error of ``expected_wins``.
            The saddlepoint method has a bound, ``approximation_error``, and its ``mcse`` is NaN.
        win_distribution: Probabilities, with teams as rows and numbers of wins as columns.
        diagnostics: For each team, ``mcse``, ``ess`` and ``r_hat`` of its expected wins.
            An exact value has zero ``mcse`` and infinite ``ess``. The saddlepoint method has NaN.
        model: The score model.
        method: ``"tuned"``, ``"gibbs"``, ``"saddlepoint"``, or ``"enumeration"`` if every
            factor was enumerated.
        draws: The number of sampled tables, over all chains.
    """

    table: pd.DataFrame
    win_distribution: pd.DataFrame
    diagnostics: pd.DataFrame
    model: ScoreModel
    method: str
    draws: int
    season_notes: tuple[str, ...]
    suggestions: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """The season and the model."""
        return report.format_title(self.table, self.model.name)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was read, what was excluded, and the accuracy of the figures."""
        return (
            *self.season_notes,
            *report.describe_model(self.table, self.model.name),
            report.describe_accuracy(self.table, self.diagnostics, self.method, self.draws),
            *self.suggestions,
        )

    def find(self, team: str) -> str:
        """Return the code of the team with this code or name, or whose name alone contains it."""
        validate_type("team", team, str)
        codes = self.table["team"].tolist()
        matches = [codes[index] for index in match_names(team, codes, self.table["name"].tolist())]
        if len(matches) == 1:
            return str(matches[0])
        choices = ", ".join((matches or codes)[:MAX_LISTED_TEAMS])
        label = self.table["season"].iloc[0]
        raise InputError(f'"{team}" is not the name of one team in {label}. Choose from {choices}.')

    def team(self, team: str) -> pd.DataFrame:
        """Return one team's ``probability`` of each number of ``wins``, and of ``at_most`` that.

        Args:
            team: A team's code, its name, or a unique part of its name.
        """
        row = self._get_row(team)
        pmf = self.win_distribution.loc[row["team"]].to_numpy()[: row["games"] + 1]
        wins = np.arange(len(pmf))
        columns = {"wins": wins, "probability": pmf, "at_most": pmf.cumsum().clip(max=1)}
        return pd.DataFrame(columns | {"observed": wins == row["wins"]})

    def plot(self, team: str | None = None) -> Figure:
        """Plot every team's observed wins against its distribution, or one ``team`` in detail."""
        if team is None:
            return plots.plot_league(self.table, self.win_distribution, self.title)
        return plots.plot_team(self._get_row(team), self.team(team), self.title)

    def summary(self) -> pd.DataFrame:
        """Return the main columns as rounded text, in descending order of excess wins."""
        return report.format_summary(self.table)

    def _get_row(self, team: str) -> pd.Series:
        return self.table[self.table["team"] == self.find(team)].iloc[0]

    def __repr__(self) -> str:
        return report.format_text(self.title, self.summary(), self.notes)

    def _repr_html_(self) -> str:
        return report.format_html(self.title, self.summary(), self.notes)


def combine_estimates(
    target: TargetDistribution, method: str, estimates: Sequence[Estimate]
) -> Result:
    """Return the result for a season whose pairs are partitioned among independent estimates.

    A team's distribution is the convolution of its distributions in the estimates.
    """
    season = target.season
    standings = season.standings
    evaluate_mixtures([mixture for estimate in estimates for mixture in estimate.mixtures])
    teams = pd.Index(season.teams, name="team")
    index_by_team = {team: index for index, team in enumerate(season.teams)}
    pmfs = np.zeros((len(teams), standings["games"].max() + 1))
    pmfs[:, 0] = 1
    expected_wins, variance, squared_error, approximation_error = np.zeros((4, len(teams)))
    r_hat = np.full(len(teams), np.nan)
    draw_count = 0
    for estimate in estimates:
        members = np.unique(estimate.season.pairs)
        indices = [index_by_team[estimate.season.teams[member]] for member in members]
        member_pmfs = estimate.compute_pmfs()[members]
        means = summarize_distributions(member_pmfs).mean
        if batches := estimate.batches:
            means = batches.mean[members]
            variance[indices] += batches.variance[members]
            squared_error[indices] += batches.mcse[members] ** 2
            is_variable = batches.variance > ZERO_VARIANCE_TOLERANCE
            factor_r_hat = np.where(is_variable, batches.r_hat, np.nan)
            r_hat[indices] = np.fmax(r_hat[indices], factor_r_hat[members])
            draw_count += batches.draw_count
        if estimate.approximation_error is not None:
            approximation_error[indices] += estimate.approximation_error[members]
        expected_wins[indices] += means
        pmfs[indices] = _convolve_rows(pmfs[indices], member_pmfs)

    mcse = np.sqrt(squared_error)
    ess = np.divide(variance, squared_error, out=np.full(len(teams), np.inf), where=mcse > 1e-9)
    r_hat[np.isnan(r_hat)] = 1  # These teams' expected wins are exact.
    if method == "saddlepoint":
        mcse, ess, r_hat = np.full((3, len(teams)), np.nan)
    wins = standings["wins"].to_numpy()
    summary = summarize_distributions(pmfs, wins)
    columns = {
        "expected_wins": expected_wins,
        "excess_wins": wins - expected_wins,
        "percentile": summary.at_most,
        "sd_wins": summary.sd,
        "mcse": mcse,
        "pythagorean_wins": james(standings).to_numpy(),
    }
    if method == "saddlepoint":
        columns["approximation_error"] = approximation_error
    is_enumerated = all(estimate.is_exact for estimate in estimates)
    return Result(
        table=pd.concat([standings, pd.DataFrame(columns)], axis="columns"),
        win_distribution=pd.DataFrame(pmfs, teams, pd.Index(range(pmfs.shape[1]), name="wins")),
        diagnostics=pd.DataFrame({"mcse": mcse, "ess": ess, "r_hat": r_hat}, teams),
        model=target.model,
        method="enumeration" if is_enumerated else method,
        draws=draw_count,
        season_notes=season.notes,
    )


def _convolve_rows(pmfs: FloatArray, other_pmfs: FloatArray) -> FloatArray:
    """Convolve row by row, to the width of ``pmfs``. BLAS would depend on the processor."""
    width = pmfs.shape[1]
    result = np.zeros_like(pmfs)
    for wins in np.flatnonzero(pmfs.any(axis=0)):
        count = min(other_pmfs.shape[1], width - wins)
        result[:, wins : wins + count] += pmfs[:, wins, None] * other_pmfs[:, :count]
    return result
