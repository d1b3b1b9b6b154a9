"""The site's files: their types, and the copies that browsers keep."""

import os

import pytest

from tests.support.raw import Raw, head

WRONG_TYPES = """
import mimetypes
for suffix in (".js", ".css", ".svg", ".json"):
    mimetypes.add_type("text/plain", suffix)
"""
SCRIPT = "/boards/memory/board.js"


def test_types_do_not_depend_on_the_machine(start_server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WRONG_TYPES)
    server = start_server(PYTHONPATH=str(tmp_path))
    for path, kind in {
        "/static/lib/link.js": "text/javascript",
        SCRIPT: "text/javascript",
        "/boards/memory/board.css": "text/css",
        "/boards/memory/icon.svg": "image/svg+xml",
        "/boards/memory/words/en.json": "application/json",
    }.items():
        assert server.get(path).headers["content-type"].partition(";")[0] == kind


@pytest.mark.parametrize("held", ["{}", "W/{}", '"old", {}', "*"])
def test_a_copy_that_is_still_right_is_not_sent_again(server, held):
    link = Raw(server)
    assert link.get(SCRIPT) == 200
    tag, script = link.headers["etag"], link.body
    assert link.get(SCRIPT, If_None_Match=held.format(tag)) == 304
    assert (link.headers["etag"], link.headers["cache-control"]) == (tag, "no-cache")
    assert link.get(SCRIPT, If_None_Match='"old"') == 200
    assert link.body == script
    assert link.get("/static/none.js", If_None_Match=held.format(tag)) == 404


def test_head_has_no_body(server):
    size = len(server.get(SCRIPT).content)
    answer = Raw(server).send(head(SCRIPT, "HEAD", Connection="close")).rest()
    assert b"content-length: %d\r\n" % size in answer
    assert answer.endswith(b"\r\n\r\n")


@pytest.mark.parametrize("name", ["", "lib", "../pages.py", "lib/../../pages.py", "%2e%2e%2fpages.py"])
def test_only_the_files_in_the_folder_are_served(server, name):
    assert Raw(server).get(f"/static/{name}") == 404


def test_a_changed_file_is_sent_even_with_its_old_size_and_date(start_server, make_game):
    folder, variables = make_game("dice")
    (board := folder / "turnhall_dice" / "board").mkdir(exist_ok=True)
    (script := board / "board.js").write_text("// one")
    os.utime(script, (1, 1))
    assert (link := Raw(start_server(**variables))).get("/boards/dice/board.js") == 200
    script.write_text("// two")
    os.utime(script, (1, 1))
    assert link.get("/boards/dice/board.js", If_None_Match=link.headers["etag"]) == 200
    assert link.body == b"// two"
