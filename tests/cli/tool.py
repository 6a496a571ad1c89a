"""Runs the real binary, named by STORMFOLD_TOOL, and makes records for it."""

import json
import os
import re
import select
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Self

TOOL = os.environ["STORMFOLD_TOOL"]
os.unsetenv("COLUMNS")  # Readline exports it, and the timeline would obey it.
SUMMARY = re.compile(rb"^.*\[DUPLICATE_SUPPRESSED\] StackHash=\S+ count=(\d+) .*\n", re.MULTILINE)
# So that a slow machine can neither close a group nor split its count.
TIMELESS = ("--window", "1h", "--report-interval", "1h")
PATIENCE = 20.0


def line(number: int, message: str = "disk is full", level: str = "ERROR") -> bytes:
    return f"2026-03-14 09:00:{number % 60:02}.{number % 1000:03} {level} request {number}: {message}\n".encode()


def trace(number: int, cause: str = "Connection refused", caller: str = "Checkout") -> bytes:
    frames = (
        "java.lang.IllegalStateException: query failed\n"
        "\tat com.shop.Orders.load(Orders.java:88)\n"
        f"\tat com.shop.{caller}.run({caller}.java:12)\n"
        f"Caused by: java.net.ConnectException: {cause}\n"
        "\tat java.base/sun.nio.ch.Net.connect0(Native Method)\n"
        "\t... 2 more\n"
    )
    return line(number, "cannot load the order") + frames.encode()


def lines(count: int, message: str = "disk is full", level: str = "ERROR") -> bytes:
    return b"".join(line(number, message, level) for number in range(count))


def word(number: int) -> str:
    """A different pronounceable word for each number below 64,000."""
    syllables = [consonant + vowel for consonant in "klmnprst" for vowel in "aeiou"]
    return "".join(syllables[number // 40**place % 40] for place in range(3))


def counts(output: bytes) -> list[int]:
    return [int(count) for count in SUMMARY.findall(output)]


def passed(output: bytes) -> bytes:
    return SUMMARY.sub(b"", output)


def attempt(data: bytes, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
    """Runs the tool to its end. Its input is a regular file, so that timing cannot cut a record."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        return subprocess.run([TOOL, *arguments], stdin=file, capture_output=True, timeout=PATIENCE, check=False)


def fold(data: bytes, *arguments: str | Path) -> bytes:
    """The output of a run that must succeed without a word."""
    done = attempt(data, *TIMELESS, *arguments)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def rows(output: bytes) -> list[dict[str, Any]]:
    return [json.loads(row) for row in output.splitlines()]


def explain(data: bytes, *arguments: str | Path) -> list[dict[str, Any]]:
    return rows(fold(data, "--explain", *arguments))


class Live:
    """The tool between two pipes that stay open."""

    def __init__(self, *arguments: str | Path, stderr: int = subprocess.PIPE) -> None:
        self.process = subprocess.Popen(
            [TOOL, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr, bufsize=0
        )
        assert self.process.stdin
        assert self.process.stdout
        self.input: IO[bytes] = self.process.stdin
        self.pipe: IO[bytes] = self.process.stdout
        self.output = b""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.__exit__(None, None, None)

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(self.input.fileno(), rest) :]

    def listen(self, seconds: float, until: Callable[[bytes], bool] = lambda _: False) -> bool:
        """Collects output until it meets the condition, it ends or time is up. Returns whether it does meet it."""
        deadline = time.monotonic() + seconds
        while not until(self.output) and select.select([self.pipe], [], [], max(0, deadline - time.monotonic()))[0]:
            if not (chunk := self.pipe.read(1 << 20)):
                break
            self.output += chunk
        return until(self.output)

    def expect(self, text: bytes) -> None:
        assert self.listen(PATIENCE, lambda output: text in output), self.output[-500:]

    def end(self) -> tuple[int, bytes]:
        """Collects the rest of the output, and returns the status and standard error."""
        if not self.pipe.closed:
            self.listen(PATIENCE)
        return self.process.wait(PATIENCE), self.process.stderr.read() if self.process.stderr else b""
