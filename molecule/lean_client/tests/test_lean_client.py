"""tests/client has its behaviour. This is the build on a board."""

PROGRAM = "/opt/joulelab/lean-client/program"


def test_it_uses_the_boards_openssl_and_names_a_closed_port(board):
    assert "libssl.so.3" in board.check_output(f"ldd {PROGRAM}")
    done = board.run(f"{PROGRAM} 127.0.0.1 9 / </dev/null")
    assert done.rc == 1 and '"fault":"connecting: Connection refused"' in done.stdout
