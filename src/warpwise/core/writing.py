"""Writing files so that a failure leaves the earlier ones as they were."""

import os
import secrets
import shutil
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from signal import SIGTERM

from warpwise.core.errors import WarpwiseError

Writer = Callable[[Path], object]
PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")


def check_outputs(outputs: Iterable[tuple[Path | None, tuple[str, ...]]], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a file that cannot be written or that would replace an input or another output.

    Each output comes with the endings that it may have, or none for any.
    """
    inputs, taken = [file for file in inputs if file.exists()], set()
    for file, endings in outputs:
        if file is None:
            continue
        if file.exists() and any(file.samefile(source) for source in inputs):
            raise WarpwiseError(f"{file} is an input, and would be overwritten. Choose another name for the output.")
        if file.exists() and not file.is_file():
            raise WarpwiseError(f"{file} is not a plain file, so it cannot be written. Choose another name.")
        if endings and file.suffix.lower() not in endings:
            raise WarpwiseError(f"{file} must end in one of {', '.join(endings)}, which sets its format.")
        if file.resolve() in taken:
            raise WarpwiseError(f"{file} is named for two outputs. Give each its own name.")
        folder = next(parent for parent in file.resolve().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise WarpwiseError(f"Cannot write {file}: {folder} is not a folder that you may write to.")
        taken.add(file.resolve())


def write_all(writers: Mapping[Path, Writer], *, private: bool = False) -> None:
    """Write every file beside its place, and move them there only when all are whole.

    A private file is readable by its owner alone from the moment it exists.
    """
    with _tidying_if_terminated():
        _write_all(writers, private)


@contextmanager
def _tidying_if_terminated() -> Iterator[None]:
    """SIGTERM would end the process at once. Here it unwinds it first, unless the program has its own handler."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(SIGTERM) != signal.SIG_DFL:
        yield
        return

    def unwind(*_: object) -> None:
        signal.signal(SIGTERM, signal.SIG_IGN)
        raise SystemExit(128 + SIGTERM)

    signal.signal(SIGTERM, unwind)
    try:
        yield
    finally:
        if signal.signal(SIGTERM, signal.SIG_DFL) == signal.SIG_IGN:
            signal.raise_signal(SIGTERM)


def _write_all(writers: Mapping[Path, Writer], private: bool) -> None:
    drafts: dict[Path, Path] = {}
    try:
        for file, write in writers.items():
            target = file.resolve()
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = drafts[target] = _beside(target, file.suffix.lower())
            kept_mode = target.stat().st_mode & 0o777 | 0o600 if target.exists() else 0o666
            draft.touch(0o600 if private else kept_mode, exist_ok=False)
            write(draft)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        _replace_all(drafts)
    except OSError as error:
        raise _cannot_write(file, error) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _replace_all(drafts: Mapping[Path, Path]) -> None:
    """Move each draft to its place. If one cannot be moved, those before it are taken back."""
    earlier = {file: _beside(file) for file in list(drafts)[:-1] if file.exists()}  # The last needs no way back.
    placed = []
    try:
        for file, spare in earlier.items():
            _keep(file, spare)
        for file, draft in drafts.items():
            draft.replace(file)
            placed.append(file)
    except BaseException as error:
        for done in placed if len(placed) < len(drafts) else ():
            if done in earlier:
                earlier.pop(done).replace(done)
            else:
                done.unlink()
        if isinstance(error, OSError):
            raise _cannot_write(file, error) from None
        raise
    finally:
        for spare in earlier.values():
            spare.unlink(missing_ok=True)


def _keep(file: Path, spare: Path) -> None:
    try:
        spare.hardlink_to(file)
    except OSError:  # Memory sticks and some shares have no links.
        shutil.copy2(file, spare)


def _beside(file: Path, ending: str = "") -> Path:
    return file.with_name(f".{secrets.token_hex(8)}{ending}")


def _cannot_write(file: Path, error: OSError) -> WarpwiseError:
    return WarpwiseError(f"Cannot write {file}: {error.strerror or error}.")
