"""Our own summaries as input: they pass, and the tables add them up."""

import json
from collections.abc import Callable

import pytest
from forms import CRI, DOCKER, FORMS, JSON, LOGFMT, RFC3164, escaped
from tool import counts, fold, line, lines, rows, trace, word

LOGS = {name: (form.write(b"disk is full") * 2 + form.write(b"link is down")) * 20 for name, form in FORMS.items()}
LOGS["plain"] = (lines(2) + line(1, "link is down")) * 20
LOGS["traces"] = (trace(1) + trace(2, caller="Cart") + trace(3, "No route")) * 20
LOGS["no header"] = b"disk is full\ndisk is full\nlink is down\n" * 20
LOGS["python"] = b"".join(
    line(1, "cannot load")
    + b'Traceback (most recent call last):\n  File "shop.py", line 3, in load\n    read()\n'
    + error
    for error in [b"OSError: disk is full\n", b"OSError: disk is full\n", b"KeyError: 'link'\n"] * 20
)

# As release 0.1 wrote them.
TEXT = b'[DUPLICATE_SUPPRESSED] StackHash=0x9f3c51d2a4b190f8 count=1000 span=2.15s Sample="disk <NUM> is \\"full\\""'
OBJECT = (
    b'{"event":"DUPLICATE_SUPPRESSED","format_version":1,"fingerprint":"0x9f3c51d2a4b190f8","fingerprint_version":1,'
    b'"count":1000,"passed":1,"log_count":1001,"first_observed_timestamp":"2026-03-14T09:00:00.000Z",'
    b'"last_observed_timestamp":"2026-03-14T09:00:02.150Z","level":"error","tags":[],'
    b'"sample":"disk <NUM> is \\"full\\"","variants":[],"unattributed":0}'
)
CARRIERS: dict[str, Callable[[bytes], bytes]] = {
    "bare": lambda summary: summary + b"\n",
    "spdlog": lambda summary: b"[2026-03-14 09:00:02.150] [shop] [error] " + summary + b"\n",
    "glog": lambda summary: b"E20260314 09:00:02.150000  4711 shop.cc:12] " + summary + b"\n",
    "json": JSON.write,
    "logfmt": LOGFMT.write,
    "cri": CRI.write,
    "syslog": RFC3164.write,
    "json in docker": lambda summary: DOCKER.write(JSON.write(summary)[:-1]),
    "json in json": lambda summary: JSON.write(b'{"message":%s}' % escaped(summary)),
}


def table(data: bytes, mode: str = "--top") -> list[tuple[int, str]]:
    return [(row["count"], row["headline"]) for row in rows(fold(data, mode, "--format", "json"))]


@pytest.mark.parametrize("form", ["text", "json", "native"])
@pytest.mark.parametrize("name", LOGS)
def test_folding_twice_keeps_the_totals(name: str, form: str) -> None:
    once = fold(LOGS[name], "--format", form, "--batch-limit", "3", "--pass-first", "4")
    twice = fold(once, "--format", form)
    assert twice != once
    assert {row for row in once.splitlines() if b"DUPLICATE_SUPPRESSED" in row} <= set(twice.splitlines())
    assert [count for count, _ in table(LOGS[name])] == [40, 20]
    assert table(once) == table(twice) == table(LOGS[name])


@pytest.mark.parametrize("summary", [TEXT, OBJECT], ids=["text", "json"])
@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_summary_passes_and_counts_in_whatever_carries_it(carrier: str, summary: bytes) -> None:
    log = CARRIERS[carrier](summary) * 5
    assert fold(log) == log
    assert table(log) == [(5000, 'disk <NUM> is "full"')]


def test_an_adapters_summary_joins_the_row_of_its_record() -> None:
    log = CARRIERS["spdlog"](b'disk 7 is "full"') + CARRIERS["spdlog"](TEXT) * 2
    assert [count for count, _ in table(log)] == [2001]


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_one_user_is_not_credited_with_the_summary_of_all(mode: str) -> None:
    once = fold(b"".join(line(1, f"login was refused for user={word(number)} again") for number in range(200)))
    [(count, headline)] = table(once, mode)
    assert count == 200
    assert headline.endswith("user=<*> again")


def test_a_summary_across_two_reads_of_a_file_counts() -> None:
    read_size = 262_144
    log = (b"x" * (read_size - len(b"\n[DUPLICATE_SUPP")) + b"\n") + TEXT + b"\n" + line(1)
    assert table(log)[0][0] == 1000


def test_a_summary_is_a_record_whatever_record_start_says() -> None:
    once = fold(b">> disk is full\n" * 9, "--record-start", ">>", "--batch-limit", "2")
    assert [row["count"] for row in rows(fold(once, "--top", "--format", "json", "--record-start", ">>"))] == [9]


