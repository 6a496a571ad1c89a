"""--format native, and the hint at it."""

import json
import os
import pty
import random
import subprocess

import pytest
from forms import CRI, FORMS, JSON, RFC3164, TIME, Form, count_in
from tool import PATIENCE, TIMELESS, TOOL, attempt, fold, lines, trace

every_form = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)


def summaries(data: bytes, *arguments: str) -> list[bytes]:
    output = attempt(data, *TIMELESS, "--format", "native", *arguments).stdout
    return [line for line in output.split(b"\n") if b"DUPLICATE_SUPPRESSED" in line]


@every_form
def test_a_summary_is_a_record_of_its_stream(form: Form) -> None:
    records = [form.write(b"order %d has failed" % (4000 + number * 7919)) for number in range(6)]
    first, summary = fold(b"".join(records), "--format", "native").splitlines(keepends=True)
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
    output = fold(b"".join(records), "--format", "native", "--batch-limit", "7").split(b"\n")[:-1]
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


def test_a_plain_log_has_plain_summaries() -> None:
    assert fold(lines(5), "--format", "native", "--event-time") == fold(lines(5), "--event-time")


def said_on_terminal(data: bytes, *arguments: str) -> bytes:
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", buffering=0) as screen, os.fdopen(theirs, "wb", buffering=0) as terminal:
        subprocess.run(
            [TOOL, *arguments], input=data, stdout=subprocess.DEVNULL, stderr=terminal, timeout=PATIENCE, check=True
        )
        terminal.write(b"\0")
        said = b""
        while not said.endswith(b"\0"):
            said += screen.read(65536)
    return said[:-1]


@every_form
def test_a_terminal_gets_one_hint(form: Form) -> None:
    log = form.write(b"disk is full") * 3 + form.write(b"link is down") * 3
    said = said_on_terminal(log)
    assert said.count(b"\n") == said.count(b"--format native") == 1
    assert said_on_terminal(log, "--format", "text") == attempt(log).stderr == b""


def test_there_is_no_hint_where_it_would_change_nothing() -> None:
    assert said_on_terminal(lines(5)) == said_on_terminal(JSON.write(b"disk is full")) == b""
