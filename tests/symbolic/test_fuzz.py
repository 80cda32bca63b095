"""Whatever is typed, the parser soon gives an expression or a ModelError.

Run as a script, `python tests/symbolic/test_fuzz.py SEED COUNT`, it tries more formulas.
"""

import faulthandler
import random
import signal
import subprocess
import sys

import pytest
import sympy

from likelihood_lab.errors import ModelError
from likelihood_lab.symbolic.parser import FUNCTIONS, parse
from likelihood_lab.symbolic.vocabulary import BORROWED

CPU_SECONDS = 3  # for one formula: far above any honest need, so that only a runaway reaches it
MEMORY_BYTES = 2 * 2**30
NAMES = ["x", "a", "σ"]
CALLS = sorted(FUNCTIONS | BORROWED)
TWO = ["max", "min", "beta", "choose", "besseli", "eq", "pow"]
ATOMS = [*NAMES * 3, "0", "1", "2", "-1", "0.5", "1/3", "999", "1e299", "1e-299", "pi", "e"]
SIGNS = [*"+-*/^" * 3, "<", ">=", "==", " "]
DEBRIS = [*"()[]{}|!,.;=√²⁻½–·\\$'#_ \n\0∞λ𝑥٣\ud800", " if ", " else ", "f(x) =", "**", "9" * 400]


def formula(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(ATOMS)
    deep, shallow = formula(rng, depth - 1), formula(rng, min(depth - 1, rng.choice([0, 0, 1])))
    a, b = rng.sample([deep, shallow], 2)
    return rng.choice(
        [
            f"({a}){rng.choice(SIGNS)}({b})",
            f"{a}{rng.choice(SIGNS)}{b}",
            f"{rng.choice(CALLS)}({deep})",
            f"{rng.choice(TWO)}({a}, {b})",
            rng.choice([f"|{deep}|", f"({deep})!", f"piecewise(({a}, x > {b}))", f"√({deep})"]),
        ]
    )


def attempt(rng):
    kind = rng.random()
    if kind < 0.15:  # one step, many times over
        text, step = rng.choice(ATOMS), formula(rng, 2)
        for _ in range(rng.randint(2, 24)):
            text = step.replace("x", f"({text})", 1)
        return text
    text = formula(rng, rng.choice([1, 2, 3, 5, 8, 14]))
    for _ in range(rng.randint(1, 3) if kind > 0.65 else 0):
        place = rng.randrange(len(text) + 1)
        text = text[:place] + rng.choice(DEBRIS) + text[place + rng.randint(0, 1) :]
    return text


def fuzz(seed, count):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    faulthandler.register(signal.SIGVTALRM, chain=True)  # Show where it was stuck, then die.
    rng, read = random.Random(seed), 0
    for _ in range(count):
        text = attempt(rng)
        print(ascii(text), flush=True)
        signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
        try:
            expression = parse(text, NAMES)
        except ModelError:
            continue
        assert isinstance(expression, sympy.Expr)
        assert {symbol.name for symbol in expression.free_symbols} <= set(NAMES)
        read += 1
    assert read > count / 5


@pytest.mark.skipif(sys.platform != "linux", reason="The caps on time and memory need Linux.")
def test_only_model_errors_come_out():
    run = subprocess.run([sys.executable, __file__, "1", "1000"], capture_output=True, text=True)
    assert run.returncode == 0, f"{run.stdout.splitlines()[-1:]}\n{run.stderr}"


if __name__ == "__main__":
    fuzz(*map(int, sys.argv[1:]))
