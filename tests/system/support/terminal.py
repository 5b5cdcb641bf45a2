"""Running a tool with a terminal of a given width as its standard output."""

import fcntl
import os
import struct
import termios
from contextlib import suppress

from .tools import BIN, background


def lines_on_terminal(tool, *words, columns=80):
    main, side = os.openpty()
    fcntl.ioctl(side, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    shown = b""
    with background(BIN / tool, *words, "--color", "never", stdout=side) as process, open(main, "rb", 0) as screen:
        os.close(side)
        with suppress(OSError):  # Linux ends a terminal's output with EIO.
            while piece := screen.read(65536):
                shown += piece
        assert process.wait(timeout=60) in (0, 1, 4)
    return shown.decode().splitlines()
