"""Fit the calibrated model's constants, and write ``data/calibration.csv``: ``make calibration``.

Each season is analysed at the few (dispersion, close_bonus) points of GRID. A team's mean and
variance of wins are smooth in both, so every fit searches a quadratic through those points.
Each candidate is fitted to all seasons, and then to all but one era at a time.
"""

import argparse
import hashlib
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import condwins
from condwins import mlb
from condwins._numerics.arrays import BoolArray, FloatArray
from condwins.inference.metrics import compute_log_loss
from condwins.models.dispersion import compute_margin_statistics
from condwins.notebook.stored import ERAS

GRID = ((0.03, 2.3), (0.12, 2.3), (0.24, 2.3), (0.07, 1.8), (0.18, 1.8), (0.15, 2.9))
GRID_MCSE = 0.03
# Expected wins are quadratic in log(dispersion + this) to within Monte Carlo error.
DISPERSION_OFFSET = 0.15

type Loss = Callable[[FloatArray, FloatArray], FloatArray]


class Parameters(NamedTuple):
    """A candidate: dispersion = dispersion_share · overdispersion · exp(−decay · inequality)."""

    dispersion_share: float
    close_bonus: float
    inequality_decay: float


class Form(NamedTuple):
    """The column that holds a candidate's overdispersion, and the upper bound on its decay."""

    overdispersion_column: str
    max_inequality_decay: float


FORMS = frozendict(
    {
        "pooled scores": Form("pooled_overdispersion", 0),
        "margins": Form("overdispersion", 0),
        "margins and inequality": Form("overdispersion", 3),
    }
)
LOSSES: frozendict[str, Loss] = frozendict(
    squared_error=lambda residuals, variances: residuals**2, log_loss=compute_log_loss
)


class Surface(NamedTuple):
    """Each team-season's mean and variance of wins, as a function of the model's parameters.

    Attributes:
        teams: The standings, with the statistics of each team's season.
        coefficients: Of :func:`compute_terms`, shape (term, mean or variance, team).
    """

    teams: pd.DataFrame
    coefficients: FloatArray

    def select_teams(self, keep: BoolArray) -> Surface:
        """Return the surface of the teams marked in ``keep``."""
        return Surface(self.teams[keep], self.coefficients[..., keep])

    def compute_residuals(
        self, form: Form, parameters: Parameters
    ) -> tuple[FloatArray, FloatArray]:
        """Return each team's excess wins and the variance of its wins under a candidate."""
        decay = np.exp(-parameters.inequality_decay * self.teams["inequality"].to_numpy())
        overdispersion = self.teams[form.overdispersion_column].to_numpy()
        dispersion = parameters.dispersion_share * overdispersion * decay
        terms = compute_terms(dispersion, parameters.close_bonus)
        means, variances = (terms[:, None] * self.coefficients).sum(axis=0)
        return self.teams["wins"].to_numpy() - means, variances


def compute_terms(dispersion: FloatArray, close_bonus: FloatArray | float) -> FloatArray:
    """Return the six terms of the interpolating quadratic, shape (term, point)."""
    x, y = np.broadcast_arrays(np.log(dispersion + DISPERSION_OFFSET), np.log(close_bonus))
    return np.array([np.ones_like(x), x, y, x * x, x * y, y * y])


def evaluate_grid(season: condwins.Season, cache_directory: Path) -> FloatArray:
    """Return the mean and variance of each team's wins at GRID, shape (point, 2, team)."""
    inputs = GRID, GRID_MCSE, season.pairs.tolist(), season.games.tolist(), season.runs.tolist()
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]
    path = cache_directory / f"{season.label}-{digest}.npy"
    if not path.exists():
        models = (condwins.ScoreModel("grid point", *point) for point in GRID)
        seed = int(season.label)
        results = (condwins.analyze(season, model, seed=seed, mcse=GRID_MCSE) for model in models)
        tables = [result.table for result in results]
        cache_directory.mkdir(parents=True, exist_ok=True)
        np.save(path, [[table["expected_wins"], table["sd_wins"] ** 2] for table in tables])
    moments: FloatArray = np.load(path)
    return moments


