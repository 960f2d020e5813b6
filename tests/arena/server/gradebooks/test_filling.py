"""A gradebook gets one column of marks, and keeps every other byte."""

import io
from types import SimpleNamespace

import pytest
from openpyxl import Workbook, load_workbook

from arena.i18n import word
from arena.server.gradebooks.filling import fill
from referee.messages import MessageError


def person(name, id, email, mark):
    return SimpleNamespace(name=name, id=id, email=email, mark=mark)


PEOPLE = [
    person("Ana Peña", "0042", "ana@example.org", 7.5),
    person("Bo", None, "Bo@example.org", 0),
    person("Cy", "C3", None, None),
    person("Di", "D4", None, 9),
]
# Each has {a} and {b} where Ana's and Bo's marks go.
MOODLE = (
    'Nombre,Apellido(s),"Número de ID","Dirección de correo","Tarea:Otra (Real)",'
    '"Tarea: P1 (Real)","Tarea: P1 (Comentarios)","Última descarga de este curso"\n'
    'Ana,Peña,0042,otra@example.org,8.00,{a},"Bien, ""muy""\nbien",1790000000\n'
    "Bo,Gil,,bo@example.org,-,{b},,1790000000\n"
    "Cy,Paz,C3,cy@example.org,-,-,,1790000000\n"
    "Eva,Ríos,E5,eva@example.org,3.25,4.00,,1790000000\n"
)
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,P1 (41),P10 (42),Current Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,10.00,10.00,(read only)\r\n"
    '"Peña, Ana",501,0042,apena,A,{a},,\r\n'
    '"Gil, Bo",502,,bo@example.org,A,{b},,\r\n'
    '"Paz, Cy",503,C3,cpaz,A,,,\r\n'
    '"Ríos, Eva",42,E5,erios,A,4.00,,40.00\r\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,Email,P1 Points Grade <Numeric MaxPoints:10 Weight:5>,"
    "P1 Weighted Grade,End-of-Line Indicator\r\n"
    "#0042,Peña,Ana,,{a},,#\r\n#,Gil,Bo,BO@example.org,{b},,#\r\n#C3,Paz,Cy,,,,#\r\n#E5,Ríos,Eva,,4,2,#"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("text", [MOODLE, CANVAS, BRIGHTSPACE], ids=["moodle", "canvas", "d2l"])
def test_only_the_marks_change_and_whoever_is_left_out_is_named(text, encoding):
    done = fill(text.format(a="", b="1").encode(encoding), "p1", PEOPLE, 10)
    assert done.file == text.format(a="7.50", b="0.00").encode(encoding)
    assert (done.filled, done.waiting, done.replaced, done.warning) == (2, ["Cy"], ["Bo"], None)
    assert done.old_marks == {"Bo": 1}
    assert done.remarks()[-1].arguments == {"names": "Bo (1)"}
    assert done.not_in_gradebook == ["Di"]
    [stranger] = done.not_in_arena
    assert "Ríos" in stranger and "(E5)" in stranger


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("id;P1;P2\n0042;-;6,5\n", "id;P1;P2\n0042;7,50;6,5\n"),
        ("id;P1;P2\n0042;-;6.5\n", "id;P1;P2\n0042;7.50;6.5\n"),
        ("id;Tarea:P1 (Real)\n0042;\n", "id;Tarea:P1 (Real)\n0042;7,50\n"),
        ("id;P1\n0042;\n", "id;P1\n0042;7,50\n"),
        ('id,P1,P2\n0042,,"6,5"\n', 'id,P1,P2\n0042,"7,50","6,5"\n'),
        ('"id"\t"P1"\r"0042"\t""\r', '"id"\t"P1"\r"0042"\t"7.50"\r'),
        ("id:P1\n0042:-", "id:P1\n0042:7.50"),
        ("id,P0,P1\n\n0042\n\x1a", "id,P0,P1\n\n0042,,7.50\n\x1a"),
        ("sep=;\nNotas\n\nid;P1\n42;1.0\n", "sep=;\nNotas\n\nid;P1\n42;7.50\n"),
        ('\ufeff"a,b",id,P1\n,0042,', '\ufeff"a,b",id,P1\n,0042,7.50'),
        ("id,P1\n0042,EX\n", "id,P1\n0042,EX\n"),
    ],
)
def test_the_separator_the_quotes_and_the_decimal_mark_stay(given, wanted):
    assert fill(given.encode(), "P1", PEOPLE, 10).file.decode() == wanted


@pytest.mark.parametrize(
    ("given", "title", "said"),
    [
        (CANVAS, "P3", "no column P3"),
        (CANVAS, "P1 (43)", "P1 (41), P10 (42)"),
        (CANVAS, "Current Score", "Current Score is not one of marks"),
        (CANVAS, "SIS User ID", "SIS User ID is not one of marks"),
        (BRIGHTSPACE, "P1 Weighted Grade", "is not one of marks"),
        (MOODLE, "Última descarga de este curso", "is not one of marks"),
        ("id,P1 (1),P1 (2)\n0042,,", "P1", "P1 (1), P1 (2)"),
        ("id,P1\n0042,75.00 %", "P1", "Row 2 has 75.00 %"),
        ("name,P1\nAna Peña,", "P1", "no column of ids"),
        ("", "P1", "no column of ids"),
        ("id,P1\n7,", "P1", "No row"),
        ("id,email,P1\n0042,bo@example.org,", "P1", "Ana Peña, Bo"),
        ("id,email,P1\n1,bo@example.org,\n2,bo@example.org,", "P1", "Bo matches two rows"),
        ("id,name,P1\nD4,Di,\n0042,Peña, Ana,", "P1", "Row 3 of the gradebook"),
        ('id,name,P1\n0042,"Ana,\nD4,Di,', "P1", "never closes"),
        ("%PDF-1.4", "P1", "not a .csv or .xlsx"),
        ("PK\x03\x04 cut short", "P1", "damaged"),
        pytest.param("id,P1\n" + "1,\n" * 10_001, "P1", "10,000 rows", id="long"),
    ],
)
def test_what_cannot_be_understood_is_refused_by_name(given, title, said):
    with pytest.raises(MessageError) as refusal:
        fill(given.format(a="", b="").encode(), title, PEOPLE, 10)
    assert said in word(refusal.value.message, "en")


@pytest.mark.parametrize("text", [CANVAS, BRIGHTSPACE], ids=["canvas", "d2l"])
def test_a_column_on_another_scale_is_remarked(text):
    done = fill(text.format(a="", b="").encode(), "P1", PEOPLE, 100)
    assert "out of 10, but the marks go up to 100" in word(done.remarks()[0], "en")


def test_a_workbook_gets_numbers_and_keeps_its_other_cells_and_sheets():
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Grades")
    for row in (["ID number", "P1 (Real)", "Twice"], [], ["0042", "-", "=2*B3"], ["E5", 4, None]):
        sheet.append(row)
    sheet["B3"].number_format = "0.0"
    book.save(content := io.BytesIO())
    done = load_workbook(io.BytesIO(fill(content.getvalue(), "P1", PEOPLE, 10).file))
    assert list(done["Grades"].values)[2:] == [("0042", 7.5, "=2*B3"), ("E5", 4, None)]
    assert done["Grades"]["B3"].number_format == "0.0" and done["Sheet"]["A1"].value == "Notes"
