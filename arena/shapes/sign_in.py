"""Sign-in links."""

from arena.shapes.people import Person
from arena.shapes.shape import Shape


class Link(Shape):
    name: str
    link: str
    """To put after the arena's address. It works once, to choose a password."""


class Slip(Link, Person):
    """A link, with what tells its owner from their namesakes."""


class Credential(Link):
    token: str
    """For the command. Shown this once, like the link: the arena keeps only their hashes."""


class Enrolled(Credential, Person):
    """A new person."""
