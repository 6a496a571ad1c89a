"""The tool as part of a service: stopping, `--run`, `--output` and `--config`."""

import gzip
import os
import pty
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest
from tool import PATIENCE, TIMELESS, TOOL, Live, attempt, counts, fold, line, lines, passed

PATIENT = (*TIMELESS, "--stop-timeout", "1h")
STORM = "for n in $(seq 50); do echo ERROR job $n failed; done"


def eventually(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def run(script: str, *arguments: str | Path) -> subprocess.CompletedProcess[bytes]:
    return attempt(b"", *TIMELESS, *arguments, "--run", "--", "sh", "-c", script)


def test_a_stop_signal_brings_the_counts_at_once_and_again_at_the_end() -> None:
    with Live(*PATIENT) as tool:
        tool.send(lines(50))
        tool.expect(line(0))
        tool.process.terminate()
        assert tool.listen(PATIENCE, lambda output: sum(counts(output)) == 49)
        time.sleep(1)
        tool.send(lines(10) + line(1, "state saved"))
        tool.input.close()
        assert tool.end() == (-signal.SIGTERM, b"")
    assert (passed(tool.output), sum(counts(tool.output))) == (line(0) + line(1, "state saved"), 59)


@pytest.mark.parametrize("timeout", ["0", "1h"])
def test_stopping_loses_nothing_to_a_slow_reader(timeout: str) -> None:
    data = lines(700, "x" * 1000)
    with Live("--keep", "x", "--stop-timeout", timeout) as tool:
        tool.send(line(0))
        tool.expect(line(0))
        tool.send(data)
        tool.input.close()
        tool.process.terminate()
        while chunk := tool.pipe.read(65536):
            tool.output += chunk
            time.sleep(0.1)
    assert tool.output == line(0) + data


def test_a_second_signal_ends_the_reading_and_loses_no_count() -> None:
    with Live(*PATIENT) as tool:
        tool.send(lines(5))
        tool.expect(line(0))
        tool.process.terminate()
        assert tool.listen(PATIENCE, lambda output: sum(counts(output)) == 4)
        time.sleep(0.5)
        tool.send(lines(7))
        tool.process.terminate()
        assert tool.end() == (-signal.SIGTERM, b"")
    assert sum(counts(tool.output)) == 11


def test_the_timeout_ends_a_tool_whose_reader_is_stuck(tmp_path: Path) -> None:
    (tmp_path / "a.log").write_bytes(lines(20_000))
    with Live("--dry-run", "--stop-timeout", "100ms", tmp_path / "a.log") as tool:
        assert select.select([tool.pipe], [], [], PATIENCE)[0]
        tool.process.terminate()
        assert tool.process.wait(PATIENCE) == -signal.SIGTERM


def test_run_folds_the_two_streams_apart_and_keeps_the_status() -> None:
    done = run(f"{STORM}; {STORM} >&2; echo ERROR job 0 failed >&2; exit 7", "--stats")
    assert (done.returncode, passed(done.stdout), counts(done.stdout)) == (7, b"ERROR job 1 failed\n", [49])
    assert passed(done.stderr).startswith(b"ERROR job 1 failed\nstormfold: records=101 passed=2 ")
    assert counts(done.stderr) == [50]


def test_run_gives_the_command_its_input_and_its_arguments_unchanged() -> None:
    arguments = ["[a,b]", "", "--", "--top", "two words"]
    done = attempt(b"input\n", "--run", "--", "sh", "-c", 'cat; printf "<%s>" "$@"', "sh", *arguments)
    assert (done.returncode, done.stdout) == (0, b"input\n<[a,b]><><--><--top><two words>")


def test_run_leaves_the_command_the_default_of_a_closed_pipe() -> None:
    done = run("yes | head -n 1")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"y\n", b"")


def test_run_ends_by_the_signal_that_killed_the_command() -> None:
    done = run(f"{STORM}; kill -KILL $$")
    assert (done.returncode, counts(done.stdout)) == (-signal.SIGKILL, [49])


@pytest.mark.parametrize("name", ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "WINCH"])
def test_run_passes_a_signal_on_and_waits_for_the_command(name: str) -> None:
    program = (
        f"import signal, time; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIG{name}]); print('ready', flush=True);"
        f"signal.sigwait([signal.SIG{name}]); time.sleep(0.3); print('state saved'); exit(3)"
    )
    with Live("--stop-timeout", "10ms", "--run", "--", sys.executable, "-c", program) as tool:
        tool.expect(b"ready\n")
        tool.process.send_signal(signal.Signals[f"SIG{name}"])
        assert tool.end() == (3, b"")
    assert tool.output == b"ready\nstate saved\n"


def test_run_writes_the_counts_at_a_signal_that_the_command_ignores() -> None:
    with Live(*TIMELESS, "--run", "--", "sh", "-c", f"trap '' TERM; {STORM}; read -r _") as tool:
        tool.expect(b"failed\n")
        tool.process.terminate()
        assert tool.listen(PATIENCE, lambda output: sum(counts(output)) == 49)
        tool.send(b"\n")
        assert tool.end() == (0, b"")


