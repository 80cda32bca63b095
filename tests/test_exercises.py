import numpy as np
import pytest
from documented import EXERCISE_CODE, defined

from likelihood_lab.exercises import Exercise, catalogue, check, mistakes

EXAMPLE = defined(EXERCISE_CODE, "EXERCISES")["01_exponential_loglik"]
EVERY = catalogue() | {"documented": EXAMPLE}


@pytest.mark.parametrize("name", EVERY)
def test_solution_blank_and_each_mistake_get_their_verdicts(name):
    exercise = EVERY[name]
    assert exercise.check(exercise.solution).status == "correct"
    assert exercise.check(lambda *arguments: ...).status == "not yet attempted"
    for diagnosis, mistake in exercise.mistakes.items():
        verdict = exercise.check(mistake)
        assert (verdict.status, verdict.message) == ("not yet right", diagnosis)


def test_every_exercise_is_found_by_its_name():
    assert all(check(name, exercise.solution) for name, exercise in catalogue().items())
    with pytest.raises(ValueError, match="no exercise '01_misspelt'"):
        check("01_misspelt", len)


def test_a_log_likelihood_may_be_off_by_a_term_in_the_data_alone():
    assert EXAMPLE.check(lambda rate, x: EXAMPLE.solution(rate, x) + np.log(x).sum() - 7)
    assert not EXAMPLE.check(lambda rate, x: EXAMPLE.solution(rate, x) + 0.01 * rate)
    assert not EXAMPLE.check(lambda rate, x: 0)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda rate, x: 3 - EXAMPLE.solution(rate, x), mistakes.FLIPPED_SIGN),
        (lambda rate, x: np.log(np.prod(rate * np.exp(-rate * x))), mistakes.UNDERFLOW),
        (lambda rate, x: np.log(rate) - rate * x, "gives 3 numbers, but should give one number"),
        (
            lambda rate, x: x[99],
            "rate = 0.4, x = [0.5, 1.2, 3.1], your function stopped with Index",
        ),
        (lambda rate, x: np.nan, "gives nan"),
        (lambda rate, x: "1.5", "gives a str"),
        (-4.2, "Pass the function itself"),
    ],
)
def test_a_wrong_answer_is_explained(answer, words):
    verdict = EXAMPLE.check(answer)
    assert verdict.status == "not yet right" and words in verdict.message


def test_an_answer_cannot_spoil_the_cases_or_write_html():
    def vandal(rate, x):
        x[:] = 0
        raise ValueError("<img>")

    assert "<img>" not in EXAMPLE.check(vandal)._repr_html_()
    assert EXAMPLE.cases[0]["x"][0] == 0.5


def test_a_plain_number_is_judged_in_its_own_units():
    exercise = Exercise(lambda: 2e-12)
    assert exercise.check(2e-12) and not exercise.check(3e-12)
    assert exercise.check(...).status == "not yet attempted"
