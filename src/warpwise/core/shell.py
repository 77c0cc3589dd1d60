"""Commands that a message offers for pasting."""

import os
import shlex
import subprocess
from collections.abc import Iterable


def command_line(words: Iterable[object]) -> str:
    """Quoted for this system's shell, so that a file's name stays one word of text."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(word) for word in words])
