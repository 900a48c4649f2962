"""Installs all that the tests need, PostgreSQL and torch included, and runs them. Arguments go to pytest."""

import sys

from environment import ROOT, TEST_PROGRAMS, program, run, set_up

if __name__ == "__main__":
    set_up(["dev", "team", "train"], [TEST_PROGRAMS])
    run(program("python"), "-m", "pytest", *sys.argv[1:], cwd=ROOT)
