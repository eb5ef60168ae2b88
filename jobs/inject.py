"""spark-submit --properties-file conf/spark-defaults.conf jobs/inject.py DIR"""

import sys

from thresher.cli.main import main

if __name__ == "__main__":
    main(["inject", *sys.argv[1:]])
