"""A file as a recording."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from warpwise.core.clock import as_rate
from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.series import require_in_range, require_upright
from warpwise.core.types import File
from warpwise.core.video import FrameClock, Video
from warpwise.io.choosing import Name, Names, listed, matching, required, required_one
from warpwise.io.clock import EVENLY, ColumnClock
from warpwise.io.files import split_source
from warpwise.io.formats import contents_of, ucr
from warpwise.io.interleaved import require_one_source
from warpwise.io.roles import Choice, Roles, roles_of
from warpwise.io.source import Origin, TableSource, as_given
from warpwise.io.streams import merged
from warpwise.io.table import Column, Contents, Opening

# A clock whose gaps would take more steps than both of these has a wild time in it.
WILD_STEPS, WILD_TIMES_ROWS = 1_000_000, 100
ROWS_AT_ONCE = 8192  # Columns are woven into rows in parts that stay in the cache.


class Asked(NamedTuple):
    """The options of `read`."""

    columns: Names | None = None
    labels: Names = ()
    wide: bool = False
    clock: Name | None = None
    rate: float | None = None
    resets: bool = False  # whether a clock that steps back was reset, and goes on

    def contents(self, source: File) -> Contents:
        file, part = split_source(source)
        if archive := ucr.read(file, ()):
            raise WarpwiseError(
                f"{file} holds {len(archive.series):,} series, one on each line. Give it where a collection is taken."
            )
        return contents_of(Opening(file, part, self.wide, bool(listed(self.columns))))

    def choice(self, columns: Sequence[Column], title: str) -> Choice:
        return Choice(
            required(self.columns, columns, title),
            required(self.labels, columns, title),
            None if self.clock is None else required_one(self.clock, columns, title),
            None if self.rate is None else as_rate(self.rate),
            self.resets,
        )


def read(
    file: File,
    *,
    columns: Names | None = None,
    labels: Names = (),
    clock: Name | None = None,
    rate: float | None = None,
    wide: bool = False,
) -> Recording:
    """Read a table, or a file as an instrument wrote it. The manual's page on files lists the formats.

    Parameters
    ----------
    file : path
        A stream, a sheet or a variable may follow a colon, as in ``walk.c3d:points`` or ``trial.mat:knee``. Otherwise
        streams at several rates are all put on the fastest one's clock. A video has a row for each frame, with
        signals from its picture as channels, and its ``sound`` beside them.
    columns : sequence of str or int, optional
        The channels, by name or by number from 0. By default, every column that is neither a clock nor a label.
    labels : sequence of str or int
        Numeric columns that are codes.
    clock : str or int, optional
        The column that orders and spaces the rows, such as a depth. By default the file shows which it is.
    rate : float, optional
        Samples a second, in place of any times in the file. A counter, or `clock`, then counts samples.
    wide : bool
        Insist that a table with far more columns than rows is not transposed.

    Returns
    -------
    Recording

    Raises
    ------
    WarpwiseError
        If the file cannot be read or is ambiguous. The message gives the line and the cell.
    """
    asked = Asked(columns, labels, wide, clock, rate)
    return recording_of(asked.contents(file), split_source(file)[0], asked)


def columns_of(contents: Contents) -> list[Column]:
    return [column for table in contents.streams for column in table.columns]


def recording_of(contents: Contents, file: Path, asked: Asked) -> Recording:
    title = str(file)
    if contents.members:
        raise WarpwiseError(
            f"{title} holds {len(contents.members)} recordings. Give it where a collection is taken, or name one, "
            f"as in {file.name}:{contents.others[0]}."
        )
    if isinstance(contents.streams[0].clock, FrameClock):
        return _video_of(contents, file, asked)
    return _of_streams(contents, file, asked)


def _video_of(contents: Contents, file: Path, asked: Asked) -> Video:
    """A sound has a thousand samples for each frame, so it stays beside them. Chosen columns are the picture's."""
    picture, *sounds = contents.streams
    video = _of_streams(contents._replace(streams=[picture]), file, asked, Video)
    assert isinstance(video, Video) and picture.clock
    if sounds and sounds[0].clock and not asked.columns:
        slowed = picture.clock.duration / video.duration  # as a given rate says
        rate = slowed / (sounds[0].clock.step or 1)
        video.sound = _of_streams(contents._replace(streams=sounds), file, Asked(rate=rate))
    return video


