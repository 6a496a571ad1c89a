"""Each flag changes what it says it does, and each mistake is named."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest
from tool import attempt, counts, explain, fold, line, lines, passed, trace

NAMES = ["alice", "bob", "carol", "dave", "erin", "frank", "grace", "heidi", "ivan", "judy"]
LOGINS = b"".join(line(1, f"Failed password for {name} from the gateway") for name in NAMES)
CALLERS = trace(1) + trace(2, caller="Cart")
THROUGH_DRIVER = CALLERS.replace(b"com.shop.Orders", b"org.apache.orm.Session")
# Unset in a build without MiniLM. STORMFOLD_MODEL_DIR overrides the folder, as in the other tests.
BUILT_IN_MODEL = os.environ.get("STORMFOLD_TOOL_MODEL")
MODEL = BUILT_IN_MODEL and os.environ.get("STORMFOLD_MODEL_DIR", BUILT_IN_MODEL)


@pytest.mark.parametrize(
    ("flags", "data", "without", "with_them"),
    [
        ("--pass-first 3", lines(9), 1, 3),
        ("--min-level info", lines(4, level="INFO") + lines(4, level="WARN"), 5, 2),
        ("--min-level error", lines(4, level="WARN") + lines(4), 2, 5),
        ("--always-pass FATAL", lines(4, level="FATAL") + lines(4), 2, 5),
        ("--keep [audit] --keep paid", lines(2, "[audit] in") + lines(2, "paid") + lines(2, "audit"), 3, 5),
        ("--keep-after shard", line(1, "lost shard 7") + line(2, "lost shard 8"), 1, 2),
        ("--keep-field job", line(1, "lost job=7f3a-11") + line(2, "lost job=7f3a-12"), 1, 2),
        ("--mask-field who", line(1, "who=alice is in") + line(2, "who=bob is in"), 2, 1),
        ("--embedder none", CALLERS, 1, 2),
        ("--library-prefix com.shop.Orders", CALLERS, 1, 2),
        ("--application-prefix org.apache.orm", THROUGH_DRIVER, 2, 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_flag_changes_how_many_records_pass(flags: str, data: bytes, without: int, with_them: int) -> None:
    for arguments, expected in (([], without), (shlex.split(flags), with_them)):
        output = fold(data, *arguments, "-")
        assert passed(output).count(b" request ") == expected
        assert sum(counts(output)) == data.count(b" request ") - expected


def test_no_learn_keeps_lines_that_differ_in_a_word() -> None:
    assert sum(counts(fold(LOGINS))) > 0
    assert fold(LOGINS, "--no-learn") == LOGINS


def test_a_dry_run_passes_everything_and_still_counts() -> None:
    output = fold(lines(5), "--dry-run")
    assert (passed(output), counts(output)) == (lines(5), [4])


def test_a_batch_limit_splits_the_count() -> None:
    assert counts(fold(lines(26), "--batch-limit", "10")) == [10, 10, 5]


def test_a_tiny_table_loses_no_count() -> None:
    output = fold((lines(3) + lines(3, "link is down") + trace(1) * 3) * 20, "--capacity", "1")
    shown = passed(output).count(b" request ")
    assert shown > 3
    assert shown + sum(counts(output)) == 180


def test_a_long_storm_is_shown_again() -> None:
    assert passed(fold(line(1) * 200_000, "--refresh-interval", "1ms")).count(b"\n") > 1


def test_record_start_replaces_the_built_in_rules() -> None:
    data = b">> one\n" + line(1) + b"  >> two\n@@ three\nfour @@\n"
    assert [row["line"] for row in explain(data, "--record-start", ">>|@{2}")] == [1, 4]


def test_json_summaries_and_totals() -> None:
    done = attempt(lines(4), "--format", "json", "--stats")
    record, summary = done.stdout.splitlines(keepends=True)
    assert record == line(0)
    assert json.loads(summary)["count"] == 3
    totals = {"records": 4, "passed": 1, "suppressed": 3, "summaries": 1}
    assert totals.items() <= json.loads(done.stderr).items()


def test_each_source_of_a_wrapped_stream_has_its_own_groups() -> None:
    web, db = b"web-1  | " + line(1), b"db-1   | " + line(1)
    output = fold(web + db + web + db + web)
    assert passed(output) == web + db
    assert sorted(re.findall(rb'count=(\d) .*Tag="(.*?)"', output)) == [(b"1", b"source:db-1"), (b"2", b"source:web-1")]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--window 2", "--window: '2' is not a duration such as 500ms"),
        ("--window=-1s", "--window: '-1s' is not a duration"),
        ("--window nans", "--window: 'nans' is not a duration"),
        ("--window 1e30h", "of at most a year"),
        ("--report-interval 0s", "--report-interval must be above zero"),
        ("--capacity 0", "--capacity must be from 1"),
        ("--capacity lots", "--capacity"),
        ("--pass-first=-1", "--pass-first"),
        ("--batch-limit=-1", "--batch-limit"),
        ("--similarity 88", "--similarity must be above 0 and at most 1"),
        ("--worker-budget 5", "--worker-budget must be"),
        ("--min-level loud", "--min-level: 'loud' is not one of trace, debug, info, warn, error, fatal"),
        ("--format yaml", "--format: 'yaml' is not one of text, json"),
        ("--max-record-size 0", "--max-record-size must be from 1 byte"),
        ("--max-record-size=-1", "--max-record-size"),
        ("--max-record-size big", "--max-record-size"),
        ("--keep ''", "--keep: the value is empty"),
        ("--spill --stats", "--spill: needs a FILE, but is followed by --stats"),
        ("--unfold --format json", "--unfold: needs a FILE, but is followed by --format"),
        ("--record-start [0-9", "--record-start: "),
        ("--record-start '\\d+'", "write [0-9] in place of \\d"),
        ("--record-start a -z", "excludes"),
        ("--top --explain", "excludes"),
        ("--embedder minilm", "needs --model DIR"),
        ("--model here", "needs --embedder minilm"),
        ("--widow=2s", "--widow"),
    ],
)
def test_a_mistake_is_named_and_nothing_runs(flags: str, message: str) -> None:
    done = attempt(line(1), *shlex.split(flags))
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr.decode()


def test_a_bad_kernel_is_named_and_the_log_is_still_folded(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STORMFOLD_KERNEL", "sse9")
    done = attempt(line(1) + line(2))
    assert (done.returncode, passed(done.stdout), counts(done.stdout)) == (0, line(1), [1])
    assert re.fullmatch(rb'stormfold: STORMFOLD_KERNEL is "sse9", but .* scalar\n', done.stderr)

    monkeypatch.setenv("STORMFOLD_KERNEL", "scalar")
    assert fold(line(1)) == line(1)


def test_version() -> None:
    assert re.fullmatch(rb"stormfold \d+\.\d+\.\d+\n", fold(b"", "--version"))


def test_the_manual_has_every_flag() -> None:
    manual = (Path(__file__).parents[2] / "docs" / "tool.md").read_text(encoding="utf-8")
    flags = set(re.findall(r"--[a-z-]+", fold(b"", "--help").decode()))
    assert {"--window", "--top"} <= flags <= set(re.findall(r"--[a-z-]+", manual))


def test_a_model_that_cannot_be_loaded_stops_the_tool(tmp_path: Path) -> None:
    done = attempt(line(1), "--embedder", "minilm", "--model", tmp_path)
    assert (done.returncode, done.stdout) == (1, b"")
    assert ("this build has no MiniLM" if MODEL is None else str(tmp_path)) in done.stderr.decode()


def test_minilm_folds_variants_and_keeps_faults() -> None:
    if not MODEL or not (os.environ.get("CI") or Path(MODEL, "config.json").exists()):
        pytest.skip("needs a build with MiniLM, and ./dev model")
    data = CALLERS + trace(3, "No route")
    flags = ("--embedder", "minilm", "--model", MODEL)
    assert [row["verdict"] for row in explain(data, *flags)] == ["first", "variant", "first"]
    output = fold(data, *flags)
    assert (passed(output), counts(output)) == (trace(1) + trace(3, "No route"), [1])


def test_no_values_keeps_the_data_out_of_summaries() -> None:
    log = b"".join(line(1, f"query took {number}ms") for number in range(100, 110))
    for form in ("text", "json"):
        assert b"109ms" in fold(log, "--format", form)
        assert b"109ms" not in fold(log, "--format", form, "--no-values")


def test_no_novel_folds_a_second_backend() -> None:
    log = lines(20, "connect to 10.0.0.1:5432 failed") + lines(5, "connect to 10.0.0.2:5432 failed")
    assert (counts(fold(log)), counts(fold(log, "--no-novel"))) == ([23], [24])


def test_an_error_every_five_seconds_folds_unless_backoff_is_off() -> None:
    log = b"".join(b"2026-03-14 09:%02d:%02d ERROR disk is full\n" % divmod(second, 60) for second in range(0, 3600, 5))
    assert attempt(log, "--event-time", "--backoff", "0").stdout == log
    output = attempt(log, "--event-time").stdout
    assert output.count(b"\n") <= 40
    assert sum(counts(output)) + passed(output).count(b"\n") == 720
