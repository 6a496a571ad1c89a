"""--timeline, --baseline, --event-time, and files as they are found."""

import bz2
import gzip
import json
import lzma
import os
import pty
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import pytest
from tool import PATIENCE, TOOL, Live, attempt, counts, fold, passed, rows, word

START = datetime(2005, 12, 4, 9, tzinfo=UTC)


def at(seconds: float, message: str = "disk is full", level: str = "ERROR") -> bytes:
    return f"{START + timedelta(seconds=seconds):%F %T.%f} {level} {message}\n".encode()


def steady(start: int, end: int, step: int, message: str = "disk is full") -> list[bytes]:
    return [at(second, message) for second in range(start, end, step)]


def log_of(*parts: list[bytes]) -> bytes:
    return b"".join(sorted(record for part in parts for record in part))


def timeline(data: bytes, *arguments: str | Path) -> list[dict[str, Any]]:
    return rows(fold(data, "--timeline", "--format", "json", *arguments))


def saved(path: Path, data: bytes) -> Path:
    path.write_bytes(data)
    return path


def on_terminal(data: bytes, **environment: str) -> str:
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb") as terminal:
        subprocess.run([TOOL, "--timeline"], input=data, stdout=terminal, env=environment, timeout=PATIENCE, check=True)
        terminal.write(b"\0")
        terminal.flush()
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(65536)
    return shown[:-1].decode()


LOG = log_of(steady(0, 2400, 1), steady(1200, 1300, 1, "queue has stalled"), [at(2399.5, "stopping", "INFO")])


def test_a_row_has_its_count_times_and_histogram() -> None:
    disk, queue, stop = timeline(LOG)
    assert (disk["count"], disk["first"], disk["last"]) == (
        2400,
        "2005-12-04T09:00:00.000Z",
        "2005-12-04T09:39:59.000Z",
    )
    assert sum(disk["histogram"]) == 2400
    assert all(95 <= count <= 105 for count in disk["histogram"])
    assert (queue["headline"], queue["line"]) == ("ERROR queue has stalled", 1202)
    assert queue["histogram"][12] >= 99
    assert (stop["level"], stop["first"], stop["histogram"][-1]) == ("info", "2005-12-04T09:39:59.500Z", 1)


def test_the_order_of_records_changes_no_row() -> None:
    backwards = b"".join(reversed(LOG.splitlines(keepends=True)))
    assert [row | {"line": 0} for row in timeline(backwards)] == [row | {"line": 0} for row in timeline(LOG)]


def test_a_record_without_a_time_takes_its_neighbours() -> None:
    table = timeline(b"starting up\n" + at(5, "ready", "INFO") + at(9, "busy", "INFO") + b"all done now\n")
    assert [row["first"][17:19] for row in table] == ["05", "05", "09", "09"]


def test_a_log_without_times_is_still_counted() -> None:
    done = attempt(b"disk is full\n" * 3, "--timeline", "--format", "json")
    assert [(row["count"], row["first"]) for row in rows(done.stdout)] == [(3, None)]
    assert (done.returncode, done.stderr.count(b"no timestamp")) == (0, 1)


@pytest.mark.parametrize("columns", [20, 80, 160])
def test_the_table_fits_the_terminal(columns: int) -> None:
    wide = "磁盘已满" * 30
    shown = on_terminal(LOG + at(9, wide), COLUMNS=str(columns), NO_COLOR="1")
    assert "\x1b" not in shown
    assert columns - 1 <= max(len(row) + sum(c in wide for c in row) for row in shown.splitlines()) <= columns
    assert "disk is full" in shown


def test_colour_is_for_a_terminal_and_a_pipe_gets_whole_lines() -> None:
    assert "\x1b[31m" in on_terminal(LOG, TERM="xterm")
    assert "\x1b" not in on_terminal(LOG, TERM="dumb")
    heading, totals, _, _, _, queue, _ = fold(LOG, "--timeline").decode().splitlines()
    assert (heading, totals) == ("2005-12-04 09:00:00 to 09:39:59 UTC (39m 59s)", "3 faults in 2,501 records")
    assert queue.split()[:3] == ["100", "09:20:00", "09:21:39"]
    assert queue.endswith("··  ERROR  queue has stalled")


def test_rows_that_differ_late_do_not_read_the_same() -> None:
    start = "the request could not be served because " * 3
    shown = on_terminal(at(0, start + "of the disk") + at(1, start + "of the network"), COLUMNS="80")
    assert "disk" in shown
    assert "network" in shown
    twins = timeline(at(0, start * 2 + "of the disk") + at(1, start * 2 + "of the network"))
    assert [row["distinction"] for row in twins] == ["disk", "network"]


