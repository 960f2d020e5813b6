"""Plays matches between bots over gRPC. Knows no database, queue or web page."""
