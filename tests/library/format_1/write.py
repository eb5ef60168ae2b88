"""Wrote the libraries in this folder, with the code of commit 3f49137 on PYTHONPATH: `python write.py URL`.

library.sqlite.gz is the SQLite file. postgresql.sql is `pg_dump --inserts --no-owner`, less comments and settings.
mariadb.sql is `mariadb-dump` of a database in the three-byte `utf8`, less the same.
"""

import json
import sys

from thresher.library.content import Content
from thresher.library.database import Database
from thresher.library.records import Drawer, Records
from thresher.library.reviews import Review, Reviews
from thresher.library.usage import Usage

PAGE = Content("港口吞吐量", "李明", None, "2025-03-01", "第一段\n第二段", {"kind": "新闻"})


def review(name):
    return Review.untouched(f"http://port.example/{name}", PAGE)


def companies(*names):
    numbered = enumerate(names, 1)
    return json.dumps([{"kind": "company", "fields": {"序号": str(at), "name": name}} for at, name in numbered])


with Database(sys.argv[1]) as database:
    database.upgrade()
    Reviews(database).save(
        [
            review("published").decide("published"),
            review("corrected").correct({"text": "第一段\n改过的第二段", "category:kind": "政策"}).decide("published"),
            review("rejected").decide("rejected"),
            review("skipped").decide("skipped"),
            review("pending").correct({"title": "我的标题"}),
        ]
    )
    records = Records(database)
    records.gather([("http://port.example/members", companies("远澜航运", "恒通码头", "恒通码头有限公司", "北港物流"))])
    first, second, third, fourth = (record.id for record in records.listed(Drawer()))
    records.merge([second, third])
    records.decide([first, second], "published")
    records.decide([fourth], "rejected")
    usage = Usage(database)
    usage.searched("冷链", 3)
    usage.flush()
    usage.chose("http://port.example/chosen", "冷链")
