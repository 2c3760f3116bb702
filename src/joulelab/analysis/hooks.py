"""What a workload may add to the analysis. It sets `ANALYSIS` in a module `analysis` of its own package."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from joulelab.core.study import Configuration
from joulelab.core.uncertainty import Errors

if TYPE_CHECKING:
    from joulelab.analysis.configurations import ConfigurationRuns
    from joulelab.analysis.need import Need
    from joulelab.analysis.results import Results


@dataclass(frozen=True)
class Recommendation:
    """What `joulelab choose` has found, for a workload to give advice on."""

    results: Results
    items: list[ConfigurationRuns]
    """Every configuration under the conditions of the ranking, whether or not it meets the need."""
    ranked: list[ConfigurationRuns]
    """Those that meet the need, with the first choice first."""
    side: str
    rate: float
    post_quantum: str | None = None


class CannotCompose(Exception):
    """Why the parts that a run measured do not hold at another period."""


@dataclass(frozen=True)
class FittedModels:
    """What `joulelab fit` prints."""

    text: str
    identified: bool
    """Whether the data determine at least one of the models."""


@dataclass(frozen=True, kw_only=True)
class WorkloadAnalysis:
    number_columns: Sequence[str] = ()
    text_columns: Sequence[str] = ()
    """More columns of runs.csv to read into each run's `values` and `texts`. `*` matches any text."""
    sentence_columns: Sequence[str] = ()
    """Like `text_columns`, but their capital letters are kept."""
    security_bits: Callable[[ConfigurationRuns], int | None] | None = None
    """A configuration's security level. Without this, it is the column `security_bits`, if runs have it."""
    cannot_predict: Callable[[Configuration], str | None] = lambda factors: None
    """Why a configuration cannot be predicted on its chip. A finding that needs it gets no verdict."""
    not_ranked: str = ""
    """If `joulelab choose` must refuse this workload, the reason."""
    rules_out: Callable[[Configuration, Need, Results], str | None] = lambda factors, need, results: None
    """Why `joulelab choose` must leave out a configuration, if it must."""
    not_post_quantum: Callable[[Configuration, str], str | None] = lambda factors, wanted: (
        "not known to be post-quantum"
    )
    """Why a configuration does not meet this value of `--post-quantum`. None if it does."""
    advice: Callable[[Recommendation], list[str]] = lambda recommendation: []
    """Sentences that `joulelab choose` prints after its ranking."""
    caveats: Callable[[Results], list[str]] = lambda results: []
    """Sentences on the limits of these results. Every command shows them with its figures."""
    is_baseline: Callable[[Configuration], bool] = lambda factors: False
    """Whether `joulelab choose` shows a configuration for comparison, and never recommends it."""
    shown_metrics: Mapping[str, str] = field(default_factory=dict)
    """The `each_` columns that `joulelab choose` shows, with their headings."""
    at_period: Callable[[Configuration, Mapping[str, float], float], Mapping[str, float]] | None = None
    """For a workload that composes its runs: from a run's factors and cells, the cells that would differ at
    another period, in seconds. Raises CannotCompose."""
    measures_period: bool = False
    """Set with `at_period` if each run is a whole cycle of the device, whose period is then no factor."""
    errors_at_period: (
        Callable[[Configuration, Mapping[str, float], Mapping[str, Errors], float], Mapping[str, Errors]]
        | None
    ) = None
    """The same for a prediction's errors. It gets the cells of the new period, and the stored errors."""
    varies_by_chance: Callable[[Configuration], bool] = lambda factors: False
    """Whether random numbers change the work of a predicted run by much, as lost frames do."""
    gated_metrics: Sequence[str] = ()
    """The `each_` columns that `joulelab compare` judges in two predictions, in place of the CPU time."""
    usual_battery: str = ""
    """The battery for which life is given if neither the user nor the study names one."""
    chip_v: float | None = None
    """The chip's voltage, if a board that is fed with 5 V makes it with a linear regulator."""
    phases: Sequence[str] = ()
    """For `joulelab correct`: each has the columns `usual_<phase>_s` and `usual_<phase>_energy_j`."""
    not_set_on_bench: Sequence[str] = ()
    """The factors that describe a bench to a prediction. They change nothing on the bench itself."""
    fit: Callable[[Sequence[Results]], FittedModels] | None = None
    """Fits the workload's cost models to some results folders, for `joulelab fit`."""
