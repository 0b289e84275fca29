import os
from contextlib import closing

from drive_stack.evaluation.bench.workers import Crash, Crew, local_process


def test_workers_last_and_outlive_bad_jobs():
    with closing(Crew(local_process, 1)) as crew:
        [(_, before)] = crew.run(os.readlink, ["/proc/self"])
        results = dict(crew.run(int, ["1", "one", "3"]))
        [(_, after)] = crew.run(os.readlink, ["/proc/self"])
        assert before == after != str(os.getpid())
        assert (results["1"], results["3"]) == (1, 3)
        assert results["one"].cause.startswith("ValueError")

        assert list(crew.run(os._exit, [1])) == [(1, Crash("the process that ran it died, twice"))]
        assert dict(crew.run(os.getenv, ["OPENBLAS_NUM_THREADS"])) == {"OPENBLAS_NUM_THREADS": "1"}
