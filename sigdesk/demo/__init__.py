"""A generated desk to try everything on. Its signatures go through the real models and the real rules."""
