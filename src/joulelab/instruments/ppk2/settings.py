"""The settings of a PPK2's channel, and the figures of the device."""

from dataclasses import dataclass
from typing import Annotated, Literal

from joulelab.core.errors import LabError
from joulelab.core.instrument import ChannelSpec, ErrorBound, Extra
from joulelab.core.instrument_settings import Setting
from joulelab.emulators.stepped_load import Emulation

EXTRA = Extra(name="ppk2", requirements=["ppk2-api==0.9.2"])

# From Nordic's Power Profiler app, pc-nrfconnect-ppk: src/device/serialDevice.ts and DeviceSelector.tsx.
USB_ID = "1915:c00a"
PERIOD_S = 1e-5
SAMPLE_BYTES = 4
PINS = 8
LOWEST_V, HIGHEST_V = 0.8, 5.0

MAX_CURRENT_A = 1.0
"""The end of the highest range, in Nordic's PPK2 user guide, "Measurement resolution"."""
ERROR_BOUND = ErrorBound(gain=0.2, offset_a=1e-6, offset_v=0.0)
"""The guide's "Measurement accuracy" gives 15 % and an offset of 5 % for the highest range, the worst one.
Both are typical figures, and no guarantee. docs/instruments.md links the guide.
Users report readings of about 1 µA with nothing connected (issue 7 of ppk2-api). The voltage is not measured,
so the bound leaves out its error."""


@dataclass(frozen=True, kw_only=True)
class Ppk2Settings:
    mode: Literal["source", "ampere"]
    supply_v: Annotated[float, Setting(LOWEST_V, HIGHEST_V)]
    """It has no default, because a wrong voltage can destroy the board, or scale every energy."""
    port: Annotated[str | None, Setting(recorded=False)] = None
    serial_number: str | None = None
    clock_tolerance_s: Annotated[float, Setting(1e-4, 0.005)] = 1e-3
    """A PC's least delay changes by about 0.5 ms within seconds, and a smaller figure takes that for a loss.
    The default is one frame of full-speed USB."""
    emulate: Annotated[Emulation | None, Setting(recorded=False)] = None


def describe(settings: Ppk2Settings) -> ChannelSpec:
    if settings.port and settings.serial_number:
        raise LabError("give either port or serial_number, not both.")
    if emulate := settings.emulate:
        device = f"the emulated PPK2 on {emulate.load or emulate.cpu_counter}"
    else:
        device = settings.port or f"the PPK2 {(settings.serial_number or '').upper()}".strip()
    return ChannelSpec(
        device=device,
        period_s=PERIOD_S,
        energy_source="modelled" if emulate else "measured",
        power_model=emulate.power_model() if emulate else None,
        max_current_a=MAX_CURRENT_A,
        calibration_key=f"{device}, in {settings.mode} mode at {settings.supply_v:g} V",
        pins=PINS,
        auto_ranging=True,
    )
