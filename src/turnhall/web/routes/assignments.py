"""HTTP for assignments and their hand-ins. All of it needs the token of an organiser or of a student."""

from litestar import Response, Router, delete, get, post

from turnhall import limits
from turnhall.contest.final_terms import FinalTerms
from turnhall.engine.errors import Code, Refused
from turnhall.hall.api.accounts import Account, check_organiser
from turnhall.hall.api.assignments import AssignmentsApi
from turnhall.hall.api.hand_ins import HandInsApi
from turnhall.protocol.assignments import (
    AssignmentBoard,
    AssignmentInfo,
    AssignmentTerms,
    ClassInfo,
    Deadline,
    HandInInfo,
    Imported,
    PlayedMatch,
    Upload,
)
from turnhall.web.access import AnyRequest
from turnhall.web.bodies import READS_OWN_BODY, large_body
from turnhall.web.routes.directory import Limit
from turnhall.web.routes.tournaments import ExportFormat, export_as

_UPLOAD = 'The body is `{"files": {PATH: BASE64}}`, with one zip or any files.'


@get("/assignments", summary="The assignments, the latest first")
async def list_assignments(assignments: AssignmentsApi, asker: Account) -> list[AssignmentInfo]:
    return await assignments.everything(asker)


@get("/classes", summary="The classes that rosters have made, for one of which each assignment is")
async def list_classes(assignments: AssignmentsApi, asker: Account) -> list[ClassInfo]:
    return await assignments.classes(asker)


@post("/assignments", summary="Create an assignment")
async def create_assignment(
    assignments: AssignmentsApi, asker: Account, data: AssignmentTerms
) -> AssignmentInfo:
    return await assignments.create(asker, data)


@get("/assignments/{assignment:str}", summary="An assignment, and where the asker or the class stands")
async def get_assignment(assignments: AssignmentsApi, asker: Account, assignment: str) -> AssignmentBoard:
    return await assignments.board(asker, assignment)


@delete("/assignments/{assignment:str}", summary="Delete it, with its code and its bots' output")
async def delete_assignment(assignments: AssignmentsApi, asker: Account, assignment: str) -> None:
    await assignments.delete(asker, assignment)


@post(
    "/assignments/{assignment:str}/deadline", summary="Move its deadline, or one student's", status_code=200
)
async def set_deadline(
    assignments: AssignmentsApi, asker: Account, assignment: str, data: Deadline
) -> AssignmentInfo:
    return await assignments.set_deadline(asker, assignment, data)


@post(
    "/assignments/{assignment:str}/final", summary="Freeze the versions and play the final", status_code=200
)
async def call_final(
    assignments: AssignmentsApi,
    asker: Account,
    assignment: str,
    data: FinalTerms | None = None,
    again: bool = False,
    reinstate: bool = False,
) -> AssignmentInfo:
    return await assignments.call_final(asker, assignment, data or FinalTerms(), again, reinstate)


@get("/assignments/{assignment:str}/grades", summary="Export one row for each student")
async def export_grades(
    assignments: AssignmentsApi, asker: Account, assignment: str, format: ExportFormat = "json"
) -> Response[bytes]:
    return export_as("grades", format)(await assignments.grades(asker, assignment), [])


@post(
    "/assignments/{assignment:str}/hand-ins",
    summary="Hand in a version; an organiser names the `student`",
    description=_UPLOAD,
    opt=READS_OWN_BODY,
)
async def hand_in(
    request: AnyRequest, hand_ins: HandInsApi, asker: Account, assignment: str, student: str | None = None
) -> HandInInfo:
    await hand_ins.check_may_hand_in(asker, assignment, student)
    return await hand_ins.hand_in(asker, assignment, student, await _upload(request, limits.UPLOAD_BYTES))


@post(
    "/assignments/{assignment:str}/import",
    summary="Import a class's hand-ins, as Moodle or Canvas delivers them",
    description=_UPLOAD,
    status_code=200,
    opt=READS_OWN_BODY,
)
async def import_hand_ins(
    request: AnyRequest, hand_ins: HandInsApi, asker: Account, assignment: str
) -> list[Imported]:
    check_organiser(asker)
    return await hand_ins.import_all(asker, assignment, await _upload(request, limits.IMPORT_BYTES))


async def _upload(request: AnyRequest, most: int) -> Upload:
    """Base64 takes four bytes for three."""
    why = f"an upload may be {most // 2**20} MiB at most, as a zip"
    too_large = Refused(Code.BAD_MESSAGE, why, "upload_too_large")
    return await large_body(request, Upload, most * 4 // 3 + limits.HTTP_BODY_BYTES, too_large)


@get(
    "/assignments/{assignment:str}/hand-ins",
    summary="The asker's or a `student`'s versions, the latest first",
)
async def list_hand_ins(
    hand_ins: HandInsApi, asker: Account, assignment: str, student: str | None = None
) -> list[HandInInfo]:
    return await hand_ins.versions(asker, assignment, student)


@get("/hand-ins/{hand_in:str}", summary="One version, and whether it works")
async def get_hand_in(hand_ins: HandInsApi, asker: Account, hand_in: str) -> HandInInfo:
    return await hand_ins.find(asker, hand_in)


@get("/hand-ins/{hand_in:str}/code", summary="Its code, as a zip")
async def get_code(hand_ins: HandInsApi, asker: Account, hand_in: str) -> Response[bytes]:
    headers = {"Content-Disposition": 'attachment; filename="hand-in.zip"'}
    return Response(await hand_ins.code(asker, hand_in), media_type="application/zip", headers=headers)


@get("/hand-ins/{hand_in:str}/matches", summary="Its matches, the latest first; `before` takes a match's id")
async def list_hand_in_matches(
    hand_ins: HandInsApi, asker: Account, hand_in: str, before: str | None = None, limit: Limit = 50
) -> list[PlayedMatch]:
    return await hand_ins.matches(asker, hand_in, before, limit)


@get("/hand-ins/{hand_in:str}/matches/{match:str}", summary="One of them, with what the bot printed")
async def get_hand_in_match(hand_ins: HandInsApi, asker: Account, hand_in: str, match: str) -> PlayedMatch:
    return await hand_ins.match(asker, hand_in, match)


router = Router(
    "/api",
    route_handlers=[
        *(list_assignments, create_assignment, get_assignment, delete_assignment, set_deadline),
        *(list_classes, call_final, export_grades, hand_in, import_hand_ins, list_hand_ins),
        *(get_hand_in, get_code, list_hand_in_matches, get_hand_in_match),
    ],
    tags=["assignments"],
    security=[{"bearer": []}],
)
