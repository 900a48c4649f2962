import socket
import time

from sigdesk.bench.proxy import LOOPBACK, delaying_proxy
from sigdesk.cli.main import main


def test_the_proxy_passes_bytes_both_ways_and_never_sooner_than_its_delay():
    with (
        socket.create_server((LOOPBACK, 0)) as server,
        delaying_proxy(*server.getsockname(), 0.1) as port,
        socket.create_connection((LOOPBACK, port)) as client,
        server.accept()[0] as served,
    ):
        start = time.monotonic()
        client.sendall(b"a")
        served.sendall(served.recv(1).upper())
        assert client.recv(1) == b"A"
        assert time.monotonic() - start > 0.09
        client.close()
        assert served.recv(1) == b""


def test_the_server_suite_needs_a_url(capsys):
    assert main(["bench", "server"]) == 1
    assert "needs --server" in capsys.readouterr().err
