import time
from threading import Thread

from thresher.web.workers import Workers


def test_a_wait_whose_time_is_over_as_it_begins_still_ends():
    def wait_briefly():
        for number in range(300):
            workers.start(number.__abs__)
            time.sleep(0.0005)  # so that the result is there before it is waited for
            while workers.open:
                taken.extend(workers.results(1.0))
            taken.extend(workers.results(1e-9))

    workers, taken = Workers(4, 4), []
    (waiting := Thread(target=wait_briefly, daemon=True)).start()
    waiting.join(60)
    workers.close()
    assert taken == list(range(300))
