import unicodedata

import pytest

from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.roster import RosterSource, read_roster
from turnhall.hall.accounts.roster_remarks import BadRoster

HEADER = "username,firstname,lastname,pseudonym"
CLEAN = f"{HEADER}\nzofia,Zofia,Żółć,Red Fox\njoão,João,Silva,\n"
PEOPLE = [("zofia", "Zofia", "Żółć", "Red Fox"), ("joão", "João", "Silva", "")]


def parse_roster(text):
    """The rows, or the refusal that an import would give."""
    roster = read_roster(RosterSource(text))
    if roster.faults:
        raise BadRoster(roster.faults)
    return roster.rows


def people(text):
    return [(row.username, row.firstname, row.lastname, row.pseudonym) for row in parse_roster(text)]


def refusal(text):
    with pytest.raises(Refused) as caught:
        parse_roster(text)
    assert caught.value.code == Code.BAD_MESSAGE
    return caught.value.message


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(",\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Name;Bots, spring term\n\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace(",", " , ").replace("Red Fox", "\u200bRed\u00a0 Fox"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("zofia,Zofia", '"zofia" , "Zofia"'),
        CLEAN.replace("joão", f"{HEADER}\njoão"),
        f"```\n{CLEAN}```\n",
        'No.,Last,Notes,Nick,First,Login\n1,Żółć,"a,\nb",Red Fox,Zofia,zofia\n2,Silva,,,João,joão',
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(text):
    assert people(text) == PEOPLE


@pytest.mark.parametrize(
    "header",
    [
        "User Name,FIRST_NAME,Last-name,Nickname (optional)",
        "Nazwa użytkownika,Imię,Nazwisko,Pseudonim",
        "nazwa uzytkownika,imie,nazwisko,nick",
        "Usuário,Nome,Sobrenome,Apelido",
        "Utilizador,Nome,Apelido,Alcunha",
        "Benutzername,Vorname,Name,Spitzname",
        "用户名,名,姓,昵称",
    ],
)
def test_headings_have_many_spellings(header):
    assert people(CLEAN.replace(HEADER, header)) == PEOPLE


@pytest.mark.parametrize(
    ("text", "person"),
    [
        ("Name\nAda Byron", ("Ada Byron", "", "", "")),
        ('Name\n"Byron, Ada"', ("Byron, Ada", "", "", "")),
        ("学号,姓名\n17,张伟", ("17", "张伟", "", "")),
        ("Surname;First name\nByron;Ada", ("Ada Byron", "Ada", "Byron", "")),
        ("login,full name\nada,Ada Byron", ("ada", "Ada Byron", "", "")),
        ("username,pseudonym\nada,Ada", ("ada", "", "", "Ada")),
        ("姓名\n王", ("王", "", "", "")),
        ("username\n=1+1", ("=1+1", "", "", "")),
    ],
)
def test_any_one_kind_of_name_is_enough(text, person):
    assert people(text) == [person]


def test_lines_are_counted_as_an_editor_does():
    text = 'Class list\n\nusername,notes\nada,"two\nlines"\n\nbo\n'
    assert [(row.line, row.username) for row in parse_roster(text)] == [(4, "ada"), (7, "bo")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: there is no header"),
        ("\nada,Ada,Byron\n", "line 2: there is no header"),
        (HEADER, "line 1: nobody is listed"),
        ("pseudonym\nFox", "line 1: the header needs a username"),
        ("username,login\nada,ab1", "line 1: both 'username' and 'login'"),
        ("Nome,Apelido\nAna,Silva", "line 1: 'apelido' can mean"),
        (CLEAN + "ZOFIA,,,", "line 4: 'ZOFIA' is already a username or pseudonym on line 2"),
        (CLEAN + "red fox,,,", "line 4: 'red fox' is already"),
        (CLEAN + "ada,,,JOA\u0303O", "line 4: 'JOÃO' is already a username or pseudonym on line 3"),
        (CLEAN + "ａｄａ\nada", "line 5: 'ada' is already"),
        (CLEAN + ",Ada,Byron,", "line 4: the cell under 'username' is empty"),
        (CLEAN + "\u3164\u3164", "must not contain the invisible character U+3164"),
        (CLEAN + "Total: 2,,,", "line 4: 'Total: 2' looks like a sum"),
        ("name\n" + "a" * 101, "must have from 1 up to 100"),
        (CLEAN + "a\x1bb", "line 4: the username 'a\\x1bb' must not contain the control character U+001B"),
        (CLEAN + "ada,Ada,Byron, Lady,Owl", "line 4: there are more cells than headings"),
        ('username,notes\nada,"oops\nbo,\n', "line 2: a quotation mark is never closed"),
        pytest.param("username\n" + "a" * 200_000, "line 2: a row has at most", id="huge"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    assert message in refusal(text)


def test_the_first_few_faults_are_all_named():
    lines = refusal("username\n" + "ada\n" * 9).splitlines()
    assert [line.partition(":")[0] for line in lines] == [*(f"line {n}" for n in range(3, 8)), "and 3 more"]