def test_run_does_not_double_the_interrupt_of_a_terminal() -> None:
    program = (
        "import signal; signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]); print('ready', flush=True);"
        "signal.sigwait([signal.SIGINT]); exit(1 if signal.sigtimedwait([signal.SIGINT], 0.5) else 0)"
    )
    screen, terminal = pty.openpty()
    command = ["setsid", "--ctty", TOOL, "--run", "--", sys.executable, "-c", program]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE) as tool:
        assert tool.stdout
        assert tool.stdout.readline() == b"ready\n"
        os.write(screen, b"\x03")
        assert tool.wait(PATIENCE) == 0
    os.close(screen)
    os.close(terminal)


def test_run_reads_the_children_that_outlive_the_command_until_the_timeout() -> None:
    assert run("(sleep 0.5; echo last words) &").stdout == b"last words\n"
    with Live("--stop-timeout", "100ms", "--run", "--", "sh", "-c", "exec 3<&0; cat <&3 & exit 4") as tool:
        assert tool.end() == (4, b"")


def test_run_never_mixes_the_records_of_two_streams_in_one_pipe() -> None:
    program = "import sys\nfor _ in range(300): print('a' * 9000); print('b' * 9000, file=sys.stderr)"
    with Live("--dry-run", "--run", "--", sys.executable, "-c", program, stderr=subprocess.STDOUT) as tool:
        assert tool.end() == (0, b"")
    assert sorted(passed(tool.output).split()) == [b"a" * 9000] * 300 + [b"b" * 9000] * 300


def test_run_outlives_a_full_disk(tmp_path: Path) -> None:
    done = run(f"echo one; sleep 0.5; echo two; touch {tmp_path}/done", "--output", "/dev/full")
    assert (done.returncode, (tmp_path / "done").exists()) == (1, True)
    assert done.stderr.count(b"cannot write /dev/full: No space left on device") == 1


def test_run_says_why_it_cannot_start(tmp_path: Path) -> None:
    (tmp_path / "data").touch()
    for name, status, cause in (("missing", 127, b"No such file"), ("data", 126, b"Permission denied")):
        done = attempt(b"", "--run", "--", tmp_path / name)
        assert (done.returncode, cause in done.stderr) == (status, True)
    done = run(f"touch {tmp_path}/started", "--output", tmp_path / "missing" / "out.log")
    assert (done.returncode, b"cannot open" in done.stderr, (tmp_path / "started").exists()) == (1, True, False)


@pytest.mark.parametrize("arguments", ["--run", "--run --", "--run true", "a.log --run -- true", "--top --run -- true"])
def test_run_refuses_a_bad_command_line(arguments: str) -> None:
    done = attempt(b"", *arguments.split())
    assert (done.returncode, done.stderr.startswith(b"stormfold: --run ")) == (2, True)


def test_output_appends_both_streams_of_a_command(tmp_path: Path) -> None:
    log = tmp_path / "out.log"
    log.write_bytes(b"old\n")
    done = run("printf out; printf err >&2", "--output", log)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert log.read_bytes() in {b"old\nout\nerr", b"old\nerr\nout"}


def test_output_is_refused_as_an_input(tmp_path: Path) -> None:
    log = tmp_path / "a.log"
    log.write_bytes(line(1))
    done = attempt(b"", "--output", log, log)
    assert (done.returncode, b"also the output" in done.stderr, log.read_bytes()) == (1, True, line(1))


@pytest.mark.parametrize("command", [(), ("--run", "--", "cat")])
@pytest.mark.parametrize("way", ["create", "nocreate"])
def test_logrotate_loses_no_record(tmp_path: Path, way: str, command: tuple[str, ...]) -> None:
    logrotate = shutil.which("logrotate") or shutil.which("logrotate", path="/usr/sbin")
    if not logrotate and not os.environ.get("CI"):
        pytest.skip("needs logrotate")
    log, rules = tmp_path / "out.log", tmp_path / "rules"
    with Live(*TIMELESS, "--output", log, *command) as tool:
        rules.write_text(
            f"{log} {{\nrotate 9\n{way}\ncompress\ndelaycompress\npostrotate\nkill -HUP {tool.process.pid}\nendscript\n}}\n"
        )
        rules.chmod(0o644)
        for message in ("disk is full", "link is down", "quota exceeded"):
            tool.send(lines(100, message))
            eventually(lambda: log.exists() and message.encode() in log.read_bytes())  # noqa: B023
            subprocess.run([str(logrotate), "--force", "--state", tmp_path / "state", rules], check=True)
            eventually(log.exists)
        tool.send(line(0, "stopped"))
        tool.input.close()
        assert tool.end() == (0, b"")
    old = [gzip.decompress((tmp_path / f"out.log.{number}.gz").read_bytes()) for number in (3, 2)]
    everything = b"".join([*old, (tmp_path / "out.log.1").read_bytes(), log.read_bytes()])
    assert passed(log.read_bytes()).endswith(line(0, "stopped"))
    assert passed(everything).count(b"\n") + sum(counts(everything)) == 301


