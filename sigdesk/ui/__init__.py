"""The window: a thin shell of Qt over the desk, the intake and the verifier."""
