"""A class list gives the same people however it was saved, or is refused by row."""

import io
from datetime import date

import pytest
from openpyxl import Workbook

from arena.service import people
from arena.service.callers import authenticate
from arena.service.class_list import read_class_list
from arena.service.enrolment import import_class
from arena.service.errors import InvalidError, TooLargeError
from arena.shapes.people import Person
from arena.words.wording import word
from tests.harness import sql
from tests.stored import ORGANISER, participant

CLASS = [("Ana Peña", "007", "1º A"), ("Íñigo O'Neill", "012", "B")]
CLEAN = "name,id,group\nAna Peña,007,1º A\nÍñigo O'Neill,012,B\n"


def workbook(*sheets, number_format="General"):
    book, file = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["B"]:
            cell.number_format = number_format
    book.save(file)
    return file.getvalue()


def as_bytes(saved):
    return saved if isinstance(saved, bytes) else saved.encode()


def read(saved):
    return [(p.name, p.id, p.group) for _, p in read_class_list(as_bytes(saved)).people]


def imported(text):
    return import_class(ORGANISER, text.encode())


HEADER = ["Nombre", "ID", "Grupo"]
SAVED = {
    "clean": CLEAN,
    "Excel in Spain": CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "a mark, and old line ends": CLEAN.replace("\n", "\r").encode("utf-8-sig"),
    "a title and empty rows": "Alumnos,,\nCurso 2030,,\n\n"
    + CLEAN.replace("A\n", "A\n,,\n")
    + ",,\n",
    "a hint and a total": "sep=,\n" + CLEAN + "Total: 2,,\n",
    "ids kept as text": CLEAN.replace("007", '="007"').replace("012", "'012"),
    "Moodle in Spanish": 'Nombre,Apellido(s),"Número de ID",Correo,Grupos\n'
    "Ana,Peña,007,a@example.org,1º A\nÍñigo,O'Neill,012,,B",
    "Canvas": "Student,ID,SIS User ID,Section\n    Points Possible,,,\n"
    "Ana Peña,1,007,1º A\nÍñigo O'Neill,2,012,B",
    "Séneca": CLEAN.replace("name,id,group", "Alumno/a,Nº Id. Escolar,Unidad"),
    "reordered": "GROUP;LAST NAME;FIRST NAME;ID NUMBER\n1º A; Peña ;Ana;007\nB;O'Neill;Íñigo;012",
    "remarks of several lines": CLEAN.replace("p\n", "p,note\n").replace(
        "A\n", 'A,"late, ill\n"\n'
    ),
    "xlsx": workbook([["Lista"], [], HEADER, *CLASS]),
    "xlsx with numbers shown with zeros": workbook(
        [HEADER, *[(name, int(id), group) for name, id, group in CLASS]], number_format="000"
    ),
    "a sheet for each group": workbook([["Notas"]], [HEADER, CLASS[0]], [HEADER, CLASS[1]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_people(way):
    assert read(SAVED[way]) == CLASS


@pytest.mark.parametrize(
    "footer",
    [
        "Total alumnos: 30",
        "\nTotal alumnos: 30,,",
        "TOTAL DE ALUMNOS/AS,30",
        ",Nº de alumnos:,30",
        "Total grupo 1º A: 15",
        "\nNumber of students: 30",
        "30 estudiantes",
    ],
)
def test_a_count_at_the_foot_is_passed_over_with_a_note(footer):
    assert read(CLEAN + footer) == CLASS
    assert [note.code for note in read_class_list((CLEAN + footer).encode()).notes] == [
        "list_row_unread"
    ]
    assert read("Ana\nBo\n" + footer) == read("Ana\nBo")


def test_a_name_that_is_like_a_count_is_still_a_person():
    people = read("name,id\nTotal Eclipse,30\nAlumno 7,7\nDe la,8")
    assert [name for name, _, _ in people] == ["Total Eclipse", "Alumno 7", "De la"]


@pytest.mark.parametrize("header", ["", "Nombre\n", "Alumnos\n\nNAME\n"])
def test_a_lone_column_is_names(header):
    names = ["Peña, Ana", "=1+1", "x" * 100]
    for saved in (header + "\n".join(names), workbook([[each] for each in header.split() + names])):
        assert read(saved) == [(name, None, None) for name in names]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("Ana,007,A\nBo,012,B", "no header says"),
        ("Ana\t007\nBo\t012", "no header says"),
        ("name,id,group\nPeña, Ana,007,A", "Row 2: It has more cells"),
        ("name,id\nAna,1\n,2", "Row 3: It has no name"),
        ("name;id\nAna;1,23E+11", "Row 2: The spreadsheet has turned"),
        (workbook([HEADER, ["Ana", "1", date(2030, 2, 1)]]), "Row 2 of .* has turned"),
        ("name,id\n" + "x" * 101 + ",1", "Row 2: .* 1 to 100 characters"),
        ("name,id\nAna,1\n\nPrinted on Monday", "Row 4: .* stands apart"),
        ("Curso 2030\n\nAna\nBo", "Row 1: .* stands apart"),
        ('name,id\n"Ana,1\nBo,2\n', "Row 2: .*never closes"),
        ('name,id\n"Ana,1\n"Bo",2\n', "Row 2: .*never closes"),
        ("name,id,ID\nAna,1,2", "Two columns are headed ID"),
        ("name,id\n", "holds nobody"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "not a .csv or .xlsx"),
        (SAVED["xlsx"][:-200], "damaged"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "bytes",
)
def test_what_is_ambiguous_is_refused_by_row(saved, said):
    with pytest.raises(InvalidError, match=said):
        read(saved)


def test_a_list_past_a_limit_is_refused():
    with pytest.raises(TooLargeError, match="5,000 people"):
        read("name\n" + "".join(f"p{number}\n" for number in range(5001)))
    with pytest.raises(TooLargeError, match="4 MB"):
        read("name\n" + "a\n" * (3 << 20))


def test_importing_again_adds_and_updates_and_resets_no_token(store):
    participant("ana peña")  # joined by invitation
    first = imported(CLEAN + "Íñigo O'Neill,013,b\n")
    assert first.updated == [Person(name="Ana Peña", id="007", group="1º A")]
    assert [(p.name, p.group) for p in first.people] == [
        ("Íñigo O'Neill", "B"),
        ("Íñigo O'Neill (2)", "B"),
    ]

    again = imported("name,id,group\nÍñigo O'Neill,013,C\nÍñigo O'Neill,012,\nCy,,C\n")
    assert (again.updated, again.unchanged) == (
        [Person(name="Íñigo O'Neill (2)", id="013", group="C")],
        1,
    )
    assert [authenticate(p.token).name for p in first.people + again.people] == [
        "Íñigo O'Neill",
        "Íñigo O'Neill (2)",
        "Cy",
    ]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("Bo,1\nCy,1", "Row 4: The id 1 is also"),
        ("Bo,\nBo,", "Row 3: Bo could be more than one"),
        ("Eva,1\nEva,2", "Row 3: Eva could be more than one"),
        ("Ana,7", "Row 3: Ana has the id 7 here, and 007"),
    ],
)
def test_a_row_that_could_be_either_of_two_people_stops_the_whole_import(store, rows, said):
    participant("Eva"), people.add_user(ORGANISER, Person(name="Ana", id="007"))
    with pytest.raises(InvalidError, match=said):
        imported(f"name,id\nNew,99\n{rows}")
    assert sql(store, "SELECT count(*) FROM users") == [(3,)]


def test_a_second_class_that_is_also_numbered_from_one_does_not_replace_the_first(store):
    imported("name,id,group\nAna Peña,1,A")
    with pytest.raises(InvalidError, match="Row 2: The id 1 is that of Ana Peña"):
        imported("name,id,group\nAna Ruiz,1,B")
    (note,) = imported("name,id,group\nAna María Peña,1,B").notes
    assert word(note) == "Row 2: Ana Peña is now named Ana María Peña."


def test_a_curly_apostrophe_makes_no_second_person(store):
    participant("Íñigo O'Neill")
    assert imported("name,id\nÍñigo O\u2019Neill,012").people == []


def test_groups_that_only_sheets_or_merged_cells_show_are_said_to_be_missing():
    (note,) = read_class_list(workbook([["name"], ["Ana"]], [["name"], ["Bo"]])).notes
    assert "not read as groups" in word(note)
    (note,) = read_class_list(b"group,name\nA,Ana\n,Bo\n,Cy\nB,Di").notes
    assert "Rows with no group: 2 (Row 3 " in word(note)


def test_a_thousand_people_get_in(store):
    rows = [(f"Person {number % 900}", f"{number:05}", "AB"[number % 2]) for number in range(1000)]
    saved = workbook([HEADER, *rows])
    assert len({person.name for person in import_class(ORGANISER, saved).people}) == 1000
    assert import_class(ORGANISER, saved).unchanged == 1000
