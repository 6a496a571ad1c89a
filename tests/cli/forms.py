"""Each form of log that `--format native` knows: how to write a record of it, and a parser that reads one back."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import logfmtkv
import syslogmp  # type: ignore[import-untyped]
from syslog_rfc5424_parser import SyslogMessage  # type: ignore[import-untyped]

TIME = "2026-03-14T09:00:07.123456789Z"


@dataclass(frozen=True)
class Form:
    write: Callable[[bytes], bytes]
    read: Callable[[bytes], tuple[dict[str, Any], str]]  # Gives a line's header and its message.
    header: dict[str, Any]


def escaped(message: bytes) -> bytes:
    """A JSON string that leaves bytes over 127 as they are, valid or not, as many loggers do."""
    return json.dumps(message.decode("latin-1"), ensure_ascii=False).encode("latin-1")


def one_line(message: bytes) -> bytes:
    return message.replace(b"\n", b" ")


def read_json(line: bytes) -> tuple[dict[str, Any], str]:
    record = json.loads(line.decode())
    assert f"count={record.pop('stormfold')['count']} " in record["msg"]
    return record, record.pop("msg")


def read_logfmt(line: bytes) -> tuple[dict[str, Any], str]:
    record = logfmtkv.parse(line.decode(), strict=True)
    message = str(record.pop("msg"))
    assert f"count={record['stormfold.count']} " in message
    return {key: value for key, value in record.items() if not key.startswith("stormfold.")}, message


def read_docker(line: bytes) -> tuple[dict[str, Any], str]:
    record = json.loads(line.decode())
    assert record["log"].index("\n") == len(record["log"]) - 1
    return record, record.pop("log")


def read_cri(line: bytes) -> tuple[dict[str, Any], str]:
    """As the kubelet does: a time, a stream and a tag, each ended by one space."""
    time, stream, tag, message = line.decode().split(" ", 3)
    return {"year": datetime.fromisoformat(time).year, "stream": stream, "tag": tag}, message


def read_rfc3164(line: bytes) -> tuple[dict[str, Any], str]:
    record = syslogmp.parse(line)
    program, message = record.message.decode().split(": ", 1)
    header = {"severity": record.severity.name, "host": record.hostname, "program": program}
    return header | {"time": f"{record.timestamp:%b %d %T}"}, message


def read_rfc5424(line: bytes) -> tuple[dict[str, Any], str]:
    record = SyslogMessage.parse(line.decode()).as_dict()
    return {key: record[key] for key in ("severity", "timestamp", "hostname", "appname", "sd")}, record["msg"]


JSON = Form(
    lambda message: b'{"time":"%s","level":"warn","host":"web","try":1,"msg":%s}\n' % (TIME.encode(), escaped(message)),
    read_json,
    {"time": TIME, "level": "warn", "host": "web", "try": 1},
)
LOGFMT = Form(
    lambda message: b'ts=%s level=warn host="web a" msg=%s try=1\n' % (TIME.encode(), escaped(message)),
    read_logfmt,
    {"ts": TIME, "level": "warn", "host": "web a", "try": "1"},
)
DOCKER = Form(
    lambda message: b'{"log":%s,"stream":"stderr","time":"%s"}\n' % (escaped(one_line(message) + b"\n"), TIME.encode()),
    read_docker,
    {"stream": "stderr", "time": TIME},
)
CRI = Form(
    lambda message: b"%s stderr F %s\n" % (TIME.encode(), one_line(message)),
    read_cri,
    {"year": 2026, "stream": "stderr", "tag": "F"},
)
RFC3164 = Form(
    lambda message: b"<12>Mar 14 09:00:07 web shop[7]: %s\n" % one_line(message),
    read_rfc3164,
    {"severity": "warning", "host": "web", "program": "shop[7]", "time": "Mar 14 09:00:07"},
)
RFC5424 = Form(
    lambda message: b'<12>1 2026-03-14T09:00:07Z web shop 7 ID1 [meta@1 try="1"] %s\n' % one_line(message),
    read_rfc5424,
    {"severity": "warning", "timestamp": "2026-03-14T09:00:07Z", "hostname": "web", "appname": "shop", "sd": {}},
)


def nested(outer: Form, inner: Form) -> Form:
    def read(line: bytes) -> tuple[dict[str, Any], str]:
        header, payload = outer.read(line)
        inner_header, message = inner.read(payload.rstrip("\n").encode())
        return {"outer": header, "inner": inner_header}, message

    return Form(
        lambda message: outer.write(inner.write(message)[:-1]), read, {"outer": outer.header, "inner": inner.header}
    )


FORMS = {
    "json": JSON,
    "logfmt": LOGFMT,
    "docker": DOCKER,
    "cri": CRI,
    "rfc3164": RFC3164,
    "rfc5424": RFC5424,
    "json in docker": nested(DOCKER, JSON),
    "logfmt in docker": nested(DOCKER, LOGFMT),
    "json in cri": nested(CRI, JSON),
    "logfmt in rfc5424": nested(RFC5424, LOGFMT),
}


def count_in(message: str) -> int:
    found = re.match(r"(?:20[-\d :.]+ ERROR )?\[DUPLICATE_SUPPRESSED\] \S+ count=(\d+) ", message)
    assert found, message
    return int(found[1])
