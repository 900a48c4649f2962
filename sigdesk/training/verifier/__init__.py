"""The verifier, which describes a frame cell by cell, and the comparer, which scores two descriptions."""
