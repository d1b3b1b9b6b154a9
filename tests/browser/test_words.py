"""Every language has every key, with the same placeholders."""

import json
import re
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2] / "src" / "turnhall"
FOLDERS = sorted(path.parent for path in SOURCE.rglob("words/**/en.json"))


def shapes(path):
    words = json.loads(path.read_text("utf-8"))
    texts = {key: entry["other"] if isinstance(entry, dict) else entry for key, entry in words.items()}
    assert all(texts.values())
    return {key: set(re.findall(r"\{\w+\}", text)) for key, text in texts.items()}


@pytest.mark.parametrize("language", ["de", "pl", "pt", "zh"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: str(folder.relative_to(SOURCE)))
def test_a_language_is_complete(folder, language):
    assert shapes(folder / f"{language}.json") == shapes(folder / "en.json")
