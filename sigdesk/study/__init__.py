"""The blind human-versus-model study: design, ratings and analysis.

A study travels one way: sources, design, cues, create, booklet (or a package), analysis, report, export.
"""
