"""Measures the Python package. It needs a release build, pandas, pyarrow and orjson.

python benches/python_package.py usage HOME    the usage DataFrame against a bare orjson loop
python benches/python_package.py stream FILE   the peak memory of `stream`
"""

import resource
import sys
import time

import agentscroll


def best_of(runs, work):
    def once():
        start = time.perf_counter()
        count = work()
        return time.perf_counter() - start, count

    return min(once() for _ in range(runs))


def usage(home):
    import orjson

    history = agentscroll.History(home)
    sources = history.sources()

    def bare_loop():
        count = 0
        for source in sources:
            with open(source, "rb") as file:
                for line in file:
                    try:
                        orjson.loads(line)
                    except orjson.JSONDecodeError:
                        continue
                    count += 1
        return count

    ours, rows = best_of(5, lambda: len(history.tables().usage.to_pandas()))
    theirs, lines = best_of(5, bare_loop)
    print(f"{len(sources):,} files, {sum(it.size for it in sources) / 1e6:,.0f} MB")
    print(f"usage DataFrame  {ours:7.3f} s  {rows:,} rows")
    print(f"orjson.loads     {theirs:7.3f} s  {lines:,} lines")
    print(f"{theirs / ours:.1f} times as fast")


def stream(path):
    seconds, events = best_of(1, lambda: sum(1 for _ in agentscroll.stream(path)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    print(f"{events:,} events in {seconds:.1f} s, peak memory {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["usage", home]:
            usage(home)
        case ["stream", path]:
            stream(path)
        case _:
            sys.exit(__doc__)
