"""Generated tables, and ways to measure time and memory. Memory is read from Linux's /proc."""

import ctypes
import gc
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

WORDS = np.array(["alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"])


def coded_table(rows, columns=20, seed=0):
    """Columns of 2 to 8 values. The class follows five of them, with 10% of labels flipped."""
    random = np.random.default_rng(seed)
    X = random.integers(0, 2 + np.arange(columns) % 7, (rows, columns), dtype=np.uint8)
    y = (X[:, 1] + X[:, 3] > 3) ^ (X[:, 5] > 4) | ((X[:, 6] > 5) & (X[:, 9] > 1))
    return X.astype(np.int64), (y ^ (random.random(rows) < 0.1)).astype(np.int64)


def worded(X, y):
    frame = pd.DataFrame({f"c{i}": pd.Series(WORDS).take(X[:, i]).array for i in range(X.shape[1])})
    return frame, pd.Series(pd.Series(["no", "yes"]).take(y).array, name="class")


def continuous_table(rows, columns=20, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    y = X[:, 0] + X[:, 1] * X[:, 2] - np.abs(X[:, 3]) + X[:, 4] / 2 > -0.8
    return X, (y ^ (random.random(rows) < 0.1)).astype(np.int64)


def mixed_table(rows, classes, seed=0):
    """Generate 8 numeric columns, 12 categorical columns of 3 to 50 values, and a class.

    Four numeric and six categorical columns give each class a score. A row's class is the one
    with the highest score after noise is added.
    """
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 8))
    scores = numbers[:, :4] @ random.normal(size=(4, classes))
    columns = {f"number{i}": column for i, column in enumerate(numbers.T)}
    for i, n_values in enumerate([3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 50]):
        codes = random.integers(0, n_values, rows)
        columns[f"category{i}"] = np.char.add("v", codes.astype(str))
        if i % 2 == 0:
            scores += random.normal(size=(n_values, classes))[codes]
    scores += random.gumbel(size=scores.shape)
    return pd.DataFrame(columns), scores.argmax(axis=1)


def read_csv(path):
    table = pd.read_csv(path, keep_default_na=False, na_values=["", " "])
    return table.iloc[:, :-1], table.iloc[:, -1]


def measure(work, budget=2.0):
    """The result, the median seconds, and the megabytes by which the process grew at its peak."""
    gc.collect()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before, times = _status("VmRSS"), []
    while sum(times) < budget or (len(times) < 3 and sum(times) < 5 * budget):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) == 1:
            grown = _status("VmHWM") - before
    return result, statistics.median(times), grown


def in_turns(*works, turns=7):
    """Median seconds over several turns each, as a shared machine's speed drifts."""
    times = [[measure(work, 1)[1] for work in works] for _ in range(turns)]
    return np.median(times, axis=0)


def run_process(*command):
    """Run a Python command to its end, and give its output and peak megabytes."""
    # A child inherits its parent's peak, so a small process in between does the measuring.
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    arguments = [sys.executable, "-S", "-c", probe, sys.executable, *map(str, command)]
    lines = subprocess.run(
        arguments, check=True, capture_output=True, text=True
    ).stdout.splitlines()
    return "\n".join(lines[:-1]), int(lines[-1]) / 1024


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells, header=False):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))


def _status(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
