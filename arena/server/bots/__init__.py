"""Stored bots: their versions, code, logs and verdicts, and the samples."""
