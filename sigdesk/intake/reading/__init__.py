"""Reads an order: who pays, how much and to whom, from its list, its name, its text or OCR."""
