"""The file by which commands find the server that is running on a data folder, and act as its operator."""

import json
import os
import re
from pathlib import Path
from typing import Any

from turnhall.cli.settings import Settings

OPERATOR_FILE = "operator.json"
_CERTIFICATE = re.compile("-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


def write_operator_file(settings: Settings, url: str, token: str) -> None:
    """Whoever can read the data folder owns the server anyway, so this is how the first organiser gets in."""
    path, certificate = settings.data / OPERATOR_FILE, settings.tls_certificate
    path.unlink(missing_ok=True)
    # The file may hold the key and the issuers too, and only the server's own certificate is wanted.
    own = certificate and _CERTIFICATE.search(certificate.read_text("latin-1"))
    with open(path, "x", encoding="utf-8", opener=private_opener) as file:
        facts = {"certificate": own[0] if own else None, "cluster": bool(settings.database)}
        json.dump({"url": url, "token": token, **facts}, file)


def read_operator_file(data: Path) -> Any:
    return json.loads((data / OPERATOR_FILE).read_text("utf-8"))


def is_a_nodes_folder(data: Path) -> bool:
    return (data / OPERATOR_FILE).exists() and bool(read_operator_file(data).get("cluster"))


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
