"""The tool as a filter that is left running: silent pipes, signals, slow readers and failing files."""

import os
import pty
import select
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tool import PATIENCE, TIMELESS, TOOL, Live, counts, line, lines, passed, trace

PAUSE = 0.3  # Long enough for the tool to take a record as complete.


def from_source(name: str, record: bytes) -> bytes:
    return b"".join(f"{name}-1  | ".encode() + text for text in record.splitlines(keepends=True))


def start(*arguments: str) -> Live:
    """A tool that has passed a first line, so that its signal handlers are in place."""
    tool = Live(*arguments)
    tool.send(line(0, "started"))
    tool.expect(b"started\n")
    tool.output = b""
    return tool


def test_a_record_comes_out_of_a_silent_pipe_within_200_ms() -> None:
    with start("--keep", "Orders") as tool:

        def is_prompt(record: bytes) -> bool:
            tool.send(record)
            sent = time.monotonic()
            tool.expect(record)
            return time.monotonic() - sent < 0.2

        # A busy machine may delay one try, but a slow tool fails them all.
        assert any(is_prompt(trace(number)) for number in range(20))


def test_a_busy_source_does_not_hold_back_a_quiet_one() -> None:
    record = from_source("db", trace(1))
    with Live() as tool:
        tool.send(record)
        for number in range(2000):
            tool.send(from_source("web", line(number)))
            if tool.listen(0.01, lambda output: record in output):
                break
        assert record in tool.output


def test_a_summary_comes_with_no_further_input() -> None:
    with Live("--report-interval", "300ms", "--window", "1h") as tool:
        tool.send(lines(50))
        assert tool.listen(PATIENCE, lambda output: sum(counts(output)) == 49)
        assert passed(tool.output) == line(0)


def test_a_record_passes_again_once_its_window_has_closed() -> None:
    with Live("--window", "50ms") as tool:
        tool.send(line(1))
        tool.expect(line(1))
        time.sleep(0.1)
        tool.send(line(2))
        tool.expect(line(2))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_flushes_everything(number: signal.Signals) -> None:
    if signal.getsignal(number) == signal.SIG_IGN and number == signal.SIGHUP:
        pytest.skip("under nohup")
    with start(*TIMELESS, "--stats", "--stop-timeout", "100ms") as tool:
        # Stopped, so that the records are still in the pipe when the signal comes; twice, as from `timeout`.
        tool.process.send_signal(signal.SIGSTOP)
        tool.send(lines(100) + trace(7) + b"unfinis")
        for each in (number, signal.SIGCONT, number):
            tool.process.send_signal(each)
        status, errors = tool.end()
    assert status == -number
    assert passed(tool.output) == line(0) + trace(7) + b"unfinis"
    assert counts(tool.output) == [99]
    assert b"suppressed=99" in errors


def test_a_signal_ends_a_storm_that_never_pauses() -> None:
    with (
        subprocess.Popen(["yes", "ERROR disk is full"], stdout=subprocess.PIPE) as storm,
        subprocess.Popen(
            [TOOL, *TIMELESS, "--stop-timeout", "100ms"], stdin=storm.stdout, stdout=subprocess.PIPE, bufsize=0
        ) as tool,
    ):
        assert tool.stdout
        assert tool.stdout.readline() == b"ERROR disk is full\n"
        tool.terminate()
        output, _ = tool.communicate(timeout=PATIENCE)
        storm.kill()
    assert tool.returncode == -signal.SIGTERM
    assert sum(counts(output)) > 0


def test_a_later_signal_ends_a_tool_whose_reader_is_stuck(tmp_path: Path) -> None:
    (tmp_path / "a.log").write_bytes(lines(20_000))
    with Live("--dry-run", tmp_path / "a.log") as tool:
        assert select.select([tool.pipe], [], [], PATIENCE)[0]
        tool.process.terminate()
        time.sleep(1.2)
        assert tool.process.poll() is None
        tool.process.terminate()
        assert tool.process.wait(PATIENCE) == -signal.SIGTERM


def test_a_slow_reader_slows_the_input_and_loses_nothing() -> None:
    data = lines(4000, "x" * 1000)
    with ThreadPoolExecutor() as pool, Live("--keep", "x") as tool:
        sending = pool.submit(tool.send, data)
        time.sleep(PAUSE)
        assert not sending.done()
        sending.add_done_callback(lambda _: tool.input.close())
        assert tool.end() == (0, b"")
    assert tool.output == data


def test_an_output_that_does_not_block_loses_nothing(tmp_path: Path) -> None:
    (tmp_path / "a.log").write_bytes(lines(5000))
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with subprocess.Popen([TOOL, "--keep", "disk", tmp_path / "a.log"], stdout=writing), open(reading, "rb") as pipe:
        os.close(writing)
        assert pipe.read() == lines(5000)