def test_one_fault_on_200_hosts_is_one_row() -> None:
    hosts = [word(number) for number in range(200)] * 2
    log = "".join(f"Mar  1 10:00:00 {host} shop[7]: disk is full\n" for host in hosts).encode()
    assert [(row["count"], row["hosts"], row["service"]) for row in timeline(log)] == [(400, 200, "shop")]
    assert "200 hosts" in fold(log, "--timeline").decode()
    assert len(timeline(log + b"Mar  1 10:00:00 kakaka mail[7]: disk is full\n")) == 2


def test_the_first_values_of_a_learned_slot_join_its_row() -> None:
    [row] = timeline(b"".join(at(n, f"login was refused for {word(n)} again") for n in range(200)))
    assert (row["count"], row["line"], row["headline"]) == (200, 1, "ERROR login was refused for <*> again")


def test_new_and_surging_faults_come_first(tmp_path: Path) -> None:
    day = log_of(steady(0, 86400, 10), steady(0, 86400, 600, "queue has stalled"), [at(0, "cache is cold")])
    hour = log_of(steady(0, 3600, 10), steady(600, 1200, 5, "queue has stalled"), [at(3000, "key is missing")])
    table = timeline(hour, "--baseline", saved(tmp_path / "day.gz", gzip.compress(day)))
    assert [(row["headline"][6:], row["new"], row["surging"], row["count"]) for row in table] == [
        ("key is missing", True, False, 1),
        ("queue has stalled", False, True, 120),
        ("disk is full", False, False, 360),
    ]
    text = fold(hour, "--timeline", "--baseline", tmp_path / "day.gz").decode()
    assert "1 new, 1 surging, 1 gone" in text
    assert [row.split()[0] for row in text.splitlines()[4:] if row] == ["NEW", "\N{MULTIPLICATION SIGN}20", "360"]


def test_an_unreadable_baseline_marks_nothing_new(tmp_path: Path) -> None:
    done = attempt(LOG, "--timeline", "--baseline", tmp_path / "missing")
    assert (done.returncode, done.stdout) == (1, b"")


@pytest.mark.parametrize(
    ("since", "until"),
    [("09:10", "09:11"), ("2005-12-04T10:10:00+01:00", "2005-12-04 09:11"), ("1133687400", "09:11:00")],
)
def test_since_and_until_narrow_the_tables(since: str, until: str) -> None:
    for mode in ("--timeline", "--top"):
        table = rows(fold(LOG, mode, "--format", "json", "--since", since, "--until", until))
        assert [(row["count"], row["line"]) for row in table] == [(61, 601)]


@pytest.mark.parametrize(
    "arguments",
    [
        "--baseline x",
        "--since 09:00",
        "--year 2005",
        "--timeline --top",
        "--timeline --since soon",
        "--timeline --since 01/02/2026",
        "--timeline --since 2026-02-01 --until 2026-01-01",
        "--timeline --baseline -",
    ],
)
def test_options_that_make_no_sense_are_refused(arguments: str) -> None:
    done = attempt(b"", *arguments.split())
    assert (done.returncode, done.stdout) == (2, b"")


def test_an_ambiguous_date_is_never_guessed_silently() -> None:
    early, proof, disproof = (f"{date}/2024 10:00:00 ERROR down\n".encode() for date in ("01/02", "01/13", "13/02"))
    assert b"standard input:1: the date is ambiguous, and was read as 2024-01-02" in attempt(early, "--timeline").stderr
    assert b"run again with --date-order dmy" in attempt(early + disproof, "--timeline").stderr
    assert timeline(early + proof)[0]["first"].startswith("2024-01-02")
    assert timeline(early, "--date-order", "dmy")[0]["first"].startswith("2024-02-01")


def test_syslog_takes_its_year_from_the_file_or_the_option(tmp_path: Path) -> None:
    path = saved(tmp_path / "syslog", b"Nov  1 10:00:00 web shop[7]: down\n")
    os.utime(path, (START.timestamp(), START.timestamp()))
    assert timeline(b"", path)[0]["first"].startswith("2005-11-01")
    assert timeline(b"", path, "--year", "1999")[0]["first"].startswith("1999-11-01")


