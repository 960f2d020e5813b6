"""Runs an arena on one machine: finds or fetches the servers, starts every part, keeps it alive.

`supervisor` is the process behind `arena up`; `control` starts and stops it from outside.
"""
