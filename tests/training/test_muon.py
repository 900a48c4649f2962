import pytest

torch = pytest.importorskip("torch")

from sigdesk.training.muon import Muon, orthogonalised  # noqa: E402


@pytest.mark.parametrize("shape", [(20, 60), (60, 20)])
def test_singular_values_come_near_to_one(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * torch.linspace(0.1, 3, shape[1])))
    assert 0.6 < values.min() <= values.max() < 1.25


def test_a_resumed_run_ends_where_an_unbroken_one_does():
    def trained(resume):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Conv2d(2, 20, 3), torch.nn.ReLU(), torch.nn.Conv2d(20, 1, 1))
        optimiser, images, losses = Muon(network.parameters(), 0.01, 0.1), torch.rand(4, 2, 6, 6), []
        for step in range(20):
            if resume and step == 10:
                state, optimiser = optimiser.state_dict(), Muon(network.parameters(), 0.01, 0.1)
                optimiser.load_state_dict(state)
            optimiser.zero_grad()
            loss = (network(images) - 1).square().mean()
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        return losses

    unbroken = trained(resume=False)
    assert unbroken[-1] < 0.2 * unbroken[0]
    assert trained(resume=True) == unbroken
