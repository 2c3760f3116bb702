"""The certificate sets: for each kind a CA, and below it certificates for servers and clients."""

import ipaddress
import itertools
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256

from joulelab import tls
from joulelab.controller import signing
from joulelab.controller.signing import Subject
from joulelab.errors import LabError
from joulelab.files import exclusive, write_atomic, write_json

CA_DAYS = 7300
BACKDATED = timedelta(days=1)
"""A board's clock may lag the controller's."""
RENEW_SHARE = 0.1
"""A certificate is issued anew once less than this share of its life is left."""


def chain(directory: Path, kind: tls.Kind, host: str, length: int = 1, client: bool = False) -> list[Path]:
    """The certificates that a host sends, its own first. Each has its key beside it."""
    folder = directory.absolute() / kind.name
    own = "clients" if client else "hosts" if length == 1 else f"hosts-{length}"
    return [
        folder / own / f"{host}.crt",
        *(folder / f"intermediate-{n}.crt" for n in range(length - 1, 0, -1)),
    ]


def _alternative_names(names: Sequence[str]) -> list[str]:
    entries = []
    for name in names:
        try:
            entries.append(f"IP:{ipaddress.ip_address(name)}")
        except ValueError:
            if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,252}", name):
                raise LabError(f"'{name}' is neither a host name nor an address.") from None
            entries.append(f"DNS:{name.lower()}")
    return sorted(set(entries))


def _issue(kind: tls.Kind, path: Path, subject: Subject, issuer: Path | None) -> None:
    """Sign the key beside `path`, making it first if there is none."""
    key, now = path.with_suffix(".key"), datetime.now(UTC)
    path.parent.mkdir(exist_ok=True)
    if not key.exists():
        write_atomic(key, signing.new_key(kind), 0o600)
    write_atomic(
        path, signing.sign(kind, key, subject, issuer, now - BACKDATED, now + timedelta(subject.days))
    )
    if not issuer:
        level = {"kind": kind.name, "security_bits": kind.security_bits, "unsafe": kind.unsafe}
        write_json(path.with_name("kind.json"), level)


def _read(path: Path) -> x509.Certificate:
    try:
        return x509.load_pem_x509_certificate(path.read_bytes())
    except ValueError:
        raise LabError(
            f"{path} is not a certificate. Restore it, or remove it to have it issued anew."
        ) from None


def _is_right(kind: tls.Kind, path: Path, subject: Subject, issuer: Path | None) -> bool:
    """Whether the certificate is there with its own key, has life left, and says what it should."""
    key = path.with_suffix(".key")
    public = signing.public_key(kind, key) if key.exists() else None
    if not (public and path.exists()):
        return False
    certificate = _read(path)
    life = certificate.not_valid_after_utc - certificate.not_valid_before_utc
    if certificate.not_valid_after_utc - datetime.now(UTC) < life * RENEW_SHARE:
        return False
    if public not in certificate.tbs_certificate_bytes:
        return False
    if not issuer:
        return True
    authority, extension = _read(issuer), certificate.extensions.get_extension_for_class
    found = []
    if subject.purpose:
        given = extension(x509.SubjectAlternativeName).value
        found = [f"DNS:{name}" for name in given.get_values_for_type(x509.DNSName)]
        found += [f"IP:{address}" for address in given.get_values_for_type(x509.IPAddress)]
    signed_by = extension(x509.AuthorityKeyIdentifier).value.key_identifier
    return (
        sorted(found) == list(subject.alternatives)
        and certificate.issuer == authority.subject
        and signed_by == authority.extensions.get_extension_for_class(x509.SubjectKeyIdentifier).value.digest
        and life == timedelta(subject.days) + BACKDATED
    )


def ensure(
    directory: Path,
    kind: tls.Kind,
    host: str | None,
    names: Sequence[str],
    days: int,
    *,
    length: int = 1,
    client: bool = False,
    dry_run: bool = False,
) -> list[Path]:
    """Issue what is missing or no longer right in a host's chain, and return it. Keys that exist are kept.

    With no `host`, only the CA.
    """
    if not 1 <= days <= CA_DAYS / 2:
        raise LabError(f"A certificate can last from 1 to {CA_DAYS // 2} days, not {days}.")
    if not 1 <= length <= tls.MAX_CHAIN:
        raise LabError(f"A chain has from 1 to {tls.MAX_CHAIN} certificates, not {length}.")
    folder = directory.absolute() / kind.name
    wanted = {folder / "ca.crt": Subject(f"joulelab {kind.name} CA", CA_DAYS)}
    if host:
        leaf, *above = chain(directory, kind, host, length, client)
        wanted |= {path: Subject(f"joulelab {kind.name} {path.stem}", CA_DAYS) for path in reversed(above)}
        purpose = "clientAuth" if client else "serverAuth"
        wanted[leaf] = Subject(host, days, purpose, _alternative_names([host, *names]))
    steps = [(path, wanted[path], issuer) for path, issuer in zip(wanted, [None, *wanted], strict=False)]
    if dry_run:
        return [step[0] for step in itertools.dropwhile(lambda step: _is_right(kind, *step), steps)]
    issued = []
    with exclusive(folder):
        for step in steps:
            if not _is_right(kind, *step):
                _issue(kind, *step)
                issued.append(step[0])
    return issued


def describe(
    directory: Path, kind: tls.Kind, host: str, lengths: Sequence[int] = (1,), client: bool = False
) -> dict[str, Any]:
    def digest(path: Path) -> str:
        return _read(path).fingerprint(SHA256()).hex()

    return {
        "sha256": digest(chain(directory, kind, host, client=client)[0]),
        "ca_sha256": digest(directory / kind.name / "ca.crt"),
        "security_bits": kind.security_bits,
        **{f"chain_{n}_sha256": [*map(digest, chain(directory, kind, host, n))] for n in lengths if n > 1},
    }
