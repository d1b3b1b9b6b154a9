"""Small exports with the headings and extra rows of each grade book, for Student One and Student Two."""

import csv
import io

import openpyxl

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Login (7),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"One, Student",501,0071,s501,CS 1,9.00,90
"Two, Student",502,0072,s502,CS 1,,
"Student, Test",599,,0123456789abcdef0123456789abcdef01234567,CS 1,,
"""
MOODLE = """\
"First name","Last name","ID number",Institution,Department,"Email address","Course total (Real)"
Student,One,0071,,,student.one@students.department.example.org,-
Student,Two,,,,two@example.org,56.00
"""
CLASSROOM = """\
Last Name,First Name,Email Address,Essay,Essay
Date,,,1 Sep 2026,8 Sep 2026
Points,,,100,10
One,Student,one@example.org,88,
Two,Student,two@example.org,,7
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Email,Q Points Grade <Numeric MaxPoints:9>,End-of-Line Indicator
#0071,#b1,One,Student,one@example.org,9,#
#0072,#b2,Two,Student,two@example.org,,#
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t"Q [Total Pts: 10] |41"
"One"\t"Student"\t"k1"\t""\t"2026-09-01 10:00:00"\t"Yes"\t"9"
"Teacher_PreviewUser"\t"The"\t"teacher_previewuser"\t""\t""\t"Yes"\t""
"Two"\t"Student"\t"k2"\t""\t""\t"Yes"\t""
"""


def cells_of(text):
    return list(csv.reader(io.StringIO(text), delimiter="\t" if "\t" in text else ","))


def workbook(adjust=lambda sheet: None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        adjust(sheet)
    book.save(saved)
    return saved.getvalue()