def compute_pooled_overdispersion(season: condwins.Season) -> float:
    """Return φ such that all of the season's scores, pooled, have variance μ + φμ²."""
    scores = np.arange(len(season.scores)).repeat(season.scores)
    return float((scores.var() - scores.mean()) / scores.mean() ** 2)


def build_surface(years: Iterable[int], cache_directory: Path) -> Surface:
    """Analyse each season of ``years`` at GRID, and interpolate."""
    seasons = [condwins.load_season(year) for year in years]
    standings = (
        season.standings.assign(
            pooled_overdispersion=compute_pooled_overdispersion(season),
            **compute_margin_statistics(season)._asdict(),
        )
        for season in seasons
    )
    moments = np.concatenate([evaluate_grid(season, cache_directory) for season in seasons], axis=2)
    inverse = np.linalg.inv(compute_terms(*np.transpose(GRID)).T)
    return Surface(pd.concat(standings, ignore_index=True), np.tensordot(inverse, moments, 1))


def fit_parameters(surface: Surface, form: Form, loss: Loss) -> Parameters:
    """Return the parameters, to two decimals, that minimise ``loss`` over the surface's teams."""
    bonuses = [close_bonus for _, close_bonus in GRID]
    bounds = (0.3, 1.2), (min(bonuses), max(bonuses)), (0, form.max_inequality_decay)

    def compute_mean_loss(point: FloatArray) -> float:
        residuals, variances = surface.compute_residuals(form, Parameters(*point))
        return float(loss(residuals, variances).mean())

    solution = minimize(
        compute_mean_loss,
        np.mean(bounds, axis=1),
        method="SLSQP",
        bounds=bounds,
        tol=1e-13,
    )
    if not solution.success:
        raise RuntimeError(f"The fit of {form} failed: {solution.message}")
    return Parameters(*solution.x.round(2).tolist())


def sum_by_season(surface: Surface, form: Form, parameters: Parameters) -> pd.DataFrame:
    """Return one row for each season, with ``parameters`` and the sums over its teams."""
    residuals, variances = surface.compute_residuals(form, parameters)
    differentials = surface.teams["runs_scored"] - surface.teams["runs_allowed"]
    terms = surface.teams[["season"]].assign(
        teams=1,
        inside=residuals**2 <= 1.96**2 * variances,
        **{name: loss(residuals, variances) for name, loss in LOSSES.items()},
        squared_differential=differentials**2,
        excess_times_differential=residuals * differentials,
    )
    return terms.groupby("season", as_index=False).sum().assign(**parameters._asdict())


def fit_candidates(surface: Surface) -> pd.DataFrame:
    """Fit each form by each loss, and return the rows of ``calibration.csv``."""
    frames = []
    for (loss_name, loss), (form_name, form) in product(LOSSES.items(), FORMS.items()):
        splits = [("all eras", surface, surface)]
        for first, last in ERAS:
            in_era = surface.teams["season"].between(first, last).to_numpy()
            training = surface.select_teams(~in_era)
            splits.append(("other eras", training, surface.select_teams(in_era)))
        for fitted_on, training, test in splits:
            sums = sum_by_season(test, form, fit_parameters(training, form, loss))
            frames.append(sums.assign(loss=loss_name, form=form_name, fitted_on=fitted_on))
    rows = pd.concat(frames).assign(winner_tilt=1.0, home_bonus=1.0)
    first_columns = ["loss", "form", "dispersion_share", "close_bonus", "winner_tilt", "home_bonus"]
    return rows[[*first_columns, *rows.columns.drop(first_columns)]]


def main() -> None:
    """Write ``calibration.csv``, and print the constants for ``models/dispersion.py``."""
    parser = argparse.ArgumentParser(description="Fit the calibrated model's constants.")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--cache-directory", type=Path, default=Path("_build/calibration"))
    arguments = parser.parse_args()
    surface = build_surface(mlb.get_years(), arguments.cache_directory)
    path = arguments.output_directory / "calibration.csv"
    fit_candidates(surface).round(4).to_csv(path, index=False, lineterminator="\n")
    print(fit_parameters(surface, FORMS["margins and inequality"], LOSSES["log_loss"]))


if __name__ == "__main__":
    main()
