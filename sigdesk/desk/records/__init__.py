"""Each module here is the only writer of one group of tables. None checks a permission."""
