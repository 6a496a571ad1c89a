#!/usr/bin/env python3
"""Race the tool against `LC_ALL=C uniq` on storms of many kinds, read from the page cache.

Each cell is uniq's time divided by the tool's, so above 1 the tool is faster: first by the clock, then in CPU time.
The best of several runs counts. Run it on a quiet machine, and again under `taskset -c 0` for one core.
"""

import argparse
import itertools
import json
import os
import random
import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[2] / "tests/fixtures/runtimes/streams"
DISTINCT_BYTES = 8_000_000  # A larger storm repeats after this many.
Record = Callable[[], str]
rng = random.Random(1)


def fresh(template: str) -> Record:
    """Fills in `@T` with a time of day, `@N` with a number of any width, `@X` with an id and `@U` with a name."""
    clock = itertools.count(36_000_000, 3)

    def record() -> str:
        now = next(clock)
        values: dict[str, Callable[[], str]] = {
            "@T": lambda: f"{now // 3_600_000}:{now // 60_000 % 60:02}:{now // 1000 % 60:02}.{now % 1000:03}",
            "@N": lambda: str(rng.randrange(10 ** rng.randint(2, 5))),
            "@X": lambda: f"{rng.getrandbits(64):016x}",
            "@U": lambda: "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(5, 9))),
        }
        return re.sub("@[TNXU]", lambda mark: values[mark[0]](), template)

    return record


def captured(name: str) -> Record:
    """The longest record of a fixture, with other seconds in its times and other addresses, as after a restart."""
    lines = (FIXTURES / f"{name}.log").read_text().splitlines(keepends=True)
    starts = [int(line) - 1 for line in (FIXTURES / f"{name}.starts").read_text().split()]
    text = max(("".join(lines[begin:end]) for begin, end in itertools.pairwise([*starts, len(lines)])), key=len)

    def record() -> str:
        timed = re.sub(r"(?<=\d:\d\d:)\d\d", f"{rng.randrange(60):02}", text)
        return re.sub(r"(?<=0x[57][0-9a-f])[0-9a-f]{7}(?=[0-9a-f]{3})", f"{rng.getrandbits(28):07x}", timed)

    return record


def mixed(*records: Record) -> Record:
    return lambda: rng.choice(records)()


def wrapped(record: Record, wrap: Callable[[str], str]) -> Record:
    return lambda: "".join(wrap(line) + "\n" for line in record().splitlines())


def docker(line: str) -> str:
    stamp = f"2026-03-01T10:00:00.{rng.randrange(10**9):09}Z"
    return json.dumps({"log": line + "\n", "stream": "stderr", "time": stamp}, separators=(",", ":"))


def cri(line: str) -> str:
    return f"2026-03-01T10:00:00.{rng.randrange(10**9):09}Z stderr F {line}"


def storms() -> Iterator[tuple[str, Record]]:
    def frames(count: int) -> str:
        return "".join(
            f"\tat com.shop.gateway.Upstream.call{'Next' * (i % 5)}(Upstream.java:21)\n" for i in range(count)
        )

    header = "2026-03-01 @T [pool-1-thread-4] ERROR com.shop.Gateway - "
    refused = "java.net.ConnectException: Connection refused\n"
    java = fresh(f"{header}upstream call @N failed\n{refused}{frames(24)}")
    line = fresh(f"{header}upstream call @N of request @X took @N ms\n")
    yield "java", java
    paths = (fresh(f"{header}upstream call @N failed\n{refused}{frames(depth)}") for depth in range(14, 34))
    yield "java-20-paths", mixed(*paths)
    yield "java-new-users", fresh(f"{header}upstream call @N failed for user @U\n{refused}{frames(24)}")
    yield "java-overflow-88k", fresh(f"{header}call @N failed\njava.lang.StackOverflowError\n{frames(1400)}")
    for path in sorted([*FIXTURES.glob("java-*.log"), *FIXTURES.glob("cpp-*.log")]):
        yield path.stem, captured(path.stem)
    yield "line", line
    yield "line-new-users", fresh(f"{header}no cart for user @U after @N ms\n")
    events = ["read", "write", "open", "close", "lock", "flush", "sync", "seek"]
    mix = (fresh(f"{header}{a} of block @N waits for a {b} @N\n") for a, b in itertools.pairwise(events))
    yield "line-mix", mixed(*mix)
    yield "line-bare", fresh("upstream call @N of request @X failed after @N ms: Connection refused\n")
    yield "line-chinese", fresh(f"{header}订单@N支付失败，上游服务连接超时，耗时@N毫秒，请求编号 @X\n")
    yield "line-json", fresh('{"time":"2026-03-01T@TZ","level":"error","msg":"call failed","id":"@X","took_ms":@N}\n')
    yield "line-logfmt", fresh('time=2026-03-01T@TZ level=error msg="call failed" id=@X took_ms=@N\n')
    yield "line-syslog", fresh("Mar  1 10:00:00 web1 shop[812]: upstream call @N of request @X failed\n")
    yield "line-syslog-new-pids", fresh("Mar  1 10:00:00 web1 sshd[@N@N]: error: kex failed for 10.0.0.7 port @N\n")
    for name, wrap in (("docker", docker), ("cri", cri)):
        yield f"line-{name}", wrapped(line, wrap)
        yield f"java-{name}", wrapped(java, wrap)
    yield "java-syslog", wrapped(java, lambda text: f"Mar  1 10:00:00 web1 shop[812]: {text}")
    yield "java-prefix", wrapped(java, lambda text: f"(Worker pid=7012) {text}")


def write_storm(path: Path, record: Record, size: int) -> None:
    block = bytearray()
    while len(block) < min(size, DISTINCT_BYTES):
        block += record().encode()
    path.write_bytes(block * max(1, size // len(block)))


def seconds(command: list[str], runs: int) -> tuple[float, float]:
    """The least time by the clock, and the least CPU time."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    def run() -> tuple[float, float]:
        start = now()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, env={**os.environ, "LC_ALL": "C"})
        end = now()
        return end[0] - start[0], end[1] - start[1]

    wall, cpu = zip(*(run() for _ in range(runs)), strict=True)
    return min(wall), min(cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", nargs="+", metavar="TOOL", help="each gets a column")
    parser.add_argument("--megabytes", type=float, default=200, help="of each storm")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a regular expression for the names of the storms")
    parser.add_argument("--keep", type=Path, help="a folder in which the storms stay for the next run")
    args = parser.parse_args()
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)

    with tempfile.TemporaryDirectory() as scratch:
        for name, record in storms():
            if not re.search(args.only, name):
                continue
            path = args.keep / f"{name}-{args.megabytes:g}.log" if args.keep else Path(scratch, "storm.log")
            if not args.keep or not path.exists():
                write_storm(path, record, int(args.megabytes * 1e6))
            wall, cpu = seconds(["uniq", str(path)], args.runs)
            times = [seconds([tool, str(path)], args.runs) for tool in args.tools]
            print(f"{name:26}" + "".join(f"{wall / w:10.2f} /{cpu / c:5.2f}" for w, c in times), flush=True)


if __name__ == "__main__":
    main()