def test_a_record_that_only_mentions_summaries_folds() -> None:
    log = lines(5, "cannot parse [DUPLICATE_SUPPRESSED] here")
    assert counts(fold(log)) == [4]


def test_a_summary_that_is_cut_anywhere_does_no_harm() -> None:
    whole = [carry(summary) for carry in CARRIERS.values() for summary in (TEXT, OBJECT)]
    log = b"".join(record[:size] + b"\n" for record in whole for size in range(1, len(record)))
    assert all(count < 1001 * log.count(b"\n") for count, _ in table(log))


def adapters_log(*messages: str | tuple[int, str]) -> bytes:
    """A tuple is the fingerprint and the sample of a summary of 100 records."""
    summary = '[DUPLICATE_SUPPRESSED] StackHash=0x%016x count=100 span=0.50s Sample="%s"'
    texts = (each if isinstance(each, str) else summary % each for each in messages)
    return "".join(f"2026-03-14T09:00:01.000Z error {text}\n" for text in texts).encode()


LOOKUPS = [f"lookup for user={word(number * 977)} failed: refused" for number in range(3)]
ANY_LOOKUP = (1, "lookup for user=<VALUE> failed: refused")


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
@pytest.mark.parametrize("shown", [1, 2, 3])
def test_an_adapters_summary_takes_in_the_rows_that_its_sample_describes(mode: str, shown: int) -> None:
    log = adapters_log(*LOOKUPS[:shown], ANY_LOOKUP, ANY_LOOKUP)
    assert table(log, mode) == [(200 + shown, "error lookup for user=<*> failed: refused")]


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
@pytest.mark.parametrize(
    "other",
    [
        "lookup for user=root failed: denied",
        "lookup for user=root failed: refused twice",
        "lookup for user=denied failed: refused",
        "backup lookup for user=root failed: refused",
        "lookup for user=root is locked and failed: refused",
    ],
)
def test_a_summary_leaves_the_row_of_another_fault(mode: str, other: str) -> None:
    assert sorted(count for count, _ in table(adapters_log(other, *LOOKUPS, ANY_LOOKUP), mode)) == [1, 103]


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_a_chinese_sample_takes_in_the_rows_that_it_describes(mode: str) -> None:
    shown = [f"请求失败：用户{name}连接后端被拒绝" for name in ("杨芳", "黄建国", "陈秀英")]
    log = adapters_log("请求失败：用户杨芳连接后端证书过期", *shown, (1, "请求失败：用户<VALUE>连接后端被拒绝"))
    assert sorted(count for count, _ in table(log, mode)) == [1, 103]


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_a_summary_takes_in_the_rows_that_differ_by_a_member_of_many_names(mode: str) -> None:
    def record(message: str, **members: str) -> str:
        return json.dumps({"time": "2026-03-14T09:00:01Z", "level": "error", "msg": message, **members}) + "\n"

    summary = (
        '[DUPLICATE_SUPPRESSED] StackHash=0x0000000000000001 count=100 span=0.50s Sample="lookup failed"'
        " Values={user ~90 distinct, e.g. petiro}"
    )

    def counts_with(*users: str) -> list[int]:
        log = "".join(record("lookup failed", user=user) for user in users) + record(summary)
        return sorted(count for count, _ in table(log.encode(), mode))

    assert counts_with(word(977), word(1954)) == [102]
    assert counts_with(word(977), "denied") == [1, 1, 100]


@pytest.mark.parametrize("hour", ["09", "17", "04"])
def test_a_summarys_times_are_moved_to_the_logs_own_zone(hour: str) -> None:
    summary = '[DUPLICATE_SUPPRESSED] StackHash=0x0000000000000001 count=100 span=0.50s Sample="disk is full"'
    log = (
        f"2026-03-14 {hour}:00:01.000 error disk is full\n"
        f"2026-03-14 {hour}:00:03.000 error {summary} since=2026-03-14T09:00:01.000Z total=100"
        " last=2026-03-14T09:00:01.500Z\n"
    )
    (row,) = rows(fold(log.encode(), "--timeline", "--format", "json"))
    assert (row["count"], row["last"]) == (101, f"2026-03-14T{hour}:00:01.500Z")


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_a_row_with_a_summary_of_its_own_stays_apart(mode: str) -> None:
    log = adapters_log(*LOOKUPS[:2], ANY_LOOKUP, (2, LOOKUPS[1]))
    assert [count for count, _ in table(log, mode)] == [101, 101]


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_a_sample_that_names_another_user_joins_too(mode: str) -> None:
    another = (1, "lookup for user=petiro failed: refused")
    assert [count for count, _ in table(adapters_log(*LOOKUPS, another), mode)] == [103]
    assert [count for count, _ in table(adapters_log(LOOKUPS[0], another, ANY_LOOKUP), mode)] == [201]
