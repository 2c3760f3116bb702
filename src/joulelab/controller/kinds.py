"""Which benches are alike. Like ones share a study's runs; each kind runs all of them."""

from collections.abc import Mapping
from typing import Any

from joulelab.errors import LabError

Traits = dict[str, Any]
_TELLING = ("board", "os", "architecture", "kernel", "cpu")
"""The programs under test follow from these, by the lock."""


def traits(bench: Mapping[str, Any], lab: Mapping[str, Any]) -> Traits:
    """What like benches have in common. `bench` is from the plan, and `lab` as a job describes it."""
    boards = {place: lab["hosts"][host] for place, host in lab["places"].items()}
    return {
        "lab_bench_kind": bench["label"],
        **{place: {key: board[key] for key in _TELLING if key in board} for place, board in boards.items()},
        "power model": bench["power_models"],
        "payloads": lab["payloads"],
    }


def find(kinds: Mapping[str, Traits], own: Traits) -> str | None:
    return next((name for name, known in kinds.items() if known == own), None)


def sort(benches: Mapping[str, Traits]) -> dict[str, Traits]:
    """Each kind, named by its label or else its first board. A name that is taken gets a bench's after it."""
    kinds: dict[str, Traits] = {}
    for bench, own in benches.items():
        if not find(kinds, own):
            name = own["lab_bench_kind"] or next(
                each["board"] for each in own.values() if "board" in (each or ())
            )
            kinds[f"{name}-{bench}" if name in kinds else name] = own
    return kinds


def refuse_unless_comparable(benches: Mapping[str, Mapping[str, Any]]) -> None:
    (first, ours), *others = benches.items()
    for name, theirs in others:
        if theirs["energy_source"] != ours["energy_source"]:
            raise LabError(
                f"The energy of bench {first} is {ours['energy_source']}, and that of {name} is "
                f"{theirs['energy_source']}. The two are never in one study."
            )
        if theirs["metered"] != ours["metered"]:
            raise LabError(
                f"meter_channels: bench {first} measures the {' and '.join(ours['metered'])}, and {name} the "
                f"{' and '.join(theirs['metered'])}. All benches of a study must measure the same."
            )