def test_an_output_that_cannot_be_reopened_is_kept(tmp_path: Path) -> None:
    (tmp_path / "logs").mkdir()
    log = tmp_path / "logs" / "out.log"
    with Live("--output", log) as tool:
        eventually(log.exists)
        log.parent.rename(tmp_path / "moved")
        tool.process.send_signal(signal.SIGHUP)
        tool.send(line(1))
        tool.input.close()
        status, errors = tool.end()
    assert (status, b"cannot reopen" in errors) == (0, True)
    assert (tmp_path / "moved" / "out.log").read_bytes() == line(1)


@pytest.mark.parametrize(
    "text",
    [
        "pass-first = 3\n",
        "\ufeff# Saved on Windows.\r\n\r\npass-first=3\r\n",
        "; a comment\n  pass-first = '3'  # three\nno-values\ndry-run = false",
        "pass-first = 3 # three\nrecord-start = [0-9]{4,4}-\n",
    ],
)
def test_config_sets_options_and_the_command_line_wins(tmp_path: Path, text: str) -> None:
    (tmp_path / "conf").write_bytes(text.encode())
    assert passed(fold(lines(50), "--config", tmp_path / "conf")) == lines(3)
    assert passed(fold(lines(50), "--config", tmp_path / "conf", "--pass-first", "2")) == lines(2)


@pytest.mark.parametrize(
    "text",
    [
        'keep = link is down\nno-values\nkeep = "job #a"\n',
        "keep = link is down, 'job #a'\n",
        'keep = [\n  "link is down",  # the uplink\n  "job #a",\n]\n',
    ],
)
def test_config_lists_add_up_and_keep_their_spaces(tmp_path: Path, text: str) -> None:
    (tmp_path / "conf").write_text(text)
    kept = lines(3, "link is down") + lines(3, "job #a failed") + lines(3, "quota exceeded")
    output = fold(
        kept + lines(3, "disk is full") + lines(3, "job lost"), "--config", tmp_path / "conf", "--keep", "quota"
    )
    assert passed(output) == kept + line(0, "disk is full") + line(0, "job lost")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"no-values\npass_first = 3\n", "line 2: there is no option 'pass_first'"),
        (b"window 5s\n", "line 1: write window = VALUE"),
        (b"window = soon\n", "'soon' is not a duration"),
        (b"window = 1s\nwindow = 2s\n", "line 2: 'window' is set twice"),
        (b'keep = "disk\n', "line 1: a quote is not closed"),
        (b"keep = [audit] login\n", "put the whole value in quotes"),
        (b"keep = [a, b\n", "a list lacks"),
        (b'secret-key = "pin, otp"\n', "no comma"),
        (b"keep =\n", "the value is empty"),
        (b"run\n", "belongs on the command line"),
        ("window = 1s\n".encode("utf-16"), "not text in UTF-8"),
        (None, "conf"),
    ],
)
def test_a_bad_config_is_refused_with_its_cause(tmp_path: Path, text: bytes | None, message: str) -> None:
    if text is not None:
        (tmp_path / "conf").write_bytes(text)
    done = attempt(line(1), "--config", tmp_path / "conf")
    assert (done.returncode, done.stdout, message in done.stderr.decode()) == (2, b"", True)


def test_a_rotated_file_gets_a_whole_record_of_a_running_storm(tmp_path: Path) -> None:
    log = tmp_path / "out.log"
    with Live(*TIMELESS, "--output", log) as tool:
        tool.send(lines(5) + line(0, "started"))
        eventually(lambda: log.exists() and b"started" in log.read_bytes())
        log.rename(tmp_path / "out.log.1")
        tool.process.send_signal(signal.SIGHUP)
        eventually(lambda: log.exists() and counts(log.read_bytes()) == [4])
        tool.send(lines(3))
        tool.input.close()
        assert tool.end() == (0, b"")
    assert (passed(log.read_bytes()), counts(log.read_bytes())) == (line(0), [4, 2])


def test_run_as_the_first_process_of_a_container_reaps_orphans_and_ends_with_the_signal() -> None:
    container = ["unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc"]
    if not shutil.which("unshare") or subprocess.run([*container, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this system allows no namespace of processes")
    reaped = 'orphan=$(sleep 0.1 >/dev/null & echo $!); while [ -e "/proc/$orphan" ]; do sleep 0.05; done'
    script = f"echo parent $PPID; {reaped}; {STORM}; kill $PPID; exec sleep 600"
    command = [*container, TOOL, *TIMELESS, "--run", "--", "sh", "-c", script]
    done = subprocess.run(command, capture_output=True, timeout=PATIENCE, check=False)
    assert done.returncode == 128 + signal.SIGTERM
    assert (passed(done.stdout), sum(counts(done.stdout))) == (b"parent 1\nERROR job 1 failed\n", 49)
