"""A training loss for PyTorch, from the extra `torch`."""

import math
import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from warpwise.core.errors import WarpwiseError
from warpwise.core.series import as_band, as_choice
from warpwise.core.types import Array
from warpwise.elastic.loss import batch_loss

try:
    import torch
    from torch import Tensor
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'warpwise.torch needs PyTorch. In the project\'s folder: pip install ".[torch]"'
    ) from error

Lengths: TypeAlias = Tensor | Sequence[int] | Array | None


class SoftDTWLoss(torch.nn.Module):
    """Soft-DTW under squared Euclidean distances, with gradients for both inputs.

    It is computed on the CPU in float64, on ``torch.get_num_threads()`` threads. Results have the inputs' type, or
    float32 for half precision, and lie on their device.

    Parameters
    ----------
    gamma : float
        How soft the minimum over paths is, in the units of a squared distance. Towards 0 it becomes DTW's least sum.
    band : int, optional
        Keep paths within this many samples of each pair's stretched diagonal.
    divergence : bool
        Take away the mean of each series' value against itself. The loss is then 0 for equal series.
    reduction : {"mean", "sum", "none"}
        Over the batch.

    Raises
    ------
    WarpwiseError
        If gamma is not positive, or a call has shapes that do not fit, or values that are not finite.

    References
    ----------
    Cuturi and Blondel (2017), Soft-DTW: a differentiable loss function for time-series.
    Blondel, Mensch and Vert (2021), Differentiable divergences between time series.

    Examples
    --------
    >>> x = torch.tensor([[[0.0], [5.0], [9.0]]], requires_grad=True)
    >>> loss = SoftDTWLoss(gamma=0.1)(x, torch.tensor([[[0.0], [0.0], [5.0], [8.0]]]))
    >>> loss.backward()
    >>> round(loss.item(), 3), round(x.grad[0, -1, 0].item(), 3)
    (1.0, 2.0)
    """

    def __init__(
        self, gamma: float = 1.0, band: int | None = None, divergence: bool = False, reduction: str = "mean"
    ) -> None:
        super().__init__()
        self.gamma, self.band, self.divergence = _as_gamma(gamma), as_band(band), bool(divergence)
        self.reduction = as_choice(reduction, "reduction", ("mean", "sum", "none"))

    @torch.compiler.disable  # It would trace into NumPy and Numba.
    def forward(self, x: Tensor, y: Tensor, x_lengths: Lengths = None, y_lengths: Lengths = None) -> Tensor:
        """Compare each series of x with the same one of y.

        Parameters
        ----------
        x, y : Tensor
            (batch, time, channels), of floating point. Their times may differ.
        x_lengths, y_lengths : Tensor or sequence of int, optional
            How many samples of each series count. What follows is padding, and gets no gradient.

        Returns
        -------
        Tensor
            A scalar, or with no reduction (batch,).
        """
        _require_pair(x, y)
        first, second = (x, _as_lengths(x_lengths, x, "x_lengths")), (y, _as_lengths(y_lengths, y, "y_lengths"))
        values = self._soft_dtw(*first, *second)
        if self.divergence:
            values = values - (self._soft_dtw(*first, *first) + self._soft_dtw(*second, *second)) / 2
        reduced = values if self.reduction == "none" else getattr(values, self.reduction)()
        # A sum over a long path soon passes 65,504, where half precision ends.
        return reduced.to(torch.promote_types(torch.promote_types(x.dtype, y.dtype), torch.float32)).to(x.device)

    def _soft_dtw(self, x: Tensor, x_lengths: Array, y: Tensor, y_lengths: Array) -> Tensor:
        # Autograd carries the gradients back through these two moves, to the inputs' own device and type.
        x, y, lengths = x.cpu().double(), y.cpu().double(), np.column_stack([x_lengths, y_lengths])
        wanted = tuple(torch.is_grad_enabled() and own.requires_grad for own in (x, y))
        return _SoftDTW.apply(x, y, (lengths, _as_gamma(self.gamma), as_band(self.band), wanted))

    def extra_repr(self) -> str:
        return f"gamma={self.gamma}, band={self.band}, divergence={self.divergence}, reduction={self.reduction!r}"


class _SoftDTW(torch.autograd.Function):
    """The gradients are found with the values, so that nothing of the size of a matrix is kept for later."""

    @staticmethod
    def forward(context: Any, x: Tensor, y: Tensor, settings: tuple[Array, float, int | None, Any]) -> Tensor:
        loss = batch_loss(x.detach().numpy(), y.detach().numpy(), *settings, torch.get_num_threads())
        context.save_for_backward(torch.from_numpy(loss.x_gradients), torch.from_numpy(loss.y_gradients))
        return torch.from_numpy(loss.values)

    @staticmethod
    def backward(context: Any, *weights: Tensor) -> tuple[Tensor | None, ...]:
        if torch.is_grad_enabled():  # A gradient that looked constant would give a wrong second derivative.
            raise WarpwiseError("SoftDTWLoss has no second derivative, so it cannot go with create_graph=True.")
        return *(weights[0][:, None, None] * own if own.numel() else None for own in context.saved_tensors), None


def _as_gamma(gamma: object) -> float:
    if isinstance(gamma, bool) or not isinstance(gamma, numbers.Real) or not 0 < float(gamma) < math.inf:
        raise WarpwiseError(f"gamma must be a finite number above 0, not {gamma!r}.")
    return float(gamma)


def _require_pair(x: Tensor, y: Tensor) -> None:
    for name, own in (("x", x), ("y", y)):
        if not (isinstance(own, Tensor) and own.is_floating_point()):
            raise WarpwiseError(f"{name} must be a tensor of floating point, not {getattr(own, 'dtype', type(own))}.")
        if own.ndim != 3 or not own.numel():
            raise WarpwiseError(f"{name} has shape {tuple(own.shape)}, but must be (batch, time, channels), none 0.")
    if x.shape[::2] != y.shape[::2]:
        raise WarpwiseError(
            f"x has shape {tuple(x.shape)} and y {tuple(y.shape)}. Of (batch, time, channels), only time may differ."
        )


def _as_lengths(lengths: Lengths, batch: Tensor, name: str) -> Array:
    count, longest = batch.shape[:2]
    if lengths is None:
        return np.full(count, longest)
    found = np.asarray(lengths.tolist() if isinstance(lengths, Tensor) else lengths)
    if found.shape != (count,) or found.dtype.kind not in "iu" or not 1 <= found.min() <= found.max() <= longest:
        raise WarpwiseError(f"{name} must be {count} whole numbers from 1 to {longest}, one for each series.")
    return found.astype(np.int64)
