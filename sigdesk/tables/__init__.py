"""Reads CSV and XLSX tables as people save them."""

from sigdesk.tables.cells import Cell
from sigdesk.tables.reading import heading, read_table
from sigdesk.tables.rows import Row, RowList, TableError

__all__ = ["Cell", "Row", "RowList", "TableError", "heading", "read_table"]
