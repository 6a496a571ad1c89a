"""--spill keeps what the filter suppresses, and --unfold gives it back."""

import json
import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pytest
from tool import PATIENCE, TIMELESS, TOOL, Live, attempt, counts, fold, line, lines, passed, rows, trace


@pytest.fixture
def spill(tmp_path: Path) -> Path:
    return tmp_path / "test.spill"


def unfold(spill: Path, *arguments: str) -> bytes:
    done = attempt(b"", "--unfold", spill, *arguments)
    assert (done.returncode, done.stderr.count(b"\n")) == (0, 1), done.stderr
    return done.stdout


def wait_for(spill: Path, expected: bytes) -> None:
    deadline = time.monotonic() + PATIENCE
    while attempt(b"", "--unfold", spill).stdout != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert unfold(spill) == expected


def in_cri(record: bytes) -> bytes:
    stamp = b"2026-03-14T09:00:00.%dZ stderr F " % (hash(record) % 10**9)
    return b"".join(stamp + part for part in record.splitlines(keepends=True))


def in_docker(record: bytes) -> bytes:
    parts = record.decode().splitlines(keepends=True)
    objects = ({"log": part, "stream": "stderr", "time": "2026-03-14T09:00:00.1Z"} for part in parts)
    return "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in objects).encode()


def with_crlf(record: bytes) -> bytes:
    return record.replace(b"\n", b"\r\n")


@pytest.mark.parametrize("wrap", [bytes, in_cri, in_docker, with_crlf, lambda record: record + b"\n"])
@pytest.mark.parametrize("make", [line, trace])
def test_records_come_back_as_they_were_read(
    spill: Path, make: Callable[[int], bytes], wrap: Callable[[bytes], bytes]
) -> None:
    records = [wrap(make(number)) for number in range(100, 900)]
    output = fold(b"".join(records), "--spill", spill, "--spill-size", "1MiB", "--format", "text")
    assert passed(output) == records[0]
    assert unfold(spill) == b"".join(records[1:])
    assert spill.stat().st_size == 1 << 20


def test_records_that_end_with_nul_keep_it(spill: Path) -> None:
    fold(b"disk full\0" * 3, "-z", "--spill", spill)
    assert unfold(spill) == b"disk full\0" * 2


def test_a_missing_line_end_is_supplied_only_between_two_runs(spill: Path) -> None:
    fold(b"disk full\ndisk full", "--spill", spill, "--spill-size", "64KiB")
    assert unfold(spill) == b"disk full"
    fold(b"disk full\n" * 2, "--spill", spill)
    assert unfold(spill) == b"disk full\n" * 2


def test_a_line_that_stands_for_many_records_is_kept_once(spill: Path) -> None:
    first = b"Mar 14 09:00:00 web app[7]: ERROR disk is full\n"
    repeated = b"Mar 14 09:00:01 web app[7]: message repeated 5 times: [ ERROR disk is full]\n"
    assert counts(fold(first + repeated, "--spill", spill, "--format", "text").replace(b"[DUP", b"\n[DUP")) == [5]
    assert unfold(spill) == repeated


def test_it_can_be_read_while_the_filter_runs_and_after_a_kill(spill: Path) -> None:
    with Live(*TIMELESS, "--spill", spill, "--spill-size", "1MiB") as tool:
        tool.send(lines(50))
        wait_for(spill, lines(50).removeprefix(line(0)))
        second = attempt(lines(5), "--spill", spill)
        assert (second.returncode, second.stdout) == (1, b"")
        assert b"another process is writing it" in second.stderr
    fold(lines(3), "--spill", spill)
    assert unfold(spill) == lines(50).removeprefix(line(0)) + line(1) + line(2)


def test_a_record_that_comes_in_pieces_is_kept_once_and_whole(spill: Path) -> None:
    start, cause = re.split(rb"(?=Caused by)", trace(2))
    with Live(*TIMELESS, "--spill", spill, "--spill-size", "1MiB") as tool:
        tool.send(trace(0) + re.split(rb"(?=Caused by)", trace(1))[0] + start)
        wait_for(spill, start)
        tool.send(cause)
        wait_for(spill, trace(2))
        tool.send(b"\n")
        wait_for(spill, trace(2) + b"\n")


def test_both_streams_of_a_command_share_it(spill: Path) -> None:
    script = "for n in 1 2 3; do echo ERROR job $n failed; echo ERROR disk $n is full >&2; done"
    command = [TOOL, *TIMELESS, "--spill", str(spill), "--run", "--", "sh", "-c", script]
    subprocess.run(command, capture_output=True, timeout=PATIENCE, check=True)
    assert Counter(each.split()[1] for each in unfold(spill).splitlines()) == {b"job": 2, b"disk": 2}


def test_a_hash_that_no_record_has_is_named_as_the_cause(spill: Path) -> None:
    fold(line(1) + line(2), "--spill", spill)
    done = attempt(b"", "--unfold", spill, "--stack-hash", "0x12")
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"no record has that hash" in done.stderr


