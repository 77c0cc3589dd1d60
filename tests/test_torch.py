import doctest

import naive
import numpy as np
import pytest

import warpwise as ww

torch = pytest.importorskip("torch")


def batch(rng, *shape):
    return torch.tensor(rng.normal(size=shape), requires_grad=True)


@pytest.mark.parametrize("band", [None, 0, 2])
@pytest.mark.parametrize("channels", [3, 20, 200])
def test_values_and_gradients_equal_the_plain_recurrence(rng, band, channels):
    x, y = batch(rng, 12, 30, channels), batch(rng, 12, 40, channels)
    lengths = rng.integers(1, [31, 41], (12, 2))
    values = ww.torch.SoftDTWLoss(0.7, band, reduction="none")(x, y, *lengths.T)
    values.backward(weights := torch.tensor(rng.normal(size=12)))
    for k, (n, m) in enumerate(lengths):
        a, b = x[k, :n].detach().numpy(), y[k, :m].detach().numpy()
        visits, log_total = naive.soft_posterior(a, b, 1 / 0.7, band, toll=0)
        pulls = 2 * weights[k].item() * visits[..., None] * (a[:, None] - b)
        assert values[k].item() == pytest.approx(-0.7 * log_total)
        assert x.grad[k, :n].numpy() == pytest.approx(pulls.sum(1), abs=1e-8) and not x.grad[k, n:].any()
        assert y.grad[k, :m].numpy() == pytest.approx(-pulls.sum(0), abs=1e-8) and not y.grad[k, m:].any()


def test_the_divergence_is_least_between_equal_series(rng):
    x, y, loss = batch(rng, 2, 6, 2), batch(rng, 2, 8, 2), ww.torch.SoftDTWLoss(divergence=True)
    assert torch.autograd.gradcheck(lambda a, b: loss(a, b, [6, 3], torch.tensor([2, 8])), (x, y))
    assert loss(x, y) > 0 == loss(x, x.detach())
    assert torch.autograd.grad(loss(x, x.detach()), x)[0].abs().max() < 1e-9


@pytest.mark.parametrize("gamma", [1e-3, 1e-300])
def test_a_long_sharp_loss_is_dtws_sum(rng, gamma):
    x, y = (torch.tensor(100 * rng.normal(size=(1, n, 2)).cumsum(1), requires_grad=True) for n in (3000, 2500))
    (value := ww.torch.SoftDTWLoss(gamma)(x, y)).backward()
    found = ww.dtw(x[0].detach().numpy(), y[0].detach().numpy())
    i, j = found.path.T
    assert value.item() == pytest.approx(found.distance**2)
    assert x.grad[0, :, 0].numpy() == pytest.approx(np.bincount(i, 2 * (found.x[i, 0] - found.y[j, 0])), abs=1e-4)


@pytest.mark.parametrize("kind", [torch.float32, torch.bfloat16])
def test_results_keep_the_inputs_type_on_any_number_of_threads(rng, monkeypatch, kind):
    x, y, found = batch(rng, 9, 2, 200).mT.to(kind), batch(rng, 9, 200, 2).to(kind).detach(), []
    for threads in (1, 3):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        value = ww.torch.SoftDTWLoss(reduction="sum")(x, y)
        found.append((value, *torch.autograd.grad(value, x)))
    assert all(torch.equal(a, b) for a, b in zip(*found)) and [own.dtype for own in found[0]] == [torch.float32, kind]
    with torch.no_grad():
        assert ww.torch.SoftDTWLoss()(x, y).item() == pytest.approx(value.item() / 9, rel=0.01)


def test_training_finds_a_shifted_shape():
    t = torch.linspace(0, 1, 40)[None, :, None]
    target, guess = torch.sin(6 * t**1.5), torch.zeros(1, 30, 1, requires_grad=True)
    optimiser, loss = torch.optim.Adam([guess], 0.1), ww.torch.SoftDTWLoss(0.1, divergence=True)
    for _ in range(100):
        optimiser.zero_grad()
        loss(guess, target).backward()
        optimiser.step()
    assert ww.dtw(guess[0].detach().numpy(), target[0].numpy()).normalised_distance < 0.06


def test_bad_requests_are_named(rng):
    x, loss = batch(rng, 2, 5, 3), ww.torch.SoftDTWLoss()
    padded = torch.cat([x, torch.full((2, 1, 3), torch.nan)], 1)
    assert loss(padded, x, [5, 5]) == loss(x, x)
    for call, words in (
        (lambda: loss(padded, x), r"x\[0\] has nan at sample 5"),
        (lambda: loss(x[0], x[0]), "batch, time, channels"),
        (lambda: loss(x, x[:1]), "only time"),
        (lambda: loss(x, x.long()), "floating"),
        (lambda: loss(x, x, [5, 6]), "x_lengths"),
        (lambda: loss(x, x, None, [0, 5]), "y_lengths"),
        (lambda: ww.torch.SoftDTWLoss(gamma=0), "gamma"),
        (lambda: torch.autograd.grad(loss(x, x), x, create_graph=True), "second derivative"),
    ):
        with pytest.raises(ww.WarpwiseError, match=words):
            call()


def test_the_docstrings_example():
    failed, tried = doctest.testmod(ww.torch)
    assert failed == 0 < tried


def test_the_loss_is_finite_under_half_precision(rng):
    layer, x = torch.nn.Linear(2, 2), 30 * batch(rng, 2, 300, 2).float().detach()
    with torch.autocast("cpu", torch.float16):
        value = ww.torch.SoftDTWLoss()(layer(x), x.half() + 20)
    assert 65_504 < value.item() < np.inf
