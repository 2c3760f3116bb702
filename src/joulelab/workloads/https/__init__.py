"""HTTP or HTTPS load on nginx or Apache, from siege or from the lean client."""

from joulelab.workloads import Part, Workload
from joulelab.workloads.https import design, lean, probe, siege
from joulelab.workloads.https.session import HttpsSession

WORKLOAD = Workload(
    factors=design.FACTORS,
    block_factors=("server",),
    cast=lambda _: {"server": Part("gateway"), "client": Part("client")},
    impossible=design.impossible,
    stage=design.stage,
    estimate=design.estimate,
    operations={
        "probe": probe.probe,
        **{each.__name__: each for each in (siege.load, siege.empty, siege.capture)},
        **{
            f"lean_{each.__name__}": each
            for each in (lean.start, lean.load, lean.empty, lean.report, lean.capture)
        },
    },
    session=HttpsSession,
    meaningless=design.meaningless,
)
