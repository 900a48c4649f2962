"""Times every feature on this machine, through the window, the command line and Python."""
