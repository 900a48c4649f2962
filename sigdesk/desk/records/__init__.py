"""One module for each group of tables, and their only writer. They check no permission."""
