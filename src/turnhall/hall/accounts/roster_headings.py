"""Which row of a table is the header, and which column holds what."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal

from turnhall.hall.accounts.roster_file import Record
from turnhall.hall.accounts.roster_remarks import fault

Field = Literal["username", "firstname", "lastname", "name", "pseudonym", "group"]
Chosen = Mapping[Field, str]
"""The headings that the user has named. An empty one means that no column holds the field."""

ID_KINDS = ("username", "login", "email", "number", "id")
"""The columns that can give a username, the best first."""

_SPELLINGS = {
    "username": "username, user, login, login name, account, account name, nazwa użytkownika, użytkownik, "
    "usuário, nome de usuário, nome do usuário, utilizador, nome de utilizador, Benutzername, Benutzer, "
    "Nutzername, Anmeldename, 用户名, 用戶名, 账号, 帐号, 帳號, 登录名",
    "login": "SIS Login ID, login ID, NetID",
    "email": "email, email address, mail, student email, E-Mail-Adresse, adres e-mail, endereço de e-mail, "
    "电子邮件, 电子邮件地址, 电子邮箱, 邮箱, 電子郵件",
    "number": "ID number, student ID, student number, student no, SIS User ID, OrgDefinedId, matriculation "
    "number, Matrikelnummer, ID-Nummer, numer ID, numer indeksu, nr indeksu, numer albumu, nr albumu, "
    "matrícula, número de identificação, número de aluno, 学号, 學號",
    "id": "ID, user ID",
    "firstname": "first name, first, given name, given names, forename, imię, imiona, primeiro nome, "
    "nome próprio, prenome, Vorname, 名",
    "lastname": "last name, last, surname, family name, nazwisko, sobrenome, último nome, Nachname, "
    "Familienname, 姓, 姓氏",
    "pseudonym": "pseudonym, nickname, nick, alias, public name, pseudonim, ksywka, pseudónimo, alcunha, "
    "Spitzname, 昵称, 暱稱, 化名, 别名",
    "name": "name, full name, student, student name, participant, player, imię i nazwisko, nazwisko i imię, "
    "nazwa, nome, nome completo, aluno, vollständiger Name, Teilnehmer, 姓名, 名字",
    "apelido": "apelido",
    "team": "team, team name, zespół, drużyna, equipe, equipa, 队伍, 团队",
    "group": "group, groups, group name, Gruppe, Gruppen, grupa, grupy, grupo, grupos, 小组, 分组",
    "secret": "token, password, Passwort, Kennwort, hasło, senha, palavra-passe, 密码",
    "line_end": "End-of-Line Indicator",
}
# Canvas and Moodle end a grade's heading so, and an assignment may well be called Login or Team.
_GRADE_ITEM = re.compile(r" \((\d+|Real|Percentage|Letter)\)$")
_OF_A_PERSON = {*ID_KINDS, "firstname", "lastname", "pseudonym", "name", "apelido"}


def bare(text: str) -> str:
    """Returns the text without case, accents, spaces, punctuation or a remark in brackets."""
    plain = re.sub(r"\(.*?\)", "", unicodedata.normalize("NFKD", text[:100]))
    return "".join(filter(str.isalnum, plain.casefold()))


_KINDS = {bare(heading): kind for kind, listed in _SPELLINGS.items() for heading in listed.split(",")}


def kind_of(heading: str) -> str | None:
    return None if _GRADE_ITEM.search(heading) else _KINDS.get(bare(heading))


def is_canvas(headings: Sequence[str]) -> bool:
    plain = set(map(bare, headings))
    return {"id", "section"} <= plain and ("student" in plain or "LastName" in headings)


def find_header(records: Sequence[Record], chosen: Chosen) -> tuple[tuple[int, int, int], int] | None:
    """How well the row fits that names most columns, and where it is. A title may be above it."""
    named = {heading.casefold() for heading in chosen.values() if heading}
    fits = [
        (
            len(named.intersection(map(str.casefold, cells))),
            len(_OF_A_PERSON.intersection(map(kind_of, cells))),
        )
        for _, cells in records
    ]
    if not any(best := max(fits, default=(0, 0))):
        return None
    at = fits.index(best)
    return (*best, len(records[at][1])), at


def distinct(header: Sequence[str]) -> list[str]:
    """Every column gets a heading of its own, so that none is lost."""
    headings: dict[str, None] = {}
    for number, given in enumerate(header, 1):
        heading = given or f"column {number}"
        while heading in headings:
            heading = f"{heading} [{number}]"
        headings[heading] = None
    return list(headings)


def find_columns(table: Sequence[Record], chosen: Chosen) -> dict[Field, int]:
    """Returns the column in which each field is. `table` begins with its header."""
    (line, header), *records = table
    headings = distinct(header)
    columns = {field: _named(line, headings, heading) for field, heading in chosen.items() if heading}
    kinds = [None if at in columns.values() else kind_of(heading) for at, heading in enumerate(header)]
    kinds = _resolve_names(line, kinds, chosen)
    # An export has its columns of ids even where the school fills none of them in.
    filled = {at for _, cells in records for at, cell in enumerate(cells) if cell}
    usable = [kind for at, kind in enumerate(kinds) if at in filled or kind == "username"]
    wanted: dict[Field, str | None] = {
        "username": next((kind for kind in ID_KINDS if kind in usable), None),
        "firstname": "firstname",
        "lastname": "lastname",
        "name": "name",
        "pseudonym": "pseudonym",
        "group": "team" if "team" in kinds else "group",
    }
    for field, kind in wanted.items():
        found = [at for at, other in enumerate(kinds) if kind and other == kind and field not in chosen]
        if len(found) > 1:
            raise fault("which_column", line, name=headings[found[0]], other=headings[found[1]], field=field)
        if found:
            columns[field] = found[0]
    if columns.keys() <= {"pseudonym", "group"}:
        raise fault("no_identity", line)
    return columns


def _named(line: int, headings: Sequence[str], wanted: str) -> int:
    if wanted in headings:
        return headings.index(wanted)
    alike = [at for at, heading in enumerate(headings) if heading.casefold() == wanted.casefold()]
    if len(alike) != 1:
        raise fault("no_such_column", line, name=wanted, names=", ".join(map(repr, headings)))
    return alike[0]


def _resolve_names(line: int, kinds: Sequence[str | None], chosen: Chosen) -> list[str | None]:
    """Settle the headings whose meaning depends on their neighbours."""
    known = {*kinds, *chosen}
    if "apelido" in kinds and not known & {"lastname", "pseudonym"}:
        raise fault("apelido", line)
    meanings: dict[str | None, str] = {"apelido": "pseudonym" if "lastname" in known else "lastname"}
    # Beside one half of a name, "name" is the other: Vorname and Name, or Nome and Sobrenome.
    if len(missing := {"firstname", "lastname"} - {meanings.get(kind, kind) for kind in known}) == 1:
        meanings["name"] = missing.pop()
    return [meanings.get(kind, kind) for kind in kinds]
