"""What the commands that download a table as CSV or JSON share."""

from typing import Any

import click

from turnhall.cli.remote import Remote

JSON = click.option(
    "--json", "as_json", is_flag=True, help="In place of CSV, as for a file that ends in .json."
)
OUT = click.option("--out", type=click.File("wb", atomic=True), default="-", help="The file to write.")


def download(remote: Remote, path: str, as_json: bool, out: Any) -> None:
    as_json = as_json or str(getattr(out, "name", "")).lower().endswith(".json")
    out.write(remote.fetch("GET", path, format="json" if as_json else "csv"))
