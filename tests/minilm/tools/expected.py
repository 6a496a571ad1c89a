#!/usr/bin/env python3
"""Write the reference values in tests/fixtures/minilm/, from `tokenizers` and ONNX Runtime's fp32 model."""

import argparse
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/minilm"

FRAMES = [
    "\tat com.acme.{a}.{B}Service.get{C}({B}Service.java:{n})",
    '  File "/srv/{a}.py", line {n}, in load_{c}',
    "#{n} 0x{n:x} in {a}::{B}<int>::operator()() const",
    "_ZN4{a}5{B}4{c}ERKNSt7__cxx11E+0x{n:x}",
    "main.(*{B}).{C}(0xc000{n:x}, {{0x1, 0x2}})",
    "    at async {B}.{c} (node:{a}:{n}:7)",
    "{B}{C}Exception: HTTP{n} {A}_FAILED",
]
NAMES = "order user cache ledger socket payment inventory parser kafka tls oauth2 xml gateway retry"
WORDS = (
    "Café ÉCOLE naïve Ångström İstanbul Straße ẞ Łódź Đà Nẵng e\u0301 ǅ ﬁle ΟΔΟΣ Ошибка йод Ⅷ ½ x² ≠ № K "
    "数据库 连接失败 空指针 﨑 𠀀 エラー が ｶﾞ 오류 값 خطأ שָׁלוֹם त्रुटि கொ ผิดพลาด "
    "😀 ❤️ 👨\u200d👩\u200d👧 🇩🇪 ✓ “x” ¿ — … 。 € $ ^ ` [SEP] [UNK] ## don't"
)
SEPARATORS = ["", "", "\r\n", *"  \t\0\x1b\x85\xa0\xad\u200b\u2028\u3000\ufffd"]


def tokenizer_cases() -> Iterator[str]:
    rng = random.Random(1)
    names, words = NAMES.split(), WORDS.split()
    yield from ["", " ", "word " * 300, "a " * 253 + "unaffable", *words]
    for length in (99, 100, 101):
        yield from (unit * length for unit in ("a", "É", "e\u0301", "я", "7"))
    yield from ("한" * length for length in (33, 34))
    for _ in range(500):
        a, b, c = rng.sample(names, 3)
        yield rng.choice(FRAMES).format(a=a, A=a.upper(), B=b.title(), c=c, C=c.title(), n=rng.randrange(5000))
    for _ in range(30):
        yield "".join(rng.choice(names).title() for _ in range(rng.randint(14, 22)))
    for _ in range(900):
        yield "".join(rng.choice(words) + rng.choice(SEPARATORS) for _ in range(rng.randint(2, 3)))
    for _ in range(600):
        start = rng.randrange(rng.choice([0x250, 0x3100, 0xD700]))
        yield "".join(chr(start + rng.randrange(32)) for _ in range(rng.randint(1, 4)))


def write(name: str, rows: Iterable[object]) -> None:
    lines = (json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
    (FIXTURES / name).write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="made by download.py --onnx")
    folder = parser.parse_args().folder
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
    session = onnxruntime.InferenceSession(folder / "onnx/model.onnx")

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=Truncation(256)).ids

    def embed(text: str) -> list[int]:
        """The mean over tokens, in thousandths of its length: rounding costs a cosine under 0.00002."""
        ids = np.array([encode(text)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        return [round(float(value)) for value in 1000 * mean / np.linalg.norm(mean)]

    def checksum(first: int) -> int:
        """Stands for the ids of 4096 code points, each between two letters."""
        total = 0
        for code in range(first, first + 0x1000):
            for token in [] if 0xD800 <= code <= 0xDFFF else encode(f"a{chr(code)}b"):
                total = (total * 31 + token) % 2**32
        return total

    write("tokens.jsonl", ([text, encode(text)] for text in dict.fromkeys(tokenizer_cases())))
    write("code_points.jsonl", ([first, checksum(first)] for first in range(0, 0x110000, 0x1000)))
    for kind in ("sentences", "signatures"):
        texts = (FIXTURES / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
        texts.append(" ".join(texts))  # longer than the model's limit
        write(f"{kind}.jsonl", ([text, embed(text)] for text in texts))


if __name__ == "__main__":
    main()
