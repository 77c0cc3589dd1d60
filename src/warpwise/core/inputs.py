"""The one door: whatever users pass as a series, a pair or a collection becomes checked recordings or arrays here."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from warpwise.core.clock import Clock
from warpwise.core.errors import WarpwiseError
from warpwise.core.events import Events
from warpwise.core.names import bare_name, unit_in, with_unit
from warpwise.core.recording import Recording, clock_of_index, names_of
from warpwise.core.series import Marked, checked, is_plain, is_wide
from warpwise.core.types import Array, CollectionLike, SeriesLike

Names = Sequence[str] | None


def as_recording(
    series: SeriesLike, name: str, like: Names = None, *, spaced: bool = False, gaps: bool = False
) -> Recording:
    """The series as a recording, with its channels in the order and the units of the names `like`.

    Only with `gaps` may it have NaN. A pandas object keeps its time index. With `spaced` that also sets the spacing of
    its rows. Otherwise they stand as they are, as they do for other libraries' distances.
    """
    if isinstance(series, Events):
        raise WarpwiseError(f"{series.title or name} is a list of events, which only sync takes.")
    if isinstance(series, Recording):
        recording = series
    elif isinstance(series, Marked) and (series.clock or series.missing is not None):
        values = checked(series, name, gaps=True)
        if series.missing is not None and (gaps or np.isnan(values).any()):
            values[series.missing] = np.nan
        recording = Recording.of_checked(values, series.clock)
        recording.names = series.names or recording.names
    else:
        recording = Recording.of_checked(checked(series, name, gaps=gaps), clock_of_index(series), names_of(series))
        if (clock := recording.clock) and not (spaced and _can_space(clock, recording, gaps)):
            recording.clock = clock.taken_as_even()
    if not gaps:
        recording.require_whole(name)
    return recording.in_order_of(like).in_units_of(like, name) if like else recording


def _can_space(clock: Clock, recording: Recording, gaps: bool) -> bool:
    """An index that is mostly breaks, such as the nights between trading days, does not mean that data is missing."""
    return bool(clock.places[-1] < 2 * len(recording) if gaps else np.diff(clock.places).max() <= recording.longest_gap)


def as_series(series: SeriesLike, name: str, like: Names = None) -> Array:
    """The values alone, for a job that answers with numbers."""
    # A Recording would take longer to make than a short distance does.
    if isinstance(series, np.ndarray) and not isinstance(series, Marked):
        return checked(series, name)
    return np.asarray(as_recording(series, name, like).values)


def channel_names(series: Iterable[SeriesLike]) -> list[str] | None:
    """Those of the first series that has any, each with the first unit that any series states for it."""
    model: list[str] | None = None
    for own in series:
        if isinstance(own, np.ndarray) or not (names := _names_with_units(own)):
            continue
        if model is None:
            model = names
        elif names != model:
            units = {bare_name(name): unit_in(name) for name in names}
            model = [with_unit(name, units.get(bare_name(name), "")) for name in model]
        if all(map(unit_in, model)):
            break
    return model


def _names_with_units(series: SeriesLike) -> list[str] | None:
    if isinstance(series, Recording):
        return list(map(with_unit, series.names, series.units)) if series.named else None
    return names_of(series)


def channel_order(x: SeriesLike, y: SeriesLike) -> Names:
    """The order of channels that a pair shares: x's, unless the user chose y's."""
    return _names_with_units(y if getattr(y, "ordered", None) is True else x)


def as_pair(x: SeriesLike, y: SeriesLike) -> tuple[Recording, Recording]:
    """Two recordings, with channels of the same names in the same places and units."""
    like = channel_order(x, y)
    return as_recording(x, "x", like), as_recording(y, "y", like)


def as_unlike_pair(x: SeriesLike, y: SeriesLike, *, gaps: bool = False) -> tuple[Recording, Recording]:
    """As `as_pair`, for a method that takes any units. One that takes gaps also heeds a time index."""
    like = channel_order(x, y) or ()
    first, second = (as_recording(own, name, spaced=gaps, gaps=gaps) for own, name in ((x, "x"), (y, "y")))
    return first.in_order_of(like), second.in_order_of(like)


def as_arrays(x: SeriesLike, y: SeriesLike) -> tuple[Array, Array]:
    """The values of a pair."""
    like = channel_order(x, y)
    return as_series(x, "x", like), as_series(y, "y", like)


def members(collection: CollectionLike, name: str) -> tuple[list[str], list[SeriesLike]]:
    """What to call each member of a collection in a message, and the members as they were given."""
    one_series = isinstance(collection, str | bytes) or hasattr(collection, "columns")
    if one_series or not isinstance(collection, Iterable):
        raise WarpwiseError(
            f"{name} must be a list of series, or an array with one series along its first axis, not a "
            f"{type(collection).__name__}. warpwise.read_collection(files).series gives those of files."
        )
    items: list = list(collection.values() if isinstance(collection, Mapping) else collection)
    if is_plain(collection) and collection.ndim in (2, 3):
        require_time_down_rows(collection, name)
        items = _without_padding(collection) if np.isnan(collection[:, -1]).any() else items
    if not items:
        raise WarpwiseError(f"{name} is empty. It needs at least one series.")
    if np.isscalar(items[0]):
        raise WarpwiseError(f"{name} holds numbers, so it is one series. Put it in a list: [series].")
    if not isinstance(collection, np.ndarray):
        require_upright_list(items, name)
    if isinstance(collection, Mapping):
        return [str(key) for key in collection], items
    return [
        (item.title if isinstance(item, Recording) else "") or f"{name}[{k}]" for k, item in enumerate(items)
    ], items


def require_time_down_rows(collection: Array, name: str) -> None:
    if collection.ndim == 3 and collection.shape[2] > collection.shape[1] and not is_wide(collection):
        raise WarpwiseError(
            f"{name} has shape {collection.shape}: as (series, time, channels), that is more channels than samples. If "
            "it is (series, channels, time), as in aeon and sktime, pass array.transpose(0, 2, 1). If the shape is "
            "right, insist with `wide`."
        )


def require_upright_list(items: Sequence[object], name: str) -> None:
    """Arrays of one shape are held to what one array of them is. Those of several lengths show which way time runs."""
    first = items[0]
    if len(items) < 2 or not isinstance(first, np.ndarray) or first.ndim != 2 or first.shape[1] <= len(first):
        return
    if all(isinstance(own, np.ndarray) and own.shape == first.shape and not is_wide(own) for own in items):
        raise WarpwiseError(
            f"{name} has {len(items):,} arrays of shape {first.shape}: as (time, channels), that is more channels than "
            "samples. If they are (channels, time), as in aeon and sktime, transpose each. If the shape is right, "
            "insist with `wide`."
        )


def _without_padding(collection: Array) -> list[Array]:
    """tslearn fills the ends of shorter series with NaN, in every channel."""
    seen = ~np.isnan(collection).reshape(*collection.shape[:2], -1).all(2)
    return [series[: len(series) - padding] for series, padding in zip(collection, seen[:, ::-1].argmax(1))]


def as_collection(names: list[str], items: list[SeriesLike], like: Names) -> list[Array]:
    """The values of a collection's members, which must have the same channels."""
    series = [as_series(item, own, like) for own, item in zip(names, items)]
    require_same_width(names, series)
    return series


def require_same_width(names: list[str], series: list[Array]) -> None:
    counts = [own.shape[1] for own in series]
    if len(set(counts)) > 1:
        usual = max(dict.fromkeys(counts), key=counts.count)
        odd = next(k for k, count in enumerate(counts) if count != usual)
        raise WarpwiseError(
            f"{names[odd]} has {counts[odd]} channels, but {names[counts.index(usual)]} has {usual}. All need the same."
        )
