"""spark-submit --properties-file conf/spark-defaults.conf jobs/updatedb.py DIR"""

import sys

from thresher.cli.main import main

if __name__ == "__main__":
    main(["updatedb", *sys.argv[1:]])
