"""--explain and --top."""

import random
import time
from collections.abc import Callable

import pytest
from tool import Live, attempt, explain, fold, line, lines, rows, trace, word

LOG = line(0, "started", "INFO") + trace(1) + lines(2) + trace(2) + trace(3, caller="Cart")


def test_explain_gives_each_record_its_line_verdict_and_group() -> None:
    answers = explain(LOG)
    assert [(row["line"], row["verdict"]) for row in answers] == [
        (1, "first"),
        (2, "first"),
        (9, "first"),
        (10, "repeat"),
        (11, "repeat"),
        (18, "variant"),
    ]
    head, variant = answers[1], answers[5]
    assert variant["group"] == head["group"] == head["fingerprint"] != variant["fingerprint"]
    assert (variant["link"], variant["level"]) == ("signature", "error")
    assert answers[2]["masked"].endswith("ERROR request <NUM>: disk is full")


def test_explain_is_valid_json_whatever_the_bytes() -> None:
    [row] = explain(b'caf\xe9 "q" \\ \x07\n')
    assert row["masked"] == 'caf\ufffd "q" \\ \x07'


def test_nothing_expires_in_explain_and_silence_cuts_no_record() -> None:
    begun, cause, rest = trace(2).partition(b"Caused by")
    with Live("--explain", "--window", "1ms") as tool:
        tool.send(trace(1) + begun)
        tool.expect(b"\n")
        time.sleep(0.3)
        tool.send(cause + rest)
        tool.input.close()
        assert tool.end() == (0, b"")
    assert [row["verdict"] for row in rows(tool.output)] == ["first", "repeat"]


def test_top_lists_the_groups_largest_first() -> None:
    header, *table = (row.split(maxsplit=3) for row in fold(LOG, "--top").decode().splitlines())
    assert header == ["COUNT", "SHARE", "LINE", "HEADLINE"]
    assert [row[:3] for row in table] == [["3", "50.0%", "2"], ["2", "33.3%", "9"], ["1", "16.7%", "1"]]
    assert table[0][3] == "ConnectException at Orders.load: Connection refused"


def test_top_as_json_accounts_for_every_record() -> None:
    table = rows(fold(LOG, "--top", "--format", "json", "--min-level", "warn"))
    assert [(row["count"], row["share"], row["line"]) for row in table] == [(3, 3 / 6, 2), (2, 2 / 6, 9), (1, 1 / 6, 1)]
    assert table[-1]["headline"] == "(not grouped)"


def test_top_keeps_sources_apart_and_terminal_controls_out() -> None:
    record = line(1, "a\x1b]0;title\x07b")
    table = fold(b"web-1  | " + record + b"db-1   | " + record, "--top").decode().splitlines()
    assert [row.split()[3] for row in table[1:]] == ["web-1", "db-1"]
    assert all(row.isprintable() for row in table)


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
@pytest.mark.parametrize("form", ["text", "json"])
def test_no_table_lets_the_log_drive_the_terminal(mode: str, form: str) -> None:
    output = fold(line(1, "a\u009bb \u202ec").replace(b"c\n", b"c caf\xe9\n"), mode, "--format", form).decode()
    assert all(row.isprintable() for row in output.splitlines())
    assert r"a\u009bb \u202ec caf" + (r"\xe9" if form == "text" else "\ufffd") in output


def test_top_does_not_credit_one_host_with_the_lines_of_others() -> None:
    hosts = [word(number) for number in range(40)]
    log = b"".join(line(1, f"login was refused by host={host} again") for host in hosts)
    table = rows(fold(log, "--top", "--format", "json"))
    assert [(row["count"], row["line"]) for row in table] == [(40, 1)]
    assert table[0]["headline"].endswith("login was refused by host=<*> again")


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_a_headline_is_its_template_though_no_record_was_suppressed(mode: str) -> None:
    log = b"".join(line(1, f"login was refused for {word(number)} again") for number in range(20))
    [row] = rows(fold(log, mode, "--format", "json", "--pass-first", "100"))
    assert row["count"] == 20
    assert row["headline"].endswith("refused for <*> again")


def test_an_id_in_a_path_may_look_like_a_status() -> None:
    log = b"".join(line(1, f"GET /orders/{number} answered 503") for number in [*range(600), "feed"])
    assert [row["count"] for row in rows(fold(log, "--top", "--format", "json"))] == [600, 1]


@pytest.mark.parametrize("mode", ["--top", "--timeline"])
def test_the_largest_groups_survive_a_full_table(mode: str) -> None:
    noise = [line(n, f"{word(n)} {word(n + 1000)} {word(n + 2000)}") for n in range(600)]
    log = lines(50, "early storm") + b"".join(noise[:300]) + lines(500, "late storm") + b"".join(noise[300:])
    table = rows(attempt(log, mode, "--format", "json", "--capacity", "64", "--no-learn").stdout)
    storms = {row["headline"].split(": ")[1]: row["count"] for row in table if "storm" in row["headline"]}
    assert storms == {"early storm": 50, "late storm": 500}
    assert sum(row["count"] for row in table) == 1150
    assert len(table) <= 65


def test_record_start_refuses_back_references_only() -> None:
    done = attempt(line(1), "--record-start", r"(.*)(.*)\2x")
    assert done.returncode == 2
    assert b"back-references" in done.stderr
    for pattern in (r"a\\1", r"[\1]", r"[][:alpha:]\1]"):
        assert fold(line(1), "--record-start", pattern) == line(1)


@pytest.mark.parametrize("mode", ["--top", "--explain", "--timeline"])
def test_a_full_table_gives_one_warning(mode: str) -> None:
    done = attempt(LOG, mode, "--capacity", "2")
    assert done.returncode == 0
    [warning] = done.stderr.splitlines()
    assert b"raise --capacity" in warning


def test_stencils_change_no_verdict(monkeypatch: pytest.MonkeyPatch) -> None:
    """Each storm first repeats until it has a stencil, and then has values that are codes, names or news."""
    chance = random.Random(11)
    usual = ["7", "41", "5012", "77345"]
    unusual = ["0", "404", "503", "-1", "3.5", "0x7f3a", "deadbeef", "10.0.0.9", "99999999999999", "timeout", ""]
    storms: list[Callable[[str], bytes]] = [
        lambda value: line(chance.randrange(9999), f"upstream returned {value} after {chance.randrange(999)}ms"),
        lambda value: line(1, f"connect to 10.0.0.1:{value} failed for user {word(chance.randrange(9999))}"),
        lambda value: trace(chance.randrange(9999), f"error {value} on shard 3", chance.choice(["Cart", "Checkout"])),
        lambda value: trace(1, f"no account for '{word(chance.randrange(9999))}'").replace(
            b":88", f":{value}".encode()
        ),
        lambda value: (
            f'{{"level":"error","msg":"call failed","code":"{value}","id":{chance.randrange(10**9)}}}\n'.encode()
        ),
    ]
    log = b"".join(
        chance.choice(storms)(chance.choice(unusual if number > 2000 and chance.random() < 0.1 else usual))
        for number in range(6000)
    )
    with_stencils = explain(log)
    assert {"first", "repeat", "variant", "novel"} <= {row["verdict"] for row in with_stencils}
    monkeypatch.setenv("STORMFOLD_STENCILS", "0")
    assert explain(log) == with_stencils
