"""`joulelab correct`, by a round trip. The measurements are an emulated chip whose figures are known."""

import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from ruamel.yaml import YAML
from support.bench_like import as_measured
from support.device_results import device_results
from support.device_servers import Servers
from support.lab import table
from support.marks import on_request
from support.predicted import predicted_results
from support.results import make_results
from support.stored import on_two_kinds, store
from typer.testing import CliRunner

from joulelab.analysis.correction.least_squares import Kept, Readings, solve
from joulelab.cli import build
from joulelab.core import registry
from joulelab.core.errors import LabError
from joulelab.prediction.chip import CHIPS
from joulelab.prediction.error_model import ErrorModel
from joulelab.prediction.validation import summary
from joulelab.provision.doctor import programs
from joulelab.workloads.device.costs import AWAKE_PHASES

pytestmark = [
    pytest.mark.slow,
    pytest.mark.needs(programs.RISC_V | programs.C_COMPILER | {"mosquitto": "mosquitto", "nginx": "nginx"}),
    pytest.mark.skipif(os.geteuid(), reason="the proof captures frames, which needs root"),
]
APP = build()
BOTH_STATES = ["deep-sleep", "stay-connected"]
STUDY = {
    "handshake": ["full", "psk", "none"],
    "between": BOTH_STATES,
    "certificate": ["rsa2048"],
    "rtt_ms": [20],
}
OTHER_STUDY = {"protocol": ["https"], "between": BOTH_STATES, "payload_bytes": [4096], "rtt_ms": [90]}
OTHER_STUDY |= {"certificate": ["rsa2048"], "group": ["x25519"]}
TRUTH = {
    "wake_s": 0.31,
    "wake_ma": 28,
    "slowdown": 1.3,
    "board_ma": 2.0,
    "clocks.160.running_ma": 34,
    "radio_figures.listening_ma": 93,
    "radio_figures.leave_s": 0.045,
    # The join takes 1.8 times as long, and dozing draws 3 times as much.
    "radio_figures.start_s": 0.0684,
    "radio_figures.probe_s": 0.2178,
    "radio_figures.associate_s": 0.027,
    "radio_figures.exchange_keys_s": 0.054,
    "radio_figures.dozing_ma": 0.567,
    "radio_figures.beacon_mc": 0.372,
}


def run(*arguments):
    arguments = ["correct", *map(str, arguments)]
    return CliRunner().invoke(APP, arguments, catch_exceptions=False, env={"COLUMNS": "10000"}).stdout


def found(*arguments):
    return json.loads(run(*arguments, "--json"))


def figure_at(content, place):
    *folders, key = [int(part) if part.isdigit() else part for part in place.split(".")]
    for folder in folders:
        content = content.setdefault(folder, {})
    return content.setdefault(key, {})


