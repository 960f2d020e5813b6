"""Signs a browser in with no password, which would take a tenth of a second each time."""

import secrets

import psycopg

from arena.server.people.auth import token_hash

PASSWORD = "quince de oros"
NEW_PASSWORD = {"new_password": PASSWORD, "repeated": PASSWORD}


def session_for(database_url, token):
    """A cookie's value. It opens nothing if the token is wrong."""
    with psycopg.connect(database_url) as connection:
        return new_session(connection.execute, token)


def new_session(execute, token):
    session = secrets.token_hex()
    query = "INSERT INTO sessions SELECT id, %s, %s FROM users WHERE token_hash = %s"
    execute(query, [secrets.token_hex(), token_hash(session), token_hash(token)])
    return session
