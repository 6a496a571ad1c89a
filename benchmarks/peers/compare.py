#!/usr/bin/env python3
"""Put stormfold's check() beside RE2 and Hyperscan masking loops and Drain3, on the same records in one run.

Times are one thread's CPU time in the median turn, with the records repeating as in a storm. Groups are those of one
pass over the labelled records. A wrong merge is a record put in a group that a different fault opened; a fault is
hidden when none of its records opens a group. These records are stormfold's own test set; no peer was tuned on them.
"""

import argparse
import json
import platform
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import mean, median
from typing import Any

from drain3 import TemplateMiner  # type: ignore[import-untyped]
from drain3.masking import MaskingInstruction  # type: ignore[import-untyped]
from drain3.template_miner_config import TemplateMinerConfig  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ("traces", "lines")
DRAIN_TURNS = 5
DRAIN_TURN_NANOSECONDS = 200_000_000
# The kinds of value that Drain3's example configuration masks. Its other settings are the defaults.
DRAIN_MASKS = {
    "ID": r"[0-9a-f]{2,}(?::[0-9a-f]{2,}){3,}",
    "IP": r"\d{1,3}(?:\.\d{1,3}){3}",
    "SEQ": r"[0-9a-f]{6,}(?: ?[0-9a-f]{6,}){2,}|[0-9A-F]{4}(?: ?[0-9A-F]{4}){3,}",
    "HEX": r"0x[0-9a-fA-F]+",
    "NUM": r"[-+]?\d+",
}


@dataclass
class Grouping:
    groups: int
    wrong_merges: int
    faults_hidden: int


@dataclass
class Row:
    name: str
    nanoseconds: dict[str, float]
    ratio: dict[str, float]
    grouping: Grouping | None


def new_miner() -> Any:
    config = TemplateMinerConfig()
    config.masking_instructions = [
        MaskingInstruction(rf"(?<![A-Za-z0-9])(?:{pattern})(?![A-Za-z0-9])", name)
        for name, pattern in DRAIN_MASKS.items()
    ]
    return TemplateMiner(config=config)


def drain_groups(miner: Any, records: Sequence[str]) -> list[int]:
    return [miner.add_log_message(text)["cluster_id"] for text in records]


def time_drain(records: Sequence[str]) -> list[float]:
    """Nanoseconds a record in each turn, after an untimed pass that learns the templates."""
    miner = new_miner()
    drain_groups(miner, records)
    turns = []
    for _ in range(DRAIN_TURNS):
        count, start = 0, time.process_time_ns()
        while (elapsed := time.process_time_ns() - start) < DRAIN_TURN_NANOSECONDS:
            count += len(drain_groups(miner, records))
        turns.append(elapsed / count)
    return turns


def score(groups: Sequence[int], faults: Sequence[str]) -> Grouping:
    opened_by: dict[int, str] = {}
    wrong = sum(opened_by.setdefault(group, fault) != fault for group, fault in zip(groups, faults, strict=True))
    return Grouping(len(opened_by), wrong, len(set(faults) - set(opened_by.values())))


def build() -> Path:
    subprocess.run(["cmake", "--preset", "release"], cwd=ROOT, stdout=sys.stderr, check=True)
    command = ["cmake", "--build", "--preset", "release", "--target", "native-peers"]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=False).returncode != 0:
        sys.exit("cannot build native-peers: it needs libre2-dev, libhyperscan-dev, nlohmann-json3-dev and pkgconf")
    return ROOT / "build/release/benchmarks/peers/native-peers"


def measure(program: Path) -> dict[str, Any]:
    run = json.loads(subprocess.run([program], stdout=subprocess.PIPE, check=True).stdout)
    faults = run["labelled"]["faults"]
    run["groups"]["Drain3"] = drain_groups(new_miner(), run["labelled"]["records"])
    for workload in WORKLOADS:
        run[workload]["nanoseconds"]["Drain3"] = time_drain(run[workload]["records"])

    rows: list[Row] = []
    for name in run["traces"]["nanoseconds"]:
        times = {workload: median(run[workload]["nanoseconds"][name]) for workload in WORKLOADS}
        ratio = {workload: times[workload] / median(run[workload]["nanoseconds"]["stormfold"]) for workload in times}
        rows.append(Row(name, times, ratio, score(run["groups"][name], faults) if name in run["groups"] else None))
    return {
        "versions": {**run["versions"], "Drain3": version("drain3"), "Python": platform.python_version()},
        "workloads": {
            workload: {
                "records": len(run[workload]["records"]),
                "repeats": run[workload]["repeats"],
                "mean_bytes": round(mean(len(text.encode()) for text in run[workload]["records"])),
            }
            for workload in WORKLOADS
        },
        "labelled": {"records": len(faults), "faults": len(set(faults))},
        "rows": [asdict(row) for row in rows],
    }


def print_table(result: dict[str, Any]) -> None:
    for workload, size in result["workloads"].items():
        print(
            f"{workload}:", "{records} records of mean {mean_bytes} bytes, {repeats} settled by stage 1".format(**size)
        )
    print("labelled: {records} records of {faults} faults\n".format(**result["labelled"]))
    layout = "{:<22}{:>12}{:>8}{:>11}{:>8}{:>8}{:>14}{:>15}"
    print(layout.format("", "ns a trace", "ratio", "ns a line", "ratio", "groups", "wrong merges", "faults hidden"))
    for row in result["rows"]:
        cells = [row["name"]]
        for workload in WORKLOADS:
            cells += [f"{row['nanoseconds'][workload]:,.0f}", f"{row['ratio'][workload]:.1f}"]
        print(layout.format(*cells, *(row["grouping"].values() if row["grouping"] else "---")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", type=Path, help="write the JSON to this file instead of printing it")
    parser.add_argument("--program", type=Path, help="run this native-peers instead of building one")
    arguments = parser.parse_args()

    result = measure(arguments.program or build())
    print_table(result)
    if arguments.json:
        arguments.json.write_text(json.dumps(result, indent=2) + "\n")
    else:
        print("\n" + json.dumps(result))


if __name__ == "__main__":
    main()
