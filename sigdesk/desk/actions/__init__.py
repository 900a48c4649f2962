"""All that changes a desk. Each action checks its permission, owns one transaction, and logs."""
