"""The cleaner: the generator of a CycleGAN that can only take ink away."""
