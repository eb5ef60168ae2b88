from concurrent.futures import ThreadPoolExecutor

import pytest

from thresher.errors import ThresherError
from thresher.library.accounts import Accounts

PASSWORD = "long enough!"


@pytest.fixture
def accounts(database, quick_hashes):
    accounts = Accounts(database)
    accounts.add("José", "admin", PASSWORD)
    return accounts


def test_names_and_passwords_are_taken_as_people_type_them(accounts):
    accounts.add("Jose", "reader", "another one")
    assert accounts.has_password(" ＪＯＳＥ\u0301", "long enough！")
    assert not accounts.has_password("Jose", PASSWORD)
    assert not accounts.has_password("nobody\0", PASSWORD)
    for name, password, cause in (
        ("josé", PASSWORD, "already an account"),
        (" ", PASSWORD, "a name needs"),
        ("a\u202eb", PASSWORD, "a name needs"),
        ("长" * 65, PASSWORD, "a name needs"),
        ("Lee", "short", "a password needs"),
    ):
        with pytest.raises(ThresherError, match=cause):
            accounts.add(name, "editor", password)
    assert [it.name for it in accounts.all()] == ["José", "Jose"]


def test_the_last_admin_cannot_be_lost(accounts):
    accounts.add("Lee", "admin", PASSWORD)
    with ThreadPoolExecutor() as threads:
        tries = [threads.submit(accounts.remove, "José"), threads.submit(accounts.set_role, "Lee", "editor")]
    assert [str(it.exception()) for it in tries if it.exception()] == ["this is the last admin: make another first"]
    assert [it.role for it in accounts.all()].count("admin") == 1
