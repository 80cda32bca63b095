"""Time a call, and print results as Markdown."""

import time


def best_time(call, budget=0.4):
    """The least wall time of repeated calls, in seconds, and the call's result."""
    times, result = [], None
    while len(times) < 2 and sum(times) < 10 * budget or sum(times) < budget:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return min(times), result


def ms(seconds):
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def met(passed):
    return "met" if passed else "**missed**"


def verdict(ratio, target):
    return (
        f"{ratio:,.1f}×" if ratio >= 1 else f"{ratio:.2f}×",
        f"{target}×",
        met(ratio >= target),
    )
