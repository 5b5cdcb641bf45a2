"""Watching a tool's system calls, and making some of them fail, with strace."""

import re
import tempfile

from .tools import BIN, run


def traced(*command, fail=(), error="EINVAL", **options):
    """Runs a built tool. Reads of the files in `fail` return `error`.

    Returns the result, and the real path of each file that was read, once per time that it was opened.
    If some files fail, only those are watched.
    """
    faults = [word for path in fail for word in ("-P", path.resolve())]
    with tempfile.NamedTemporaryFile("r") as log:
        result = run("strace", "-f", "-qq", "-y", "-o", log.name, "-e", "trace=openat,read", *faults,
                     *(["-e", f"inject=read:error={error}"] if fail else []), BIN / command[0], *command[1:], **options)
        pattern = r"read\(\d+<([^>]+)>" if fail else r"= \d+<([^>]+)>"
        return result, re.findall(pattern, log.read())
