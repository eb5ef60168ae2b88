"""spark-submit --properties-file conf/spark-defaults.conf jobs/index.py DIR"""

import sys

from thresher.cli.main import main

if __name__ == "__main__":
    main(["index", *sys.argv[1:]])
