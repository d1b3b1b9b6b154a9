import time

from turnhall.hall.accounts.login_sessions import LoginSession, without_session
from turnhall.store.records import AccountRecord


def test_a_logged_out_session_is_kept_only_until_it_would_have_expired():
    now = int(time.time())
    account = AccountRecord("id", "Ada", 0, logged_out={"past": now - 60, "live": now + 60})
    after = without_session(account, LoginSession("new", "id", now + 90, 0, ""))
    assert after.logged_out == {"live": now + 60, "new": now + 90}
