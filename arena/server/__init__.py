"""The arena's server, a folder for each feature. docs/architecture.md gives their order.

In a feature, `schemas` are what it takes and returns, `queries` its SQL, and `api` and `pages` its
routes. The other modules are its actions, which both kinds of route call. A query takes a
connection, so that its caller decides what is done together. An action takes its caller first,
checks what they may do, and opens its own transaction unless it is given a connection.
"""
