"""Chains with their keys, shaped like those of public CAs. No certificate here comes from a real CA.

factors = {"certificate": ["secp256r1", write(tmp_path)]}  # for a study in tmp_path
"""

import base64
import functools
import math
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa
from cryptography.x509.oid import AuthorityInformationAccessOID, ExtendedKeyUsageOID

from joulelab.core import tls
from joulelab.provision import signing

HOST = "broker.example.com"
PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER
PSS = padding.PSS(padding.MGF1(hashes.SHA256()), 32)
SIGNED_TIMESTAMPS = x509.UnrecognizedExtension(x509.ObjectIdentifier("2.999.1"), b"\x04\x81\xf0" + bytes(240))
"""It takes the room that a public certificate gives to its proofs of transparency."""


@dataclass(frozen=True)
class Issued:
    certificate: x509.Certificate
    key: Any

    @property
    def pem(self):
        return self.certificate.public_bytes(PEM)

    def key_bytes(self, encoding=PEM, form=serialization.PrivateFormat.PKCS8, password=None):
        locked = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
        return self.key.private_bytes(encoding, form, locked)


@functools.cache
def _key(kind, subject):
    if kind.startswith("rsa"):
        return rsa.generate_private_key(65537, int(kind[3:]))
    if tls.KINDS[kind].curve:
        return ec.generate_private_key(getattr(ec, kind.upper() if kind[0] == "s" else "B" + kind[1:])())
    return serialization.load_pem_private_key(signing.new_key(tls.KINDS[kind]), None)


def issue(
    subject, kind, issuer=None, *, hosts=None, digest=None, scheme=None, until=2090, purpose=None, ca=None
):
    """A CA's certificate, or a server's if it has `hosts`. One subject and kind always have the same key."""
    key, name, is_ca = _key(kind, subject), x509.Name.from_rfc4514_string(subject), hosts is None
    signer = issuer.key if issuer else key
    extensions = [
        x509.BasicConstraints(ca=is_ca if ca is None else ca, path_length=None),
        x509.KeyUsage(True, False, False, False, False, is_ca, is_ca, False, False),
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
    ]
    if issuer:
        where = x509.UniformResourceIdentifier("http://ca.example.invalid/issuer.der")
        extensions += [
            x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
            x509.AuthorityInformationAccess(
                [x509.AccessDescription(AuthorityInformationAccessOID.CA_ISSUERS, where)]
            ),
            x509.ExtendedKeyUsage([purpose or ExtendedKeyUsageOID.SERVER_AUTH]),
        ]
    if hosts:
        names = [x509.DNSName(host) if isinstance(host, str) else x509.IPAddress(host) for host in hosts]
        extensions += [x509.SubjectAlternativeName(names), SIGNED_TIMESTAMPS]
    start, end = datetime(2015, 1, 1, tzinfo=UTC), datetime(until, 1, 1, tzinfo=UTC)
    above = issuer.certificate.subject if issuer else name
    builder = x509.CertificateBuilder(above, name, key.public_key(), x509.random_serial_number(), start, end)
    for extension in extensions:
        builder = builder.add_extension(
            extension, isinstance(extension, x509.BasicConstraints | x509.KeyUsage)
        )
    has_hash = isinstance(signer, rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey)
    digest = (digest or hashes.SHA256()) if has_hash else None
    return Issued(builder.sign(signer, digest, rsa_padding=scheme), key)


def _leaf(kind, issuer, **settings):
    return issue(f"CN={HOST}", kind, issuer, **{"hosts": [HOST]} | settings)


@functools.cache
def shaped(shape):
    """What the server sends, its own certificate first, and the root that its clients trust."""
    if shape == "mixed":  # like Let's Encrypt's, but it has expired
        root = issue("CN=Example Root X1,O=Example Security Research Group,C=US", "rsa3072")
        middle = issue("CN=E5,O=Example Encrypt,C=US", "secp384r1", root)
        return [_leaf("secp256r1", middle, digest=hashes.SHA384(), until=2020), middle], root
    if shape == "cross-signed":  # like AWS IoT's
        older = issue("CN=Older Root Authority G2,O=Older Technologies,C=US", "rsa2048")
        root = issue("CN=Cloud Root CA 1,O=Cloud,C=US", "rsa2048")
        middle = issue("CN=Cloud RSA 2048 M01,O=Cloud,C=US", "rsa2048", root)
        leaf = issue(
            "CN=*.iot.example.com", "rsa2048", middle, hosts=["*.iot.example.com", "iot.example.com"]
        )
        return [leaf, middle, issue("CN=Cloud Root CA 1,O=Cloud,C=US", "rsa2048", older)], root
    if shape == "pss":  # a company's own, whose server also sends the root
        root = issue("CN=Factory Root,O=Factory", "rsa2048", scheme=PSS)
        middle = issue("CN=Factory Issuing CA,O=Factory", "rsa2048", root, scheme=PSS)
        return [_leaf("secp256r1", middle, scheme=PSS), middle, root], root
    if shape == "self-signed":
        own = _leaf("secp256r1", None, hosts=[])
        return [own], own
    root = issue("CN=Device Root CA,O=Example", shape)
    return [_leaf(shape, root)], root


def write(folder, shape="mixed", name="mine"):
    """Writes the files, and returns the value by which a study in that folder names them."""
    sent, root = shaped(shape)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "fullchain.pem").write_bytes(b"".join(issued.pem for issued in sent))
    (folder / "privkey.pem").write_bytes(sent[0].key_bytes())
    (folder / "root.pem").write_bytes(root.pem)
    return {"name": name, "chain": "fullchain.pem", "key": "privkey.pem", "root": "root.pem"}


def leaks(issued, data):
    """Whether `data` has the private key: in binary, in hex, in base64, or in PEM that is again in base64."""
    numbers = issued.key.private_numbers()
    number = numbers.p if isinstance(issued.key, rsa.RSAPrivateKey) else numbers.private_value
    secret = number.to_bytes(-(-number.bit_length() // 8))

    def in_base64(part):
        """Its spelling depends on how far into a group of three bytes it begins.

        Only the characters that share bits with its neighbours are cut. A short text would match by chance.
        """
        return [
            base64.b64encode(bytes(shift) + part)[math.ceil(shift * 4 / 3) : (shift + len(part)) * 4 // 3]
            for shift in range(3)
        ]

    # PEM breaks its lines after 48 bytes, so one of these three parts of 12 bytes is always unbroken.
    parts = [secret[:12], secret[10:22], secret[-12:]]
    once = [text for part in parts for text in in_base64(part)]
    twice = [text for part in once for text in in_base64(part)]
    return any(text in data for text in (*parts, *(part.hex().encode() for part in parts), *once, *twice))
