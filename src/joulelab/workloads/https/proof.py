"""Whether an HTTPS run did what was planned. Each check raises RunFailed with the name of what is wrong."""

import functools
import math
from collections.abc import Mapping
from typing import Any

from joulelab import tls
from joulelab.workloads import Columns, Configuration, Counters, RunFailed

APACHE_LARGEST_UNCOMPRESSED = 68
COUNTED_TWICE = 0.1
"""Linux counts a connection twice when two cores complete its handshake at once, and never misses one.

On a saturated link that befalls 2 % of them. A stranger's requests show in the count of bytes.
"""

# What the server's byte count may differ by from the probe's, without a different reply:
SIGNATURE_BYTES = 4  # per connection: an ECDSA signature's length varies
CLOSE_NOTIFY_BYTES = 31  # per connection: not sent if the client has already gone
OTHER_TRAFFIC_BYTES = 1024  # per run, and as much again each minute: time sync, SSH keep-alives
BLOCK_BYTES = 16  # per connection: a node's TLS 1.3 pads each record to a multiple of this
CBC_CLOSE_NOTIFY_BYTES = 85
SEGMENT_BYTES = 1460  # per retransmission


def planned_encoding(configuration: Configuration) -> str:
    tiny = int(configuration["payload_bytes"]) <= APACHE_LARGEST_UNCOMPRESSED
    return (
        "gzip" if configuration["gzip"] and not (tiny and configuration["server"] == "apache") else "identity"
    )


def slack(configuration: Configuration) -> tuple[int, int]:
    """How many bytes fewer, and more, than the probe's a reply may have."""
    if configuration["certificate"] == tls.PLAIN:
        return 0, 0
    if str(configuration["cipher"]).endswith("cbc"):
        return SIGNATURE_BYTES + CBC_CLOSE_NOTIFY_BYTES, SIGNATURE_BYTES
    padded = configuration["server"] == "node" and configuration["tls_version"] == "1.3"
    signature = BLOCK_BYTES if padded else SIGNATURE_BYTES
    return signature + CLOSE_NOTIFY_BYTES + padded * BLOCK_BYTES, signature


def _expect(columns: Columns, status: str, what: str, found: object, planned: object) -> None:
    if found != planned:
        raise RunFailed(status, f"{what} was {found}, not {planned}.", columns)


def _group(seen: Mapping[str, Any]) -> Any:
    names = {each.openssl.lower(): each.name for each in tls.GROUPS.values()}
    return names.get(seen.get("group", "").lower(), seen.get("group"))


def check_handshake(configuration: Configuration, seen: Mapping[str, Any], columns: Columns) -> None:
    certificate, version, cipher = (
        str(configuration[name]) for name in ("certificate", "tls_version", "cipher")
    )
    if certificate != tls.PLAIN:
        _expect(columns, "wrong_protocol", "The protocol", seen["protocol"], f"TLSv{version}")
        _expect(columns, "wrong_suite", "The suite", seen["suite"], tls.suite(certificate, version, cipher))
        _expect(columns, "wrong_group", "The key-exchange group", _group(seen), configuration["group"])


def check_probe(configuration: Configuration, seen: Mapping[str, Any], payload_sha256: str) -> Columns:
    certificate, cipher, group = (str(configuration[name]) for name in ("certificate", "cipher", "group"))
    columns = {
        "security_bits": tls.security_bits(certificate, cipher, group),
        "negotiated_protocol": seen.get("protocol"),
        "negotiated_suite": seen.get("suite"),
        "negotiated_group": _group(seen),
        "encoding": seen.get("encoding"),
        "body_bytes": seen.get("body_bytes"),
    }
    if certificate != tls.PLAIN and not seen["verified"]:
        detail = f"The certificate does not verify against the {certificate} CA: {seen['verify_error']}."
        raise RunFailed("certificate_invalid", detail, columns)
    check_handshake(configuration, seen, columns)
    expect = functools.partial(_expect, columns)
    if "broken" in seen:
        raise RunFailed("truncated_reply", f"The reply was cut short or garbled: {seen['broken']}.", columns)
    expect("http_error", "The HTTP status", seen["status"], 200)
    expect("wrong_server", "The server", seen["software"].partition("/")[0].lower(), configuration["server"])
    expect("wrong_encoding", "The encoding", seen["encoding"], planned_encoding(configuration))
    expect("wrong_body", "The body's SHA-256", seen["sha256"], payload_sha256)
    return columns


def check_load(
    planned: int, outcome: Mapping[str, Any], counters: Counters, reply_bytes: int, slack: tuple[int, int]
) -> Columns:
    """Hold siege's own count, and the kernels' counts across the window, against the plan."""
    server, opened = counters["server"], int(counters["client"]["opened_connections"])
    connections, sent = int(server["accepted_connections"]), int(server["sent_bytes"])
    columns = {
        "requests": outcome.get("successful"),
        "planned_requests": planned,
        "server_connections": connections,
        "server_sent_bytes": sent,
    }
    if outcome.get("stalled"):
        raise RunFailed("client_hung", "siege stopped opening connections, and was ended.", columns)
    if "error" in outcome:
        raise RunFailed("client_failed", outcome["error"], columns)
    if outcome["successful"] != planned or outcome["failed"]:
        detail = (
            f"{outcome['successful']} of {planned} requests succeeded; siege saw {outcome['failed']} fail."
        )
        raise RunFailed("requests_failed", detail, columns)
    if opened != planned or not planned <= connections <= planned + math.ceil(planned * COUNTED_TWICE):
        detail = f"{planned} requests: the client opened {opened} connections, the server took {connections}."
        raise RunFailed("wrong_connection_count", detail, columns)
    fewer, more = slack
    other = OTHER_TRAFFIC_BYTES * (1 + server["seconds"] / 60)
    least = planned * (reply_bytes - fewer) - other
    most = planned * (reply_bytes + more) + other + server.get("retransmissions", 0) * SEGMENT_BYTES
    if not least <= sent <= most:
        detail = (
            f"The server sent {sent} B; {planned} replies like the probe's make {planned * reply_bytes} B."
        )
        raise RunFailed("wrong_byte_count", detail, columns)
    return columns
