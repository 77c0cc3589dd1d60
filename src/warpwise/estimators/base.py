"""What the estimators share: taking X as scikit-learn does where it is a table, and as a collection where it is not."""

from typing import Any

import numpy as np
from scipy.sparse import issparse

from warpwise.collection.block import as_block
from warpwise.core.errors import WarpwiseError
from warpwise.core.inputs import channel_names, members
from warpwise.core.rates import step_of, usual_step
from warpwise.core.series import marked_wide
from warpwise.core.types import Array, CollectionLike

try:
    from sklearn.base import BaseEstimator
    from sklearn.utils import Tags, check_array
except ImportError as error:
    raise ModuleNotFoundError(
        'warpwise.estimators needs scikit-learn 1.6 or later. In the project\'s folder: pip install ".[sklearn]"'
    ) from error

_ANY_LENGTH = (
    "It demands an error for a table of another width, but those are series of another length, which are fine."
)


def expected_failed_checks(estimator: BaseEstimator) -> dict[str, str]:
    """Name the checks of scikit-learn that cannot apply, as `check_estimator` and `parametrize_with_checks` take them.

    Parameters
    ----------
    estimator : estimator

    Returns
    -------
    dict
        The reason for each.
    """
    own = "check_transformer_general" if hasattr(estimator, "transform") else "check_classifiers_train"
    return dict.fromkeys([own, "check_n_features_in_after_fitting"], _ANY_LENGTH)


class OnSeries(BaseEstimator):
    _shortest = 1  # samples

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _learned(self, X: CollectionLike) -> list[Array]:
        """The series of X, whose column names are remembered if they are tables."""
        items = members(self._collection(X), "X")[1]
        self._like = channel_names(items)
        self._step = usual_step(map(step_of, items))
        series = self._series(items)
        self.n_features_in_ = max(map(len, series))
        return series

    def _series(self, X: CollectionLike) -> list[Array]:
        return [marked_wide(own) for own in as_block(self._collection(X), "X", self._like, self._step).copied()]

    def _collection(self, X: Any) -> CollectionLike:
        """As elsewhere in scikit-learn, a table's rows are its samples: here, series of one channel."""
        if not (issparse(X) or hasattr(X, "__array__")):
            return X
        array = X if issparse(X) else np.asanyarray(X)
        if array.ndim > 2 or (array.ndim == 1 and array.dtype == object):
            return array
        try:
            table = check_array(X, ensure_all_finite=False, ensure_min_features=self._shortest, estimator=self)
        except ValueError as error:
            raise WarpwiseError(str(error)) from None
        return array if isinstance(array, np.ma.MaskedArray) else table
