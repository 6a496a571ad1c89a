"""A command line written for release 0.2 still works, and the logs that it folded can still be read.

These tests hold what the manual promises. Which records pass, and their fingerprints, may change in any release.
"""

import json
import re
import shlex
import tarfile
from pathlib import Path
from typing import Any

import pytest
from test_options import MODEL
from tool import attempt, counts, fold, lines, passed, rows

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORM = lines(9)

# Each is a whole log of 100 records, as release 0.2's tool or its spdlog adapter folded it. None is ever regenerated.
STORED = {path.stem: path.read_bytes() for path in sorted((FIXTURES / "summaries-0.2").glob("*.log"))}

FOLDING = [
    "--record-start ^2026",
    "--max-record-size 64KiB",
    "--window 30m",
    "--report-interval 0.5h",
    "--refresh-interval 0",
    "--backoff 5m",
    "--closing-notice",
    "--batch-limit 4",
    "--capacity 16",
    "--event-time --window 1h --report-interval 1h --date-order ymd --year 2026",
    "--keep-after status",
    "--keep-field tenant",
    "--mask-field who",
    "--application-prefix com.shop",
    "--library-prefix org.apache",
    "--embedder none",
    "--embedder simhash --similarity 0.9 --worker-budget 0.5",
    "--no-learn",
    "--no-novel",
    "--no-values",
    "--format text",
    "--format native",
]
# With each of these, so many of the storm's first records must pass.
PASSING = {
    "--pass-first 3": 3,
    "--min-level fatal": 9,
    "--always-pass error": 9,
    "--keep disk": 9,
    "--keep-after request": 9,
}
TESTED_ALONE = (
    "--model --dry-run --stats --top --explain --timeline --baseline --since --until --zero-terminated --help --version"
)


def run(flags: str, data: bytes = STORM) -> bytes:
    done = attempt(data, *shlex.split(flags))
    assert done.returncode == 0, done.stderr
    return done.stdout


def records_in(output: bytes) -> int:
    return passed(output).count(b"\n") + sum(counts(output))


def summaries_in(log: bytes) -> list[bytes]:
    return [line for line in log.splitlines(keepends=True) if b"DUPLICATE_SUPPRESSED" in line]


def test_no_flag_of_the_manual_is_left_out() -> None:
    with tarfile.open(FIXTURES / "release-0.2.tar.gz") as archive:
        page = archive.extractfile("docs/tool.md")
        assert page
        options = page.read().decode().split("\n## Options\n")[1].split("\n## ")[0]
    flag = re.compile(r"--[a-z][a-z-]+")
    assert set(flag.findall(options)) == set(flag.findall(" ".join([*FOLDING, *PASSING, TESTED_ALONE])))


@pytest.mark.parametrize("flags", FOLDING)
def test_a_storm_folds_and_its_counts_add_up(flags: str) -> None:
    output = run(flags)
    assert output.startswith(lines(1))
    assert sum(counts(output)) > 0
    assert records_in(output) == 9


@pytest.mark.parametrize(("flags", "expected"), PASSING.items())
def test_a_flag_passes_the_records_that_it_names(flags: str, expected: int) -> None:
    output = run(flags)
    assert output.startswith(lines(expected))
    assert records_in(output) == 9


@pytest.mark.skipif(not MODEL or not Path(MODEL, "model.safetensors").exists(), reason="needs the model")
def test_the_model_is_named_as_it_was() -> None:
    assert records_in(run(f"--embedder minilm --model {shlex.quote(str(MODEL))}")) == 9


def test_the_reports_are_asked_for_as_they_were() -> None:
    assert passed(run("--dry-run")) == STORM
    verdicts = [row["verdict"] for row in rows(run("--explain"))]
    assert (len(verdicts), verdicts[0], verdicts[-1]) == (9, "first", "repeat")
    assert sum(row["count"] for row in rows(run("--top --format json"))) == 9
    assert rows(attempt(STORM, "--stats", "--format", "json").stderr)[0]["records"] == 9
    assert run("--version").startswith(b"stormfold ")
    assert b"--window" in run("-h") == run("--help")


def test_the_timeline_is_compared_and_narrowed_as_it_was(tmp_path: Path) -> None:
    (baseline := tmp_path / "baseline.log").write_bytes(lines(9, "link is down"))
    period = "--since 2026-03-14T09:00:02Z --until 2026-03-14T09:00:06Z"
    table = rows(run(f"--timeline --format json --baseline {shlex.quote(str(baseline))} {period}"))
    assert sum(row["count"] for row in table) == 4
    assert all(row["new"] for row in table)


@pytest.mark.parametrize("flag", ["-z", "--zero-terminated"])
def test_records_may_end_with_nul(flag: str) -> None:
    output = run(flag, STORM.replace(b"\n", b"\0"))
    assert b"\n" not in output
    assert records_in(output.replace(b"\0", b"\n")) == 9


@pytest.mark.parametrize("name", STORED)
def test_a_stored_summary_passes_unchanged(name: str) -> None:
    (summary,) = summaries_in(STORED[name])
    assert summary in summaries_in(fold(STORED[name]))
    assert fold(summary * 5) == summary * 5


@pytest.mark.parametrize("report", ["--top", "--timeline"])
@pytest.mark.parametrize("name", STORED)
def test_a_stored_log_adds_up_to_its_records(name: str, report: str) -> None:
    table = rows(run(f"{report} --format json", STORED[name]))
    assert sum(row["count"] for row in table) == 100
    assert all(("Connection refused" if "traces" in name else "café") in row["headline"] for row in table)


def members(value: Any, path: str = "") -> set[tuple[str, str]]:
    """The path and the JSON type of everything in a value. The elements of an array share a path."""
    if isinstance(value, dict):
        return {member for key, inner in value.items() for member in members(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {member for inner in value for member in members(inner, f"{path}[]")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


def test_a_json_summary_has_every_member_that_it_had() -> None:
    record = '2026-03-14 09:00:07.000 ERROR call {} to 10.0.0.7:6401 for "café" failed after {}ms\n'
    storm = "".join(record.format(number, 900 + number) for number in range(100)).encode()
    written = [json.loads(summary) for summary in summaries_in(fold(storm, "--format", "json"))]
    assert members([json.loads(summary) for summary in summaries_in(STORED["tool-json"])]) <= members(written)
