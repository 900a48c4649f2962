"""The bank's rules: customers, specimens, the queue, decisions and controls. Start at `desk.Desk`."""
