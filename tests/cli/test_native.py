"""Summaries in the log's own form, which is the default."""

import json
import random
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import pytest
from forms import CRI, FORMS, JSON, RFC3164, TIME, Form, count_in
from tool import TIMELESS, attempt, fold, trace, word

every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def summaries(data: bytes, *arguments: str) -> list[bytes]:
    output = attempt(data, *TIMELESS, *arguments).stdout
    return [line for line in output.split(b"\n") if b"DUPLICATE_SUPPRESSED" in line]


@every_form
def test_a_summary_is_a_record_of_its_stream(form: Form) -> None:
    records = [form.write(b"order %d has failed" % (4000 + number * 7919)) for number in range(6)]
    first, summary = fold(b"".join(records)).splitlines(keepends=True)
    header, message = form.read(summary[:-1])
    assert (first, header, count_in(message)) == (records[0], form.header, 5)


@every_form
def test_no_byte_in_a_value_breaks_the_form(form: Form) -> None:
    chance = random.Random(1)
    awkward = [
        b'"',
        b"\\",
        b"\\u",
        b"\r",
        b"\n",
        b"\x1b[2J",
        b"\xff",
        b"\xc3",
        b"\xed\xa0\x80",
        b"=",
        b"] ",
        b"}",
        b"\t",
    ]
    awkward += ["\u2028".encode(), "\u0085".encode(), "é".encode()]
    values = [bytes([byte]) for byte in range(1, 256)]
    values += [b"".join(chance.choices(awkward, k=chance.randint(2, 60))) for _ in range(200)]
    # Each value comes once in a record's fixed text, and then among the many values of one place.
    records = [form.write(b"bad input a" + value + b"z") for value in values for _ in range(2)]
    records += [form.write(b"login was refused for user=a" + value + b"z again") for value in values]
    output = fold(b"".join(records), "--batch-limit", "7").split(b"\n")[:-1]
    originals = set(records)
    read = [form.read(line) for line in output if line + b"\n" not in originals]
    assert len(read) > 60
    assert all(header == form.header for header, _ in read)
    assert sum(count_in(message) for _, message in read) + len(output) - len(read) == len(records)


def test_each_summary_takes_after_its_own_group() -> None:
    log = b"".join(
        b'{"time":"2026-03-14T09:00:0%dZ","level":"%s","msg":"%s"}\n' % (second, level, message)
        for second, (level, message) in enumerate([(b"error", b"disk is full"), (b"warn", b"retrying")] * 3)
    )
    found = {(row["level"], row["time"][-2], row["stormfold"]["count"]) for row in map(json.loads, summaries(log))}
    assert found == {("error", "4", 2), ("warn", "5", 2)}


def test_a_masked_field_is_not_copied() -> None:
    [summary] = summaries(JSON.write(b"disk is full") * 3, "--mask-field", "host")
    assert b"web" not in summary


def test_the_summary_of_a_split_line_is_whole() -> None:
    [summary] = summaries((f"{TIME} stderr P disk is\n{TIME} stderr F  full\n" * 3).encode())
    assert CRI.read(summary)[0] == CRI.header


def test_a_wrapped_trace_has_a_summary_of_one_line() -> None:
    [summary] = summaries(b"".join(CRI.write(line) for number in range(3) for line in trace(number).splitlines()))
    assert count_in(CRI.read(summary)[1]) == 2


def test_a_bsd_syslog_packet_keeps_within_its_limit() -> None:
    [summary] = summaries(RFC3164.write(b"bad input " + b"\x01" * 200) * 3)
    assert count_in(RFC3164.read(summary)[1]) == 2


@pytest.mark.parametrize(
    "header",
    [
        "2026-03-14T09:00:07.120Z ERROR ",
        "2026-03-14 09:00:07,120 +0800 WARN ",
        "2026-03-14 09:00:07 UTC ",
        "2026-03-14 09:00:07 CST ",
        "[2026-03-14 09:00:07.120] [shop] [error] ",
        "[2026-03-14T09:00:07Z ERROR shop::db] ",
        "E0314 09:00:07.120000  4711 shop.cc:12] ",
        "2026/03/14 09:00:07 [error] ",
        "2026-03-14T09:00:07.120Z,ERROR,",
        "ERROR: ",
        "<3>",
        "<11>Mar 14 09:00:07 fe80::1 shop[7]: ",
        "<11>Mar 14 09:00:07 shop: ",
        "Mar 14 09:00:07 web daemon.err shop[7]: ",
        "2026-03-14T09:00:07.123456789Z stderr F 2026-03-14 17:00:07 ERROR ",
        "",
    ],
)
def test_a_plain_logs_summary_has_its_header(header: str) -> None:
    log = "".join(f"{header}request {number}: upstream refused\n" for number in range(9)).encode()
    [summary] = summaries(log)
    assert summary.startswith(f"{header}[DUPLICATE_SUPPRESSED] ".encode())
    assert (b" last=" in summary) == ("09:00:07" not in header)
    assert summaries(log, "--format", "text")[0].startswith(b"[DUPLICATE_SUPPRESSED] ")


