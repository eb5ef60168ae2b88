"""Run as a script by an installed Thresher's Python: crawl the sample web with one `spark-submit` for each job."""

import subprocess
import sys
from pathlib import Path

from thresher.demo.server import sample_web

workspace = Path(sys.argv[1])


def output(*command):
    return subprocess.check_output(command, text=True).strip()


jobs, conf = output("thresher", "where", "jobs"), output("thresher", "where", "conf")
with sample_web() as web:
    (seeds := workspace.with_suffix(".txt")).write_text("\n".join(web.seeds))
    settings = f"--set=fetch.networks={web.networks}", "--set=fetch.delay=0"
    output("thresher", "init", workspace, "--topic", web.topic, "--seeds", seeds, *settings)
    for job in ("inject", "generate_fetch", "updatedb", "pagerank", "index"):
        output("spark-submit", "--properties-file", f"{conf}/spark-defaults.conf", f"{jobs}/{job}.py", workspace)
print(output("thresher", "search", workspace, web.query, "--json"))
