"""What --timeline says of values: the telling ones of each row, and the rows of novel ones."""

import json
import random
from pathlib import Path
from typing import Any

import pytest
from test_triage import at, log_of, on_terminal, saved, timeline
from tool import attempt, explain, fold, rows, word


def refused(start: int, end: int, peer: str = "10.0.0.2:5432") -> list[bytes]:
    return [at(second, f"connect to {peer} failed after {second + 3}ms: refused") for second in range(start, end)]


def told(table: list[dict[str, Any]]) -> list[tuple[int, str | None]]:
    return [(row["count"], row.get("value")) for row in table]


def test_values_cover_every_record_of_a_row() -> None:
    log = at(0, "slow query took 1.2s") + b"".join(at(n, f"slow query took {n + 900}ms") for n in range(1, 99))
    [row] = timeline(log)
    assert (row["values"], row["values_from"]) == (
        [{"name": "took", "count": 99, "least": "901ms", "greatest": "1.2s"}],
        99,
    )
    assert fold(log, "--timeline").decode().endswith(" · took 901ms..1.2s\n")
    assert "values" not in timeline(log, "--no-values")[0]
    assert b"901ms" not in fold(log, "--timeline", "--no-values")


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_folded_logs_ranges_cover_its_summaries(form: str) -> None:
    took = ["1.2s" if n == 70 else f"{n + 900}ms" for n in range(99)]
    log = b"".join(at(n // 40, f"slow query took {each}") for n, each in enumerate(took))
    folded = fold(log, "--event-time", "--format", form)
    assert folded.count(b"took 1.2s\n") == 0
    [row] = timeline(folded)
    assert (row["values"], row["values_from"]) == (
        [{"name": "took", "count": 99, "least": "900ms", "greatest": "1.2s"}],
        99,
    )


@pytest.mark.parametrize("period", [("--since", "09:00:02"), ("--until", "09:00:02")])
def test_a_period_that_takes_a_part_of_a_summary_has_its_range(period: tuple[str, str]) -> None:
    log = b"".join(at(n / 25, f"slow query took {'1.2s' if n == 50 else f'{n + 900}ms'}") for n in range(99))
    [row] = timeline(fold(log, "--event-time"), *period)
    assert row["count"] < 99
    assert [place["greatest"] for place in row["values"]] == ["1.2s"]


def test_a_folded_logs_ranges_cover_the_summaries_that_list_their_values() -> None:
    retries = [*range(80), *[5, 600] * 50]
    log = b"".join(at(n // 10, f"gave up after retries {each}") for n, each in enumerate(retries))
    [row] = timeline(fold(log, "--event-time", "--no-novel"))
    assert [(place["least"], place["greatest"]) for place in row["values"]] == [("0", "600")]


def test_a_secret_that_varies_leaves_one_row_in_a_folded_log() -> None:
    log = b"".join(at(0, f"no route to pg://app:{word(n * 977)}@main/orders") for n in range(60))
    [row] = timeline(fold(log))
    assert (row["count"], row["headline"].split(" to ")[1]) == (60, "pg://<SECRET>@main/orders")


def test_the_baselines_values_are_not_this_logs(tmp_path: Path) -> None:
    [row] = timeline(log_of(refused(0, 20)), "--baseline", saved(tmp_path / "old", log_of(refused(500, 600))))
    assert [(place["least"], place["greatest"]) for place in row["values"] if place["name"] == "after"] == [
        ("3ms", "22ms")
    ]


def test_a_masked_field_shows_no_value() -> None:
    log = b"".join(at(n, f"login failed token=secret{n // 30}") for n in range(60))
    assert b"secret" not in fold(log, "--timeline", "--format", "json", "--mask-field", "token")


@pytest.mark.parametrize(("peer", "value"), [("10.0.0.25:5432", "10.0.0.25"), ("10.0.0.2:22", "22")])
def test_a_second_backend_has_a_row_of_its_own(peer: str, value: str) -> None:
    log = log_of(refused(0, 100), refused(40, 70, peer))
    first, second = table = timeline(log)
    assert told(table) == [(100, None), (30, value)]
    assert (second["first"][14:19], second["last"][14:19]) == ("00:40", "01:09")
    assert all(known["value"] != value for place in first["values"] for known in place.get("frequent", []))
    assert f"with {second['place']}={value}" in on_terminal(log, COLUMNS="80")
    assert told(timeline(log, "--no-novel")) == [(130, None)]


def test_the_rows_of_one_fault_stand_together(tmp_path: Path) -> None:
    old = refused(0, 50) + [at(10)]
    log = log_of(old, refused(20, 50, "10.0.0.3:5432"))
    heading, *table = fold(log, "--timeline").decode().splitlines()[4:]
    assert heading == "┌ 80 records, split by value"
    assert [row.split()[:2] for row in table] == [["│", "50"], ["│", "30"], ["1", "09:00:10"]]
    assert max(map(len, on_terminal(log, COLUMNS="80", NO_COLOR="1").splitlines())) == 80
    compared = fold(log, "--timeline", "--baseline", saved(tmp_path / "old", log_of(old))).decode().splitlines()[4:]
    assert [row.split()[0] for row in compared if row] == ["NEW", "50", "1"]


@pytest.mark.parametrize("form", ["native", "json"])
def test_a_folded_log_has_a_row_for_each_ipv6_backend(form: str) -> None:
    log = log_of(refused(0, 100, "[fd00::7]:5432"), refused(40, 70, "[fd00::8]:5432"))
    assert told(timeline(log)) == told(timeline(fold(log, "--format", form))) == [(100, None), (30, "fd00::8")]


def test_a_value_is_not_taken_for_a_longer_one() -> None:
    log = log_of(refused(0, 50, "10.0.0.25:80"), refused(10, 20, "10.0.0.2:80"), refused(15, 45, "10.0.0.21:80"))
    assert told(timeline(log)) == [(50, None), (10, "10.0.0.2"), (30, "10.0.0.21")]


def test_a_second_line_of_the_faulty_function_has_a_row() -> None:
    def thrown(second: int, line: int) -> bytes:
        frames = f"\tat com.shop.Orders.load(Orders.java:{line})\n\tat com.shop.Cart.run(Cart.java:12)\n"
        return at(second, "cannot load") + f"java.lang.NullPointerException\n{frames}".encode()

    log = b"".join(thrown(second, 12 if second > 20 and second % 2 else 88) for second in range(40))
    assert told(timeline(log)) == [(30, None), (10, "12")]


def test_a_gauge_that_was_steady_for_a_while_gets_no_rows() -> None:
    log = b"".join(at(n, f"queue is too long at {100 + n // 50}") for n in range(600))
    assert told(timeline(log)) == told(timeline(log, "--no-values")) == [(600, None)]


@pytest.mark.parametrize(
    ("before", "is_new"),
    [
        (refused(0, 50), True),
        (refused(0, 50) + refused(20, 50, "10.0.0.3:5432"), False),
        (refused(0, 2), False),
    ],
    ids=["steady", "known", "too few records to tell"],
)
def test_a_novel_value_is_compared_with_the_baseline(before: list[bytes], is_new: bool, tmp_path: Path) -> None:
    log = log_of(refused(0, 50), refused(20, 50, "10.0.0.3:5432"))
    table = timeline(log, "--baseline", saved(tmp_path / "old", log_of(before)))
    assert {row.get("value"): row["new"] for row in table} == {None: False, "10.0.0.3": is_new}


@pytest.mark.parametrize("form", ["text", "json", "native"])
def test_a_folded_log_has_the_timeline_of_the_whole(form: str) -> None:
    log = log_of([at(tenth / 10) for tenth in range(900)], [at(30 + tenth / 10, "link is down") for tenth in range(50)])
    log += at(100, "stopping")
    once = attempt(log, "--event-time", "--format", form).stdout
    whole, folded = timeline(log), timeline(once)
    assert [(row["count"], row["first"]) for row in folded] == [(row["count"], row["first"]) for row in whole]
    assert [row["last"][:18] for row in folded] == [row["last"][:18] for row in whole]


@pytest.mark.parametrize("form", ["text", "json", "native"])
@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("connect to 10.0.0.7:6401 refused", "connect to 10.0.0.7:6402 refused"),
        ("connect to 10.0.0.7:6401 refused", "connect to 10.0.0.8:6401 refused"),
        ("connect to 10.0.0.7:6401 refused", "connect to 10.0.0.8:6402 refused"),
        ("write to shard 7 was lost", "write to shard 8 was lost"),
    ],
)
def test_each_backend_has_its_own_count_and_times_in_a_folded_log(usual: str, other: str, form: str) -> None:
    chance = random.Random(1)

    def failed(n: int) -> bytes:
        is_other = 600 <= n < 900 or (400 <= n < 1100 and n % 2 == 1)
        return at(n / 20, f"customer={word(chance.randrange(12))} {other if is_other else usual}")

    def seen(log: bytes) -> list[tuple[int, str | None, str, str]]:
        return [(row["count"], row.get("value"), row["first"][:19], row["last"][:18]) for row in timeline(log)]

    log = b"".join(map(failed, range(1500)))
    assert [count for count, *_ in seen(log)] == [1000, 500]
    folded = attempt(log, "--event-time", "--format", form).stdout
    assert seen(folded) == seen(log)
    later = told(timeline(folded, "--since", "09:00:48"))
    assert sorted(round(count, -1) for count, _ in later) == [70, 470]


@pytest.mark.parametrize("form", ["text", "json", "native"])
@pytest.mark.parametrize("report", ["--timeline", "--top"])
def test_a_period_takes_its_part_of_a_summary_and_a_dry_run_counts_once(report: str, form: str) -> None:
    def total(log: bytes, *period: str) -> int:
        return sum(row["count"] for row in rows(fold(log, report, "--format", "json", *period)))

    log = b"".join(at(n / 20) for n in range(1000))
    assert abs(total(attempt(log, "--event-time", "--format", form).stdout, "--since", "09:00:41") - 180) <= 2
    assert total(attempt(log, "--event-time", "--format", form, "--dry-run").stdout) == 1000


def test_a_row_of_one_record_is_that_record() -> None:
    [row] = timeline(at(0, "FAILED (failures=3, errors=12) on IPv4 with token=4f9c01ab"))
    assert row["headline"].endswith("FAILED (failures=3, errors=12) on IPv4 with token=<SECRET>")


def test_the_time_of_folding_is_not_the_logs() -> None:
    [row] = timeline(fold(log_of(refused(0, 50)), "--format", "json"))
    assert (row["count"], row["last"][:10]) == (50, "2005-12-04")


def test_estimates_are_the_same_from_a_file_and_a_pipe() -> None:
    log = b"".join(at(n / 100, f"login was refused for {word(n * n % 997)} again") for n in range(40_000))
    [row] = timeline(log)
    assert row["values"][0]["estimated"]
    assert on_terminal(log, NO_COLOR="1", COLUMNS="300").split()[-9:] == fold(log, "--timeline").decode().split()[-9:]


def test_a_value_is_known_wherever_other_words_push_it() -> None:
    def failed(second: int, peer: str) -> bytes:
        return at(second, f"lookup for user={word(second)} on 10.0.0.9 failed at upstream {peer} again")

    log = b"".join(failed(n, "10.0.0.9" if n > 99 and n % 2 else "10.0.0.2") for n in range(200))
    table = timeline(log)
    assert told(table) == [(150, None), (50, "10.0.0.9")]
    assert all("user=<*> on" in row["headline"] for row in table)


def test_a_value_in_chinese_text_has_a_row() -> None:
    log = b"".join(at(n, f"连接10.0.0.{3 if n > 59 and n % 2 else 2}失败") for n in range(100))
    assert told(timeline(log)) == [(80, None), (20, "10.0.0.3")]


def test_a_value_among_many_gets_no_row() -> None:
    log = b"".join(at(n, f"order was refused for {word(n if n < 14 else 13)} again") for n in range(300))
    assert "novel" in {row["verdict"] for row in explain(log)}
    assert told(timeline(log)) == [(300, None)]


def test_the_frames_of_a_python_trace_in_json_are_no_values() -> None:
    def thrown(number: int) -> bytes:
        caller = "show_cart" if number < 40 or number % 2 else "place_order"
        frames = "".join(f'  File "/srv/shop.py", line 7, in {name}\n    {name}_step()\n' for name in (caller, "load"))
        trace = f"Traceback (most recent call last):\n{frames}OSError: disk is full"
        return json.dumps({"timestamp": "2026-03-01T09:00:00Z", "event": "failed", "exception": trace}).encode() + b"\n"

    [row] = timeline(b"".join(map(thrown, range(60))))
    assert (row["count"], row["headline"]) == (60, "OSError at shop.load: disk is full")
    assert "place_order" not in json.dumps(row)
