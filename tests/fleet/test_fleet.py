"""Loads three hosts' summaries into ClickHouse with the SQL of examples/clickhouse. Usage: test_fleet.py HOST_PROGRAM"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar

from chdb.session import Session  # type: ignore[import-untyped, import-not-found, unused-ignore]

# Each statement follows a blank line or the file's start, and a comment that starts with its name.
SQL = {
    name: statement
    for path in (Path(__file__).parents[2] / "examples" / "clickhouse").glob("*.sql")
    for name, statement in re.findall(r"-- ([\w ]+): .*\n(?:--.*\n)*((?s:.*?));\n(?:\n(?=--)|\Z)", path.read_text())
}
STORED = Path(__file__).parents[1] / "fixtures" / "summaries-0.2"
RELEASED_SUMMARY = (Path(__file__).parents[1] / "reports" / "golden" / "summary_v1.json").read_text().strip()


def docker(line: str) -> str:
    """As the json-file driver writes it, with Go's escapes for HTML."""
    entry = {"log": line + "\n", "stream": "stderr", "time": "2026-03-01T09:15:04.157Z"}
    return json.dumps(entry, separators=(",", ":")).replace("<", "\\u003c").replace(">", "\\u003e")


def reversed_keys(line: str) -> str:
    return json.dumps(dict(reversed(json.loads(line).items())), ensure_ascii=False)


