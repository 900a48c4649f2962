"""Exports, tables and plots."""
