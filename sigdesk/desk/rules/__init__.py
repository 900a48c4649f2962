"""The bank's rules, as pure functions of plain data."""
