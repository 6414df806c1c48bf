"""Times whole processes."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Timed:
    seconds: float
    # Of the process itself, on Linux.
    own_mb: float
    code: int
    output: str
    errors: str
    # It was stopped, so it would have taken longer than `seconds`.
    stopped: bool


def watch_memory(process: int, peaks: list[float]) -> None:
    with contextlib.suppress(OSError):
        status = Path(f"/proc/{process}/status")
        while found := re.search(r"VmHWM:\s*(\d+)", status.read_text()):
            peaks.append(int(found[1]) / 1024)
            time.sleep(0.05)


def timed(
    command: list[str], folder: Path, env: dict[str, str] | None = None, limit: float = 3600
) -> Timed:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        child = subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        alarm = threading.Timer(limit, os.killpg, [child.pid, signal.SIGINT])
        alarm.start()
        peaks = [0.0]
        threading.Thread(target=watch_memory, args=(child.pid, peaks), daemon=True).start()
        code = child.wait()
        seconds = time.monotonic() - start
        alarm.cancel()
        output.seek(0)
        errors.seek(0)
        return Timed(
            seconds=min(seconds, limit),
            own_mb=peaks[-1],
            code=code,
            output=output.read(),
            errors=errors.read(),
            stopped=seconds >= limit,
        )
