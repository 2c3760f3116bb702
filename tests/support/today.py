"""Results of post-quantum and reuse studies, with known truth."""

from support.results import make_results

from joulelab.workloads.https import design

REQUEST_J, FULL_J, TICKETS_J, RESUMED_J = 1e-4, 2e-3, 2.5e-3, 1e-3
ADDED_J = {"x25519mlkem768": 4e-4, "ml-kem-1024": 2e-4, "ml-dsa-44": 3e-3}
POST_QUANTUM = {
    "certificate": ["ml-dsa-44", "secp256r1"],
    "group": ["x25519mlkem768", "x25519", "ml-kem-1024"],
}
REUSE = {
    "handshake": ["full", "ticket", "resumed"],
    "requests_per_connection": [1, 2, 4, 64],
    "request_rate": [5, "max"],
}


def _truth(factors):
    each = design.DEFAULTS | factors
    connection = {"full": FULL_J, "ticket": FULL_J + TICKETS_J, "resumed": RESUMED_J}[each["handshake"]]
    connection += sum(ADDED_J.get(each[name], 0) for name in ("certificate", "group"))
    joules = REQUEST_J + connection / each["requests_per_connection"]
    rate = design.request_rate(each)
    return joules * (2 if rate else 1), joules / 2, 1 / rate if rate else joules


def make_today(folder, factors, **settings):
    defaults = design.DEFAULTS | {"load_client": "lean", "tls_version": "1.3"}
    manifest = {"defaults": {name: value for name, value in defaults.items() if name not in factors}}
    return make_results(folder, factors, truth=_truth, manifest=manifest, **{"noise": 0.002} | settings)