def test_on_event_time_a_saved_log_folds_as_it_would_have_live() -> None:
    log = b"".join(at(hour * 3600 + tenth / 10) for hour in (0, 5) for tenth in range(15))
    output = attempt(log, "--event-time", "--format", "json").stdout
    assert output == attempt(log, "--event-time", "--format", "json").stdout
    first, summary, again, last = output.splitlines(keepends=True)
    assert (first, again) == (at(0), at(5 * 3600))
    assert [
        (row["count"], row["first_observed_timestamp"], row["last_observed_timestamp"]) for row in rows(summary + last)
    ] == [
        (14, "2005-12-04T09:00:00.100Z", "2005-12-04T09:00:01.400Z"),
        (14, "2005-12-04T14:00:00.100Z", "2005-12-04T14:00:01.400Z"),
    ]


def test_on_event_time_no_order_of_times_loses_a_count() -> None:
    times = [*range(300), 10**9, *range(300, 900), *range(600), *(n % 2 * 7200 + n for n in range(600))]
    output = attempt(b"".join(at(time / 10) for time in times), "--event-time").stdout
    assert sum(counts(output)) + passed(output).count(b"\n") == len(times)


def test_on_event_time_a_live_pipe_still_gets_its_summary() -> None:
    with Live("--event-time") as tool:
        tool.send(at(0) + at(0.1) + at(0.2))
        tool.expect(b"count=2 span=0.10s")


def test_files_merge_by_time(tmp_path: Path) -> None:
    records = [at(n, f"{word(n)} {word(n + 5000)}") for n in range(1500)]
    paths = [
        saved(tmp_path / "a", b"".join(records[1::2])),
        saved(tmp_path / "b", gzip.compress(b"".join(records[::2]))),
    ]
    assert fold(b"", "--event-time", "--no-learn", *paths) == b"".join(records)
    done = attempt(b"", "--timeline", "--format", "json", saved(tmp_path / "c", LOG), tmp_path / "none", tmp_path / "c")
    assert (done.returncode, [row["count"] for row in rows(done.stdout)]) == (1, [4800, 200, 2])


@pytest.mark.parametrize("mode", ["--top", "--timeline", "--explain", "--event-time"])
def test_gzip_reads_as_its_text(mode: str) -> None:
    log = LOG * 3
    packed = gzip.compress(log[:1001]) + gzip.compress(log[1001:]) + bytes(100)
    assert fold(packed, mode) == fold(log, mode)


def test_gzip_may_trickle_through_a_pipe() -> None:
    packed = gzip.compress(LOG)
    with Live("--top") as tool:
        tool.send(packed[:1])
        tool.listen(0.1)
        tool.send(packed[1:])
        tool.input.close()
        assert tool.end() == (0, b"")
    assert tool.output == fold(LOG, "--top")


@pytest.mark.parametrize(("ending", "cause"), [(b"", b"cut short"), (bytes(8), b"damaged")])
def test_broken_gzip_gives_what_it_can_and_fails(ending: bytes, cause: bytes) -> None:
    done = attempt(gzip.compress(LOG)[:-8] + ending, "--top")
    assert (done.returncode, done.stdout) == (1, fold(LOG, "--top"))
    assert cause in done.stderr


FOREIGN = {
    "bzip2": bz2.compress(at(0)),
    "xz": lzma.compress(at(0)),
    "zstd": b"\x28\xb5\x2f\xfd\x00\x58" + at(0),
    "UTF-16 -t": at(0).decode().encode("utf-16"),
    "UTF-16BE": at(0).decode().encode("utf-16-be"),
    "JSON array": json.dumps([{"msg": "a ] b"}, {"msg": "c"}], indent=2).encode(),
}


@pytest.mark.parametrize("cause", FOREIGN)
def test_what_is_not_a_log_is_named(cause: str) -> None:
    data = FOREIGN[cause]
    for given, arguments, result in (
        (data, ["--top"], (1, b"")),
        (gzip.compress(data), ["--timeline"], (1, b"")),
        (data, ["--no-learn", "--pass-first", "9"], (0, data)),
    ):
        done = attempt(given, *arguments)
        assert (done.returncode, done.stdout) == result
        [message] = done.stderr.decode().splitlines()
        assert cause in message


def test_a_log_of_arrays_is_a_log() -> None:
    assert rows(fold(b'[{"msg":"a"}]\n' * 2, "--top", "--format", "json"))[0]["count"] == 2


def test_rows_are_not_told_apart_by_their_data() -> None:
    start = "the request could not be served because " * 6
    users = ["hana", "farid", "carla", "omar", "ines", "tom"]
    log = b"".join(at(0, f"{start}user={user} has lost the disk") for user in users)
    twins = timeline(log + at(1, f"{start}user=nina has lost the network"))
    assert [row["distinction"] for row in twins] == ["disk", "network"]
