"""Vectorised NumPy and SciPy, with results passed to report_answers without conversion."""

# %% 1
from scipy import integrate, signal, special

np.set_printoptions(precision=2)

moves = np.zeros((len(cycles), observed.size), dtype=int)
for move, cycle in zip(moves, cycles, strict=True):
    move[cycle] = (-1) ** np.arange(len(cycle))
cell_games = np.repeat(season.games, 2)


def is_feasible(runs):
    """Return the feasibility mask of `runs`, whose last axis indexes the cells."""
    scored, allowed = runs[..., ::2], runs[..., 1::2]
    is_decidable = (scored + allowed >= season.games) & ((season.games > 1) | (scored != allowed))
    return (runs >= 0).all(axis=-1) & is_decidable.all(axis=-1)


def compute_log_weights(runs):
    """Return the log weight of each table in `runs`, or -inf if it is infeasible."""
    terms = runs * np.log(cell_games) - special.gammaln(np.maximum(runs, 0) + 1)
    return np.where(is_feasible(runs), terms.sum(axis=-1), -np.inf)


weight_ratio = np.exp(compute_log_weights(observed + moves[:1]) - compute_log_weights(observed))
report_answers(weight_ratio=weight_ratio)

# %% 2
# Each cycle has a cell that is in no other cycle, so |t| is at most the largest row sum.
max_shift = int(np.bincount(season.scorer, weights=observed).max())
shift_range = np.arange(-max_shift, max_shift + 1)
shifts = np.stack(np.meshgrid(*[shift_range] * 3, indexing="ij"), axis=-1).reshape(-1, 3)
feasible_mask = is_feasible(observed + shifts @ moves)
shifts = shifts[feasible_mask]
fiber = observed + shifts @ moves
log_weights = compute_log_weights(fiber)
target = special.softmax(log_weights)
tables = feasible_mask.sum()
exact_mean = target @ fiber[:, [CELL]]
report_answers(tables=tables, exact_mean=exact_mean)


# %% 3
def compute_win_pmfs(team):
    """Return the win distribution of `team` given each table, shape (table, wins)."""
    pmfs = np.ones((tables, 1))
    for cell in np.flatnonzero(np.array(season.cells)[:, 0] == team):
        totals, inverse = np.unique(fiber[:, [cell, cell ^ 1]], axis=0, return_inverse=True)
        pair_pmfs = np.array([model.win_distribution(cell_games[cell], *row) for row in totals])
        pmfs = signal.fftconvolve(pmfs, pair_pmfs[inverse], axes=1)
    return pmfs


first_pmfs, second_pmfs = compute_win_pmfs(FIRST_TEAM), compute_win_pmfs(SECOND_TEAM)
joint_pmf = np.einsum("t,ti,tj->ij", target, first_pmfs, second_pmfs)
chance_ahead = np.tril(joint_pmf, k=-1).sum()
report_answers(chance_ahead=chance_ahead)

# %% 4
# The moves are linearly independent, so all three Gibbs steps must draw t = 0.
candidates = observed + shift_range[:, None, None] * moves
full_conditionals = special.softmax(compute_log_weights(candidates), axis=0)
per_cent_unmoved = 100 * full_conditionals[shift_range == 0].prod(axis=1)
report_answers(per_cent_unmoved=per_cent_unmoved)

# %% 5
proposals = fiber[:, None] + np.concatenate([moves, -moves])
acceptance = np.exp(np.minimum(0, compute_log_weights(proposals) - log_weights[:, None]))
# An infeasible proposal has neighbour index 0 and acceptance probability 0.
neighbour_indices = (proposals[:, :, None] == fiber).all(axis=-1).argmax(axis=-1)
start_index = (fiber == observed).all(axis=1).argmax()

rng = np.random.default_rng(SEED)
burn_in, step_count = 1_000, 101_000
move_indices, uniforms = rng.integers(6, size=step_count), rng.random(step_count)
state_indices, accepted = np.empty(step_count, dtype=int), np.zeros(step_count, dtype=bool)
state_index = start_index
for step, (move_index, uniform) in enumerate(zip(move_indices, uniforms, strict=True)):
    if uniform < acceptance[state_index, move_index]:
        state_index, accepted[step] = neighbour_indices[state_index, move_index], True
    state_indices[step] = state_index
draws = fiber[state_indices[burn_in:]]
print(condwins.check_sampler(season, draws, model="annis"))

run_differences = np.diff(draws.reshape(len(draws), -1, 2)[:, season.games == 1], axis=-1)
acceptance_rate = accepted[burn_in:].mean()
sampled_mean = draws[:, CELL].mean()
sampled_probability = (np.abs(run_differences) <= MARGIN).mean(axis=0)
report_answers(
    acceptance_rate=acceptance_rate,
    sampled_mean=sampled_mean,
    sampled_probability=sampled_probability,
)

