"""Findings for their readers: a terminal, a diff, SARIF and an HTML report."""
