"""One table of examples, run in every number domain."""

import pytest
from flint import arb, fmpq

from symcheck.kernel import linear, numbers
from symcheck.kernel.errors import Divergent, Inadmissible, NotRational
from symcheck.kernel.numbers import Dual
from symcheck.kernel.rational import Field


def exact():
    return fmpq(1, 3), fmpq(2, 7)


def symbolic():
    field = Field(2)
    return field.fresh(), field.fresh()


def balls():
    return arb(2).sqrt() / 4, arb(2).log() / 3


def duals_over(domain):
    return lambda: tuple(Dual(x, fmpq(place + 1)) for place, x in enumerate(domain()))


def is_nought(x):
    parts = (x.value, x.rate) if isinstance(x, Dual) else (x,)
    return all(abs(part) < 1e-12 if isinstance(part, arb) else not part for part in parts)


def solved(x, y):
    matrix, right = [[1 - x, -y], [x * y, 1 + x]], [x, fmpq(1)]
    return linear.dot(matrix[1], linear.solve(matrix, [right])[0]) - 1


DOMAINS = [exact, symbolic, balls, duals_over(exact), duals_over(symbolic)]
IDENTITIES = [
    lambda x, y: (x + y) * (x - y) - (x * x - y * y),
    lambda x, y: numbers.reciprocal(1 - x) - 1 - x * numbers.reciprocal(1 - x),
    lambda x, y: numbers.integer_power(x * y, -3) * numbers.integer_power(y, 3) * x * x * x - 1,
    solved,
]


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("identity", IDENTITIES)
def test_an_identity_holds_and_a_small_change_breaks_it(domain, identity):
    x, y = domain()
    assert is_nought(identity(x, y))
    assert not is_nought(identity(x, y) + x * fmpq(1, 10**6))


@pytest.mark.parametrize("domain", DOMAINS)
def test_dividing_by_zero_makes_a_model_inadmissible(domain):
    with pytest.raises(Inadmissible):
        numbers.reciprocal(domain()[0] * 0)


def test_the_derivative_of_a_logarithm_stays_rational():
    x, rate = symbolic()
    assert not numbers.log(Dual(x, rate)).rate * x - rate


def test_roots_are_exact_where_they_can_be():
    assert numbers.power(fmpq(4, 9), fmpq(3, 2)) == fmpq(8, 27)


def test_a_wide_ball_is_no_evidence():
    with pytest.raises(Inadmissible):
        numbers.sign(arb(0, 0.001))


def test_convergence_is_decided_by_the_spectral_radius_not_the_row_sums():
    linear.check_convergence([[fmpq(0), fmpq(5)], [fmpq(1, 10), fmpq(0)]], set())
    with pytest.raises(Divergent):
        linear.check_convergence([[fmpq(0), fmpq(5)], [fmpq(1, 5), fmpq(0)]], set())


def test_a_symbolic_ratio_must_be_below_one_for_all_parameters():
    x, y = symbolic()
    linear.check_convergence([[x * (1 - y)]], {0, 1})
    for ratio, units in ((x * fmpq(1001, 1000), {0}), (x * y, {0})):
        with pytest.raises(NotRational):
            linear.check_convergence([[ratio]], units)


def test_policy_iteration_looks_past_the_first_reward():
    stay, leave = [fmpq(9, 10), fmpq(0)], [fmpq(0), fmpq(9, 10)]
    assert linear.optimal_values([[stay, leave], [leave, leave]], [[fmpq(1), fmpq(0)], [fmpq(2), fmpq(2)]]) == [18, 20]
