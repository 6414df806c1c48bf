"""The arguments that several subcommands take, and the folder of their data."""

import argparse
from pathlib import Path

DATA = Path(__file__).parent / "data"


def absolute(text: str) -> Path:
    return Path(text).resolve()


def add_binary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("binary", type=absolute, help="mutate itself")


def add_binary_and_work(parser: argparse.ArgumentParser) -> None:
    add_binary(parser)
    parser.add_argument("work", type=absolute, help="a scratch folder")


def add_clones(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("clones", type=Path, help="a folder with a clone of each repository")


def add_fixes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--fixes", type=Path, default=DATA / "faults.txt", help="the bug fixes")
