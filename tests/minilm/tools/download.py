#!/usr/bin/env python3
"""Download all-MiniLM-L6-v2 into a folder that stormfold::MiniLm loads."""

import argparse
from pathlib import Path

from huggingface_hub import snapshot_download


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="default: %(default)s")
    parser.add_argument("--onnx", action="store_true", help="also fetch the ONNX exports that serve as references")
    args = parser.parse_args()

    files = ["model.safetensors", "config.json", "vocab.txt", "tokenizer.json"]
    snapshot_download(args.model, allow_patterns=files, local_dir=args.folder)
    if args.onnx:
        exports = ["onnx/model.onnx", "onnx/model_quantized.onnx"]
        snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=exports, local_dir=args.folder)


if __name__ == "__main__":
    main()
