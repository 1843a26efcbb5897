"""Run the command, and press Ctrl-C as soon as the kernel multiplies two values."""

import signal
import sys

from symcheck.cli import main


def interrupt_the_kernel(frame, event, _):
    if event == "call" and frame.f_code.co_name == "multiply":
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)


if __name__ == "__main__":
    sys.setprofile(interrupt_the_kernel)
    main()
