"""The few figures that stand for one design."""

from dataclasses import dataclass

from joulelab.analysis import amounts
from joulelab.analysis.battery.forecast import Life
from joulelab.analysis.battery.supply import PowerSupply
from joulelab.analysis.configurations import ConfigurationRuns
from joulelab.analysis.metrics import RATE
from joulelab.analysis.results import Results
from joulelab.analysis.stats import Estimate
from joulelab.core.formatting import capital


@dataclass(frozen=True)
class KeyFigure:
    name: str
    estimate: Estimate
    """In `unit`."""
    unit: str = ""
    meaning: str = ""
    """A sentence that explains a word of the name."""

    @property
    def value(self) -> str:
        return f"{amounts.number(self.estimate.value)} {self.unit}".strip()

    @property
    def interval(self) -> str:
        if not self.estimate.has_interval:
            return "no interval"
        return f"{amounts.number(self.estimate.low)} to {amounts.number(self.estimate.high)}"

    def sentence(self) -> str:
        return f"{capital(self.name)}: {self.value} ({self.interval}). {self.meaning}".strip()


def meaning_of(basis: str, results: Results) -> str:
    """What net or gross energy is."""
    if results.composed:
        return {"net": "Net is gross less the sleep floor.", "gross": "Gross is a whole period, with sleep."}[
            basis
        ]
    return {"net": "Net is what the work adds to idle power.", "gross": "Gross includes idle power."}[basis]


def energy_figure(results: Results, basis: str, joules: Estimate) -> KeyFigure:
    """For the first side that has a meter."""
    scale, prefix = amounts.prefix(joules.value)
    name = results.labels.metric(f"{results.sides[0]}_{basis}")
    return KeyFigure(name, joules.scaled(scale), f"{prefix}J", meaning_of(basis, results))


def life_figure(results: Results, life: Life, supply: PowerSupply) -> KeyFigure:
    name = f"battery life on {supply.battery.name}, from {results.source} energy"
    caution = "Its peak current is too high for this battery." if life.too_much_current else ""
    return KeyFigure(name, life.months, "months", caution)


def own_figures(results: Results, item: ConfigurationRuns) -> list[KeyFigure]:
    """Those of a configuration as it was run. A composed run's rate is a setting, and so is left out."""
    bases = ("gross", "net") if results.composed else ("net", "gross")
    found = [
        energy_figure(results, basis, item.samples[f"{side}_{basis}"].estimate())
        for side in results.sides[:1]
        for basis in bases
    ]
    if not results.composed:
        rate = item.samples[RATE].estimate()
        found.append(KeyFigure(results.labels.metric(RATE), rate, meaning="This is the rate of its runs."))
    return found
