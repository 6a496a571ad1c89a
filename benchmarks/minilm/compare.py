#!/usr/bin/env python3
"""Time bench-minilm and ONNX Runtime's INT8 model in turns, each on one thread.

Ours includes tokenizing and pooling; ONNX Runtime's includes neither. STORMFOLD_KERNEL picks our kernel only.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

LENGTHS = (16, 32, 64, 128, 256)
SECONDS_PER_TURN = 0.1


def time_ours(program: Path, folder: Path, tokens: int) -> tuple[float, str]:
    """Milliseconds per call, and the kernel's name."""
    flags = [f"filter=embed_tokens/{tokens}/", f"min_time={SECONDS_PER_TURN}", "format=json"]
    output = subprocess.run(
        [program, *(f"--benchmark_{flag}" for flag in flags)],
        env={**os.environ, "STORMFOLD_MODEL_DIR": str(folder)},
        capture_output=True,
        check=True,
    ).stdout
    result = json.loads(output)["benchmarks"][0]
    if "error_message" in result:
        raise SystemExit(result["error_message"])
    return result["real_time"], result["label"]


def time_theirs(session: onnxruntime.InferenceSession, tokens: int) -> float:
    ids = np.arange(2000, 2000 + tokens, dtype=np.int64)[np.newaxis]
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    for _ in range(3):
        session.run(None, inputs)
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < SECONDS_PER_TURN:
        session.run(None, inputs)
        calls += 1
    return 1000 * elapsed / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench-minilm")
    parser.add_argument("folder", type=Path, help="made by tests/minilm/tools/download.py --onnx")
    parser.add_argument("--onnx", type=Path, help="another export to compare with")
    parser.add_argument("--turns", type=int, default=5)
    args = parser.parse_args()

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(args.onnx or args.folder / "onnx/model_quantized.onnx", options)
    print(f"tokens  kernel        ours, ms  ONNX Runtime {onnxruntime.__version__}, ms  ratio")
    for tokens in LENGTHS:
        ours, theirs, kernel = [], [], ""
        for _ in range(args.turns):
            milliseconds, kernel = time_ours(args.program, args.folder, tokens)
            ours.append(milliseconds)
            theirs.append(time_theirs(session, tokens))
        print(f"{tokens:6}  {kernel:12}{median(ours):10.2f}{median(theirs):25.2f}{median(ours) / median(theirs):7.2f}")


if __name__ == "__main__":
    main()
