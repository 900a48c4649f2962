"""The screen on which an operator decides orders."""
