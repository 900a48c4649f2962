"""The systems of Engin et al. and of Singh and Sun, on the loop, export and evaluation of our own."""
