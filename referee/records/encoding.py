"""Tells the encodings apart in which Windows and others save text."""


def sniff_encoding(start: bytes) -> str:
    """The encoding of a text that begins so: UTF-16, with or without its mark, or else UTF-8."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if start[:2].count(0) == 1 and len(start) > 1:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    return "utf-8-sig"
