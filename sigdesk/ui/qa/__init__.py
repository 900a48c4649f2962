"""The QA screen: decisions, second looks, truths, charts, exports and the audit check."""
