"""What the bank knows of a customer, read from typed text, a list or a signature card."""