def test_a_header_has_the_time_of_the_last_record_that_is_counted() -> None:
    log = b"".join(b"2026-03-14 09:00:%02d.%d00 ERROR %s\n" % (*divmod(n, 10), b"disk is full" * 9) for n in range(50))
    written = attempt(log, "--event-time").stdout.splitlines()[1:]
    assert [line[17:23] for line in written] == [b"01.900", b"03.900", b"04.900"]


def test_a_header_carries_no_secret() -> None:
    [summary] = summaries(b"2026-03-14 09:00:07 [ann@example.com] ERROR disk is full\n" * 3)
    assert summary.startswith(b"2026-03-14 09:00:07 [<SECRET>] ERROR [DUPLICATE_SUPPRESSED] ")


@pytest.mark.parametrize(
    "form", ['{"msg":"failed","env":"prod","token":"zq","try":%d}', "msg=failed env=prod token=zq try=%d"]
)
def test_only_the_members_that_never_varied_are_kept(form: str) -> None:
    log = "".join(form % number + "\n" for number in (1, 1, 1, 12, 1)).encode()
    [summary] = summaries(log)
    members = summary[: summary.index(b"[DUPLICATE_SUPPRESSED]")]
    assert (b"prod" in members, b"try" in members, b"zq" in summary) == (True, False, False)
    assert b"env" not in summaries(log, "--no-values")[0].split(b"[DUPLICATE_SUPPRESSED]")[0]


@pytest.mark.parametrize("options", [(), ("--no-values",)])
def test_a_key_that_is_a_header_in_other_logs_is_not_copied_if_it_varied(options: tuple[str, ...]) -> None:
    log = b"".join(b'{"msg":"failed","logger":"db","source":"%d","pid":%d}\n' % (n, n) for n in range(700, 709))
    [summary] = map(json.loads, summaries(log, *options))
    assert (summary["logger"], summary["pid"], "source" in summary) == ("db", 708, False)


@pytest.mark.parametrize(("key", "message"), [("event", "message"), ("message", "msg")])
def test_a_member_that_is_an_object_does_not_become_a_string(key: str, message: str) -> None:
    [summary] = map(json.loads, summaries(b'{"%s":{"kind":"alert"},"error":"disk is full"}\n' % key.encode() * 3))
    assert (summary[key], count_in(summary[message])) == ({"kind": "alert"}, 2)


@pytest.mark.parametrize("key", ["service.name", "db.password"])
def test_an_otlp_line_stays_otlp(key: str) -> None:
    resource = {"attributes": [{"key": key, "value": {"stringValue": "shop"}}]}

    def line(number: int) -> bytes:
        record = {
            "timeUnixNano": f"177347880{number}000000000",
            "severityNumber": 17,
            "body": {"stringValue": "failed"},
        }
        scopes = [{"scope": {"name": "db"}, "logRecords": [record]}]
        return json.dumps({"resourceLogs": [{"resource": resource, "scopeLogs": scopes}]}).encode() + b"\n"

    log = b"".join(map(line, range(6)))
    [summary] = summaries(log)
    [logs] = json.loads(summary)["resourceLogs"]
    [record] = logs["scopeLogs"][0]["logRecords"]
    assert logs.get("resource") == (resource if key == "service.name" else None)
    assert (record["timeUnixNano"], record["severityNumber"]) == ("1773478805000000000", 17)
    assert count_in(record["body"]["stringValue"]) == 5
    assert sum(json.loads(row)["count"] for row in fold(fold(log), "--top", "--format", "json").splitlines()) == 6


