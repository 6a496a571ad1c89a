#!/usr/bin/env python3
"""Draw the plots in docs/images from benchmark results."""

import argparse
import csv
import json
from itertools import accumulate
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator

# The background is transparent, so each colour has to show on both white and near-black.
GREY, BLUE, ORANGE = "#78818b", "#2f81f7", "#d4691e"
WIDTH_INCHES = 8


def set_style() -> None:
    matplotlib.rc("font", size=10)
    matplotlib.rc("text", color=GREY)
    matplotlib.rc("axes", edgecolor=GREY, labelcolor=GREY, titlesize=10, titleweight="bold", titlelocation="left")
    matplotlib.rc("axes.spines", top=False, right=False)
    matplotlib.rc("xtick", color=GREY)
    matplotlib.rc("ytick", color=GREY)
    # Text stays text, and ids repeat from run to run: the files are small and so are their diffs.
    matplotlib.rc("svg", fonttype="none", hashsalt="stormfold")


def duration(nanoseconds: float) -> str:
    return f"{nanoseconds:.0f} ns" if nanoseconds < 1000 else f"{nanoseconds / 1000:.3g} µs"


def draw_peers(results: Path) -> Figure:
    """Dots rather than bars, since a length means nothing on a logarithmic axis."""
    result = json.loads(results.read_text())
    rows = result["rows"]
    figure = Figure(figsize=(WIDTH_INCHES, 2.6), layout="constrained")
    panels = figure.subplots(1, len(result["workloads"]), sharey=True)
    for axes, (workload, size) in zip(panels, result["workloads"].items(), strict=True):
        times = [row["nanoseconds"][workload] for row in rows]
        for row, time in zip(rows, times, strict=True):
            ours = row["name"] == "stormfold"
            colour = BLUE if ours else GREY
            ratio = row["ratio"][workload]
            label = duration(time) if ours else f"{duration(time)}, {ratio:.{1 if ratio < 10 else 0}f}×"
            axes.plot(time, row["name"], "o", color=colour, markersize=8)
            axes.annotate(label, (time, row["name"]), (8, 0), textcoords="offset points", va="center", color=colour)
        axes.set(xscale="log", xlim=(min(times) / 2, max(times) * 25), ylim=(len(rows) - 0.5, -0.5))
        axes.set(title=f"{workload.capitalize()}, {size['mean_bytes']:,} bytes on average")
        axes.set(xlabel="time a record (log scale)")
        axes.xaxis.set_major_formatter(lambda value, _: EngFormatter("s")(value / 1e9))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.tick_params(axis="y", length=0)
    return figure


def draw_storm(samples: Path) -> Figure:
    with samples.open(newline="") as file:
        rows = [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]
    seconds = [row["second"] for row in rows]

    figure = Figure(figsize=(WIDTH_INCHES, 4.2), layout="constrained")
    flow, memory = figure.subplots(2, 1, sharex=True, height_ratios=(5, 2))
    for side, colour in (("in", ORANGE), ("out", BLUE)):
        totals = list(accumulate(row[f"bytes_{side}"] for row in rows))
        flow.plot(seconds, totals, color=colour, linewidth=2)
        label = f"{side}: {sum(row[f'records_{side}'] for row in rows):,.0f} records"
        if side == "out":
            label += f" and {sum(row['summaries'] for row in rows):,.0f} summaries"
        label += f", {EngFormatter('B', places=1)(totals[-1])}"
        flow.annotate(label, (seconds[-1], totals[-1]), (0, 6), textcoords="offset points", ha="right", color=colour)
    flow.set(title="Bytes so far (log scale)", yscale="log", ymargin=0.15)
    flow.yaxis.set_major_formatter(EngFormatter("B"))
    flow.yaxis.set_minor_locator(NullLocator())

    resident = [row["resident_mib"] for row in rows]
    memory.plot(seconds, resident, color=BLUE, linewidth=2)
    memory.set(title="Resident memory, MiB", xlabel="seconds", xlim=(0, seconds[-1]), ylim=(0, 1.4 * max(resident)))
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="the file from benchmarks/peers/compare.py --json")
    parser.add_argument("--storm", type=Path, help="the file from bench-gateway --csv")
    parser.add_argument("--folder", type=Path, default=Path(__file__).resolve().parents[2] / "docs/images")
    arguments = parser.parse_args()
    if not (arguments.peers or arguments.storm):
        parser.error("give --peers, --storm or both")

    set_style()
    for name, source, draw in (("peers", arguments.peers, draw_peers), ("storm", arguments.storm, draw_storm)):
        if source:
            metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            draw(source).savefig(arguments.folder / f"{name}.svg", transparent=True, metadata=metadata)


if __name__ == "__main__":
    main()
