"""Running `thresher` as a user does."""

import json
import subprocess
import sys
from pathlib import Path

BIN = Path(sys.executable).parent


def thresher(*arguments, check=True, **options):
    result = subprocess.run([BIN / "thresher", *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, result.stderr
    return result


def thresher_json(*arguments):
    return json.loads(thresher(*arguments, "--json").stdout)


def exported(workspace, *options):
    """The exported articles, by URL."""
    output = workspace / "export.jsonl"
    thresher("export", workspace, "--format", "jsonl", "--output", output, *options)
    rows = [json.loads(line) for line in output.read_text(encoding="utf-8").splitlines()]
    assert len({row["url"] for row in rows}) == len(rows)
    return {row["url"]: row for row in rows}
