"""Every record is counted once, however its stream is wrapped, interleaved or cut."""

import json
import random
from collections import Counter
from collections.abc import Callable

import pytest
from tool import TIMELESS, Live, attempt, counts, explain, fold, line, passed, rows, trace

TIME = "2026-03-14T09:00:00.000000000Z"
CAUSES = ["Connection refused", "Network is unreachable", "KeyError", "PermissionError"]
WRAPPERS: dict[str, Callable[[int], bytes]] = {
    "kubectl": lambda source: b"[pod/shop-%d/app] " % source,
    "compose": lambda source: b"shop-%d  | " % source,
    "syslog": lambda source: b"Mar 14 09:00:00 web shop[%d]: " % source,
}
every_table = pytest.mark.parametrize("mode", ["--top", "--timeline"])


def fault(number: int, cause: str) -> bytes:
    if not cause.endswith("Error"):
        return trace(number, cause)
    frames = '  File "/app/main.py", line 10, in run\n    step()\n  File "/app/db.py", line 22, in step\n    load()\n'
    return line(number, "job failed") + f"Traceback (most recent call last):\n{frames}{cause}: price\n".encode()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_rows_add_up_to_the_records(wrapper: str, seed: int) -> None:
    """Between any two lines of a trace may come a busy neighbour, or a crowd of sources that write one line each."""
    chance = random.Random(f"{wrapper} {seed}")
    prefix = WRAPPERS[wrapper]
    log: list[bytes] = []
    starts: list[int] = []
    faults = Counter(chance.choices(CAUSES, k=5))
    for cause in faults.elements():
        starts.append(len(log) + 1)
        for text in fault(len(log), cause).splitlines(keepends=True):
            log.append(prefix(1) + text)
            is_crowd = chance.random() < 0.5
            for _ in range(chance.choice([0, 0, 0, 0, 3, 1200 if is_crowd else 2400])):
                starts.append(len(log) + 1)
                log.append(prefix(len(log) + 9 if is_crowd else 2) + line(len(log), "served", "INFO"))
    data = b"".join(log)

    assert [row["line"] for row in rows(attempt(data, "--explain").stdout)] == starts
    for mode in ("--top", "--timeline"):
        done = attempt(data, mode, "--format", "json", "--stats")
        table = rows(done.stdout)
        assert sum(row["count"] for row in table) == len(starts)
        assert {cause: sum(row["count"] for row in table if cause in row["headline"]) for cause in faults} == faults
        assert all(sum(row["histogram"]) == row["count"] for row in table if "histogram" in row)
        if mode == "--top":
            assert json.loads(done.stderr.splitlines()[-1])["records"] == len(starts)


@every_table
def test_a_fault_after_many_short_lived_processes_has_its_row(mode: str) -> None:
    log = b"".join(b"Mar 14 09:15:00 web CRON[%d]: job started\n" % process for process in range(1100))
    log += b"Mar 14 09:16:00 web sudo[9001]:    eve : not allowed\n"
    assert [row["count"] for row in rows(fold(log, mode, "--format", "json"))] == [1100, 1]


def repeated(*times: int) -> bytes:
    prefix = b"Mar 14 09:00:00 web shop[7]: "
    return (
        prefix
        + b"disk is full\n"
        + b"".join(prefix + b"message repeated %d times: [ disk is full]\n" % n for n in times)
    )


@every_table
def test_a_line_that_rsyslog_has_reduced_counts_for_all_its_records(mode: str) -> None:
    log = repeated(5, 5000, 7)
    for data in (log, fold(log, "--format", "native")):
        assert [row["count"] for row in rows(fold(data, mode, "--format", "json"))] == [5013]


def test_the_filter_loses_none_of_rsyslogs_counts() -> None:
    output = fold(repeated(5, 5000, 7))
    assert (passed(output), sum(counts(output))) == (repeated(5000), 12)
    assert [row.get("repeats") for row in explain(repeated(5))] == [None, 5]


@pytest.mark.parametrize("end", [b"\n", b"\0"])
def test_the_journals_bytes_and_nulls_hide_nothing(end: bytes) -> None:
    messages = [list(b"\x1b[31mdisk is full"), *[list(b"\x1b[31mlink is down")] * 3, None, None]
    log = b"".join(json.dumps({"MESSAGE": message, "PRIORITY": "3"}).encode() + end for message in messages)
    verdicts = [row["verdict"] for row in explain(log, *(["-z"] if end == b"\0" else []))]
    assert verdicts == ["first", "first", "repeat", "repeat", "bypassed", "bypassed"]


