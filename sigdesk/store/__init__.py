"""Where a desk's data lies: the schema, transactions and the log, on SQLite or PostgreSQL."""
