"""CSV and XLSX tables, read as people save them."""

from sigdesk.tables.cells import Cell
from sigdesk.tables.reading import heading, read_table
from sigdesk.tables.rows import Row, Table, TableError

__all__ = ["Cell", "Row", "Table", "TableError", "heading", "read_table"]
