"""How well each stripe of y fits x at its proposed time, and at the rival times that fit best."""

from typing import NamedTuple

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import maximum_filter1d

from warpwise.core.signals import TINY
from warpwise.core.types import Array
from warpwise.kernels.rivals import stripe_sums
from warpwise.timing.judge.relation import FOLDS, held_out_mixtures

STRIPE = 16  # samples
RIVALS = 63
DISTINCT = 2  # Samples. A nearer time is the same answer.
QUIET = 0.1  # Of the usual power. It keeps a quiet block from correlating by chance.
MASKED = 4  # Blocks to each side of a loud one, whose power counts as the usual: they hold only its ringing.
ANYWHERE = -np.inf, np.inf


class Fits(NamedTuple):
    """Sums over each stripe, on data that the relation was not fitted to. Column 0 is the proposal's."""

    products: Array  # (stripes, proposal and rivals)
    x_energies: Array
    y_energies: Array  # (stripes, 1)
    answers: int  # So many leading columns are answers that the user's word permits. The others only show chance.

    def in_blocks(self, stripes: int) -> tuple[Array, Array]:
        """For blocks of so many stripes: (blocks, columns) correlations, and each block's loudness as proposed."""
        starts = np.arange(0, max(len(self.products) - stripes // 2, 1), stripes)
        products, x, y = (np.add.reduceat(sums, starts) for sums in self[:3])
        quiet = QUIET * np.maximum(maximum_filter1d(y, 2 * MASKED + 1, axis=0), y.mean() + np.float32(TINY))
        return products / np.sqrt((x + quiet) * (y + quiet)), np.sqrt(x[:, 0] * y[:, 0])


class ShiftedRivals:
    """Stripe k of y is proposed to lie `lags[k]` samples later in x. A rival shifts that by some samples more."""

    def __init__(self, x: Array, y: Array, lags: Array) -> None:
        self.starts = STRIPE * np.arange(len(lags)) + lags
        self.rows = self.starts[:, None] + np.arange(STRIPE)
        rows = self.rows.ravel()
        a = x[rows.clip(0, len(x) - 1)] * ((rows >= 0) & (rows < len(x)))[:, None]
        b = np.pad(y, ((0, max(len(rows) - len(y), 0)), (0, 0)))[: len(rows)] * a.any(1, keepdims=True)
        shared = np.flatnonzero(b.reshape(len(lags), -1).any(1))
        self.overlap = np.arange(shared[0], shared[-1] + 1) if len(shared) else shared
        a, b = a.reshape(len(lags), STRIPE, -1), b.reshape(len(lags), STRIPE, -1)
        (x_axes, y_axes, _), self.folds = held_out_mixtures(a, b)
        self.u, self.v = x @ x_axes, b @ y_axes[self.folds]
        u, v = a @ x_axes[self.folds], self.v
        self.correlation, self.strength = _correlation(u, v), _correlation(u[..., 0], v[..., 0])
        self._like_first_fold = b @ y_axes[0]
        self._size = next_fast_len(2 * len(x), True)
        self._spectrum = rfft(np.c_[self.u[0], np.square(self.u[0]).sum(1)], self._size, axis=0)
        self._wrapped = np.concatenate([self.u, self.u[:, np.arange(STRIPE) % len(x)]], axis=1).reshape(FOLDS, -1)

    def fits(self, stripes: Array, contested: Array, bounds: tuple[float, float] = ANYWHERE) -> Fits:
        """Of some stripes, against the rivals within the bounds that fit the contested ones best."""
        peaks = self._peaks(contested, bounds)
        farthest = max(self.u.shape[1] - DISTINCT, DISTINCT + 2)
        shifts = np.r_[0, peaks, np.random.default_rng(0).integers(DISTINCT + 1, farthest, RIVALS - len(peaks))]
        v, width = self.v[stripes].reshape(len(stripes), -1), self.u.shape[2]
        products, energies = np.empty((2, len(v), len(shifts)), np.float32)
        stripe_sums(
            self._wrapped, v, self.folds[stripes], width * self.starts[stripes], width * shifts, products, energies
        )
        return Fits(products, energies, np.square(v).sum(1, keepdims=True), 1 + len(peaks))

    def _peaks(self, stripes: Array, bounds: tuple[float, float]) -> Array:
        """The shifts at which the stripes correlate most."""
        length, rows = self.u.shape[1], self.rows[stripes]
        placed, inside = np.zeros((length, self.u.shape[2] + 1), np.float32), (rows >= 0) & (rows < length)
        placed[rows[inside], :-1], placed[rows[inside], -1] = self._like_first_fold[stripes][inside], 1
        spectra = self._spectrum * rfft(placed, self._size, axis=0).conj()
        totals, energies = irfft([spectra[:, :-1].sum(1), spectra[:, -1]], self._size)
        sizes = totals / np.sqrt(np.abs(energies) + np.float32(QUIET * rows.size + TINY))
        shifts = np.flatnonzero((sizes > np.roll(sizes, 1)) & (sizes >= np.roll(sizes, -1)))
        shifts = np.where(shifts > self._size // 2, shifts - self._size, shifts)
        distinct = np.minimum(shifts % length, -shifts % length) > DISTINCT
        shifts = shifts[distinct & (shifts >= bounds[0]) & (shifts <= bounds[1])]
        return shifts[np.argpartition(-sizes[shifts], RIVALS)[:RIVALS]] if len(shifts) > RIVALS else shifts


def _correlation(u: Array, v: Array) -> float:
    return float(np.vdot(u, v) / np.sqrt(np.vdot(u, u) * np.vdot(v, v) + TINY))
