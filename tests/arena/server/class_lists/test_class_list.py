"""A class list gives the same people however it was saved, or is refused by row."""

import io
import zipfile
from datetime import date

import pytest
from openpyxl import Workbook, load_workbook

from arena.i18n import word
from arena.server.class_lists.actions import import_class, preview_class
from arena.server.class_lists.reading import read_class_list
from arena.server.class_lists.schemas import ImportChoices
from arena.server.core.errors import InvalidError, TooLargeError
from arena.server.people import actions as people
from arena.server.people.auth import authenticate
from arena.server.people.schemas import Person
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


def people_in(saved, **choices):
    found = read_class_list(as_bytes(saved), ImportChoices(**choices))
    if found.refusal:
        raise InvalidError(found.refusal)
    return [row.person for row in found.with_outcome("added")]


def read(saved, **choices):
    return [(p.name, p.id, p.group) for p in people_in(saved, **choices)]


def understood(saved):
    return read_class_list(as_bytes(saved), ImportChoices())


def imported(saved, **choices):
    return import_class(ORGANISER, as_bytes(saved), ImportChoices(**choices))


def enrolled(store):
    return sql(store, "SELECT name, student_id, groups FROM users WHERE id > 1 ORDER BY id")


def styled_to(rows, saved, row='<row r="{0}"><c r="A{0}" s="0"/></row>'):
    """The workbook, with that many rows under its class."""
    source, file = zipfile.ZipFile(io.BytesIO(saved)), io.BytesIO()
    empty = "".join(map(row.format, range(10, rows))).encode() + b"</sheetData>"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in source.namelist():
            data = source.read(name)
            book.writestr(name, data.replace(b"</sheetData>", empty) if "sheet2" in name else data)
    return file.getvalue()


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
    "ids written as numbers": CLEAN.replace("007", "007.0"),
    "ids kept as text": CLEAN.replace("007", '="007"').replace("012", "'012"),
    "Moodle in Spanish": 'Nombre,Apellido(s),"Número de ID",Correo,Grupos\n'
    "Ana,Peña,007,a@example.org,1º A\nÍñigo,O'Neill,012,,B",
    "Canvas": "Student,ID,SIS User ID,Section\n    Points Possible,,,\n"
    "Ana Peña,1,007,1º A\nÍñigo O'Neill,2,012,B",
    "Canvas with its posting row and test student": "Student,ID,SIS User ID,Section,Quiz (7)\n"
    ",,,,Manual Posting\n  Points Possible,,,,5\nAna Peña,1,007,1º A,\nÍñigo O'Neill,012,,B,\n"
    '"Student, Test",9,,B,',
    "Brightspace": "OrgDefinedId,Last Name,First Name,Sections,End-of-Line Indicator\n"
    "#007,Peña,Ana,1º A,#\n#012,O'Neill,Íñigo,B,#",
    "long titles": "Apellidos del estudiante;Nombre del estudiante;NIA;Grupo del alumno\n"
    "Peña;Ana;007;1º A\nO'Neill;Íñigo;012;B",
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
def test_a_count_at_the_foot_is_left_out(footer):
    assert read(CLEAN + footer) == CLASS
    assert len(understood(CLEAN + footer).left_out) == 1
    assert read("Ana\nBo\n" + footer) == read("Ana\nBo")


def test_the_organiser_can_keep_a_row_that_was_left_out_and_skip_any_other():
    saved = "name,id\nTotal Eclipse,30\nAlumno 7,7\nDe la,8\n,9"
    assert [p.name for p in people_in(saved, skip=["5"])] == ["Alumno 7", "De la"]
    assert [p.id for p in people_in(saved, keep=["2"], skip=["3", "5"])] == ["30", "8"]
    with pytest.raises(InvalidError, match="no person in a row 50"):
        read(saved, skip=["5", "50"])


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
        ("Matrícula\n7001\n7002", "no header says"),
        ("name,id\nAna,#N/A", "Row 2: The spreadsheet has turned a cell into #N/A"),
        ("name;id;grupo\nAna;1;#¡REF!", "Row 2: The spreadsheet has turned"),
        ("name;id\nAna;1,23E+11", "Row 2: The spreadsheet has turned"),
        (workbook([HEADER, ["Ana", "1", date(2030, 2, 1)]]), "Row 2 of .* has turned"),
        ("name,id\n" + "x" * 101 + ",1", "Row 2: .* 1 to 100 characters"),
        ("name,id\nAna,1\n\nPrinted on Monday", "Row 4: .* stands apart"),
        ("Curso 2030\n\nAna\nBo", "Row 1: .* stands apart"),
        ('name,id\n"Ana,1\nBo,2\n', "Row 2: .*never closes"),
        ('name,id\n"Ana,1\n"Bo",2\n', "Row 2: .*never closes"),
        ("name,id,ID\nAna,1,2", "Two columns are headed ID"),
        ("name,id\n", "holds nobody"),
        ("name,id,role\nAna,1,Guest", "(?s)Row 2: Their role is Guest.*--keep 2"),
        ("name,id,estado\nAna,1,Pendiente", "Row 2: Their status is Pendiente"),
        ("name,id\nAna\uffff,1", "Row 2: .*cannot hold"),
        ("Nombre;Cognoms;NIA\nPau;Roig;1\nPau;Vila;2", "Pau is in several rows.*Cognoms"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "not a .csv or .xlsx"),
        (SAVED["xlsx"][:-200], "damaged"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "bytes",
)
def test_what_is_ambiguous_is_refused_by_row(saved, said):
    with pytest.raises(InvalidError, match=said):
        read(saved)


