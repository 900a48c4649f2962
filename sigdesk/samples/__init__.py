"""Generated signatures, stamps and orders, for the demo, the tests and training."""