class Fleet(unittest.TestCase):
    program: str
    session: Any
    folder: Path
    summaries: ClassVar[list[dict[str, Any]]] = []
    # What each host decided, record by record: fingerprint -> host -> records.
    suppressed: ClassVar[defaultdict[str, Counter[str]]] = defaultdict(Counter)
    passed: ClassVar[defaultdict[str, Counter[str]]] = defaultdict(Counter)

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.session = cls.enterClassContext(Session(str(folder / "store")))
        cls.session.query(SQL["Table"])
        cls.session.query(SQL["Shares"])
        cls.session.query("CREATE TABLE logs (time DateTime, level String, message String) ENGINE = Memory")
        for number in range(3):
            host, log, decisions = f"host-{number}", folder / f"{number}.log", folder / f"{number}.txt"
            subprocess.run([cls.program, str(number), log, decisions], check=True)
            cls.session.query(SQL["Load"], params={"host": host, "path": str(log)})
            cls.session.query(
                r"INSERT INTO logs SELECT now(), extract(line, '^.([a-z]+)'), line"
                " FROM file({path:String}, LineAsString) WHERE startsWith(line, '[')",
                params={"path": str(log)},
            )
            cls.summaries += map(json.loads, re.findall(r'\{"event".*', log.read_text(errors="replace")))
            for fingerprint, fate in map(str.split, decisions.read_text().splitlines()):
                (cls.passed if fate == "passed" else cls.suppressed)[fingerprint][host] += 1

    def select(self, query: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in str(self.session.query(query, "JSONEachRow")).splitlines()]

    def rows(self, name: str) -> list[dict[str, Any]]:
        return self.select(re.sub(r"LIMIT \d+", "", SQL[name]))

    def use_empty_store(self) -> None:
        """Until the test ends. Merges are off, since they would hide a query that counts a retry twice."""
        self.session.query("DROP DATABASE IF EXISTS trial SYNC; CREATE DATABASE trial; USE trial")
        self.addCleanup(self.session.query, "USE default")
        self.session.query(SQL["Table"])
        self.session.query(SQL["Shares"])
        self.session.query("SYSTEM STOP MERGES deliveries")

    def load(self, lines: list[str]) -> None:
        path = self.folder / "trial.log"
        path.write_bytes("".join(line + "\n" for line in lines).encode(errors="surrogateescape"))
        self.session.query(SQL["Load"], params={"host": "trial", "path": str(path)})

    def lines(self) -> list[str]:
        return re.findall(r'\{"event".*', (self.folder / "2.log").read_text(errors="replace"))

    def loaded_records(self) -> int:
        return sum(int(row["records"]) for row in self.rows("Top faults"))

    def fingerprints_of(self, sample: str) -> set[str]:
        chosen = [summary for summary in self.summaries if sample in summary["sample"]]
        return {variant["fingerprint"] for summary in chosen for variant in summary["variants"]}

    def test_hosts_chose_different_heads(self) -> None:
        heads = {summary["fingerprint"] for summary in self.summaries if "NullPointer" in summary["sample"]}
        self.assertEqual(len(heads), 3)

    def test_top_faults_are_exact(self) -> None:
        rows = {row["fingerprint"]: row for row in self.rows("Top faults")}
        complete = self.fingerprints_of("NullPointer") | self.fingerprints_of("disk")
        self.assertEqual(len(complete), 4)
        for fingerprint in complete:
            suppressed = self.suppressed[fingerprint].total()
            self.assertEqual(int(rows[fingerprint]["suppressed"]), suppressed)
            self.assertEqual(int(rows[fingerprint]["records"]), suppressed + self.passed[fingerprint].total())
        self.assertEqual(int(rows[self.fingerprints_of("NullPointer").pop()]["records"]), 1800)
        self.assertEqual(sum(int(row["records"]) for row in rows.values()), 3 * 1800 + 2 * 1800 + 905 + 3 * 41)

    def test_what_a_summary_cannot_list_is_unattributed(self) -> None:
        reported = Counter({row["fingerprint"]: int(row["suppressed"]) for row in self.rows("Top faults")})
        remainders = {name for name in reported if name.startswith("unattributed:")}
        heads = {summary["fingerprint"] for summary in self.summaries if summary["unattributed"] > 0}
        self.assertEqual(remainders, {f"unattributed:{head}" for head in heads})
        self.assertLessEqual(remainders, {row["fingerprint"] for row in self.rows("Hosts affected")})
        unattributed = sum(reported.pop(name) for name in remainders)
        true = Counter({fingerprint: hosts.total() for fingerprint, hosts in self.suppressed.items()})
        self.assertLessEqual(reported, true)
        self.assertGreater(unattributed, 0)
        self.assertEqual(unattributed, (true - reported).total())

    def test_hosts_affected(self) -> None:
        rows = {row["fingerprint"]: row for row in self.rows("Hosts affected")}
        for fingerprint in self.fingerprints_of("NullPointer") | self.fingerprints_of("disk"):
            hosts = self.suppressed[fingerprint] + self.passed[fingerprint]
            self.assertEqual(int(rows[fingerprint]["hosts"]), len(hosts))
            self.assertEqual({host: int(n) for host, n in rows[fingerprint]["records_by_host"].items()}, hosts)

    def test_rate_over_time(self) -> None:
        expected: Counter[str] = Counter()
        for summary in self.summaries:
            expected[summary["last_observed_timestamp"][:16].replace("T", " ") + ":00"] += summary["log_count"]
        self.assertGreaterEqual(len(expected), 3)
        self.assertEqual({row["minute"]: int(row["records"]) for row in self.rows("Rate over time")}, expected)

    def test_alert_by_level_counts_every_record_once(self) -> None:
        errors = 3 * 1800 + 2 * 1800 + 3
        alerts = self.select(SQL["Alert by level"].replace("> 1000", "> 2000"))
        self.assertEqual([(row["level"], int(row["records"])) for row in alerts], [("error", errors)])
        every_level = self.select(re.sub(r"HAVING.*", "", SQL["Alert by level"]))
        self.assertEqual(
            {row["level"]: int(row["records"]) for row in every_level}, {"error": errors, "warn": 905 + 3 * 41}
        )

    def test_ranges(self) -> None:
        (row,) = (row for row in self.rows("Ranges") if row["name"] == "after")
        self.assertEqual((row["least"], row["greatest"], row["greatest_on"]), ("901ms", "1.5s", "host-1"))

    def test_frequent_values(self) -> None:
        rows = self.rows("Frequent values")
        ports = [row for row in rows if row["name"].endswith(":port")]
        # The first record of each port passed on each host.
        self.assertEqual(
            [(row["value"], int(row["suppressed"]), int(row["hosts"]), row["at_least"]) for row in ports],
            [("6401", 40 + 20 + 20, 3, 0), ("6402", 19 + 19, 2, 0)],
        )
        self.assertEqual({row["at_least"] for row in rows if row["name"] == "request"}, {1})

    def test_storms(self) -> None:
        rows = self.rows("Storms")
        self.assertEqual(sum(int(row["suppressed"]) for row in rows), sum(s["count"] for s in self.summaries))
        over, running = (row for row in rows if "disk" in row["headline"])
        lasted = datetime.fromisoformat(over["ended"]) - datetime.fromisoformat(over["started"])
        self.assertAlmostEqual(lasted.total_seconds(), 179.8, delta=0.1)
        self.assertEqual((running["ended"], int(running["suppressed"])), (None, 4))

    def test_a_summary_loads_whatever_surrounds_it(self) -> None:
        awkward = json.loads(self.lines()[0]) | {
            "id": "0x1",
            "sample": 'a } b \\" { ' + RELEASED_SUMMARY + " é \\",
            "a_later_member": [{"nested": {"deeply": [{"text": "}"}]}}],
        }
        lines = [*self.lines(), json.dumps(awkward, separators=(",", ":"))]
        expected = sorted((s["id"], s["count"], s["sample"]) for s in map(json.loads, lines))
        forms = {
            "text after it": [f'\udcff {{x}} {line} (main.cpp:7) {{"a":1}} "}} \udcff' for line in lines],
            "colour and a carriage return": [f"\x1b[31m{line}\x1b[0m\r" for line in lines],
            "Docker": [docker(f"[error] {line} [thread 7]") for line in lines],
            "a JSON string": [json.dumps({"level": "error", "message": line}) for line in lines],
            "a JSON string under Docker": [docker(json.dumps({"message": line})) for line in lines],
            "a shipper's record of that": [
                json.dumps({"raw": docker(json.dumps({"message": line}))}) for line in lines
            ],
            "quotes as Unicode escapes": [
                json.dumps({"message": line.replace('"', "\0")}).replace("u0000", "u0022") for line in lines
            ],
            "sorted keys": [json.dumps({"a": {"b": "{"}, "log": json.loads(line)}, sort_keys=True) for line in lines],
            "reversed keys": [f'a 5" disk {{ {reversed_keys(line)}' for line in lines],
            "reversed keys under Docker": [docker(reversed_keys(line)) for line in lines],
            "CRI": [f"2026-03-01T09:15:04.157Z stderr F {line}" for line in lines],
            "a member of a JSON record": [f'{{"level":"error","stormfold":{line},"pid":7}}' for line in lines],
        }
        for name, wrapped in forms.items():
            with self.subTest(name):
                self.use_empty_store()
                self.load(wrapped)
                rows = self.select("SELECT id, count, sample FROM summaries")
                self.assertEqual(sorted((row["id"], int(row["count"]), row["sample"]) for row in rows), expected)

    def test_what_is_not_a_whole_summary_is_skipped(self) -> None:
        self.use_empty_store()
        line = self.lines()[0]
        later_format = line.replace('"format_version":1', '"format_version":2')
        self.load([line[:-1], docker(line[:200]), docker(line)[:200], "[DUPLICATE_SUPPRESSED] count=3", later_format])
        self.assertEqual(self.select("SELECT * FROM summaries"), [])

    def test_retries_count_once(self) -> None:
        self.use_empty_store()
        lines = self.lines()
        for delivery in (lines[:5], lines + lines[3:9], lines, list(map(docker, lines))):
            self.load(delivery)
        self.assertGreater(len(self.select("SELECT id FROM deliveries")), len(lines))
        self.assertEqual(self.loaded_records(), sum(json.loads(line)["log_count"] for line in lines))

    def test_each_json_summary_that_release_0_2_stored_loads_whole(self) -> None:
        logs = [path for path in sorted(STORED.glob("*json*.log")) if "traces" not in path.name]
        self.assertEqual(len(logs), 7)
        for log in logs:
            with self.subTest(log.name):
                self.use_empty_store()
                self.load(log.read_text().splitlines())
                (row,) = self.select("SELECT * FROM summaries")
                self.assertEqual((int(row["count"]), int(row["passed"]), int(row["storm_total"])), (98, 2, 98))
                self.assertEqual([int(variant["count"]) for variant in row["variants"]], [98])
                self.assertIn("café", row["sample"])
                self.assertRegex(row["id"], "^0x")
                places = {place["name"]: place for place in map(json.loads, row["places"])}
                self.assertEqual((places["after"]["least"], places["after"]["greatest"]), ("901ms", "999ms"))
                self.assertEqual([entry["count"] for entry in places["to:port"]["frequent"]], [59, 39])

    def test_summaries_of_the_first_release_load_beside_new_ones(self) -> None:
        self.use_empty_store()
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        recent = re.sub(r"2024-[^Z]+Z", now, RELEASED_SUMMARY)
        # With batch_limit, one host can write two equal summaries.
        for _ in range(2):
            self.load([RELEASED_SUMMARY, recent, *self.lines(), recent])
        new_records = sum(json.loads(line)["log_count"] for line in self.lines())
        self.assertEqual(self.loaded_records(), new_records + 2 * json.loads(recent)["log_count"])
        self.assertEqual(len(self.select("SELECT id FROM summaries WHERE storm_started_timestamp IS NULL")), 3)


if __name__ == "__main__":
    Fleet.program = sys.argv.pop(1)
    unittest.main()
