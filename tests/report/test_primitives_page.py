"""A study of primitives, in Chromium."""

import pytest
from support.primitive_results import primitive_results
from support.stored import on_two_kinds

from joulelab.report import write_report


def figures(page, name, *levels):
    """The cells that follow these in their row, without intervals."""
    rows = page.locator(f"#view-{name} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.firstChild?.textContent))"
    )
    return next(row[len(levels) :] for row in rows if tuple(row[: len(levels)]) == levels)


def numbers(cells):
    return [float(cell.replace(",", "")) for cell in cells]


def test_known_costs_come_back_in_their_units(visit, tmp_path):
    page = visit(write_report(primitive_results(tmp_path, noise=0.0001, lacking=["bls"])))
    *costs, safety = figures(page, "ops-sized", "des", "encrypt", "1 KiB")
    assert numbers(costs) == pytest.approx([272, 136, 1024 / 272, 1024 / 136], rel=0.01)
    assert safety == "56 bits, unsafe"
    assert numbers(figures(page, "fits", "aes128", "decrypt")) == pytest.approx(
        [152, 2, 1, 76, 1, 1], rel=0.01
    )
    assert numbers(figures(page, "tcp", "send", "10 KiB"))[0] == pytest.approx(0.5 * 10400 / 1024, rel=0.01)
    assert figures(page, "idle", "board gateway") == ["1.000"]
    assert figures(page, "unsupported", "gateway") == ["bls", "Not here."]
    assert "bls" not in page.locator("#view-ops-keys").inner_text() and "request" not in page.locator(
        "main"
    ).inner_text().replace("requests_per_client", "")


def test_unlike_benches_each_have_their_idle_power(visit, tmp_path):
    page = visit(write_report(on_two_kinds(primitive_results(tmp_path), {"device_idle_w": 9})))
    found = [figures(page, "idle", f"board gateway, bench kind {kind}") for kind in ("cool", "hot")]
    assert found == [["1.000"], ["9.000"]]
