from tests.desk import stress
from tests.postgres import shared_server


def test_every_confirmed_decision_is_there_once_through_kills_and_a_restart(location, tmp_path, scripted):
    server = shared_server() if "://" in location else None
    figures = stress.run(location, tmp_path, processes=4, orders=300, kills=8, server=server)
    assert figures["kill"] == 8
    assert figures.get("restart", 0) == bool(server)
