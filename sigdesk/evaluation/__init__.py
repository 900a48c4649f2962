"""Labelled signatures, the protocols that compare them, error rates and calibration. No torch."""
