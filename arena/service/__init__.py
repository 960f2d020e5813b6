"""The arena's operations: permissions, validation and typed results.

JSON routes and web pages both call these. An operation takes its caller first, opens its
own transaction unless it is given a connection, and refuses with an error from `errors`.
"""
