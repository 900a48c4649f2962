"""The locator's recipe: real and generated pages, recombined into endless new ones."""