# %% 6
transition = np.zeros((tables, tables))
np.add.at(transition, (np.arange(tables)[:, None], neighbour_indices), acceptance / 6)
transition += np.diag(1 - transition.sum(axis=1))
second_eigenvalue = np.sort(np.linalg.eigvals(transition))[-2]
distance = np.abs(np.linalg.matrix_power(transition, 20)[start_index] - target).sum() / 2
burn_in_distribution = np.linalg.matrix_power(transition, burn_in)[start_index]
print("Total variation distance after burn-in:", np.abs(burn_in_distribution - target).sum() / 2)
report_answers(second_eigenvalue=second_eigenvalue, distance=distance)

# %% 7
retained_draws = traces[:, 10:]
batch_means = retained_draws.reshape(40, 20).mean(axis=1)
mcse = batch_means.std(ddof=1) / np.sqrt(batch_means.size)
ess = retained_draws.var(ddof=1) / mcse**2

centred_cell = fiber[:, CELL] - exact_mean
cell_variance = target @ centred_cell**2
poisson_solution = np.linalg.solve(np.eye(tables) - transition + target, centred_cell)
autocorrelation_time = 2 * (target * centred_cell) @ poisson_solution / cell_variance - 1
print("Draws for an MCSE of 0.001:", np.ceil(cell_variance * autocorrelation_time / 0.001**2))
report_answers(mcse=mcse, ess=ess, autocorrelation_time=autocorrelation_time)


# %% 8
def compute_split_r_hat(chains):
    """Return split R-hat of `chains`, shape (chain, draw), with an even number of draws."""
    sequences = chains.reshape(2 * len(chains), -1)
    draw_count = sequences.shape[1]
    within_variance = sequences.var(axis=1, ddof=1).mean()
    between_variance = sequences.mean(axis=1).var(ddof=1)
    return np.sqrt((draw_count - 1) / draw_count + between_variance / within_variance)


early_r_hat = compute_split_r_hat(traces[:, :10])
late_r_hat = compute_split_r_hat(traces[:, 10:])
report_answers(early_r_hat=early_r_hat, late_r_hat=late_r_hat)

# %% 9
pair_totals = fiber[:, ::2] + fiber[:, 1::2]
limit_log_weights = {
    # log10 of the uniform variate raises the acceptance ratio to the power ln(10).
    "A": np.log(10) * log_weights,
    # t = 1 is proposed twice as often as t = -1, with no Hastings ratio.
    "B": log_weights + np.log(2) * shifts.sum(axis=1),
    # The denominator is (a + b)! instead of a! b!.
    "C": pair_totals @ np.log(season.games) - special.gammaln(pair_totals + 1).sum(axis=1),
    # The factor g**b is missing.
    "D": log_weights - fiber[:, 1::2] @ np.log(season.games),
}
faulty_limit = special.softmax(limit_log_weights[BUG])


def take_corrected_step(table, rng):
    """Return the table after one Metropolis step from `table`."""
    proposal = table + rng.choice([-1, 1]) * moves[rng.integers(len(moves))]
    log_ratio = compute_log_weights(proposal) - compute_log_weights(table)
    return proposal if np.log1p(-rng.random()) < log_ratio else table


faulty_mean = faulty_limit @ fiber[:, [CELL]]
faulty_distance = np.abs(faulty_limit - target).sum() / 2
report_answers(faulty_mean=faulty_mean, faulty_distance=faulty_distance)

# %% 10
prior_mean, prior_precision, prior_shape, prior_rate = 1.0, 1 / 0.5**2, 3, 2
conditional_shape = prior_shape + readings.size / 2


def compute_mu_conditional(tau):
    """Return the mean and standard deviation of mu given the precision `tau`."""
    precision = prior_precision + readings.size * tau
    return (prior_precision * prior_mean + tau * readings.sum()) / precision, precision**-0.5


def compute_tau_rate(mu):
    """Return the rate of the gamma distribution of tau given each value of `mu`."""
    return prior_rate + (np.subtract.outer(mu, readings) ** 2).sum(axis=-1) / 2


conditional_mean, _ = compute_mu_conditional(np.array([0.8]))
conditional_rate = compute_tau_rate(np.array([1.5]))

mu_grid = np.linspace(-10, 12, 22_001)
log_prior = -prior_precision * (mu_grid - prior_mean) ** 2 / 2
density = np.exp(log_prior - conditional_shape * np.log(compute_tau_rate(mu_grid)))
moments = integrate.simpson([density, mu_grid * density], x=mu_grid)
posterior_mean = moments[1] / moments[0]

rng = np.random.default_rng(SEED)
sweeps, mu = np.empty((20_100, 2)), 0.0
for sweep_index in range(len(sweeps)):
    tau = rng.gamma(conditional_shape, 1 / compute_tau_rate(mu))
    mu = rng.normal(*compute_mu_conditional(tau))
    sweeps[sweep_index] = mu, tau
mu_draws, tau_draws = sweeps[100:].T
print("Sampled and exact means of mu:", mu_draws.mean(), posterior_mean)
sampled_mu_sd = mu_draws.std(ddof=1)
sampled_sigma = (tau_draws**-0.5).mean()
report_answers(
    conditional_mean=conditional_mean,
    conditional_rate=conditional_rate,
    posterior_mean=posterior_mean,
    sampled_mu_sd=sampled_mu_sd,
    sampled_sigma=sampled_sigma,
)
