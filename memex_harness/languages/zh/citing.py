"""The words in and around the citations of files."""

RAW = "原文|原始(?:文件|资料)"
