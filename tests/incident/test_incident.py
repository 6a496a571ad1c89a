"""Recovers the incident of examples/redis_outage from its folded logs alone. Usage: test_incident.py PROGRAM TOOL"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import ClassVar

MARK = "DUPLICATE_SUPPRESSED"


def find(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return match[1] if match else ""


def nearest(time_of_day: str, to: datetime) -> datetime:
    same_day = datetime.fromisoformat(f"{to.date()}T{time_of_day}Z")
    return min((same_day + timedelta(days=days) for days in (-1, 0, 1)), key=lambda time: abs(time - to))


@dataclass
class Findings:
    """What a reader learns from one log. Failures and their times are by the server's port."""

    failures: Counter[str] = field(default_factory=Counter)
    times: defaultdict[str, list[datetime]] = field(default_factory=lambda: defaultdict(list))
    worst_latency: int = 0
    users: set[str] = field(default_factory=set)
    users_estimate: int = 0
    uncovered: Counter[str] = field(default_factory=Counter)  # By level.

    @classmethod
    def read(cls, path: Path) -> "Findings":
        findings = cls()
        for line in path.read_text().splitlines():
            time, level, message = line.split(" ", 2)
            findings.uncovered[level] += int(find(r'uncovered(?:=|":)(\d+)', message) or 0)
            if MARK not in message:
                findings.add_record(datetime.fromisoformat(time), level, message)
            elif message.startswith("{"):
                findings.add_json_summary(level, message)
            else:
                findings.add_text_summary(level, message)
        return findings

    def add_record(self, time: datetime, level: str, message: str) -> None:
        self.worst_latency = max(self.worst_latency, int(find(r"took (\d+)ms", message) or 0))
        if level == "error":
            port = find(r"127\.0\.0\.1:(\d+)", message)
            self.failures[port] += 1
            self.times[port].append(time)
            self.users.add(find(r"user=(\w+)", message))

    def add_json_summary(self, level: str, message: str) -> None:
        for place in json.loads(message).get("values", []):
            if place["name"] == "took":
                self.worst_latency = max(self.worst_latency, round(place["greatest_number"] * 1000))
            elif level == "error" and place["name"] == "user":
                self.users_estimate = max(self.users_estimate, place["storm_distinct"])
            elif level == "error" and place["name"] == "redis:port":
                for port in place["frequent"]:
                    self.failures[port["value"]] += port["count"]
                    self.times[port["value"]] += map(datetime.fromisoformat, (port["first"], port["last"]))

    def add_text_summary(self, level: str, message: str) -> None:
        """As docs/incident.md explains it."""
        self.worst_latency = max(self.worst_latency, int(find(r"took (?:\d+ms\.\.)?(\d+)ms", message) or 0))
        if level != "error":
            return
        self.users_estimate = max(self.users_estimate, int(find(r"user [^;}]*~(\d+) in the storm", message) or 0))
        count, span = int(find(r" count=(\d+)", message)), float(find(r" span=([\d.]+)s", message))
        last = datetime.fromisoformat(find(r" (?:last|ended)=(\S+)", message))
        for port, share, start, end in re.findall(
            r"127\.0\.0\.1:(\d+)(?: x(\d+))?(?: from (\S+)Z)?(?: until (\S+)Z)?", message
        ):
            self.failures[port] += int(share or count)
            self.times[port].append(nearest(start, last) if start else last - timedelta(seconds=span))
            self.times[port].append(nearest(end, last) if end else last)


class Incident(unittest.TestCase):
    program: str
    tool: str
    folder: Path
    whole: Findings
    folded: ClassVar[dict[str, Findings]] = {}

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([cls.program, cls.folder], check=True, timeout=300)
        cls.whole = Findings.read(cls.folder / "whole.log")
        for name in ("folded.log", "folded-json.log"):
            cls.folded[name] = Findings.read(cls.folder / name)

    def test_there_were_two_overlapping_outages_and_a_slowdown(self) -> None:
        first, second = sorted((min(times), max(times)) for times in self.whole.times.values())
        self.assertTrue(first[0] < second[0] < first[1] < second[1])
        self.assertGreater(self.whole.worst_latency, 1000)
        self.assertGreater(len(self.whole.users), 100)

    def test_the_log_is_folded(self) -> None:
        self.assertLess((self.folder / "folded.log").stat().st_size, (self.folder / "whole.log").stat().st_size / 10)

    def test_failures_of_each_server(self) -> None:
        for name, findings in self.folded.items():
            self.assertLessEqual(findings.failures, self.whole.failures, name)
            # None is uncovered, unless the machine stopped a thread while it noted a value.
            missing = (self.whole.failures - findings.failures).total()
            self.assertLessEqual(missing, findings.uncovered["error"], name)

    def test_start_and_end_of_each_outage(self) -> None:
        # spdlog and the adapter each read a clock, and a busy machine can stop a thread between the two.
        slack = timedelta(milliseconds=500)
        for name, findings in self.folded.items():
            for port, times in self.whole.times.items():
                self.assertLess(abs(min(findings.times[port]) - min(times)), slack, (name, port))
                self.assertLess(abs(max(findings.times[port]) - max(times)), slack, (name, port))

    def test_worst_latency(self) -> None:
        for name, findings in self.folded.items():
            # Every worker waits out the longest stall, so one that is uncovered takes little off it.
            slack = 0.1 * self.whole.worst_latency if findings.uncovered["warning"] else 0
            self.assertAlmostEqual(findings.worst_latency, self.whole.worst_latency, delta=slack, msg=name)

    def test_the_spill_has_each_failed_request_that_the_folded_log_lacks(self) -> None:
        def messages(name: str) -> Counter[str]:
            lines = (self.folder / name).read_text().splitlines()
            return Counter(line.split(" ", 2)[2] for line in lines if MARK not in line)

        command = [self.tool, "--unfold", str(self.folder / "folded.spill")]
        spilled = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        self.assertEqual(messages("folded.log") + Counter(spilled.splitlines()), messages("whole.log"))
        user = min(self.whole.users - self.folded["folded.log"].users)
        self.assertIn(f"session lookup for user={user} failed", spilled)

    def test_the_tables_have_the_rows_of_the_whole_log(self) -> None:
        def faults(mode: str, name: str) -> Counter[str]:
            command = [self.tool, mode, "--format", "json", str(self.folder / name)]
            output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            counts: Counter[str] = Counter()
            for row in map(json.loads, output.splitlines()):
                # A fault with too few records to fold keeps its users' names, and which rows those make is chance.
                counts[re.sub(r".*user=\S+", "", row["headline"])] += row["count"]
            return counts

        for mode in ("--top", "--timeline"):
            for name in self.folded:
                self.assertEqual(faults(mode, name), faults(mode, "whole.log"), (mode, name))

    def test_distinct_users(self) -> None:
        for name, findings in self.folded.items():
            self.assertAlmostEqual(findings.users_estimate / len(self.whole.users), 1, delta=0.1, msg=name)


if __name__ == "__main__":
    Incident.program = sys.argv.pop(1)
    Incident.tool = sys.argv.pop(1)
    unittest.main()
