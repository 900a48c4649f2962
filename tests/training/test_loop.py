import itertools

import pytest

torch = pytest.importorskip("torch")

from sigdesk.training import loop  # noqa: E402


def fit_a_line(schedule, interrupt_at=None, validation=None):
    torch.manual_seed(0)
    line = torch.nn.Linear(1, 1)
    optimiser = torch.optim.SGD(line.parameters(), 0.1, momentum=0.5)
    seen = []

    def step(number):
        if number == interrupt_at:
            raise KeyboardInterrupt
        seen.append(line.bias.item())
        loss = (line(torch.ones(1)) - 3).square().sum()
        loop.descend(optimiser, loss)
        return {"loss": loss}

    history = loop.fit(
        "line", {"line": line, "optimiser": optimiser}, itertools.count, step, schedule, validation
    )
    return line.bias.item(), seen, history


def test_an_interrupted_run_resumes_and_ends_where_a_whole_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SAVE_EVERY", -1)
    whole, _, history = fit_a_line(loop.Schedule(20))
    with pytest.raises(KeyboardInterrupt):
        fit_a_line(loop.Schedule(20, checkpoints=tmp_path), interrupt_at=12)
    resumed, seen, _ = fit_a_line(loop.Schedule(20, checkpoints=tmp_path))
    assert (resumed, len(seen)) == (whole, 8)
    assert history[-1]["loss"] < history[0]["loss"] / 10


def test_early_stopping_keeps_the_best_weights():
    errors = iter([3, 1, 2, 2])
    kept, seen, _ = fit_a_line(
        loop.Schedule(99), validation=loop.Validation(lambda: next(errors), 1, patience=2)
    )
    assert (kept, len(seen)) == (seen[2], 4)
