import pytest
from click.testing import CliRunner

from thresher.cli.doctor import doctor
from thresher.tables.store import Store


def failures(*arguments, **variables):
    result = CliRunner().invoke(doctor, list(map(str, arguments)), env=variables, catch_exceptions=False)
    found = dict(line.split(maxsplit=2)[1:] for line in result.stdout.splitlines() if line.startswith("FAIL"))
    assert result.exit_code == bool(found)
    return {name: advice for name, advice in found.items() if name not in ("memory", "disk")}


@pytest.mark.parametrize(
    ("variables", "name", "advice"),
    [
        ({"PATH": "/nonexistent", "JAVA_HOME": None}, "Java", "apt install openjdk-17"),
        ({"SPARK_HOME": "/nonexistent"}, "Spark", "unset it"),
        ({"THRESHER_CACHE": "/nonexistent"}, "jars", "run `thresher setup`"),
    ],
)
def test_what_is_missing_comes_with_its_remedy(variables, name, advice):
    assert advice in failures(**variables)[name]


def test_a_folder_that_is_no_workspace_is_one_failure(tmp_path):
    assert list(failures(tmp_path)) == ["settings"]


def test_each_fault_of_a_workspace_is_named(tmp_path):
    (tmp_path / "thresher.toml").write_text('search.url = "http://127.0.0.1:9"')
    Store(str(tmp_path / "tables")).create()
    next((tmp_path / "tables" / "crawldb" / "_delta_log").glob("*.json")).write_text("{damaged")
    found = failures(tmp_path)
    assert list(found) == ["OpenSearch", "workspace", "tables"]
    assert "check search.url" in found["OpenSearch"]
    assert "seeds.txt" in found["workspace"]
    assert "crawldb cannot be read" in found["tables"]
