"""spark-submit --properties-file conf/spark-defaults.conf jobs/pagerank.py DIR"""

import sys

from thresher.cli.main import main

if __name__ == "__main__":
    main(["pagerank", *sys.argv[1:]])
