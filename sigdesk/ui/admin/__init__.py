"""The admin screen: approvals, roles, settings, data and models."""
