"""Loads three hosts' summaries into ClickHouse and checks the SQL of docs/fleet.md. Usage: test_fleet.py HOST_PROGRAM"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any, ClassVar

from chdb.session import Session  # type: ignore[import-untyped, import-not-found, unused-ignore]

PAGE = Path(__file__).parents[2] / "docs" / "fleet.md"
SQL = dict(re.findall(r"```sql\n-- ([^\n]+)\n(.*?)```", PAGE.read_text(), re.DOTALL))


class Fleet(unittest.TestCase):
    program: str
    session: Any
    summaries: ClassVar[list[dict[str, Any]]] = []
    # What each host decided, record by record: fingerprint -> host -> records.
    suppressed: ClassVar[defaultdict[str, Counter[str]]] = defaultdict(Counter)
    passed: ClassVar[defaultdict[str, Counter[str]]] = defaultdict(Counter)

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.session = cls.enterClassContext(Session(str(folder / "store")))
        cls.session.query(SQL["Table"])
        cls.session.query(SQL["Shares"])
        for number in range(3):
            host, log, decisions = f"host-{number}", folder / f"{number}.log", folder / f"{number}.txt"
            subprocess.run([cls.program, str(number), log, decisions], check=True)
            cls.session.query(SQL["Load"], params={"host": host, "path": str(log)})
            cls.summaries += map(json.loads, re.findall(r'\{"event".*', log.read_text(errors="replace")))
            for fingerprint, fate in map(str.split, decisions.read_text().splitlines()):
                (cls.passed if fate == "passed" else cls.suppressed)[fingerprint][host] += 1

    def rows(self, name: str) -> list[dict[str, Any]]:
        unlimited = re.sub(r"LIMIT \d+", "", SQL[name])
        return [json.loads(line) for line in str(self.session.query(unlimited, "JSONEachRow")).splitlines()]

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
        self.assertEqual(sum(int(row["records"]) for row in rows.values()), 3 * 1800 + 2 * 1800 + 900)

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


if __name__ == "__main__":
    Fleet.program = sys.argv.pop(1)
    unittest.main()
