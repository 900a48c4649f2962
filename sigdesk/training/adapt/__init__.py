"""The bank's own models: from a desk's signatures to a model folder that can be installed on it."""
