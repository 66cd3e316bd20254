"""Every checkable statement of the paper, in the order of its sections."""

from condwins._numerics.threads import map_in_parallel
from condwins.paper.claims import formulas, method, model, results, teams
from condwins.paper.claims.verdict import Claim
from condwins.paper.study import Study

CHECKS_BY_TOPIC = frozendict(
    formulas=formulas.CHECKS,
    method=method.CHECKS,
    results=results.CHECKS,
    teams=teams.CHECKS,
    model=model.CHECKS,
)


def check_claims(study: Study) -> dict[str, list[Claim]]:
    """Test each of the paper's claims.

    Args:
        study: From :func:`run_study`.

    Returns:
        The claims on the formulas, the method, the results, the teams and the model.
    """
    # The paper's Gibbs procedure is single-threaded, so the other topics run concurrently.
    claims = map_in_parallel(
        lambda checks: [check(study) for check in checks], list(CHECKS_BY_TOPIC.values())
    )
    return dict(zip(CHECKS_BY_TOPIC, claims, strict=True))
