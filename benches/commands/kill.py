"""Kills mutate at seeded moments, and checks what each death leaves behind.

It needs Linux, and exits with 1 if anything is left or harmed.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benches.arguments import add_binary
from benches.git import create
from benches.timing import timed

FILES = {
    ".gitignore": "/target\n.env\n",
    ".env": "TOKEN=secret\n",
    "Cargo.toml": '[package]\nname = "demo"\nedition = "2021"\n[lib]\ndoctest = false\n',
    "mutate.toml": '[limits]\ntime = "100ms"\n',
    # A constant that costs a build, a survivor, a hang, a daemon, and a write into the tree.
    "src/lib.rs": """pub struct Shop;
impl Shop { pub const OPEN: bool = true; }
pub fn is_bulk(count: u32) -> bool { count >= 10 }
pub fn is_done() -> bool { true }

#[test]
fn works() {
    std::process::Command::new("setsid").args(["-f", "sleep", "900"]).status().unwrap();
    std::fs::write("left-by-a-test", "").unwrap();
    assert!(Shop::OPEN && is_bulk(11) && !is_bulk(1));
    while !is_done() {}
}
""",
}
SIGNALS = [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT]
# How long processes may take to go, before they count as left behind.
PATIENCE = 10.0


def contents(folder: Path) -> dict[Path, tuple[int, int, bytes]]:
    return {
        path: (path.stat().st_mode, path.stat().st_mtime_ns, path.read_bytes() if is_file else b"")
        for path in [folder, *folder.rglob("*")]
        for is_file in [path.is_file()]
    }


def any_process_has(setting: bytes) -> bool:
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if setting in environment.read_bytes().split(b"\0"):
                return True
        except OSError:
            continue
    return False


def verdicts(report: str) -> list[tuple[str, str]]:
    return [(mutant["id"], mutant["status"]) for mutant in json.loads(report)["mutants"]]


class Trial:
    def __init__(self, mutate: Path, top: Path) -> None:
        self.checkout, self.cache, self.report = top / "demo", top / "cache", top / "report.json"
        create(self.checkout, FILES)
        self.before = contents(self.checkout)
        self.env = {"MUTATE_CACHE_DIR": str(self.cache)}
        self.command = [str(mutate), "--all", "--format", "json"]
        cold, warm = (timed(self.command, self.checkout, self.env) for _ in range(2))
        self.right = verdicts(cold.output)
        self.seconds = {True: cold.seconds, False: warm.seconds}
        if cold.code != 1 or verdicts(warm.output) != self.right:
            sys.exit(f"an undisturbed run went wrong:\n{cold.output}{warm.output}")

    def kill(self, chance: random.Random) -> signal.Signals | None:
        """Returns the signal, or None if the run ended before its moment."""
        cold, ending = chance.random() < 0.4, chance.choice(SIGNALS)
        if cold:
            shutil.rmtree(self.cache, ignore_errors=True)
        self.report.unlink(missing_ok=True)
        run = subprocess.Popen(
            [*self.command, "--report", f"json={self.report}"],
            cwd=self.checkout,
            env=os.environ | self.env,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            run.wait(self.seconds[cold] * chance.random())
        except subprocess.TimeoutExpired:
            run.send_signal(ending)
        return ending if run.wait() in (-ending, 128 + ending) else None

    def faults(self) -> list[str]:
        deadline = time.monotonic() + PATIENCE
        setting = f"MUTATE_CACHE_DIR={self.cache}".encode()
        while (left := any_process_has(setting)) and time.monotonic() < deadline:
            time.sleep(0.01)
        is_whole = not self.report.exists() or verdicts(self.report.read_text()) == self.right
        following = timed(self.command, self.checkout, self.env)
        self.seconds[False] = following.seconds
        found = {
            "a process was left running": left,
            "a wrong report was left": not is_whole,
            "the next run was wrong": following.code != 1
            or verdicts(following.output) != self.right,
            "the checkout changed": contents(self.checkout) != self.before,
        }
        return [fault for fault, happened in found.items() if happened]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_binary(parser)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)


def run(options: argparse.Namespace) -> None:
    chance, kills, faults = random.Random(options.seed), Counter[str](), 0
    with tempfile.TemporaryDirectory() as top:
        trial = Trial(options.binary, Path(top))
        print("verdicts:", dict(Counter(status for _, status in trial.right)), flush=True)
        while kills.total() < options.kills:
            if ending := trial.kill(chance):
                kills[ending.name] += 1
                found = trial.faults()
                faults += len(found)
                print(f"{kills.total()}: {ending.name}: {', '.join(found) or 'ok'}", flush=True)
    print(f"{kills.total()} kills {dict(kills)}, {faults} faults")
    if faults:
        sys.exit(1)
