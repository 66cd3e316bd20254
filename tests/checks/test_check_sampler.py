import numpy as np
import pandas as pd
import pytest
from leagues import parse_season

import condwins
from condwins import check_sampler

# One cycle, so the fiber is a path.
ONE_CYCLE = parse_season("AB51 AB23 BC42 BC31 CA43 CA23")
# Single games, so some tables with these margins are infeasible.
SINGLE_GAMES = parse_season("AB31 AC24 AD32 BC12 BD42 CD13")
EXACT = {season: condwins.enumerate_tables(season, "annis") for season in (ONE_CYCLE, SINGLE_GAMES)}


def sample_metropolis(draw_count, seed=1, chain_count=4, power=1.0, lazy=0.0, is_symmetric=True):
    """Return Metropolis draws, shape (chain, draw, cell), with the bugs that the options select."""
    exact, rng = EXACT[ONE_CYCLE], np.random.default_rng(seed)
    order = np.argsort(exact.runs[:, 0])
    weight = np.append(exact.probability[order] ** power, 0)
    up_probability = 0.5 if is_symmetric else 0.7
    state, visits = np.full(chain_count, weight.argmax()), []
    for direction, accept, hold in rng.random((draw_count, 3, chain_count)):
        proposal = state + np.where(direction < up_probability, 1, -1)
        state = np.where(
            (accept * weight[state] < weight[proposal]) & (hold >= lazy), proposal, state
        )
        visits.append(state)
    return exact.runs[order][np.transpose(visits)]


def sample_independently(season, draw_count, seed=1, weight=1):
    exact = EXACT[season]
    cumulative = np.cumsum(exact.probability * weight)
    return exact.runs[
        np.searchsorted(cumulative, np.random.default_rng(seed).random(draw_count) * cumulative[-1])
    ]


def find_fault_kinds(season, draws):
    return set(check_sampler(season, draws, "annis").faults)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_check_sampler_passes_package_draws_under_their_model(model):
    check = condwins.check_sampler(SINGLE_GAMES, condwins.sample(SINGLE_GAMES, model, draws=20_000))
    assert check.passed and check
    assert (check.findings.sample_size, check.model_name) == (80_000, model)
    exact = condwins.enumerate_tables(SINGLE_GAMES, model).expected_wins
    assert check.wins["exact"].to_dict() == pytest.approx(exact.to_dict())


@pytest.mark.slow
@pytest.mark.parametrize(("draw_count", "lazy"), [(3_000, 0), (20_000, 0.8)])
def test_check_sampler_has_low_false_positive_rate_on_chains(draw_count, lazy):
    faults = [
        find_fault_kinds(ONE_CYCLE, chain)
        for chain in sample_metropolis(draw_count, chain_count=100, lazy=lazy)
    ]
    assert sum(bool(kinds - {"too short to tell"}) for kinds in faults) <= 1
    assert faults.count(set()) >= 50


@pytest.mark.slow
def test_check_sampler_has_low_false_positive_rate_with_missing_tables():
    assert (
        sum(
            bool(find_fault_kinds(SINGLE_GAMES, sample_independently(SINGLE_GAMES, 1_000, seed)))
            for seed in range(50)
        )
        <= 1
    )


@pytest.mark.parametrize(("power", "shape"), [(0.7, "too flat"), (1.4, "too peaked")])
def test_check_sampler_reports_direction_of_tempered_weight(power, shape):
    assert find_fault_kinds(ONE_CYCLE, sample_metropolis(10_000, power=power)) & {
        "too flat",
        "too peaked",
    } == {shape}


def test_check_sampler_detects_missing_hastings_term():
    assert "wrong frequencies" in find_fault_kinds(
        ONE_CYCLE, sample_metropolis(5_000, is_symmetric=False)
    )


@pytest.mark.slow
def test_check_sampler_detects_jump_chain():
    chain = sample_metropolis(60_000, chain_count=1)[0]
    moved = chain[1:][(chain[1:] != chain[:-1]).any(axis=1)]
    # Steps of one run are rejected more often in the tails than at the mode.
    assert find_fault_kinds(ONE_CYCLE, moved) == {"too peaked", "wrong frequencies", "wrong wins"}


def test_check_sampler_detects_wrong_model():
    draws = condwins.sample(SINGLE_GAMES, "calibrated", draws=20_000)
    assert "wrong frequencies" in find_fault_kinds(SINGLE_GAMES, draws)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "other"), [("annis", "calibrated"), ("calibrated", "annis")])
