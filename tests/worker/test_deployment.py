"""The example proxies take all that the server does."""

import re
from pathlib import Path

import pytest

from turnhall import limits
from turnhall.protocol.jobs import REPORT_BYTES


@pytest.mark.parametrize("example", ["nginx.conf", "compose.yaml"])
def test_the_largest_upload_passes_the_proxy(example):
    text = (Path(__file__).parents[2] / "examples" / "deploy" / example).read_text()
    hand_in, whole_class = (int(size) * 2**20 for size in re.findall(r"client_max_body_size (\d+)m", text))
    assert hand_in >= max(limits.UPLOAD_BYTES * 4 / 3 + limits.HTTP_BODY_BYTES, REPORT_BYTES)
    assert whole_class >= limits.IMPORT_BYTES * 4 / 3 + limits.HTTP_BODY_BYTES
