"""Which column of a class list holds what: as the organiser says, or else by its title."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple, get_args

from arena.server.class_lists.schemas import Column, Kind
from arena.server.class_lists.sheets import Row
from arena.server.core.errors import InvalidError
from referee.messages import Message

KINDS: tuple[Kind, ...] = get_args(Kind)
Chosen = dict[Kind, list[str]]
"""The titles that the organiser gave."""

# A first guess, which the organiser sees and can correct. Of several, the first here is read.
_TITLES = {
    "name": "name, nombre, names, nombres",
    "given": "first name, given name, given names, forename, first, nombre de pila",
    "whole": "full name, nombre completo, nombre y apellidos, nombre y apellido, "
    "apellidos y nombre, apellidos y nombres, apellido y nombre, apellidos nombre, "
    "student, students, alumno, alumna, alumnos, alumno a, alumnado, estudiante, estudiantes, "
    "participant, participants, participante, participantes, alumnos as",
    "surname": "last name, surname, surnames, family name, last, apellidos, apellido, "
    "primer apellido, apellido 1, 1er apellido, apellido paterno",
    "second_surname": "segundo apellido, apellido 2, 2o apellido, apellido materno",
    "id": "student id, id number, numero de id, numero id, sis user id, org defined id, id, "
    "student number, identificador, numero de identificacion, nia, niu, student no, no id, "
    "no de id, no id escolar, matricula, numero de matricula, no matricula, no de matricula, "
    "expediente, numero de expediente, no expediente, no de expediente, dni, nif, dni nie, "
    "dni pasaporte",
    "email": "email, email address, mail, correo, correo electronico, direccion de correo",
    "group": "group, grupo, groups, grupos, group name, section, sections, seccion, class, clase, "
    "unidad",
    "team": "team, team name, pair, equipo, pareja",
    "status": "estado matricula, estado de matricula, estado de la matricula, enrolment status, "
    "enrollment status, status, estado",
    "role": "role, roles, rol",
}
_NAMES = ("name", "whole", "given", "surname", "second_surname")
_WHOSE = re.compile(r"^students?|(del?|dela)?(alumn[oa]|alumnoa|estudiante)$")
_HEADER_ROWS = 30
_EXAMPLES = 2


def plain(text: str) -> str:
    """Without case, accents, or an ending such as (s)."""
    spelled = unicodedata.normalize("NFKD", re.sub(r"\(\w{1,2}\)", "", text)).lower()
    return "".join(char for char in spelled if not unicodedata.combining(char))


def title_key(title: str) -> str:
    return "".join(filter(str.isalnum, plain(title))) or title


_GUESSES = {
    title_key(title): (kind, rank)
    for kind, titles in _TITLES.items()
    for rank, title in enumerate(titles.split(","))
}


class Table(NamedTuple):
    """A file's rows, or one sheet's."""

    header: Row | None
    body: list[Row]
    titles: list[str]
    columns: dict[Kind, list[int]]
    """Positions in a row. Several are joined in this order; of ids, the first filled is read."""
    problem: Message | None

    def described(self) -> list[Column]:
        """The columns that have a title or hold anything."""
        kinds = {at: kind for kind, positions in self.columns.items() for at in positions}
        found = []
        for at, title in enumerate(self.titles):
            cells = (row.cell(at)[:40] for row in self.body if row.cell(at))
            examples = list(islice(cells, _EXAMPLES))
            if examples or (self.header and self.header.cell(at)):
                found.append(Column(title=title, kind=kinds.get(at), examples=examples))
        return found


def parse_chosen(pairs: Sequence[str]) -> Chosen:
    chosen: Chosen = {}
    for pair in pairs:
        kind, equals, title = (part.strip() for part in pair.partition("="))
        kind = kind.lower().removesuffix("s") if kind.lower() != "status" else "status"
        if not equals or kind not in KINDS:
            raise InvalidError(
                "list_not_a_column",
                "{text} names no column. Write KIND=TITLE, where KIND is one of {kinds}.",
                text=pair[:100],
                kinds=KINDS,
            )
        chosen.setdefault(kind, []).extend([title] if title else [])
    return chosen


def headed(row: Row | None, chosen: Chosen) -> set[str]:
    """The kinds of column that a row would head. None, unless it heads names or a chosen one."""
    keys = {title_key(cell) for cell in row.cells if cell} if row else set()
    said: set[str] = {
        kind
        for kind, titles in chosen.items()
        if any(title_key(title) in keys for title in titles if not _number(title))
    }
    kinds = said | {guess[0] for key in keys if (guess := _guess(key))}
    return kinds if said or kinds.intersection(_NAMES) or len(kinds) > 1 else set()


def titled(cells: Sequence[str], *kinds: str) -> list[int]:
    """The columns whose titles suggest one of these kinds, the likeliest of each kind first."""
    guesses = [(guess, at) for at, cell in enumerate(cells) if (guess := _guess(title_key(cell)))]
    return [at for kind in kinds for guess, at in sorted(guesses) if guess[0] == kind]


def find_header(rows: Sequence[Row], chosen: Chosen) -> Row | None:
    """The row near the top that heads the most. What is above it is a title."""
    best = max(rows[:_HEADER_ROWS], key=lambda row: len(headed(row, chosen)), default=None)
    return best if headed(best, chosen) else None


def table_of(rows: list[Row], chosen: Chosen) -> Table:
    header = find_header(rows, chosen)
    below = rows[rows.index(header) + 1 :] if header else rows
    body = [row for row in below if not header or row.cells != header.cells]
    if header and body and len(headed(body[0], chosen)) == len(headed(header, chosen)):
        header = body.pop(0)  # of a lone column, under a title such as "Students"
    cells = header.cells if header else [""] * max(len(row.cells) for row in rows)
    keys = [title_key(cell) for cell in cells]
    titles = [
        cell if cell and keys.count(keys[at]) == 1 and not _number(cell) else f"#{at + 1}"
        for at, cell in enumerate(cells)
    ]
    try:
        return Table(header, body, titles, _columns(cells, titles, chosen), None)
    except InvalidError as error:
        return Table(header, body, titles, {}, error.message)


def _columns(cells: list[str], titles: list[str], chosen: Chosen) -> dict[Kind, list[int]]:
    said = {kind: [_position(each, titles) for each in given] for kind, given in chosen.items()}
    if "name" in said:  # which may be the whole of it
        said.setdefault("surname", [])
    taken = {at for positions in said.values() for at in positions}
    guessed = _guessed(["" if at in taken else cell for at, cell in enumerate(cells)], said)
    return {kind: positions for kind, positions in (guessed | said).items() if positions}


def _guessed(cells: list[str], said: dict[Kind, list[int]]) -> dict[Kind, list[int]]:
    """Refuses titles of which two have an equal claim."""
    keys = [title_key(cell) for cell in cells]
    known = [(guess, at) for at, key in enumerate(keys) if (guess := _guess(key))]
    found: dict[str, int] = {}
    for (kind, _), at in sorted(known):
        is_open = ("name" if kind in _NAMES else kind) not in said
        if found.setdefault(kind, at) != at and is_open and keys[found[kind]] == keys[at]:
            raise InvalidError(
                "list_header_twice",
                "Two columns are headed {header}. "
                "<command>Rename one, or choose one by its number, as in --column id=#2. "
                "<page>Choose below which column is which.",
                header=cells[at],
            )
    columns = {kind: [found[kind]] for kind in KINDS[2:] if kind in found}
    if {"sisuserid", "id"} <= set(keys):  # Canvas's own id, for those whom the school gave none
        columns["id"].append(keys.index("id"))
    given = found.get("given", found.get("name"))
    surnames = [found[kind] for kind in ("surname", "second_surname") if kind in found]
    if given is not None and (surnames or said.get("surname")):
        return columns | {"name": [given], "surname": surnames}
    return columns | {"name": [found[kind] for kind in _NAMES if kind in found][:1]}


def _guess(key: str) -> tuple[str, int] | None:
    """A title such as `Apellidos del alumno` is read as `Apellidos`, if none is known whole."""
    if key not in _GUESSES and (bare := _GUESSES.get(_WHOSE.sub("", key))):
        return bare[0], bare[1] + len(_GUESSES)
    return _GUESSES.get(key)


def _number(title: str) -> int:
    return int(title[1:]) if re.fullmatch(r"#[0-9]{1,4}", title) else 0


def _position(title: str, titles: list[str]) -> int:
    keys = [title_key(each) for each in titles]
    if 0 < _number(title) <= len(titles):
        return _number(title) - 1
    if not _number(title) and title_key(title) in keys:
        return keys.index(title_key(title))
    raise InvalidError(
        "list_no_such_column",
        "The list has no column {title}. Its columns are: {titles}.",
        title=title[:100],
        titles=titles[:40],
    )
