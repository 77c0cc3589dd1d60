"""The relations that `align` chooses among, and what each must pay for its freedom."""

from typing import NamedTuple


class Kind(NamedTuple):
    meaning: str
    instant: bool  # whether it uses one moment only, and so cannot absorb a delay
    # Held-out stretches still flatter a flexible relation, because the warp was fitted to all the data. So each gives
    # up some share of its log Bayes factor: the simplest that explains about as much wins.
    share: float


KINDS = {  # by the name of the description in Features
    "plain": Kind("a linear function of", True, 0),
    "quadratic": Kind("a non-linear function of", True, 0.08),
    "context": Kind("a linear function of the values and rates of change of", False, 0.2),
    "curved_context": Kind("a non-linear function of the values and rates of change of", False, 0.27),
}


class Model(NamedTuple):
    """One series' channels, explained by a description of the other: of x, unless `from_y`."""

    kind: str
    from_y: bool = False

    @property
    def instant(self) -> bool:
        return KINDS[self.kind].instant

    def penalised(self, log_bayes_factor: float) -> float:
        return log_bayes_factor - KINDS[self.kind].share * max(log_bayes_factor, 0)

    def described(self, x: str, y: str) -> str:
        return f"{x if self.from_y else y} is {KINDS[self.kind].meaning} {y if self.from_y else x}"


LINEAR = Model("plain")
MODELS = [LINEAR, *(Model(kind, from_y) for kind in KINDS if kind != "plain" for from_y in (False, True))]
# Enough of them to judge a warp that is already known.
BRIEF_LIST = [LINEAR, *(model for model in MODELS if model.kind in ("context", "curved_context"))]