@pytest.mark.parametrize("more", [b"", trace(1)])
def test_a_closed_pipe_ends_it_quietly(more: bytes) -> None:
    with start() as tool:
        tool.send(more * 2)
        tool.pipe.close()
        assert tool.end() == (0, b"")


def test_a_closed_pipe_ends_the_reading_of_a_long_file(tmp_path: Path) -> None:
    (tmp_path / "a.log").write_bytes(line(1) * 50_000)
    with Live("--dry-run", "--stats", tmp_path / "a.log") as tool:
        tool.expect(line(1))
        tool.pipe.close()
        assert tool.end() == (0, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("mode", ["--stats", "--top", "--explain"])
def test_a_full_disk_is_an_error(mode: str) -> None:
    with open("/dev/full", "wb") as full:
        done = subprocess.run([TOOL, mode], input=line(1), stdout=full, stderr=subprocess.PIPE, check=False)
    assert done.returncode == 1
    assert done.stderr == b"stormfold: cannot write standard output: No space left on device\n"


def test_a_missing_standard_output_is_an_error() -> None:
    done = subprocess.run(["sh", "-c", '"$0" >&-', TOOL], input=line(1), capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (1, b"stormfold: cannot write standard output: Bad file descriptor\n")


def test_a_summary_never_lands_in_an_unfinished_line() -> None:
    last = line(9, "link is down")
    with Live("--report-interval", "100ms", "--window", "1h") as tool:
        tool.send(lines(50) + last[:30])
        assert tool.listen(PATIENCE, lambda output: sum(counts(output)) == 49)
        tool.send(last[30:])
        tool.expect(last)
    assert passed(tool.output) == line(0) + last


def test_a_summary_never_lands_in_an_oversized_line() -> None:
    long = line(9, "y" * 5000)
    with Live("--report-interval", "50ms", "--window", "1h", "--max-record-size", "1k") as tool:
        tool.send(lines(5) + long[:3000])
        tool.expect(b"y" * 500)
        tool.listen(PAUSE)
        tool.send(long[3000:])
        tool.expect(long)
    assert counts(tool.output) == [4]


def test_the_rest_of_a_new_trace_passes_after_a_pause() -> None:
    begun, cause, rest = trace(1).partition(b"Caused by")
    with Live() as tool:
        tool.send(begun)
        tool.expect(begun)
        tool.send(cause + rest)
        tool.expect(trace(1))


def test_a_new_cause_after_a_pause_shows_its_whole_trace() -> None:
    other = trace(2, "Network is unreachable")
    begun, cause, rest = other.partition(b"Caused by")
    with start(*TIMELESS) as tool:
        tool.send(begun + begun)
        tool.expect(begun)
        tool.listen(PAUSE)
        tool.send(cause + rest)
        tool.input.close()
        assert tool.end() == (0, b"")
    assert passed(tool.output) == begun + other


def test_the_rest_of_a_trace_is_not_joined_to_the_record_of_another_process() -> None:
    first, second = (f"Mar  1 10:00:00 host shop[{process}]: ".encode() for process in (7, 8))
    begun = first + b"java.io.IOException: closed\n" + first + b"\tat a.B.c(B.java:1)\n"
    rest = first + b"\tat a.B.d(B.java:2)\n"
    with start(*TIMELESS) as tool:
        tool.send(begun + (second + b"tick\n") * 2)
        tool.expect(begun)
        tool.listen(PAUSE)
        tool.send(rest)
        tool.input.close()
        assert tool.end() == (0, b"")
    assert rest in tool.output
    assert (passed(tool.output).count(b"tick"), counts(tool.output)) == (1, [1])


def test_a_late_blank_line_does_not_count_its_record_again() -> None:
    with start(*TIMELESS) as tool:
        tool.send(trace(1) + trace(2))
        tool.expect(trace(1))
        tool.listen(PAUSE)
        tool.send(b"\n")
        tool.input.close()
        assert tool.end() == (0, b"")
    assert counts(tool.output) == [1]


def test_top_shows_progress_on_a_terminal_and_erases_it() -> None:
    screen, terminal = pty.openpty()
    with Live("--top", stderr=terminal) as tool:
        tool.send(lines(3))
        shown = b""
        while b"MB read" not in shown:
            assert select.select([screen], [], [], PATIENCE)[0]
            shown += os.read(screen, 1000)
        tool.input.close()
        assert tool.end() == (0, b"")
        while not shown.endswith(b"\r\x1b[K"):
            assert select.select([screen], [], [], PATIENCE)[0]
            shown += os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
    assert b"100.0%" in tool.output
