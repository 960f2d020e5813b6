"""Assignments: their dates and terms, who has entered what, and the grading of each entry."""
