def test_the_code_imports_with_debians_python_alone(board):
    assert board.check_output("find /opt/joulelab/lib/joulelab/agent -name 'server.*.pyc' | wc -l") == "1"
    board.check_output("PYTHONPATH=/opt/joulelab/lib python3 -c 'import joulelab.agent.server'")


def test_only_the_service_user_reads_the_token(board, token):
    assert board.check_output("runuser -u joulelab cat /etc/joulelab/token") == token
    assert "Permission denied" in board.run("runuser -u nobody cat /etc/joulelab/token").stderr
