"""From an organiser's export to the file that a grade book takes: its own ids first, and one grade.

Canvas and Brightspace refuse columns that they do not expect, and any of them would take the old grades
that were in the roster for new ones.
"""

from collections.abc import Mapping, Sequence

from turnhall.engine.errors import Code, Refused
from turnhall.hall.accounts.roster_headings import ID_KINDS, is_canvas, kind_of

_CANVAS = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)
"""Canvas finds these by their positions."""
_BRIGHTSPACE_GRADE = " Points Grade"


def upload_rows(export: Sequence[Mapping[str, str]], grade: str, item: str) -> list[dict[str, str]]:
    """The column `grade` goes under the heading `item`. Entrants who came from no roster are left out."""
    headings = [heading for heading in export[0] if heading] if export else []
    if grade not in headings:
        raise Refused(Code.BAD_MESSAGE, f"there is no column {grade!r}; the headings are {headings}")
    ids = [heading for heading in headings if kind_of(heading) in ID_KINDS]
    if len(ids) > 1 and "username" in ids:  # That one is Turnhall's own.
        ids.remove("username")
    if not ids:
        raise Refused(Code.BAD_MESSAGE, "the file has no usernames or ids; export it as an organiser")
    kept = [heading for heading in _CANVAS if heading in headings] if is_canvas(headings) else ids
    ends = {heading: "#" for heading in headings if kind_of(heading) == "line_end"}
    if ends and _BRIGHTSPACE_GRADE not in item:
        item += _BRIGHTSPACE_GRADE
    if item in kept:
        raise Refused(Code.BAD_MESSAGE, f"{item!r} is the heading of the students' ids, and not of a grade")
    rows = [row for row in export if any(row[heading] for heading in ids)]
    if len({tuple(row[heading] for heading in ids) for row in rows}) < len(rows):
        raise Refused(Code.BAD_MESSAGE, "somebody has several rows; export the standings, not the matches")
    return [{**{heading: row[heading] for heading in kept}, item: row[grade], **ends} for row in rows]