@pytest.mark.parametrize("written", ["n/a", "N/D", "NaN", "NULL", "--"])
def test_a_word_for_no_value_is_nobodys_id(written):
    saved = f"name,id\nAna Peña,{written}\nNan,{written}"
    assert read(saved) == [("Ana Peña", None, None), ("Nan", None, None)]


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


def test_a_longer_form_of_a_name_is_the_same_person(store):
    imported("name,id,group\nAna Peña,1,A")
    (note,) = imported("name,id,group\nAna María Peña,1,B").notes
    assert word(note) == "Row 2: Ana Peña is now named Ana María Peña."


def test_a_curly_apostrophe_makes_no_second_person(store):
    participant("Íñigo O'Neill")
    assert imported("name,id\nÍñigo O\u2019Neill,012").people == []


def test_groups_that_only_sheets_or_first_rows_show_are_said_to_be_missing():
    (note,) = understood(workbook([["name"], ["Ana"]], [["name"], ["Bo"]])).notes
    assert "not read as groups" in word(note)
    (note,) = understood(b"group,name\nA,Ana\n,Bo\n,Cy\nB,Di").notes
    assert "Rows with no group: 2 (Row 3 " in word(note)


def test_a_thousand_people_get_in(store):
    rows = [(f"Person {number % 900}", f"{number:05}", "AB"[number % 2]) for number in range(1000)]
    saved = workbook([HEADER, *rows])
    assert len({person.name for person in imported(saved).people}) == 1000
    assert imported(saved).unchanged == 1000


@pytest.mark.parametrize(
    ("title", "stays", "goes"),
    [
        ("Estado de la matrícula", "", "Baja por traslado"),
        ("Estado", "Matriculada", "Anulada"),
        ("Status", "Active", "Inactive"),
        ("Roles", "Student", "Non-editing teacher"),
        ("Rol", "Estudiante", "Profesora"),
    ],
)
def test_the_withdrawn_and_the_staff_are_named_as_left_out(store, title, stays, goes):
    done = imported(f"Nombre;{title};NIA\nAna Peña;{stays};1\nBo Ruiz;{goes};2")
    assert enrolled(store) == [("Ana Peña", "1", [])] and done.left_out == ["Bo Ruiz"]
    assert "Row 3: Bo Ruiz is left out" in word(done.notes[0]) and goes in word(done.notes[0])


NAMES = "Ibáñez José María Ramón Raúl Muñoz Álvaro Óscar Iñaki Ángel Sáez Díaz Güell Úrsula"


@pytest.mark.parametrize("name", NAMES.split())
def test_a_name_from_an_old_mac_or_dos_is_right_or_refused(name):
    saved = f"name,id\n{name} Paz,1\n"
    assert read(saved.encode("cp1252")) == [(f"{name} Paz", "1", None)]
    for encoding in ("mac_roman", "cp850"):
        with pytest.raises(InvalidError, match="CSV UTF-8"):
            read(saved.encode(encoding))


def test_emails_teams_and_several_groups_are_read(store):
    saved = """Nombre,NIA,Correo,Grupos,Pareja
        Ana Peña,1,ana@example.org,"Lab 2, Tarde",Oros
        Bo Ruiz,2,none,lab 2,OROS
        Bo Ruiz,2,,Coro,"""
    assert [(p.groups, p.email, p.team) for p in imported(saved).people] == [
        (["Lab 2", "Tarde"], "ana@example.org", "Oros"),
        (["Lab 2", "Coro"], None, "Oros"),
    ]
    again = imported("name,email\nAna María Peña,ANA@example.org")
    assert [p.id for p in again.updated] == ["1"] and [p.id for p in again.missing] == ["2"]


