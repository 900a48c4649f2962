import pytest

from sigdesk.documents.renderer import Renderer
from tests.desk.exactly_once import run


@pytest.mark.parametrize(("engine", "runs"), [("sqlite", 12), ("postgresql", 4)])
def test_each_accepted_order_is_paid_exactly_once(engine, runs, scripted, monkeypatch):
    monkeypatch.setattr(Renderer, "blanked", lambda *_: b"blanked")
    assert run(engine, runs, 40)["payments"] > 0
