"""What the lean client saw: latencies, and bytes each way."""

from joulelab.report.page import Page, Section

_TIMES = {
    f"each_{step}_p{n}_us": f"{step}, {n}th percentile"
    for step in ("handshake", "request")
    for n in (50, 90, 99)
}
_BYTES = {"each_sent_bytes": "sent per request", "each_received_bytes": "received per request"}


def section(page: Page) -> Section:
    columns = _TIMES | _BYTES
    if not (items := [item for item in page.loaded if columns.keys() <= item.samples.keys()]):
        return Section("latency", "Latency", [])
    for key, label in columns.items():
        page.metric(key, label, "µs" if key in _TIMES else "B")
    for item in items:
        page.row("latency", item.factors, {key: item.samples[key].mean for key in columns})
    return Section("latency", "Latency", [
        "Each is the mean over repetitions. A handshake is timed from the TCP connect, and a request up to "
        "its reply's last byte. Flat out, both are mostly time spent in queues. In a run of fewer than 100 "
        "handshakes or requests, the 99th percentile is the slowest one. Bytes are TCP payload.",
        page.view("latency", "table", "Latency and bytes at the client", "latency", list(columns)),
    ])  # fmt: skip
