"""The public result of a check."""

from dataclasses import dataclass

import pandas as pd

from condwins.checks import report
from condwins.checks.findings import Findings, KernelFindings, Verdict
from condwins.fiber import Fiber


@dataclass(frozen=True, eq=False, repr=False)
class SamplerCheck:
    """The result of :func:`check_sampler` or :func:`check_kernel`. Print it for the report."""

    fiber: Fiber
    findings: Findings
    tested_models: tuple[str, ...] = ()  # Empty if the user chose the model.

    @property
    def verdict(self) -> Verdict:
        """``"passed"``, ``"failed"``, or ``"inconclusive"`` if there was too little evidence."""
        return self.findings.verdict

    @property
    def passed(self) -> bool:
        """Whether the evidence was sufficient, and no test failed."""
        return self.verdict == "passed"

    @property
    def model_name(self) -> str:
        """The name of the model that the report is about."""
        return self.fiber.model_name

    @property
    def title(self) -> str:
        """The sample size, the number of tables and the model."""
        return report.format_title(self.fiber, self.findings)

    @property
    def faults(self) -> dict[str, str]:
        """A sentence for each reason that the check did not pass, keyed by its kind.

        A failed check has ``"negative runs"``, ``"broken margins"``, ``"infeasible tables"``,
        ``"unreached tables"``, ``"absorbing tables"``, ``"too flat"``, ``"too peaked"``,
        ``"wrong frequencies"`` or ``"wrong wins"``. An inconclusive check has
        ``"too short to tell"`` for draws. For a kernel it has ``"too few moves"``,
        ``"too many tables"``, ``"no observed exit"`` or ``"no observed entry"``.
        """
        return report.format_faults(self.fiber, self.findings)

    @property
    def notes(self) -> list[str]:
        """The report's other sentences, with the diagnosis of a failure or the limits of a pass."""
        return report.format_notes(self.fiber, self.findings, self.tested_models)

    @property
    def wins(self) -> pd.DataFrame | None:
        """Each team's ``exact`` and ``sampled`` expected wins, and the ``tolerance`` between them.

        For a kernel, ``sampled`` is the mean after one step from the target. The value is None if
        a table is outside the fiber, or if there are too few draws.
        """
        if self.findings.wins is None:
            return None
        teams = pd.Index(self.fiber.teams, name="team")
        return pd.DataFrame(self.findings.wins, teams, ["exact", "sampled", "tolerance"])

    @property
    def likely_bug(self) -> str | None:
        """The known bug that best explains a kernel's failure, if there is one.

        The values are ``"no_hastings"``, ``"wrong_weight"``, ``"accepted_only"``, ``"repair"``,
        ``"no_acceptance_test"``, ``"inverted_ratio"``, ``"missing_moves"`` and ``"never_moves"``.
        """
        return self.findings.likely_bug if isinstance(self.findings, KernelFindings) else None

    @property
    def is_reversible(self) -> bool | None:
        """Whether a kernel is consistent with detailed balance, or None if that was not tested."""
        return self.findings.is_reversible if isinstance(self.findings, KernelFindings) else None

    @property
    def distance_bound(self) -> float | None:
        """For a kernel that passed, a 99% upper confidence limit on its bias. Otherwise None.

        The bias is the total variation distance between its stationary distribution and the target.
        """
        return self.findings.distance_bound if isinstance(self.findings, KernelFindings) else None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return report.format_report(self.fiber, self.findings, self.tested_models)
