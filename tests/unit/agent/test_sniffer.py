import pytest
from support.captures import ACK, FIN, SYN, Wire, exchange

from joulelab.agent.sniffer import RST, Connections


def frames(wire):
    return [frame for _, frame in wire.frames]


@pytest.mark.parametrize("ending", [FIN | ACK, RST])
@pytest.mark.parametrize("at", [0, 1, 4])
def test_the_end_of_an_earlier_connection_neither_joins_a_capture_nor_ends_it(ending, at):
    earlier, own = Wire(ports=(39999, 8100)), frames(exchange("1.3"))
    earlier.frame("server", ending)
    earlier.frame("client")
    connections = Connections("192.0.2.2", 8100)
    seen = [*own[:at], *frames(earlier), *own[at:-2]]
    assert list(filter(connections.follow, seen)) == own[:-2]
    assert not connections.peer_closed
    assert all(map(connections.follow, own[-2:])) and connections.peer_closed


def test_a_second_connection_is_kept_so_that_analysis_refuses_the_capture():
    second, elsewhere = Wire(ports=(40001, 8100)), Wire(ports=(40000, 8101))
    for wire in (second, elsewhere):
        wire.frame("client", SYN)
        wire.frame("server", SYN | ACK)
    own = [*frames(exchange()), *frames(second)]
    assert list(filter(Connections("192.0.2.2", 8100).follow, [*own, *frames(elsewhere)])) == own


def test_a_segment_that_is_sent_twice_is_told_from_a_repeated_ack():
    own, resent = frames(exchange("1.3", body_bytes=4000)), []
    for frame in own:
        connections = Connections("192.0.2.2", 8100)
        assert all(map(connections.follow, own)) and connections.resent == 0
        connections.follow(frame)
        resent.append(connections.resent)
    assert resent == [1, 1, 0, *[1] * (len(own) - 7), 0, 1, 1, 0]
