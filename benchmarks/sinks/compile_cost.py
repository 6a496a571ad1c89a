#!/usr/bin/env python3
"""Prints what including stormfold.hpp and calling check adds to a compile, and which parts the time goes to.

Usage: compile_cost.py [COMPILER [RUNS]]
"""

import resource
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
STORMFOLD = "#include <stormfold/stormfold.hpp>\nusing namespace stormfold;\n"

# A file of the host's, which has these headers with or without us.
BASELINE = """#include <cstdio>
#include <string>
void log(const std::string& text) { std::puts(text.c_str()); }
"""


def calling_check(policy: str) -> str:
    return f"""{STORMFOLD}#include <cstdio>
struct Policy : DefaultPolicy {{ {policy} }};
void log(const std::string& text) {{
    static Deduplicator<Policy> dedup{{{{}}, [](const Summary& summary) {{ std::puts(to_string(summary).c_str()); }}}};
    if (dedup.check(text).should_log()) std::puts(text.c_str());
}}
"""


CASES = {
    "construct and call check": calling_check(""),
    "  the same with NoEmbedder": calling_check("using Embedder = NoEmbedder;"),
    "  call check on a reference": STORMFOLD
    + "bool f(Deduplicator<>& dedup, std::string_view text) { return dedup.check(text).should_log(); }",
    "  include only": STORMFOLD,
    "  include and mask": STORMFOLD + "auto f(std::string_view text) { return Masker().fingerprint(text, Murmur3()); }",
}


def cpu_seconds(compiler: str, source: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [compiler, "-std=c++20", "-O2", f"-I{INCLUDE}", "-xc++", "-c", "-", "-o/dev/null"]
    subprocess.run(command, input=source, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(compiler: str = "g++", runs: str = "3") -> None:
    def best(source: str) -> float:
        return min(cpu_seconds(compiler, source) for _ in range(int(runs)))

    baseline = best(BASELINE)
    print(f"{'a file without stormfold':28} {baseline:5.2f} s")
    for name, source in CASES.items():
        print(f"{name:28} {best(source) - baseline:+5.2f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
