"""Sets sigdesk up on a machine that has only Python, and opens the demo. Arguments go to `sigdesk demo`."""

import os
import sys

from environment import program, run, set_up

if __name__ == "__main__":
    set_up()
    print(f"sigdesk is installed as {program('sigdesk')}", flush=True)
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        run(program("sigdesk"), "demo", *sys.argv[1:])
    else:
        os.environ.pop("SIGDESK_DESK", None)  # That desk is for real work.
        run(program("sigdesk"), "demo", "--no-window", *sys.argv[1:])
        print(f"There is no screen here. On a desktop, open the demo with: {program('sigdesk')} demo")