@pytest.mark.parametrize(
    ("saved", "column"),
    [
        ("Liste\nNachname;Vorname;Nr\nPeña;Ana;007", ["name=vorname", "surname=Nachname", "id=Nr"]),
        ("Nachname;Vorname;ID\nPeña;Ana;007", ["name=Vorname", "name=Nachname"]),
        ("Quién,Apellidos,ID,Grupo\nAna Peña,Peña,007,A", ["name=Quién", "group="]),
        ("Ana Peña;007", ["name=#1", "id=#2"]),
        ("007,Ana Peña", ["name=#2", "id=#1"]),
        ("name,id,ID\nAna Peña,1,007", ["id=#3"]),
    ],
)
def test_the_organiser_says_which_column_is_which(saved, column):
    assert read(saved, column=column) == [("Ana Peña", "007", None)]


@pytest.mark.parametrize(
    ("column", "said"),
    [("id=Code", "no column Code. Its columns are: name, id, group"), ("age=id", "KIND=TITLE")],
)
def test_a_column_that_is_not_there_is_refused(column, said):
    with pytest.raises(InvalidError, match=said):
        read(CLEAN, column=[column])


def test_a_preview_stores_nothing_and_says_what_the_import_then_does(store):
    imported("name,id,group\nAna Peña,007,C\nCy Paz,9,C")
    before, saved = enrolled(store), "name,id,group,age\nAna Peña,007,A,\nBo,8,A,15\nTotal: 2"
    found = preview_class(ORGANISER, saved.encode(), ImportChoices())
    assert enrolled(store) == before
    assert [column.kind for column in found.columns] == ["name", "id", "group", None]
    assert [row.outcome for row in found.rows] == ["changed", "added", "left_out"]
    assert [person.name for person in found.missing] == ["Cy Paz"]
    assert imported(saved).rows == found.rows


def test_a_second_class_that_is_numbered_alike_is_asked_about(store):
    imported("name,id\nAna Peña,1\nBo Ruiz,2")
    first, second = enrolled(store), "name,id\nCy Paz,1\nDi Sol,2\nEva Luz,3"
    with pytest.raises(InvalidError, match=r"(?s)Row 2: The id 1 is that of Ana Peña.*--new 2"):
        imported(second)
    assert enrolled(store) == first
    imported(second, new=["all"])
    both = [*first, ("Cy Paz", None, []), ("Di Sol", None, []), ("Eva Luz", "3", [])]
    assert enrolled(store) == both
    assert imported(second, new=["all"]).unchanged == 3
    imported("name,id\nAnna Penya,1", same=["2"])
    assert enrolled(store) == [("Anna Penya", "1", []), *both[1:]]


@pytest.mark.parametrize(
    ("answer", "after"),
    [
        ("same", [("Luis Gil", None, ["D"])]),
        ("new", [("Luis Gil", None, ["C"]), ("Luis Gil (2)", None, ["D"])]),
    ],
)
def test_a_namesake_in_another_group_is_asked_about_once(store, answer, after):
    imported("name,group\nLuis Gil,C")
    with pytest.raises(InvalidError, match=r"Luis Gil \(C\) is enrolled already"):
        imported("name,group\nLuis Gil,D")
    imported("name,group\nLuis Gil,D", **{answer: ["2"]})
    assert enrolled(store) == after
    assert imported("name,group\nLuis Gil,D").unchanged == 1


def test_empty_rows_that_are_only_styled_do_not_count_toward_the_limit_on_rows():
    saved = workbook([HEADER, *CLASS])
    assert read(styled_to(40_000, saved)) == CLASS
    with pytest.raises(TooLargeError, match="over 30,000 rows in use"):
        read(styled_to(40_000, saved, '<row r="{0}"><c r="A{0}"><f>""</f></c></row>'))


def test_a_merged_cell_gives_its_group_or_team_to_each_of_its_rows():
    rows = [["A", "Ana", "Oros"], [None, "Bo", None], [None, "Cy", None], [None, "Di", None]]
    book = load_workbook(io.BytesIO(workbook([["Grupo", "Nombre", "Pareja"], *rows])))
    book.worksheets[1].merge_cells("A2:A4"), book.worksheets[1].merge_cells("C2:C3")
    book.save(file := io.BytesIO())
    found = [(person.group, person.team) for person in people_in(file.getvalue())]
    assert found == [("A", "Oros"), ("A", "Oros"), ("A", None), (None, None)]
