"""Sign-in links."""

from arena.shapes.people import Credential, Person
from arena.shapes.shape import Shape


class Link(Shape):
    name: str
    link: str
    """To put after the arena's address. It works once, to choose a password."""


class Slip(Link, Person):
    """A link, with what tells its owner from their namesakes."""


class Access(Link, Credential):
    """Both ways in: a link for the site, and a token for the command."""


class Enrolled(Access, Person):
    """A new person."""