@every_form
def test_no_form_makes_a_summary_longer_than_its_limit(form: Form) -> None:
    chance = random.Random(1)
    keys = [b"shard", b"worker", b"queue", b"conn", b"lane", b"bank", b"rack"]
    log = b"".join(
        form.write(b'call "a\\b" failed ' + b" ".join(b"%s=%d" % (key, chance.randrange(16)) for key in keys))
        for _ in range(400)
    )
    [summary] = summaries(log)
    assert len(summary) < 4096
    assert count_in(form.read(summary)[1]) > 300


def test_the_limit_can_be_raised() -> None:
    log = b"".join(
        b"ERROR failed " + b" ".join(b"%c=%d" % (key, n % 16) for key in b"ghijklm") + b"\n" for n in range(400)
    )
    assert len(summaries(log, "--format", "json", "--max-summary-bytes", "65536")[0]) > 8192


@pytest.mark.parametrize("gap", [0.1, 1, 2.1, 3, 30])
@pytest.mark.parametrize("name", ["json", "logfmt in docker", "rfc5424"])
def test_a_slow_fault_does_not_grow_in_any_form(name: str, gap: float) -> None:
    chance = random.Random(1)
    start = datetime(2026, 3, 14, 9, tzinfo=UTC)
    log = b"".join(
        FORMS[name]
        .write(b"shard %d is down" % chance.randrange(12))
        .replace(b"09:00:07", f"{start + timedelta(seconds=second):%T}".encode())
        for second in accumulate(chance.expovariate(1 / gap) for _ in range(300))
    )
    assert 0 < len(attempt(log, "--event-time").stdout) <= len(log)


@pytest.mark.parametrize("options", [(), ("--no-values",)])
@pytest.mark.parametrize(
    ("header", "shared"),
    [
        ("10.0.0.{n} - {user} [14/Mar/2026:09:00:07 +0000] ", "- - - [14/Mar/2026:09:00:07 +0000] "),
        ("2026-03-14 09:00:07,000 [{user}] [shop] ERROR ", "2026-03-14 09:00:07,000 [-] [shop] ERROR "),
        ("2026-03-14T09:00:07Z,{n},ERROR,", "2026-03-14T09:00:07Z,-,ERROR,"),
        ("2026-03-14 09:00:07 UTC [{n}] {user}@shop ERROR: ", "2026-03-14 09:00:07 UTC [-] - ERROR: "),
    ],
)
def test_a_header_has_no_part_that_varied(header: str, shared: str, options: tuple[str, ...]) -> None:
    log = "".join(header.format(n=n % 250, user=word(n * 977)) + "upstream refused\n" for n in range(400))
    written = summaries(log.encode(), *options)
    assert max(written, key=lambda summary: count_in(summary.decode()[summary.index(b"[DUP") :])).startswith(
        f"{shared}[DUPLICATE_SUPPRESSED] ".encode()
    )


@pytest.mark.parametrize(
    "form", ["2026-03-14 09:00:07 [pool-{}] ERROR upstream refused", "level=error msg=refused pool={}"]
)
def test_a_part_that_only_grew_has_varied(form: str) -> None:
    pools = [7] * 20 + [71] * 20 + [7] * 20
    written = summaries("".join(form.format(pool) + "\n" for pool in pools).encode())[-1]
    assert b"pool" not in written[: written.index(b"[DUP")]


def test_a_header_has_no_steady_value_if_values_are_off() -> None:
    log = b"10.0.0.7 - - [14/Mar/2026:09:00:07 +0000] upstream refused\n" * 200
    assert summaries(log)[0].startswith(b"10.0.0.7 - - [")
    assert b"10.0.0.7" not in summaries(log, "--no-values")[0]


@pytest.mark.parametrize(
    "form",
    [
        "2026-03-14 09:00:07 [pool-{}] 4 ERROR copy to [pool-7] failed",
        'level=error pool={} host=a msg="copy to pool=7 failed"',
        '{{"level":"error","pool":{},"msg":"copy failed","to":{{"pool":7}}}}',
    ],
)
def test_a_part_has_varied_although_the_message_always_has_it(form: str) -> None:
    pools = [7] * 20 + list(range(100, 140)) + [7] * 20
    written = summaries("".join(form.format(pool) + "\n" for pool in pools).encode())[-1]
    assert b"pool" not in written[: written.index(b"[DUP")].replace(b'"to":{"pool":7}', b"")
