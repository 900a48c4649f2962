"""Finds whose account an order draws on, from its name, a sidecar list, its text or OCR."""
