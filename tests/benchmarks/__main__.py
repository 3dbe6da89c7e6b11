"""Time each workload beside its peer: `python -m tests.benchmarks [part of a name ...]`."""

import multiprocessing
import sys

from tests.benchmarks.compare import compare, workloads


def main():
    print(
        "| Work | Peer | Namu, s | Peer, s | Speed-up | Target | Peak MB, Namu / peer "
        "| Time at 10× size | Agreement |\n|---|---|---|---|---|---|---|---|---|",
        flush=True,
    )
    wanted = [part.lower() for part in sys.argv[1:]] or [""]
    failed = False
    for workload in workloads():
        if any(part in workload.name.lower() for part in wanted):
            # A process each, so that one workload's memory does not count against the next.
            child = multiprocessing.get_context("spawn").Process(
                target=compare,
                args=(workload.name,),
            )
            child.start()
            child.join()
            failed |= child.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