def cri(text: str, stream: str = "stdout") -> bytes:
    return f"{TIME} {stream} {'F' if text.endswith(chr(10)) else 'P'} {text.rstrip(chr(10))}\n".encode()


def docker(text: str, stream: str = "stdout") -> bytes:
    return json.dumps({"log": text, "stream": stream, "time": TIME}, separators=(",", ":")).encode() + b"\n"


every_runtime = pytest.mark.parametrize("wrap", [cri, docker])


@every_runtime
def test_a_summary_comes_on_time_and_not_inside_a_partial_line(wrap: Callable[..., bytes]) -> None:
    with Live("--format", "native", "--window", "300ms") as tool:
        tool.send(wrap("ERROR refused\n") * 50 + wrap("Reconnecting... "))
        tool.expect(b"count=49")
        tool.send(wrap("done\n"))
        tool.expect(wrap("Reconnecting... ") + wrap("done\n"))


@every_runtime
def test_no_summary_comes_between_the_parts_of_an_oversized_line(wrap: Callable[..., bytes]) -> None:
    storm = wrap("ERROR refused\n", "stderr") * 5
    with Live("--window", "100ms", "--max-record-size", "1KiB") as tool:
        tool.send(wrap("up\n") + wrap("x" * 400) * 3)
        tool.expect(b"xxx")
        tool.send(storm)
        tool.listen(0.6)
        tool.send(wrap("done\n"))
        tool.expect(b"DUPLICATE_SUPPRESSED")
    assert tool.output.index(b"done") < tool.output.index(b"DUPLICATE_SUPPRESSED")


@every_runtime
def test_no_summary_follows_a_line_that_never_gets_its_last_part(wrap: Callable[..., bytes]) -> None:
    output = fold(wrap("ERROR refused\n") * 5 + wrap("WARN reconnecting... ") + wrap("ERROR refused\n", "stderr") * 5)
    assert output.endswith(wrap("WARN reconnecting... "))
    assert counts(output) == [4, 4]


def test_a_shippers_summary_has_no_newline_either_and_no_field_of_one_request() -> None:
    record = {"log": "ERROR refused", "stream": "stderr", "time": TIME}
    log = (json.dumps(record | {"order": 7}).encode() + b"\n") * 5
    summary = rows(attempt(log, *TIMELESS, "--format", "native").stdout)[1]
    assert summary.keys() == record.keys()
    assert " count=4 " in summary["log"]
    assert not summary["log"].endswith("\n")


@pytest.mark.parametrize("zone", ["CST", "America/New_York"])
def test_a_zone_with_no_known_offset_is_named(zone: str) -> None:
    assert zone.encode() in attempt(f"[01-Mar-2026 04:00:00 {zone}] PHP Warning:  down\n".encode(), "--timeline").stderr


@every_table
def test_a_headline_shows_the_character_of_a_surrogate_pair(mode: str) -> None:
    log = json.dumps({"level": "error", "msg": "oven \U0001f525 overheated"}).encode() + b"\n"
    assert [row["headline"] for row in rows(attempt(log, mode, "--format", "json").stdout)] == [
        "oven \U0001f525 overheated"
    ]


@pytest.mark.parametrize("unit", ["", "ms"])
@pytest.mark.parametrize("least", [-20_000, -900, 100])
@pytest.mark.parametrize(
    ("minus", "mark"),
    [("\u2212", ""), ("\u2013", ","), ("-", "'"), ("\u2212", "\u2019"), ("-", "\u202f"), ("-", "\xa0")],
)
def test_a_range_is_right_with_any_sign_or_mark_of_thousands(minus: str, mark: str, least: int, unit: str) -> None:
    numbers = [least + step * 37 % 200 * 61 for step in range(200)]
    spelled = {number: f"{number:,}".replace(",", mark).replace("-", minus) + unit for number in numbers}
    log = "".join(f"ERROR clock drift={spelled[number]} is too large\n" for number in numbers * 2)
    [summary] = [json.loads(row) for row in fold(log.encode(), "--format", "json").splitlines() if row.startswith(b"{")]
    [drift] = summary["values"]
    assert (drift["least"], drift["greatest"]) == (spelled[min(numbers)], spelled[max(numbers)])