def _of_streams(contents: Contents, file: Path, asked: Asked, kind: type[Recording] = Recording) -> Recording:
    title = str(file)
    choice = asked.choice(columns_of(contents), title)
    wanted = {*choice.channels, *choice.labels}
    tables = [table for table in contents.streams if not choice.channels or not wanted.isdisjoint(table.columns)]
    if len(tables) > 1 and (choice.rate or choice.clock):
        raise WarpwiseError(f"{title} has several streams, and `clock` and `rate` suit one. Name it as FILE:STREAM.")
    streams = [roles_of(table, choice, title) for table in tables]
    channels = list(choice.channels) or [column for own in streams for column in own.having("channel")]
    if not channels:
        raise WarpwiseError(
            f"{title} has no channels: each of its columns is a clock or a label. Only sync and retime take a list."
        )
    for own in streams:
        require_one_source(own, wanted, title)
    roles = streams[0]
    if len(streams) > 1 or (contents.events and roles.clock and roles.clock.step):
        table, carried = merged(streams, contents.events, title)
        roles, channels = roles_of(table, Choice(), title), [carried[column] for column in channels]
    recording = _recording(roles, channels, file, asked.wide or kind is Video, kind)
    recording.ordered = bool(choice.channels)
    recording.source = TableSource(title, roles, Origin.of(file, contents))
    return recording


def _recording(roles: Roles, channels: list[Column], file: Path, wide: bool, kind: type[Recording]) -> Recording:
    if not wide:
        require_upright(len(roles.table), len(channels), str(file))
    numbers = [column.numbers(", or name the column in `labels`") for column in channels]
    given = np.empty((len(roles.table), len(channels)))
    for first in range(0, len(given), ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        np.stack([own[rows] for own in numbers], axis=1, out=given[rows])
    require_in_range(given, str(file), gaps=True)
    recording = kind.of_checked(given, roles.clock, [column.name for column in channels], file.name)
    recording.named = roles.table.named
    recording.units = [column.unit for column in channels]
    recording.labels = {column.name: as_given(column) for column in roles.having("label")}
    if recording.length > max(WILD_STEPS, WILD_TIMES_ROWS * len(recording)):
        jumps = np.abs(np.diff(recording.places))
        what = (
            f"comes after a gap of {jumps.max() - 1:,.0f} samples, far longer than the recording. Split the file there"
        )
        if isinstance(roles.clock, ColumnClock):
            raise roles.clock.column.fault(int(jumps.argmax()) + 1, what + EVENLY)
        raise WarpwiseError(f"{file}, row {jumps.argmax() + 1} {what}.")
    return recording


def read_pair(files: tuple[File, File], asked: tuple[Asked, Asked]) -> tuple[Recording, Recording]:
    """Two files, or two choices of columns from one.

    A label or a clock that is given for both need be in only one. A rate that is given for both is for the one that has
    none of its own, if the other has.
    """
    first = asked[0].contents(files[0])
    both = first, first if files[1] == files[0] else asked[1].contents(files[1])
    paths = [split_source(file)[0] for file in files]

    def fitting(k: int) -> Asked:
        def only_in_other(name: Name) -> bool:
            return not matching(name, columns_of(both[k])) and bool(matching(name, columns_of(both[1 - k])))

        own = asked[k]._replace(labels=[name for name in listed(asked[k].labels) if not only_in_other(name)])
        shared = own.clock is not None and own.clock == asked[1 - k].clock
        return own._replace(clock=None) if shared and only_in_other(own.clock or 0) else own

    options = [fitting(0), fitting(1)]
    if asked[0].rate and asked[0].rate == asked[1].rate:
        timed = [_has_rate(*own) for own in zip(both, paths, options)]
        options = [own._replace(rate=None) if has and not all(timed) else own for own, has in zip(options, timed)]
    x, y = (recording_of(*own) for own in zip(both, paths, options))
    return x, y


def _has_rate(contents: Contents, file: Path, asked: Asked) -> bool:
    try:
        return recording_of(contents, file, asked._replace(rate=None)).step is not None
    except WarpwiseError:  # A rate may be just what mends it.
        return False
