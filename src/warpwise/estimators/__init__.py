"""scikit-learn estimators, from the extra `sklearn`. X is a collection, whose series may differ in length."""

from warpwise.estimators.base import expected_failed_checks
from warpwise.estimators.kmeans import ShapeKMeans
from warpwise.estimators.neighbors import NeighborsClassifier
from warpwise.estimators.splitter import ShapeTimeSplitter

__all__ = ["NeighborsClassifier", "ShapeKMeans", "ShapeTimeSplitter", "expected_failed_checks"]
