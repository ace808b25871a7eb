#!/usr/bin/env python3
"""Check search by meaning with a real model, which it fetches from the Hugging Face hub.

It runs the command in a scratch HOME. It compares the stored vectors with those that ONNX Runtime
makes from the same model, and asks questions that share no word with their answers. Prints a line
for each check, and exits 1 if any fails.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness

Checks = Iterator[tuple[str, bool]]

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SAME_MODEL_IN_ONNX = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256
# Rounding a vector to one byte for each dimension costs less than this.
LEAST_COSINE = 0.9995
# The command gets no other variables than these, HOME and PATH.
NETWORK_VARIABLES = ("HF_ENDPOINT", "HF_TOKEN", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")

ANSWERS = {
    "why were customers billed double": "A retry submitted each payment twice, so cards got two charges.",
    "pictures load slowly": "We now serve thumbnails from a CDN, because full-size photos took ages.",
    "people cannot sign in": "Login failed since the authentication cookie had expired.",
    "the server ran out of RAM": "The worker leaked memory until the kernel killed it.",
}
ODD_TEXTS = [
    "Naïve CAFÉ, 日本語, Straße and 🦀.",
    'fn main() {\n\tprintln!("{}", parse_HTTPHeader(x)?);\n}',
    "x",
    "!?" * 220,
]


class User:
    """A scratch HOME with one conversation for each text."""

    def __init__(self, binary: str, home: Path, texts: list[str]) -> None:
        self.binary = binary
        self.home = home
        folder = home / ".claude/projects/app"
        folder.mkdir(parents=True)
        for number, text in enumerate(texts):
            line = {
                "type": "assistant",
                "message": {"role": "assistant", "content": [{"type": "text", "text": text}]},
                "uuid": f"u{number}",
                "sessionId": f"s{number}",
                "timestamp": "2026-03-01T10:00:00.000Z",
                "cwd": str(home / "app"),
            }
            (folder / f"s{number}.jsonl").write_text(json.dumps(line) + "\n")

    def run(self, *arguments: str) -> list[Any]:
        """Return the lines of JSON that the command prints."""
        env = {
            name: value for name, value in os.environ.items() if name.upper() in NETWORK_VARIABLES
        }
        env |= {"HOME": str(self.home), "PATH": os.environ["PATH"]}
        out = subprocess.check_output([self.binary, *arguments, "--json"], env=env, cwd=self.home)
        return [json.loads(line) for line in out.splitlines()]

    def finds(self, question: str, answer: str) -> bool:
        return any(hit["text"] == answer for hit in self.run("search", "--all", question)[:1])

    def vectors(self) -> dict[int, list[float]]:
        """Return each stored vector under the CRC-32 of its passage."""
        vectors = {}
        for path in self.home.glob("**/vectors/*/*/*"):
            data = path.read_bytes()
            start = 8 + int.from_bytes(data[4:8], "little")
            layout = f"<I8sf{json.loads(data[8:start])['dimensions']}b"
            for key, _digest, scale, *steps in struct.iter_unpack(layout, data[start:]):
                vectors[key] = [scale * step for step in steps]
        return vectors


def reference_vectors(texts: list[str]) -> Iterator[list[float]]:
    import huggingface_hub
    import onnxruntime
    import tokenizers

    def fetch(file: str) -> Any:
        return huggingface_hub.hf_hub_download(SAME_MODEL_IN_ONNX, file, cache_dir=harness.CACHE)

    tokenizer = tokenizers.Tokenizer.from_file(fetch("tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    session = onnxruntime.InferenceSession(fetch("onnx/model.onnx"))
    for text in texts:
        tokens = tokenizer.encode(text)
        inputs = {
            "input_ids": [tokens.ids],
            "attention_mask": [tokens.attention_mask],
            "token_type_ids": [tokens.type_ids],
        }
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        yield list(mean / (mean @ mean) ** 0.5)


def checks(binary: str, home: Path) -> Checks:
    texts = [*ANSWERS.values(), *ODD_TEXTS]
    user = User(binary, home, texts)
    user.run("import")
    for question, answer in ANSWERS.items():
        yield f"words alone do not answer {question!r}", not user.finds(question, answer)

    [state] = user.run("meaning", "on", f"--model={MODEL}", "--yes")
    yield "the model is fetched, and all is embedded", state["embedded"] == len(texts)
    stored = user.vectors()
    for text, expected in zip(texts, reference_vectors(texts), strict=True):
        pairs = zip(stored[zlib.crc32(text.encode())], expected, strict=True)
        cosine = sum(ours * theirs for ours, theirs in pairs)
        yield f"ONNX Runtime agrees on {text[:30]!r}, at {cosine:.5f}", cosine > LEAST_COSINE
    for question, answer in ANSWERS.items():
        yield f"meaning answers {question!r}", user.finds(question, answer)

    user.run("meaning", "off")
    yield "off deletes the vectors", not user.vectors()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--binary", type=Path, help="the command to check [default: a release build]"
    )
    arguments = parser.parse_args()
    harness.run_inside("huggingface_hub==2.8.0", "onnxruntime==1.32.0", "tokenizers==0.23.3")
    failed = False
    with tempfile.TemporaryDirectory() as home:
        for name, passed in checks(harness.binary(arguments.binary), Path(home)):
            print("ok  " if passed else "FAIL", name, flush=True)
            failed |= not passed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
