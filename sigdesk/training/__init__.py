"""Recipes for the shipped and the published models. The only package that imports torch."""
