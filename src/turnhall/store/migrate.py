"""Brings a database up to this version's format. SQLite's `user_version` counts the migrations applied."""

import sqlite3
from importlib.resources import files

from turnhall.store.conversion import CONVERSIONS
from turnhall.store.interface import StoreError


def migrations(package: str = "turnhall.store") -> list[str]:
    scripts = (files(package) / "migrations").iterdir()
    return [script.read_text("utf-8") for script in sorted(scripts, key=lambda script: script.name)]


def check_version(version: int, scripts: list[str], what: str) -> None:
    if version > len(scripts):
        known = f"this Turnhall reads up to {len(scripts)}"
        raise StoreError(f"{what} has format version {version}, and {known}; upgrade Turnhall")


def migrate(db: sqlite3.Connection, scripts: list[str]) -> None:
    """Each script runs in one transaction, so a crash leaves a whole format, old or new."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    check_version(version, scripts, "the database")
    for number, script in enumerate(scripts[version:], start=version + 1):
        with db:
            db.executescript(f"BEGIN;\n{script}\nPRAGMA user_version = {number};")


def convert_old_rows(db: sqlite3.Connection) -> None:
    """Each batch is one transaction, so the WAL stays short and a start that was cut off is resumed."""
    for table, conversions in CONVERSIONS.items():
        if not db.execute("SELECT name FROM sqlite_master WHERE name = ?", [table]).fetchall():
            continue
        for query, first_key, writes in conversions:
            key = first_key
            while batch := db.execute(query, key).fetchall():
                with db:
                    for statement, rows in writes(batch):
                        db.executemany(statement, rows)
                key = batch[-1][: len(key)]
        db.execute(f"DROP TABLE {table}")
