"""Findings for other readers: an HTML report, and SARIF."""