def test_check_sampler_is_strict_only_for_chosen_model(model, other):
    exact = condwins.enumerate_tables(ONE_CYCLE, model)

    def draw_exact_table(runs, rng):
        return exact.runs[rng.choice(len(exact), p=exact.probability)]

    draws = condwins.sample(ONE_CYCLE, method=draw_exact_table)
    for unlabelled in draws, draws.runs:
        check = check_sampler(ONE_CYCLE, unlabelled)
        assert check.passed and check.model_name == model
        assert check_sampler(ONE_CYCLE, unlabelled, other).verdict == "failed"
    for labelled in (
        condwins.sample(ONE_CYCLE, other, method=draw_exact_table),
        condwins.Draws(ONE_CYCLE, other, draws.runs),
    ):
        assert check_sampler(ONE_CYCLE, labelled).verdict == "failed"


def test_check_sampler_reports_failure_against_closer_model():
    check = check_sampler(ONE_CYCLE, sample_metropolis(5_000, power=1.5))
    assert (check.verdict, check.model_name) == ("failed", "annis")
    assert check.tested_models == ("calibrated", "annis")


def test_check_sampler_reports_most_probable_unreached_table():
    exact = EXACT[ONE_CYCLE]
    omitted_state = np.argsort(exact.probability)[-3]
    draws = sample_independently(ONE_CYCLE, 5_000, weight=np.arange(len(exact)) != omitted_state)
    check = check_sampler(ONE_CYCLE, draws, "annis")
    fault = check.findings.faults[0]
    assert (fault.kind, fault.mode) == ("unreached tables", omitted_state)


def test_check_sampler_detects_many_improbable_unreached_tables():
    is_even = EXACT[SINGLE_GAMES].runs[:, 0] % 2 == 0
    assert "unreached tables" in find_fault_kinds(
        SINGLE_GAMES, sample_independently(SINGLE_GAMES, 10_000, weight=is_even)
    )


def test_check_sampler_fails_constant_chain_unless_fiber_has_one_table():
    assert "unreached tables" in find_fault_kinds(ONE_CYCLE, [ONE_CYCLE.runs.ravel()] * 1_000)
    one_table = parse_season("AB31")
    assert not find_fault_kinds(one_table, [[3, 1]] * 1_000)


@pytest.mark.parametrize(("draw_count", "lazy"), [(1, 0), (50, 0), (1_000, 0.95)])
def test_check_sampler_reports_insufficient_draws(draw_count, lazy):
    check = check_sampler(ONE_CYCLE, sample_metropolis(draw_count, lazy=lazy), "annis")
    assert list(check.faults) == ["too short to tell"] and not check.passed
    assert check.verdict == "inconclusive"


def test_check_sampler_detects_single_constraint_violation():
    draws = sample_independently(ONE_CYCLE, 1_000)
    cycle = (EXACT[ONE_CYCLE].runs[1] - EXACT[ONE_CYCLE].runs[0]) * 50
    # The index is that of A's runs scored, or of the first cell that the cycle decreases.
    for change, kind, index in (
        ([1, 0, 0, 0, 0, 0], "broken margins", 0),
        (cycle, "negative runs", cycle.argmin()),
    ):
        corrupted = draws.copy()
        corrupted[7] += change
        [fault] = check_sampler(ONE_CYCLE, corrupted, "annis").findings.faults
        assert (fault.kind, fault.index, fault.draw, fault.draw_count) == (kind, index, 7, 1)
    single_games = parse_season("AB31 BC41 CA51")
    [fault] = check_sampler(single_games, [[2, 2, 2, 4, 3, 2]], "annis").findings.faults
    assert (fault.kind, fault.index) == ("infeasible tables", 0)


def test_check_sampler_accepts_each_table_format():
    draws = sample_metropolis(2_000, power=0.5)
    rows = draws.reshape(-1, 6)
    grids = np.full((len(rows), 3, 3), np.nan)
    grids[:, ONE_CYCLE.scorer, ONE_CYCLE.opponent] = rows
    forms = [rows, rows.tolist(), list(rows), pd.DataFrame(rows), rows.reshape(-1, 3, 2), grids]
    expected = check_sampler(ONE_CYCLE, draws, "annis")
    assert "too flat" in expected.faults
    for form in forms:
        check = check_sampler(ONE_CYCLE, form, "annis")
        np.testing.assert_equal(vars(check.findings), vars(expected.findings))


@pytest.mark.parametrize(
    "draws",
    [
        [],
        [1] * 6,
        [[1] * 5],
        [[1] * 6, [1]],
        [[0.5] * 6],
        [[np.nan] * 6],
        [[np.inf] * 6],
        "x",
        None,
    ],
)
def test_check_sampler_rejects_malformed_draws(draws):
    with pytest.raises(ValueError, match=r"draws.* 6 integers"):
        check_sampler(ONE_CYCLE, draws, "annis")


def test_check_sampler_rejects_league_too_large_to_enumerate():
    season = condwins.load_season(1901)
    with pytest.raises(ValueError, match="smaller league"):
        check_sampler(season, [season.runs.ravel()], "annis")
