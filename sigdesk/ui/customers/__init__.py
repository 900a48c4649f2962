"""Customers, their signatories and their specimens."""