def test_a_time_with_no_date_is_on_the_spills_first_day_whatever_the_hash(spill: Path) -> None:
    later = [line(number, "peer is gone").replace(b"2026-03-14", b"2026-03-15") for number in (10, 11)]
    fold(line(10) + line(11) + b"".join(later), "--spill", spill, "--event-time")
    group = rows(unfold(spill, "--format", "json"))[-1]["group"]
    assert unfold(spill, "--stack-hash", group, "--since", "10:00") == later[1]


def test_a_summary_narrows_it_to_the_records_that_it_counts(spill: Path) -> None:
    data = b"".join(line(number) + line(number, "peer is gone", "WARN") for number in range(10, 40))
    output = fold(data, "--spill", spill, "--event-time", "--format", "json")
    summary = next(
        row for row in map(json.loads, re.findall(rb"^\{.*", output, re.MULTILINE)) if row["level"] == "warn"
    )
    period = ("--since", summary["first_observed_timestamp"], "--until", summary["last_observed_timestamp"])
    for spelling in (summary["fingerprint"], "StackHash=" + summary["fingerprint"]):
        found = unfold(spill, "--stack-hash", spelling, *period)
        assert found == b"".join(line(number, "peer is gone", "WARN") for number in range(11, 40))
    assert rows(unfold(spill, "--format", "json", "--since", "09:00:20", "--until", "09:00:21"))[1:] == [
        {
            "time": "2026-03-14T09:00:20.020Z",
            "level": "warn",
            "tags": [],
            "group": summary["fingerprint"],
            "message": line(20, "peer is gone", "WARN").decode().rstrip(),
        }
    ]


def test_without_event_time_a_record_has_the_time_of_its_arrival(spill: Path) -> None:
    fold(in_cri(line(1)) + in_cri(line(2)), "--spill", spill, "--format", "text")
    assert [row["tags"] for row in rows(unfold(spill, "--since", "1h", "--format", "json"))] == [["source:stderr"]]
    assert unfold(spill, "--until", "1h") == b""


def test_it_says_how_far_it_reaches_and_what_is_damaged(spill: Path) -> None:
    fold(b"", "--spill", spill, "--spill-size", "64KiB")
    assert attempt(b"", "--unfold", spill).stderr.endswith(b": it has no records\n")
    fold(lines(20_000), "--spill", spill)
    whole = attempt(b"", "--unfold", spill)
    assert re.search(rb": it reaches back to 2\S+Z; older records have given way\n", whole.stderr)
    assert lines(20_000).endswith(whole.stdout)
    with spill.open("r+b") as file:
        file.seek(200)
        file.write(b"damage")
    damaged = attempt(b"", "--unfold", spill)
    assert b"segment 1 of 16, at byte 128, is damaged" in damaged.stderr
    assert set() < set(damaged.stdout.splitlines()) < set(whole.stdout.splitlines())


def test_records_that_are_too_large_are_counted(spill: Path) -> None:
    done = attempt(lines(3, "z" * 40_000), *TIMELESS, "--spill", spill, "--spill-size", "64KiB", "--stats")
    assert b"2 of the suppressed records were too large" in done.stderr
    assert b" unspilled=2 " in done.stderr


@pytest.mark.parametrize("flag", ["--spill", "--unfold"])
def test_another_file_is_refused_and_left_alone(spill: Path, flag: str) -> None:
    spill.write_bytes(lines(9))
    done = attempt(lines(3), flag, spill)
    assert (done.returncode, done.stdout, done.stderr) == (1, b"", b"stormfold: %s: it is not a spill\n" % bytes(spill))
    assert spill.read_bytes() == lines(9)


@pytest.mark.parametrize(
    "arguments",
    [
        "--spill-size 1MiB",
        "--spill {} --spill-size many",
        "--spill {} --top",
        "--unfold {} --spill {}",
        "--unfold {} a.log",
        "--unfold {} --stack-hash 0xnothing",
        "--stack-hash 0x12",
    ],
)
def test_a_mistake_in_the_options_makes_no_file(spill: Path, arguments: str) -> None:
    assert attempt(b"", *arguments.replace("{}", str(spill)).split()).returncode == 2
    assert not spill.exists()


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("name", ["test.spill", "link"])
def test_the_spill_is_refused_as_the_output(spill: Path, name: str, exists: bool) -> None:
    spill.with_name("link").symlink_to(spill)
    if exists:
        fold(lines(3), "--spill", spill, "--spill-size", "64KiB")
    for use in [("--spill", str(spill), "--spill-size", "64KiB"), ("--unfold", str(spill))]:
        done = attempt(lines(5), *use, "--output", spill.with_name(name))
        assert (done.returncode, b"is both the spill and the output" in done.stderr) == (1, True)
    assert (spill.stat().st_size, unfold(spill).count(b"\n")) == (65_536, 2 if exists else 0)
