"""Enrols a class from a spreadsheet, however it was saved."""
