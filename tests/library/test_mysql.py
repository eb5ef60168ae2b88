"""What MySQL and MariaDB would do otherwise than the other databases."""

import random

import pytest
from sqlalchemy import Engine, event, insert, make_url, text

from tests.library.test_format_1 import load_dump
from tests.support.databases import plain_engine
from thresher.errors import ThresherError
from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.files import Files
from thresher.library.mysql import TooLargeError
from thresher.library.reviews import Review, ReviewFilter, Reviews
from thresher.library.schema import FILE_CONTENTS

pytestmark = pytest.mark.integration


class KilledError(Exception):
    pass


def definitions(url):
    with plain_engine(url).connect() as connection:
        names = connection.scalars(text("SHOW TABLES")).all()
        shown = (connection.execute(text(f"SHOW CREATE TABLE {name}")).one()[1] for name in names)
        return [sorted(it.replace(make_url(url).database, "").replace(",", "").splitlines()) for it in shown]


@pytest.mark.parametrize("is_old", [False, True])
def test_a_migration_that_is_killed_after_any_step_goes_on(mariadb, is_old):
    whole, broken, taken = mariadb.new_database(), mariadb.new_database(), set()

    def kill_after_a_new_step(connection, cursor, statement, *_):
        if statement.split()[0] in ("CREATE", "ALTER", "UPDATE", "INSERT") and statement not in taken:
            taken.add(statement)
            connection.invalidate()
            raise KilledError

    for url in (whole, broken) if is_old else ():
        load_dump(url)
    with Database(whole) as expected, Database(broken) as database:
        expected.upgrade()
        event.listen(Engine, "after_cursor_execute", kill_after_a_new_step)
        try:
            while True:
                try:
                    database.upgrade()
                    break
                except KilledError:
                    pass
        finally:
            event.remove(Engine, "after_cursor_execute", kill_after_a_new_step)
        assert len(taken) > 20
        assert definitions(broken) == definitions(whole)
        contents = [[it.content.columns() for it in Reviews(it).listed(ReviewFilter())] for it in (database, expected)]
        assert (len(contents[0]), contents[0]) == (5 * is_old, contents[1])


def test_a_file_may_fill_a_packet_and_what_is_larger_is_refused_by_name(mariadb):
    def store(path, content):
        with database.writing() as connection:
            connection.execute(insert(FILE_CONTENTS), {"path": path, "media_type": "a/b", "content": content})

    with Database(mariadb.new_database()) as database:
        store("fits", content := random.Random(1).randbytes(15 << 20))
        assert Files(database).read("fits") == (content, "a/b")
        with pytest.raises(TooLargeError, match=r"takes 16 MB at once, and this needs 30\.0: raise its max_allowed"):
            store("too large", content * 2)
        with pytest.raises(TooLargeError):
            Reviews(database).save([Review.untouched("http://port.example/", Content(text="港" * (3 << 20)))])
        assert Reviews(database).count(ReviewFilter()) == 0


@pytest.mark.parametrize(
    "typed",
    [
        "mariadb://editor:p@ss#1@{place}",
        "MySQL://editor:p%40ss%231@{place}?charset=utf8",
        "jdbc:mysql://editor:p@ss#1@{place}?useUnicode=true&characterEncoding=utf8&serverTimezone=Asia/Shanghai",
        "mysql+pymysql://editor@{place}",
    ],
)
def test_an_address_works_as_people_type_it(mariadb, typed, monkeypatch):
    place = mariadb.new_database().partition("@")[2]
    mariadb.execute(f"GRANT ALL ON {place.partition('/')[2]}.* TO editor@localhost IDENTIFIED BY 'p@ss#1'")
    monkeypatch.setenv("MYSQL_PWD", "wrong" if "p" in typed.partition("editor")[2][:2] else "p@ss#1")
    with Database(typed.format(place=place)) as database, database.reading() as connection:
        assert connection.scalar(text("SELECT CHAR_LENGTH('𠮷')")) == 1


@pytest.mark.parametrize(
    ("rest", "cause"),
    [("", "must name a database"), ("absent", r"/absent: Unknown database"), ("a?useSSL=1", "not take: useSSL")],
)
def test_a_wrong_address_names_its_fault(mariadb, rest, cause):
    with pytest.raises(ThresherError, match=cause):
        Database(mariadb.url(rest)).upgrade()
