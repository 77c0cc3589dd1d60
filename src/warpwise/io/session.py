"""The files of one session, as the devices that `sync` takes."""

from collections.abc import Sequence

from warpwise.core.errors import WarpwiseError
from warpwise.core.recording import Recording
from warpwise.core.types import File
from warpwise.io.choosing import listed, matching
from warpwise.io.events import events_of, is_list
from warpwise.io.files import split_source
from warpwise.io.reader import Asked, columns_of, recording_of


def read_session(files: Sequence[File], asked: Sequence[Asked]) -> list[Recording]:
    """Devices that are to be put on one clock, which mends a clock that was reset. Each label need be in only one.

    A file with times and no channel is a list of events.
    """
    recordings, unknown = list[Recording](), set(listed(asked[0].labels))
    for file, own in zip(files, asked):
        contents = own.contents(file)
        labels = [name for name in listed(own.labels) if matching(name, columns_of(contents))]
        given = contents, split_source(file)[0], own._replace(labels=labels, resets=True)
        recordings.append((events_of if is_list(*given) else recording_of)(*given))
        unknown -= set(labels)
    if unknown:
        raise WarpwiseError(f"None of the files has the column {unknown.pop()!r} that `labels` names.")
    return recordings
