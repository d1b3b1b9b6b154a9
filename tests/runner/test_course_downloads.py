"""Packing a hand-in, and splitting a course site's download of all of them."""

import io
import os
import zipfile

import pytest

from turnhall import limits
from turnhall.runner.course_downloads import split_download
from turnhall.runner.errors import BotNotLoaded
from turnhall.runner.packing import pack, pack_files


def zipped(*names):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, "text")
    return packed.getvalue()


def names_in(code):
    return zipfile.ZipFile(io.BytesIO(code)).namelist()


def split(*names):
    return [(each.names, each.numbers, names_in(each.code)) for each in split_download(zipped(*names))]


@pytest.mark.parametrize("joint", ["_/", "/", "_"])
@pytest.mark.parametrize("around", ["", "AI-Bots-17/"])
def test_moodle(joint, around):
    files = [f"Student One_12345_assignsubmission_file{joint}{name}" for name in ("bot.py", "my_book.txt")]
    files += [f"Team 1-Student Two_7_assignsubmission_file{joint}bot.py", "grades.csv"]
    files += [f"Student Three_8_assignsubmission_onlinetext{joint}onlinetext.html"]
    assert split(*(around + name for name in files), "__MACOSX/._x") == [
        (["Student One"], ["12345"], ["bot.py", "my_book.txt"]),
        (["Team 1-Student Two", "Student Two"], ["7"], ["bot.py"]),
    ]


def test_canvas():
    files = ["onestudent_LATE_501_9876_bot-1.py", "onestudent_LATE_501_9877_my_2_3_helper-2.py"]
    files += ["team2_502_9878_bot.py", "threestudent_503_text.html"]
    assert split(*files) == [
        (["onestudent"], ["501"], ["bot.py", "my_2_3_helper.py"]),
        (["team2"], ["502"], ["bot.py"]),
    ]
    assert [each.late for each in split_download(zipped(*files))] == [True, False]


def test_a_hand_in_that_was_added_by_hand_is_not_lost():
    assert [names for names, _, _ in split("onestudent_501_9876_bot.py", "s2.py")] == [["onestudent"], ["s2"]]


def test_a_name_in_utf_8_that_is_not_marked_so_is_read_rightly():
    archive = zipped("XXnestudent_501_9876_bot.py").replace(b"XX", "ö".encode())
    assert split_download(archive)[0].names == ["önestudent"]


def test_a_folder_or_file_for_each_username():
    assert split("all/s1/src/bot.py", "all/s.two.py", "all/1003/bot.py") == [
        (["1003"], ["1003"], ["bot.py"]),
        (["s.two"], [], ["s.two.py"]),
        (["s1"], [], ["src/bot.py"]),
    ]
    assert split("all/s1/bot.py", "all/s1/helper.py") == [(["s1"], [], ["bot.py", "helper.py"])]
    assert [each.code for each in split_download(zipped("s1.zip", "s2/mine.zip"))] == [b"text"] * 2


@pytest.mark.parametrize(
    ("archive", "words"),
    [
        (b"text", "cannot be read"),
        (zipped("empty/"), "holds no hand-in"),
        (zipped("../s1.py"), "outside its folder"),
        (zipped(*(f"s{number}.py" for number in range(300))), "unpacks to more than"),
    ],
    ids=["damaged", "empty", "unsafe", "large"],
)
def test_a_bad_download_is_refused(archive, words, monkeypatch):
    monkeypatch.setattr(limits, "HAND_IN_BYTES", 1000)
    with pytest.raises(BotNotLoaded, match=words):
        split_download(archive)


def test_the_same_files_give_the_same_zip_without_litter(classroom):
    files = {"data/book.txt": b"e4", "bot.py": b"pass"}
    litter = {".git/HEAD": b"", "__pycache__/bot.pyc": b"", "env/pyvenv.cfg": b"", "env/lib/big.py": b""}
    classroom.write({f"mine/{name}": data for name, data in (files | litter).items()})
    (mine := classroom.folder / "mine").joinpath("loop").symlink_to(mine)
    os.utime(mine / "bot.py", (0, 0))
    assert pack(mine) == pack_files(files) == pack_files(litter | files)
    assert names_in(pack(mine)) == ["bot.py", "data/book.txt"]
    assert names_in(pack(mine / "bot.py")) == ["bot.py"]
    classroom.write({"Mine.ZIP": b"as it is"})
    assert pack(classroom.folder / "Mine.ZIP") == b"as it is"
    with pytest.raises(BotNotLoaded, match="is not a file or a folder"):
        pack(mine / "gone")
    with pytest.raises(BotNotLoaded, match="no file to hand in"):
        pack_files(litter)