def write_chip(plugins, name, figures):
    content = YAML(typ="safe").load(CHIPS.locate("esp32c3").path)
    for place, value in figures.items():
        figure_at(content, place).update(value=value, low=value, high=value, basis="assumed", source="A test")
    YAML().dump(content, plugins / f"chips/{name}.yml")


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("correct")
    (plugins := root / "plugins").joinpath("chips").mkdir(parents=True)
    servers = Servers(tmp_path_factory.mktemp("servers"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JOULELAB_PLUGINS", str(plugins))
        registry.refresh()
        write_chip(plugins, "true-board", TRUTH)

        def predict(name, chip, factors):
            return predicted_results(root / name, servers, factors | {"chip": [chip]})

        true = predict("true", "true-board", STUDY)
        yield SimpleNamespace(
            plugins=plugins,
            predict=predict,
            true=true,
            predicted=predict("predicted", "esp32c3", STUDY),
            measured=as_measured(true, root / "measured"),
        )
    registry.refresh()


def edited(source, folder, edit):
    """A copy, whose manifest and rows `edit` has changed in place."""
    shutil.copytree(source, folder)
    manifest, rows = json.loads((folder / "manifest.json").read_text()), table(folder / "runs.csv")
    edit(manifest, rows)
    return store(folder, manifest, rows)


def with_factor(name, levels):
    """An edit that repeats every run at each of these values."""

    def edit(manifest, rows):
        manifest["study"]["factors"][name] = levels
        repeated = [row | {name: level} for level in levels for row in rows]
        rows[:] = [row | {"run": number} for number, row in enumerate(repeated, 1)]

    return edit


def test_the_known_figures_come_back_and_predict_other_designs(lab):
    assert "chip: my-board" in run(lab.predicted, lab.measured, "--write", "my-board")
    written = YAML(typ="safe").load(lab.plugins / "chips/my-board.yml")
    for place, true in TRUTH.items():
        figure = figure_at(written, place)
        assert figure["value"] == pytest.approx(true, rel=0.06), place
        assert figure["low"] < true < figure["high"] < 1.35 * true, place
        assert figure["basis"] == "fitted" and "measured results of the study sensor" in figure["source"]
    assert CHIPS.load("my-board").accelerators == CHIPS.load("esp32c3").accelerators
    assert CHIPS.load("my-board").clock(80) == CHIPS.load("esp32c3").clock(80)

    true, again = (
        table(lab.predict(f"by-{c}", c, OTHER_STUDY) / "runs.csv") for c in ("true-board", "my-board")
    )
    assert [row["status"] for row in true + again] == ["ok"] * 4
    for wanted, got in zip(true, again, strict=True):
        for column in ("device_energy_j", "each_report_energy_j", "each_awake_s", "sleep_w"):
            assert float(got[column]) == pytest.approx(float(wanted[column]), rel=0.03), column


def test_a_corrected_chip_is_checked_against_nothing(lab):
    run(lab.predicted, lab.measured, "--write", "unchecked")
    assert [check["checked"] for check in ErrorModel("unchecked", "wifi").checks] == [False, False]
    assert [check["checked"] for check in ErrorModel("unchecked", "lte-m").checks] == [False, True]
    assert "unchecked" in summary.validate(Path(), []).unchecked_chips


def test_each_phase_is_shown_at_the_chips_voltage(lab):
    result = found(lab.predicted, lab.measured)
    design, true = result["designs"][0], table(lab.true / "runs.csv")[0]
    assert sum(float(true[f"usual_{phase}_s"]) for phase in AWAKE_PHASES) == pytest.approx(
        float(true["usual_awake_s"])
    )
    for phase in AWAKE_PHASES:
        for kind, column in (("time_s", f"usual_{phase}_s"), ("energy_j", f"usual_{phase}_energy_j")):
            measured = design["phases"][phase][kind]["measured"]
            assert measured["low"] < measured["value"] == pytest.approx(float(true[column]), rel=0.06)
    assert design["phases"]["wake"]["time_s"]["ratio"]["value"] == pytest.approx(0.31 / 0.2, rel=0.02)
    assert design["sleep_w"]["measured"]["value"] == pytest.approx(2.005e-3 * 3.3, rel=0.02)
    assert result == found(lab.measured, lab.predicted)
    text = run(lab.predicted, lab.measured)
    assert text.count("sleep floor: predicted") == 6 and "The instrument was at 5 V" in text


def test_a_design_that_is_left_out_does_not_shape_its_own_error(lab, tmp_path):
    def slow_wake(manifest, rows):
        for row in rows:
            if (row["handshake"], row["between"]) == ("none", "deep-sleep"):
                row["usual_wake_s"] = float(row["usual_wake_s"]) + 0.1

    usual = found(lab.predicted, lab.measured)["held_out"]
    assert len(usual) == 6 and np.median([abs(miss["energy_after"]) for miss in usual]) < 0.03
    changed = found(lab.predicted, edited(lab.measured, tmp_path / "slow", slow_wake))["held_out"]
    # Both errors of that design are shares of its measurement, so their quotient is free of it.
    before, after = (
        (1 + misses[4]["time_after"]) / (1 + misses[4]["time_before"]) for misses in (usual, changed)
    )
    assert after == pytest.approx(before) and changed[4]["time_after"] < -0.08


def test_a_floor_that_was_not_measured_is_kept(lab, tmp_path):
    bench = as_measured(lab.true, tmp_path / "bench", columns={"sleep_source": "data sheet"})
    result = found(lab.predicted, bench)
    assert not {"board_ma", "deep_sleep_ma", "radio_figures.dozing_ma"} & result["corrected"].keys()
    assert result["kept"]["floor in deep sleep"] == "no such floor was measured"
    assert result["corrected"]["wake_ma"]["after"]["value"] == pytest.approx(28 + 2, rel=0.02)
    assert "not measured (data sheet)" in run(lab.predicted, bench)


def test_a_floor_below_the_chips_corrects_the_chip(lab, tmp_path):
    bench = as_measured(lab.predicted, tmp_path / "bench", columns={"sleep_w": 4e-6 * 5})
    corrected = found(lab.predicted, bench, "--where", "between=deep-sleep")["corrected"]
    assert (
        corrected["deep_sleep_ma"]["after"]["value"] == pytest.approx(0.004) and "board_ma" not in corrected
    )


def test_few_designs_identify_less_and_give_no_remaining_error(lab, tmp_path):
    def plain(row):
        return (row["handshake"], row["between"]) == ("none", "deep-sleep")

    bench = as_measured(lab.true, tmp_path / "bench", keep=plain)
    result = found(lab.predicted, bench)
    assert "wake_s" in result["corrected"] and "running current at 160 MHz" in result["kept"]
    assert (len(result["only_predicted"]), result["held_out"]) == (5, [])
    assert "The remaining error is not known" in run(lab.predicted, bench)


def test_nothing_is_written_if_nothing_is_identified(lab, tmp_path):
    def one(row):
        return (row["handshake"], row["between"]) == ("none", "stay-connected")

    bench = as_measured(lab.true, tmp_path / "bench", keep=one, repetitions=1)
    with pytest.raises(LabError, match="identify no figure"):
        run(lab.predicted, bench, "--write", "empty")


def test_designs_with_loss_or_other_round_trips_are_shown_and_not_fitted(lab, tmp_path):
    lossy = [
        edited(f, tmp_path / f.name, with_factor("loss_percent", [5])) for f in (lab.predicted, lab.measured)
    ]
    other = lab.predicted, as_measured(lab.true, tmp_path / "bench", columns={"usual_round_trips": 20})
    for folders in (lossy, other):
        result = found(*folders)
        assert all(design["not_fitted"] for design in result["designs"]) and not result["held_out"]
        assert [name.split(".")[-1] for name in result["corrected"]] == ["board_ma", "dozing_ma", "beacon_mc"]


@pytest.mark.parametrize(("node", "warned"), [("ESP32-C3", False), ("ESP32", True)])
def test_a_node_that_is_another_chip_gets_a_note(lab, tmp_path, node, warned):
    def with_node(manifest, rows):
        manifest["hosts"] = {"node": {"board": node, "programs": {"firmware": {}}}}

    text = run(lab.predicted, edited(lab.measured, tmp_path / "bench", with_node))
    assert ("If their cores differ" in text) == warned


def test_the_measurements_that_made_a_chip_do_not_validate_it(lab):
    assert "no error here validates it" not in run(lab.predicted, lab.measured, "--write", "again")
    again = lab.predict("again", "again", STUDY | {"handshake": ["none"]})
    assert "no error here validates it" in run(again, lab.measured)


def test_the_instruments_error_widens_the_currents(lab, tmp_path):
    def with_bound(manifest, rows):
        for row in rows:
            row["device_energy_bound_j"] = 0.1 * float(row["device_energy_j"])

    corrected = found(lab.predicted, edited(lab.measured, tmp_path / "bench", with_bound))["corrected"]
    assert corrected["wake_ma"]["after"]["high"] > 1.09 * 28 and corrected["wake_s"]["after"]["high"] < 0.32


def test_an_instrument_that_gives_only_power_needs_the_voltage(lab, tmp_path):
    bench = as_measured(lab.true, tmp_path / "bench", columns={"supply_v": ""})
    with pytest.raises(LabError, match="--supply-volts 5"):
        run(lab.predicted, bench)
    assert found(lab.predicted, bench, "--supply-volts", "5 V") == found(lab.predicted, lab.measured)
    with pytest.raises(LabError, match="Leave out --supply-volts"):
        run(lab.predicted, lab.measured, "--supply-volts", 5)


@pytest.mark.parametrize(
    ("factor", "levels"), [("chip", ["esp32c3", "rp2040"]), ("signal", ["fair", "weak"])]
)
def test_one_of_several_chips_or_signals_must_be_chosen(lab, tmp_path, factor, levels):
    several = edited(lab.predicted, tmp_path / "several", with_factor(factor, levels))
    bench = (
        lab.measured
        if factor == "chip"
        else edited(lab.measured, tmp_path / "b", with_factor(factor, levels))
    )
    with pytest.raises(LabError, match=f"--where {factor}={levels[0]}"):
        run(several, bench)
    chosen = found(several, bench, "--where", f"{factor}={levels[0]}")
    assert chosen["corrected"] == found(lab.predicted, lab.measured)["corrected"]
    if factor == "chip":
        with pytest.raises(LabError, match="holds its own WiFi"):
            run(several, bench, "--where", "chip=rp2040")


def test_one_of_several_kinds_of_bench_must_be_chosen(lab, tmp_path):
    both = on_two_kinds(as_measured(lab.true, tmp_path / "bench"), {"usual_wake_s": 0.5})
    with pytest.raises(LabError, match="--where bench_kind=cool"):
        run(lab.predicted, both)
    wake_s = found(lab.predicted, both, "--where", "bench_kind=hot")["corrected"]["wake_s"]["after"]["value"]
    assert wake_s == pytest.approx(0.5, rel=0.02)


def test_a_way_to_join_that_the_node_lacks_has_no_partner(lab, tmp_path):
    joins = edited(lab.predicted, tmp_path / "joins", with_factor("wifi_join", ["scan", "cached"]))
    alone = found(joins, lab.measured, "--where", "between=deep-sleep")["only_predicted"]
    assert len(alone) == 3 and all("scan" in name for name in alone)


def test_folders_that_cannot_be_compared_are_refused(lab, tmp_path):
    bare = edited(lab.predicted, tmp_path / "bare", lambda manifest, rows: None)
    shutil.rmtree(bare / "predictions")
    damaged = edited(lab.predicted, tmp_path / "damaged", lambda manifest, rows: None)
    (damaged / "predictions/000001-1.json").write_text('{"uses": {"figures": 3}}')
    for one, other, message in [
        (lab.predicted, device_results(tmp_path / "virtual", source="modelled"), "is modelled"),
        (lab.predicted, lab.true, "is predicted, and that in .* is predicted"),
        (lab.measured, lab.measured, "is measured, and that in .* is measured"),
        (lab.predicted, make_results(tmp_path / "web"), "of the workload https"),
        (
            lab.predicted,
            as_measured(lab.true, tmp_path / "named", study={"name": "b"}),
            "study 'sensor'.*'b'",
        ),
        (
            lab.predicted,
            edited(lab.measured, tmp_path / "far", with_factor("rtt_ms", [80])),
            "The link differs: rtt_ms is 20 in the prediction, and 80 on the bench",
        ),
        (
            lab.predicted,
            as_measured(lab.true, tmp_path / "old", columns={"usual_join_s": ""}),
            "no usual_join_s",
        ),
        (
            lab.predicted,
            as_measured(lab.true, tmp_path / "failed", columns={"status": "timeout"}),
            "no ok run",
        ),
        (bare, lab.measured, "Copy the whole results folder"),
        (damaged, lab.measured, "Copy the whole results folder"),
    ]:
        with pytest.raises(LabError, match=message):
            run(one, other, "--write", "refused")
    assert "refused" not in CHIPS.names()


@pytest.mark.parametrize(
    "name", ["", "../up", "My Board", "a.yml", "none", "off", "true", "esp32c3", "esp32-c3", "trueboard"]
)
def test_a_bad_or_taken_name_is_refused_even_with_force(lab, name):
    before = sorted(lab.plugins.rglob("*"))
    with pytest.raises(LabError, match=r"cannot be a chip's name|already has the chip"):
        run(lab.predicted, lab.measured, "--write", name, "--force")
    assert sorted(lab.plugins.rglob("*")) == before


def test_a_file_is_replaced_only_with_force(lab):
    write_chip(lab.plugins, "kept", {})
    with pytest.raises(LabError, match="--force"):
        run(lab.predicted, lab.measured, "--write", "kept")
    assert CHIPS.load("kept").slowdown is None
    run(lab.predicted, lab.measured, "--write", "kept", "--force")
    assert CHIPS.load("kept").slowdown


def test_a_chip_that_changed_since_the_prediction_is_not_written_from(lab, tmp_path):
    def other_file(manifest, rows):
        manifest["firmware"]["chip esp32c3"]["sha256"] = "0" * 64

    with pytest.raises(LabError, match="has changed since this prediction"):
        run(edited(lab.predicted, tmp_path / "old", other_file), lab.measured, "--write", "stale")


def test_a_chip_that_is_right_stays_as_it_is(lab, tmp_path):
    corrected = found(lab.true, as_measured(lab.true, tmp_path / "exact", noise=0))["corrected"]
    assert corrected.keys() >= TRUTH.keys()
    for name, figure in corrected.items():
        assert figure["after"]["value"] == pytest.approx(figure["before"], rel=0.002), name


@on_request
def test_a_board_that_also_differs_in_figures_that_are_not_fitted(lab, tmp_path):
    unfitted = {
        "clocks.160.flash_wait_cycles": 608,
        "clocks.160.waiting_ma": 17,
        "radio_figures.sending_ma": 280,
    }
    unfitted |= {"radio_figures.rate_kbit": 5500, "accelerators.mpi.call_cycles": 3600}
    write_chip(lab.plugins, "odd", TRUTH | unfitted | {"radio_figures.access_s": 0.002})
    study = STUDY | {"protocol": ["mqtt", "coap"], "handshake": ["full", "resumed", "psk", "none"]}
    study |= {"certificate": ["rsa2048", "secp256r1"], "between": ["deep-sleep"]}
    bench = as_measured(lab.predict("odd", "odd", study), tmp_path / "bench")
    result = found(lab.predict("wide", "esp32c3", study), bench, "--write", "odd-fitted")
    other = OTHER_STUDY | {
        "handshake": ["full", "resumed"],
        "tls_version": ["1.2", "1.3"],
        "between": ["deep-sleep"],
    }
    other |= {"library": ["mbedtls", "wolfssl"]}
    true, before, after = (
        np.array(
            [
                float(row["each_report_energy_j"])
                for row in table(lab.predict(f"by-{name}", name, other) / "runs.csv")
            ]
        )
        for name in ("odd", "esp32c3", "odd-fitted")
    )
    print("left out:", np.round([miss["energy_after"] for miss in result["held_out"]], 3))
    print("other designs:", np.round(before / true - 1, 3), np.round(after / true - 1, 3))
    print(result["corrected"], result["kept"])
    assert max(abs(after / true - 1)) < 0.1 < min(abs(before / true - 1))


@pytest.mark.parametrize(
    ("figures", "message"),
    [({"slowdown": 0}, "above 0"), ({"radio_figures.listen_ma": 80}, "Did you mean 'listening_ma'")],
)
def test_a_wrong_figure_in_a_chips_file_is_named(lab, figures, message):
    write_chip(lab.plugins, "wrong", figures)
    with pytest.raises(LabError, match=message):
        CHIPS.load("wrong")


@pytest.mark.parametrize("repetitions", [1, 3])
def test_the_ranges_hold_the_truth_nine_times_in_ten(repetitions):
    generator, true, held = np.random.default_rng(1), np.array([1.4, 0.8]), []
    slopes = np.column_stack([np.ones(6), np.linspace(0.2, 3, 6)])
    for _ in range(200):
        runs = slopes @ true * generator.normal(1, 0.03, (repetitions, 6))
        variances = runs.var(axis=0, ddof=1) / repetitions if repetitions > 1 else np.full(6, np.nan)
        freedom, none = np.full(6, repetitions - 1), np.zeros(6)
        fitted = solve(
            Readings(slopes, none, runs.mean(axis=0), variances, freedom, slopes.sum(axis=1), none),
            np.ones(2),
        )
        pairs = zip(fitted, true, strict=True)
        held += [one.low < value < one.high for one, value in pairs if not isinstance(one, Kept)]
    assert len(held) > 380 and np.mean(held) > 0.9


def test_causes_that_always_act_together_are_not_both_fitted():
    slopes, ones = np.outer([1.0, 2, 3], [1, 0.1, 0]), np.ones(3)
    fitted = solve(Readings(slopes, 0 * ones, 1.5 * slopes.sum(axis=1), 0 * ones, ones, ones, 0 * ones), ones)
    assert fitted[1:] == [Kept.CONFOUNDED, Kept.UNUSED]
    assert fitted[0].value == pytest.approx(1.55) and fitted[0].low <= 1.5
