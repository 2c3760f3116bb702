"""Captures with known sizes and times. Their TLS is OpenSSL's own, spoken between two memory buffers."""

import contextlib
import datetime
import functools
import ssl
import struct
import tempfile
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from support.results import configurations

SYN, FIN, ACK = 2, 1, 16
HEADER_BYTES = 66
REQUEST = b"GET /payload.json HTTP/1.1\r\nHost: gateway\r\n\r\n"


class Wire:
    """One TCP connection. `mark` notes the time of the last frame, which is what a step's time should be."""

    def __init__(self, segment=1448, ports=(40000, 8100)):
        self.segment, self.ports, self.frames, self.steps = segment, ports, [], {}
        self.sequence = {"client": 1000, "server": 5000}

    def frame(self, sender, flags=ACK, data=b""):
        other = "server" if sender == "client" else "client"
        ends = {
            "client": (bytes([192, 0, 2, 1]), self.ports[0]),
            "server": (bytes([192, 0, 2, 2]), self.ports[1]),
        }
        ip = struct.pack("!BBHIBBH", 0x45, 0, 52 + len(data), 0, 64, 6, 0) + ends[sender][0] + ends[other][0]
        numbers = self.sequence[sender], self.sequence[other] if flags & ACK else 0
        tcp = struct.pack("!HHIIBBHI", ends[sender][1], ends[other][1], *numbers, 0x80, flags, 65535, 0)
        self.sequence[sender] += len(data) + bool(flags & (SYN | FIN))
        self.frames.append((sender, bytes(12) + b"\x08\x00" + ip + tcp + b"\x01" * 12 + data))

    def send(self, sender, data, first=None):
        for start in range(0, len(data), self.segment):
            self.frame(sender, data=data[start : start + self.segment])
            if first and not start:
                self.mark(first)

    def mark(self, step):
        self.steps[step] = (len(self.frames) - 1) * 1e-4

    def sent(self, sender):
        return [len(frame) for who, frame in self.frames if who == sender]

    def pcap(self):
        """Frames are 0.1 ms apart."""
        records = (
            struct.pack("<IIII", 1_800_000_000, 100_000 * n + 7, len(frame), len(frame)) + frame
            for n, (_, frame) in enumerate(self.frames)
        )
        return struct.pack("<IHHiIII", 0xA1B23C4D, 2, 4, 0, 0, 262144, 1) + b"".join(records)


@functools.cache
def _server_context():
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=gateway")
    start = datetime.datetime(2025, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, start, start.replace(year=2035))
    pem = serialization.Encoding.PEM
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "server.pem")
        secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        path.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
        context.load_cert_chain(path)
    return context


def _secure(wire, version, response):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.maximum_version = ssl.TLSVersion.TLSv1_2 if version == "1.2" else ssl.TLSVersion.TLSv1_3
    up, down, client_out, server_out = (ssl.MemoryBIO() for _ in range(4))
    ends = {
        "client": (context.wrap_bio(down, client_out), client_out, up),
        "server": (_server_context().wrap_bio(up, server_out, server_side=True), server_out, down),
    }

    def act(sender, action, *arguments, first=None):
        end, out, peer = ends[sender]
        with contextlib.suppress(ssl.SSLWantReadError):
            getattr(end, action)(*arguments)
        peer.write(data := out.read())
        wire.send(sender, data, first)

    old = version == "1.2"
    act("client", "do_handshake", first="client_hello_s")
    act("server", "do_handshake", first="server_hello_s")
    act("client", "do_handshake", first="client_key_exchange_s" if old else "handshake_s")
    act("server", "do_handshake", first="handshake_s" if old else None)
    act("client", "do_handshake")
    act("client", "write", REQUEST, first="request_s")
    act("server", "write", response, first="first_data_s" if old else None)
    wire.mark("last_data_s")
    ends["server"][0].read()
    act("server", "unwrap")


def exchange(version=None, body_bytes=512, segment=1448):
    """One request over plain HTTP, or over this version of TLS. The client sends three bare ACKs."""
    wire = Wire(segment)
    response = b"HTTP/1.1 200 OK\r\n\r\n" + b"x" * body_bytes
    wire.frame("client", SYN)
    wire.frame("server", SYN | ACK)
    wire.mark("connected_s")
    wire.frame("client")
    if version:
        _secure(wire, version, response)
    else:
        wire.send("client", REQUEST, "request_s")
        wire.send("server", response, "first_data_s")
        wire.mark("last_data_s")
    wire.frame("client")
    wire.frame("client", FIN | ACK)
    wire.frame("server", FIN | ACK)
    wire.frame("client")
    wire.mark("closed_s")
    return wire


def add_captures(folder, factors):
    (folder / "packets").mkdir(exist_ok=True)
    for number, each in enumerate(configurations(factors), 1):
        version = None if each["certificate"] == "none" else each["tls_version"]
        size = each["payload_bytes"] * (6 if each["gzip"] else 10) // 10
        (folder / "packets" / f"{number}.pcap").write_bytes(exchange(version, size).pcap())
    return folder
