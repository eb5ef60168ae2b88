"""spark-submit --properties-file conf/spark-defaults.conf jobs/generate_fetch.py DIR"""

import sys

from thresher.cli.main import main

if __name__ == "__main__":
    main(["generate-fetch", *sys.argv[1:]])
