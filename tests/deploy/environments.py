"""Clean Python environments far from the checkout, and running their programs as a user does."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.support.commands import BIN

CHECKOUT = Path(__file__).parents[2]
_SYSTEM_PYTHON = Path("/usr/bin/python3")


def run(*command, check=True, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, f"{result.stdout[-3000:]}\n{result.stderr[-6000:]}"
    return result


def uv(*arguments):
    return run(BIN / "uv", *arguments)


def build_wheel(folder):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def _python_for_everyone():
    """Root's own Python may lie in its home, where no other user can go."""
    own = Path(sys.executable).resolve()
    return _SYSTEM_PYTHON if os.geteuid() == 0 and Path.home() in own.parents else own


def make_environment(folder, *requirements):
    uv("venv", "--python", _python_for_everyone(), folder)
    uv("pip", "install", "--python", folder / "bin" / "python", *requirements)
    return folder


@dataclass(frozen=True)
class Installation:
    """Its bin/ is not on PATH, unless `variables` puts it there."""

    folder: Path
    variables: dict = field(default_factory=dict)
    launcher: tuple = ()  # what each command is run through

    @classmethod
    def make(cls, folder, requirement):
        return cls(make_environment(folder, "--constraint", CHECKOUT / "constraints.txt", requirement))

    def having(self, **variables):
        return replace(self, variables=self.variables | variables)

    def through(self, *launcher):
        return replace(self, launcher=(*launcher, *self.launcher))

    @property
    def environment(self):
        kept = {
            name: value for name, value in os.environ.items() if not name.startswith(("AWS_", "PYSPARK_", "SPARK_"))
        }
        path = os.pathsep.join(step for step in os.environ["PATH"].split(os.pathsep) if Path(step) != BIN)
        return kept | {"PATH": path} | {name: str(value) for name, value in self.variables.items()}

    def command(self, program, *arguments):
        return list(map(str, [*self.launcher, self.folder / "bin" / program, *arguments]))

    def run(self, program, *arguments, cwd="/", check=True):
        return run(*self.command(program, *arguments), env=self.environment, cwd=cwd, check=check)

    def thresher(self, *arguments, **options):
        return self.run("thresher", *arguments, **options)

    def json(self, *arguments):
        return json.loads(self.thresher(*arguments, "--json").stdout)

    def where(self, what):
        return Path(self.thresher("where", what).stdout.strip())

    def submission(self, job, *arguments):
        """The arguments of `spark-submit` for a job."""
        defaults = self.where("conf") / "spark-defaults.conf"
        return ["--properties-file", defaults, self.where("jobs") / f"{job}.py", *arguments]
