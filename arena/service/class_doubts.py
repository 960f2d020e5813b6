"""Rows of a class list that may be no student. Each is shown, and the organiser can overrule it."""

import re
from typing import NamedTuple

from arena.service.class_columns import plain
from arena.service.sheets import Row
from referee.messages import Message

_TOTAL = re.compile(r"((grand |sub)?total(es)?|count|recuento)\b|# |```")
_NOT_A_NAME = re.compile(
    r".*(:( |$).*|\b(alumn[oa]s|estudiantes|participante?s|students))|points possible"
    r"|puntos posibles|student, test|test student|estudiante de prueba|(de )?prueba, estudiante.*"
)
_GONE = re.compile(
    r"\b(baja|anulad|traslad|cancel|retirad|inactiv|suspend|withdr[ae]w|drop|transferred|deleted"
    r"|unenrol)"
)
_ENROLLED = re.compile(r"activ[aeo]|alta|matriculad[oa](/a)?|inscrit[oa]|enroll?ed|current")
_STAFF = re.compile(
    r"\b(teach|instruct|profes|lecturer|docente|tutor|ta\b|assistant|ayudante|observ|manager|gestor"
    r"|admin|design)"
)
_STUDENT = re.compile(r"\b(student|estudiante|alumn|learner|pupil|participant)")


class Doubt(NamedTuple):
    why: Message
    is_sure: bool
    """Then the row is left out. Else the organiser is asked."""


def is_total(row: Row) -> bool:
    """A total, a count or a comment."""
    first = plain(next(filter(None, row.cells)))
    is_label = first.endswith(":") or bool(_NOT_A_NAME.fullmatch(first))
    return is_label or bool(_TOTAL.match(first))


def doubt_about(row: Row, name: str, status: str, role: str) -> Doubt | None:
    if is_total(row) or _NOT_A_NAME.fullmatch(plain(name)):
        return Doubt(Message("list_no_person"), True)
    is_staff, is_student = (bool(each.search(plain(role))) for each in (_STAFF, _STUDENT))
    if is_staff and not is_student:
        return Doubt(Message("list_role", text=role[:100]), True)
    if status and not _ENROLLED.fullmatch(plain(status)):
        return Doubt(Message("list_status", text=status[:100]), bool(_GONE.search(plain(status))))
    if role and (is_staff or not is_student):
        return Doubt(Message("list_role", text=role[:100]), False)
    return None
