"""Post-quantum, reuse and several benches, in Chromium."""

import pytest
from support.page import rows
from support.today import POST_QUANTUM, REUSE, make_today

from joulelab.report import write_report


def test_what_post_quantum_adds(visit, tmp_path):
    page = visit(write_report(make_today(tmp_path, POST_QUANTUM, source="modelled")))
    added = {(row[0], row[1]): float(row[2]) for row in rows(page, "post-quantum")}
    assert len(added) == 5 and added["ml-dsa-44", "x25519mlkem768"] == pytest.approx(3.4, abs=0.05)
    assert (
        "Added modelled server net energy per request (mJ)" in page.locator("#view-post-quantum").inner_text()
    )
    assert "x25519mlkem768 in place of x25519: +" in page.locator("#headlines").inner_text()


def test_from_how_many_requests_reuse_pays(visit, tmp_path):
    page = visit(write_report(make_today(tmp_path, REUSE)))
    assert (
        "it beats resuming from 4 requests; resuming pays from 4" in page.locator("#headlines").inner_text()
    )
    keeping, worth, beats, resuming = rows(page, "reuse-limits")[0][-4:]
    assert (keeping, round(float(worth)), beats, resuming) == ("2", 20, "4", "4")
