"""`library.url` as people type it."""

import os
import re

from sqlalchemy import URL, make_url

_DRIVERS = {"mysql": "mysql+pymysql", "mariadb": "mysql+pymysql", "postgres": "postgresql"}
# What a Java program's address says of its own driver.
_JDBC_OPTIONS = ("useUnicode", "characterEncoding", "serverTimezone", "autoReconnect", "allowPublicKeyRetrieval")


def parse_address(url: str) -> URL:
    """With the driver that the extras install. MySQL's own `utf8` lacks rare characters, so it is never used."""
    url = re.sub(r"@(?=[^/?]*@)", "%40", url.removeprefix("jdbc:")) if "sqlite" not in url[:6] else url  # in a password
    address = make_url(url)
    address = address.set(drivername=_DRIVERS.get(scheme := address.drivername.lower(), scheme))
    if address.get_backend_name() not in ("mysql", "mariadb"):
        return address
    address = address.difference_update_query(_JDBC_OPTIONS).update_query_dict({"charset": "utf8mb4"})
    return address.set(password=address.password or os.environ.get("MYSQL_PWD"))
