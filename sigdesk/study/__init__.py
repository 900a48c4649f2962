"""The blind human-versus-model study: design, ratings and analysis.

A study travels one way: sources, design, create, booklet (or package), analysis, report, export.
"""
