"""A new fault passes whole, even where the assembler reads it as several records."""

import json
import random

import pytest
from tool import attempt, counts, explain, fold, passed, word


def game_log(message: str, caller: str) -> bytes:
    return (
        f"{message}\nEngine.Log:Write(Object)\n{caller}:Step(Int32)\nWorld:Tick()\n \n(File: a.cs Line: 0)\n\n".encode()
    )


def driver_report(message: str, caller: str) -> bytes:
    return f"Driver report follows.\n{message}\nIt was raised by {caller} while drawing.\nSee the manual.\n".encode()


def wrapped_prose(message: str, caller: str) -> bytes:
    return f"{message}\nThe solver keeps going with its last answer,\nwhich {caller} may not expect.\n".encode()


FORMATS = {"game": game_log, "driver": driver_report, "prose": wrapped_prose}
USUAL = ("The texture is too large", "Sky")


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("fault", [("No mesh has been bound", "Sky"), ("The texture is too large", "Water")])
@pytest.mark.parametrize("repeats", [3, 40, 500])
@pytest.mark.parametrize("prefix", [b"", b"2026-03-14T09:00:00.000000000Z stderr F ", b"Mar 14 09:00:00 web game[7]: "])
def test_a_new_fault_passes_whole(name: str, fault: tuple[str, str], repeats: int, prefix: bytes) -> None:
    def wrap(text: bytes) -> bytes:
        return b"".join(prefix + line for line in text.splitlines(keepends=True))

    usual, new = wrap(FORMATS[name](*USUAL)), wrap(FORMATS[name](*fault))
    start = wrap(b"Loading the scene\nAll is ready\n")
    log = start + usual * repeats + new + usual * 20 + new + usual
    output = fold(log)
    assert passed(output) == start + usual + new

    verdicts = [row["verdict"] for row in explain(log)]
    suppressed = verdicts.count("repeat") + verdicts.count("variant")
    assert sum(counts(output)) == suppressed
    assert f" suppressed={suppressed} ".encode() in attempt(log, "--stats").stderr


@pytest.mark.parametrize("name", FORMATS)
def test_faults_that_take_turns_or_are_cut_short_do_not_split_a_later_one(name: str) -> None:
    usual, other = FORMATS[name](*USUAL), FORMATS[name]("The shader does not link", "Sky")
    short = b"".join(usual.splitlines(keepends=True)[:2])
    new = FORMATS[name]("No mesh has been bound", "Sky")
    assert passed(fold((usual + other) * 50 + short + (usual + other) * 5 + new + usual)).endswith(new)


def test_a_new_line_between_unrelated_lines_or_whole_turns_passes_alone() -> None:
    known = [f"{word(n)} {word(n + 900)} {word(n + 1800)}\n".encode() for n in range(0, 600, 97)]
    news = b"The standby has taken over\n"
    shuffled = b"".join(random.Random(1).choices(known, k=500))
    for storm in (known[0] * 50, b"".join(known) * 50, shuffled):
        assert passed(fold(storm + news + storm)).count(b"\n") == len(set(storm.splitlines())) + 1


def test_a_line_that_passes_with_a_new_fault_is_not_among_a_summarys_values() -> None:
    def fault(turn: int, message: str) -> bytes:
        return f"Driver report follows.\nIt is about lane {turn % 3 + 7}\n{message}\nSee the manual.\n".encode()

    log = b"".join(fault(turn, "No mesh is bound" if turn == 50 else "The texture is too large") for turn in range(60))
    output = fold(log)
    [summary] = [line for line in output.splitlines() if b"Values={lane" in line]
    for lane in (b"7", b"8", b"9"):
        assert b" %s x%d" % (lane, 20 - passed(output).count(b"lane " + lane)) in summary


def test_a_repeat_between_lines_that_never_repeat_is_still_folded() -> None:
    log = b"".join(f"The disk is full\n{word(n)} {word(n + 900)} {word(n + 1800)}\n".encode() for n in range(200))
    assert passed(fold(log)).count(b"The disk is full") == 1


def test_a_line_that_passes_with_a_new_fault_leaves_each_place_its_own_value() -> None:
    def fault(turn: int) -> str:
        about = f"lane {turn % 3 + 7} of bank {(turn + 1) % 3 + 7} took {90 if turn == 50 else 10 + turn % 5}ms"
        message = "No mesh is bound" if turn == 50 else "The texture is too large"
        return f"Driver report follows.\nIt is about {about}\n{message}\nSee the manual.\n"

    output = fold("".join(map(fault, range(60))).encode(), "--format", "json")
    [summary] = [json.loads(line) for line in output.splitlines() if b'"name":"bank"' in line]
    places = {place["name"]: place for place in summary["values"]}
    for name in ("lane", "bank"):
        counts = {one["value"]: one["count"] for one in places[name]["frequent"]}
        assert counts == {value: 20 - output.count(f"{name} {value}".encode()) for value in "789"}
    assert "greatest" not in places["took"]
