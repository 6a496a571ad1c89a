"""No form of summary or table carries a secret, and the records that pass are as they came."""

import json
import random
from collections.abc import Callable
from urllib.parse import quote

import pytest
from tool import attempt, explain, fold, word

MARK = b"DUPLICATE_SUPPRESSED"
KEYS = ["password", "dbPassword", "api_key", "X-Auth-Token", "client_secret", "PHPSESSID", "Authorization", "密码"]
SYNTAXES = [
    "KEY=VALUE",
    "KEY: VALUE",
    'KEY="VALUE VALUE"',
    "/login?KEY=VALUE&page=2",
    '{"KEY": ["VALUE", {"old": "VALUE VALUE"}]}',
    "{'KEY': 'VALUE VALUE'}",
    '{"KEY"=>"VALUE"}',
    'Login { KEY: Some("VALUE VALUE") }',
    "<KEY>VALUE VALUE</KEY>",
    "run --KEY VALUE --now",
    "Server=db;KEY=VALUE;Pool=2",
    "登录失败\uff0cKEY\uff1aVALUE\uff0c重试",
]
WRAPPINGS: list[Callable[[str], str]] = [
    lambda text: f"ERROR {text}",
    lambda text: json.dumps({"level": "error", "msg": text}),
    lambda text: json.dumps({"level": "error", "msg": "refused", "source": {"request": text}}, ensure_ascii=False),
    lambda text: json.dumps({"log": json.dumps({"msg": text}) + "\n", "stream": "stderr"}),
    lambda text: f"level=error component={json.dumps(text)} msg=refused",
    lambda text: f"<11>Mar 14 09:00:07 web shop: {text}",
    lambda text: f"ERROR cannot open /next?to={quote(text, safe='')}",
    lambda text: f"ERROR refused\njava.io.IOException: {text}\n\tat com.shop.Orders.load(Orders.java:88)",
]


def as_log(records: list[str]) -> bytes:
    return "".join(record + "\n" for record in records).encode()


def restated(log: bytes, *arguments: str, explains: bool = True) -> bytes:
    """Every form of summary and table, and what --explain says."""
    parts = []
    for form in ("text", "json", "native"):
        summaries = [line for line in fold(log, "--format", form, *arguments).splitlines() if MARK in line]
        assert summaries
        parts += summaries
    for table in ("--top", "--timeline"):
        parts += [attempt(log, table, "--format", form, *arguments).stdout for form in ("text", "json")]
    if explains:
        parts.append(fold(log, "--explain", *arguments))
    assert all(parts)
    return b"\n".join(parts)


def planted(draw: random.Random, key: str) -> bytes:
    """A storm whose secrets all have `zq`. It has one secret, or a few, or many, or a second that comes late."""
    syntax = draw.choice(SYNTAXES).replace("KEY", key)
    wrap = draw.choice(WRAPPINGS)
    shape = draw.choice(["zq{}", "!zq{}7", "Zzq-{}", "7zq{}"])
    numbers = draw.choice([[0] * 60, [0, 1, 2] * 20, list(range(20)) * 3, [0] * 50 + [1] * 10])
    texts = [f"login failed {syntax.replace('VALUE', shape.format(word(number)))} at the gate" for number in numbers]
    return as_log([wrap(text) for text in texts])


@pytest.mark.parametrize("seed", range(60))
def test_a_planted_secret_is_restated_nowhere(seed: int) -> None:
    draw = random.Random(seed)
    flag = draw.choice(["", "", "--secret-key", "--mask-field"])
    log = planted(draw, "ward" if flag else draw.choice(KEYS))
    arguments = [flag, "ward"] if flag else []
    assert b"zq" not in restated(log, *arguments), log.splitlines()[:3]
    assert fold(log, *arguments).startswith(log.splitlines()[0])


@pytest.mark.parametrize(
    "record",
    [
        "ERROR cannot open postgres://app:zq{}@db.internal/shop",
        "ERROR rejected Authorization: Bearer zq{}",
        "ERROR sent Cookie: theme=dark; sid=zq{}",
        '{{"msg":"mail failed","name":"zq{}@example.com"}}',
    ],
)
def test_credentials_and_addresses_need_no_key(record: str) -> None:
    assert b"zq" not in restated(as_log([record.format(word(number)) for number in range(90)]))


def test_a_long_number_is_shown_only_on_request() -> None:
    log = as_log([json.dumps({"msg": "charge failed", "ref": f"411111111111111{number % 2}"}) for number in range(60)])
    assert b"4111111111" not in restated(log)
    assert b"4111111111111110" in restated(log, "--show-field", "ref")


def test_a_novelty_names_the_place_of_a_secret_only() -> None:
    log = as_log([f"ERROR denied pin={1234 if number < 50 else 5678}" for number in range(60)])
    assert [(row["place"], row["value"]) for row in explain(log) if row["verdict"] == "novel"] == [("pin", "<SECRET>")]


def test_no_values_leaves_no_name_in_a_variant() -> None:
    log = as_log([f"ERROR login of user=zq{word(number)} failed" for number in range(90)])
    assert b"zq" not in restated(log, "--no-values", explains=False)


def test_a_masked_field_ends_at_a_chinese_comma() -> None:
    reasons = ["密码错误"] * 70 + ["数据库连接超时"] + ["密码错误"] * 9
    log = [f"ERROR 登录失败\uff0cuser={word(n)}\uff0c原因\uff1a{reason}" for n, reason in enumerate(reasons)]
    assert log[70].encode() in fold(as_log(log), "--mask-field", "user")


def test_a_table_redacts_the_summaries_in_its_input() -> None:
    log = b'[DUPLICATE_SUPPRESSED] StackHash=0x00000000000000ab count=9 span=1s Sample="denied password=zq"\n'
    assert b"denied password=<SECRET>" in fold(log, "--top")
