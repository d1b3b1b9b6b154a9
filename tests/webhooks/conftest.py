from contextlib import closing

import pytest

from tests.webhooks.site import Site


@pytest.fixture
def site():
    with closing(Site()) as receiver:
        yield receiver
