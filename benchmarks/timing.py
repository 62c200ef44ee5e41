"""Timing an action, and writing the result."""

import statistics
import time


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def timed(action):
    return f"{seconds(action):.1f} s"


def page_time(client, path):
    return milliseconds([seconds(lambda: client.get(path).raise_for_status()) for _ in range(5)])


def milliseconds(times, percentile=50):
    return f"{statistics.quantiles(times, n=100, method='inclusive')[percentile - 1] * 1000:,.0f} ms"
