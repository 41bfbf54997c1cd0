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
    """Generate integer columns X of 2 to 8 values, and a binary class y.

    The class depends on five of the columns, and 10% of the labels are flipped.
    """
    random = np.random.default_rng(seed)
    X = random.integers(0, 2 + np.arange(columns) % 7, (rows, columns), dtype=np.uint8)
    y = (X[:, 1] + X[:, 3] > 3) ^ (X[:, 5] > 4) | ((X[:, 6] > 5) & (X[:, 9] > 1))
    return X.astype(np.int64), (y ^ (random.random(rows) < 0.1)).astype(np.int64)


def worded(X, y):
    """Convert a table of integer codes and its classes to pandas strings."""
    frame = pd.DataFrame({f"c{i}": pd.Series(WORDS).take(X[:, i]).array for i in range(X.shape[1])})
    return frame, pd.Series(pd.Series(["no", "yes"]).take(y).array, name="class")


def continuous_table(rows, columns=20, seed=0):
    """Generate normally distributed columns X, and a binary class y with 10% flipped."""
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
    """Read a CSV file whose last column is the class, and return X and y."""
    table = pd.read_csv(path, keep_default_na=False, na_values=["", " "])
    return table.iloc[:, :-1], table.iloc[:, -1]


def measure(work, budget=2.0):
    """Call `work` repeatedly, and return its result, median seconds and peak extra megabytes.

    The calls are repeated for about `budget` seconds.
    """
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
    """Time several functions in alternation, and return the median seconds of each.

    Alternating is fairer, because the speed of a shared machine drifts.
    """
    times = [[measure(work, 1)[1] for work in works] for _ in range(turns)]
    return np.median(times, axis=0)


def run_process(*command):
    """Run Python with these arguments, and return its output and its peak megabytes."""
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
    """Format a time in seconds as text, in milliseconds if it is below one second."""
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def print_row(*cells, header=False):
    """Print one row of a Markdown table, followed by a rule if it is the header."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))


def _status(field):
    """Return one of this process's memory figures from /proc, such as VmRSS, in megabytes."""
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
