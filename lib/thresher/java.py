"""Finding the Java that Spark and OpenSearch run on."""

import os
import re
import shutil
from pathlib import Path

from thresher.errors import ThresherError

OLDEST, NEWEST = 17, 21  # what Spark 4.1 supports
_HOW = "install it (`sudo apt install openjdk-17-jre-headless`, `brew install openjdk@17`) or set JAVA_HOME"


def java_home() -> Path:
    if configured := os.environ.get("JAVA_HOME"):
        home = Path(configured)
    elif executable := shutil.which("java"):
        home = Path(executable).resolve().parents[1]
    else:
        raise ThresherError(f"Java {OLDEST} or {NEWEST} is needed and was not found: {_HOW}")
    if not (home / "bin" / "java").is_file():
        raise ThresherError(f"JAVA_HOME is {home}, which holds no Java: {_HOW}")
    release = home / "release"
    version = re.search(r'JAVA_VERSION="(\d+)', release.read_text()) if release.is_file() else None
    if version and not OLDEST <= int(version[1]) <= NEWEST:
        raise ThresherError(f"Java {OLDEST} or {NEWEST} is needed, and {home} is another version: {_HOW}")
    return home
