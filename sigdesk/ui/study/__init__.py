"""The evaluator's screen, and the window in which raters rate."""
