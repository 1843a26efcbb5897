"""Powers, logarithms, extremes, products over a range and powers of a matrix, of polynomials.

Under a derivative a polynomial is x + ε y, with ε² = 0, so that f(x + ε y) = f(x) + ε f'(x) y.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import fmpz

from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Exponent, Index, Monomial, Polynomial, Sign
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.integers import Form, limits_of, variable
from symcheck.prove.rules import tidy
from symcheck.prove.vanishing import best_element, is_zero, shortened
from symcheck.prove.wholes import Wholes, common_factor, sign_of

LARGEST_POWER = 8
LARGEST_FACTORED = 10**12


def rate(polynomial: Polynomial, epsilon: Atom) -> Polynomial:
    return tuple(a.without(monomial, epsilon) for monomial in polynomial if epsilon in monomial.atoms)


def moving(polynomial: Polynomial) -> tuple[Polynomial, Polynomial] | None:
    """Split x + ε y into x and ε y, for one of its ε."""
    epsilon = next((factor for x in polynomial for factor in x.atoms if factor.head is a.EPSILON), None)
    if epsilon is None:
        return None
    return tuple(x for x in polynomial if epsilon not in x.atoms), tuple(x for x in polynomial if epsilon in x.atoms)


def at_rest(polynomial: Polynomial) -> Polynomial:
    return tuple(x for x in polynomial if not any(factor.head is a.EPSILON for factor in x.atoms))


def steady(polynomial: Polynomial) -> Polynomial:
    if moving(polynomial := tidy(polynomial)):
        raise Unsupported("it differentiates what need not be smooth")
    return polynomial


def _each(polynomial: Polynomial, function: Callable[[Atom, Exponent], Polynomial]) -> list[Polynomial]:
    return [function(factor, exponent) for factor, exponent in polynomial[0].atoms.items()]


class Functions(Wholes):
    def __init__(self) -> None:
        super().__init__()
        # What these functions were taken of, for the bounds that are known of them.
        self.logarithms: list[Polynomial] = []
        self.squares: list[Polynomial] = []
        self.extremes: dict[tuple[a.Head, a.Head], Atom] = {}

    def _noted(self, head: a.Head, whole: Atom) -> Atom:
        self.extremes.setdefault((head, whole.head), Atom(head, (whole,)))
        return Atom(head, (whole,))

    def _as_product(self, polynomial: Polynomial, least: Sign) -> Polynomial:
        """Write a sum as one product. Unless `least` allows any sign, its number and all its atoms are positive."""
        if not polynomial:
            raise Unsupported("it divides by zero, or takes its logarithm")
        first = polynomial[0]
        if len(polynomial) == 1 and first.is_plain:
            is_alone = list(first.atoms.values()) == [1]
            if not least or (first.coefficient > 0 and (is_alone or all(map(a.sign_of, first.atoms)))):
                return polynomial
        factor, rest = common_factor(polynomial, least)
        sign, whole = (1, self.atom(rest)) if least else self.signed(rest)
        return a.scaled(a.times(factor, a.of_atom(whole)), sign)

    def power(self, base: Polynomial, exponent: Exponent) -> Polynomial:
        base = tidy(base)
        if exponent % 1 == 0 and 0 <= exponent <= LARGEST_POWER:
            self.squares += [base] * (exponent == 2 and len(base) > 1)
            result = a.ONE
            for _ in range(int(exponent)):
                result = tidy(a.times(result, base))
            return result
        if split := moving(base):
            slope = a.scaled(self.power(split[0], exponent - 1), exponent)
            return self.power(split[0], exponent) + a.times(slope, split[1])
        # A product that is 0 outside its limits has no inverse there, so those values don't count.
        (product,) = self._as_product(base, Sign(int(exponent % 1 != 0)))
        if exponent % 1 == 0:
            number = a.constant(product.coefficient ** int(exponent))
        else:
            number = a.times(a.ONE, *(self._root(x, n * exponent) for x, n in self._primes(product.coefficient)))
        atoms = {factor: n * exponent for factor, n in product.atoms.items()}
        return a.times((product._replace(coefficient=Fraction(1), atoms=atoms),), number)

    def _primes(self, number: Fraction) -> list[tuple[Fraction, int]]:
        if max(number.numerator, number.denominator) > LARGEST_FACTORED:
            return [(number, 1)]
        parts = ((number.numerator, 1), (number.denominator, -1))
        return [(Fraction(int(prime)), sign * int(n)) for part, sign in parts for prime, n in fmpz(part).factor()]

    def _root(self, number: Fraction, exponent: Exponent) -> Polynomial:
        return a.scaled(a.of_atom(self.number(number), exponent % 1), number ** (exponent // 1))

    def growth(self, base: Polynomial, exponent: Form) -> Polynomial:
        """Return a power whose exponent has variables."""
        (product,) = self._as_product(steady(base), Sign.UNKNOWN)
        if product.limits or any(x.head.is_indicator or n % 1 for x, n in product.atoms.items()):
            raise Unsupported("the base of a power may be zero")
        number = a.atom(a.POWER, self.number(product.coefficient), exponent) if product.coefficient != 1 else a.ONE
        return a.times(number, *_each((product,), lambda x, n: a.of_atom(Atom(a.POWER, (x, exponent)), n)))

    def integer(self, form: Form) -> Polynomial:
        """An integer is the sum of that many ones."""
        total = a.constant(form.constant)
        for name, multiple in form.parts:
            counter = a.new_counter()
            total += a.scaled(
                a.where(limits_of(variable(name).minus(variable(counter)).shifted(-1)), counter), multiple
            )
        return total

    def _log_of_atom(self, factor: Atom) -> Polynomial:
        inner, *rest = factor.args or (factor,)
        if factor.head.is_indicator or not isinstance(inner, Atom):
            return a.atom(a.LOG, factor)
        if factor.head is a.EXP:
            return a.expansion(inner)
        if factor.head is a.POWER and isinstance(rest[0], Form) and a.sign_of(inner):
            return a.times(self.integer(rest[0]), self._log_of_atom(inner))
        if factor.head is a.PREFIX and isinstance(rest[0], Form) and a.sign_of(inner):
            counter = a.new_counter()
            each = self._log_of_atom(a.put(inner, {a.TICK: variable(counter)}))
            return a.times(a.where(limits_of(rest[0].minus(variable(counter)).shifted(-1)), counter), each)
        return a.atom(a.LOG, factor)

    def log(self, argument: Polynomial) -> Polynomial:
        """Factors that are at least 0 are all positive where their product has a logarithm."""
        if split := moving(argument := tidy(argument)):
            return self.log(split[0]) + a.times(self.power(split[0], -1), split[1])
        self.logarithms.append(argument)
        (product,) = self._as_product(argument, Sign.NONNEGATIVE)
        parts = _each((product,), lambda factor, exponent: a.scaled(self._log_of_atom(factor), exponent))
        parts += [a.scaled(a.atom(a.LOG, self.number(x)), n) for x, n in self._primes(product.coefficient)]
        if len(parts) > 1:
            note(Fact.LOGARITHMS)
        return a.times(a.where(product.limits), sum(parts, ()))

    def exp(self, argument: Polynomial) -> Polynomial:
        if split := moving(argument := tidy(argument)):
            return a.times(self.exp(split[0]), a.ONE + split[1])
        result = a.ONE
        for monomial in argument:
            logs = [x.args[0] for x, exponent in monomial.atoms.items() if x.head is a.LOG and exponent == 1]
            if len(logs) == len(monomial.atoms) == 1 and isinstance(logs[0], Atom) and monomial[2:] == a.ONE[0][2:]:
                note(Fact.LOGARITHMS)
                result = a.times(result, self.power(a.of_atom(logs[0]), monomial.coefficient))
            else:
                whole = self.atom((monomial._replace(coefficient=Fraction(1)),))
                result = a.times(result, a.of_atom(self._noted(a.EXP, whole), monomial.coefficient))
        return result

    def absolute(self, argument: Polynomial) -> Polynomial:
        argument = steady(argument)
        for sign in (1, -1):
            if not argument or sign_of(signed := a.scaled(argument, sign)):
                return a.scaled(argument, sign)
        factor, signed = common_factor(argument, Sign.NONNEGATIVE)
        if len(signed) == 1 and signed[0].is_plain and not any(n % 1 for n in signed[0].atoms.values()):
            sizes = _each(signed, lambda x, n: a.of_atom(x if a.sign_of(x) else self._size(a.of_atom(x)), n))
            return a.times(factor, a.where(signed[0].limits), *sizes)
        return a.times(factor, a.of_atom(self._size(signed)))

    def _size(self, polynomial: Polynomial) -> Atom:
        return self._noted(a.ABS, self.signed(polynomial)[1])

    def is_at_least_zero(self, argument: Polynomial) -> Polynomial:
        """Return the indicator. A positive atom may be 0 at the edge of its range, so only a number is split off."""
        argument = steady(argument)
        if all(not x.atoms and x[2:] == a.ONE[0][2:] for x in argument):
            return a.constant(int(sum(x.coefficient for x in argument) >= 0))
        return a.atom(a.ABOVE, self.atom(a.scaled(argument, 1 / max(abs(x.coefficient) for x in argument))))

    def objective(self, body: Polynomial, index: Index) -> tuple[Polynomial, Polynomial, Atom | None]:
        """Split a function of an index into a constant, a positive factor, and a whole with the same maximisers."""
        body = steady(body)
        varying = tuple(x for x in body if any(a.mentions(factor, index) for factor in x.atoms))
        factor, rest = common_factor(varying, Sign.POSITIVE, index)
        return tuple(x for x in body if x not in varying), factor, self.atom(rest, index) if varying else None

    def maximum(self, body: Polynomial, index: Index) -> Polynomial:
        fixed, factor, whole = self.objective(body, index)
        return fixed + a.times(factor, a.of_atom(self._noted(a.MAX, whole))) if whole else fixed

    def argmax(self, body: Polynomial, index: Index) -> Argument:
        whole = self.objective(body, index)[2]
        if whole and len(only := a.expansion(whole, index)) == 1 and only[0]._replace(atoms={}) == a.ONE[0]:
            (test, *others) = only[0].atoms
            chosen = [x for x in test.args if not a.mentions(x, index)]
            if test.head is a.DELTA and index in test.args and chosen and not others:
                return chosen[0]
        if whole:
            self._noted(a.of_sort("argmax", index.sort), whole)
        return best_element(whole) if whole else Atom(a.of_sort("element 0", index.sort))

    def product(self, body: Polynomial, counter: int, count: Form) -> Polynomial:
        """Return the product for the counter from 0 to count - 1, as a quotient of products that start at time 0."""
        if split := moving(body := shortened(body)):
            inside = a.where(limits_of(count.minus(variable(counter)).shifted(-1)), counter)
            shares = a.times(inside, self.power(split[0], -1), split[1])
            return a.times(self.product(split[0], counter, count), a.ONE + a.substituted(shares, {}))
        if any(x.limits for x in body):
            raise Unsupported("the factors of a product are given by cases")
        (factors,) = self._as_product(body, Sign.UNKNOWN)
        varying = [factor for factor in factors.atoms if a.mentions(factor, counter)]
        result = self.growth((a.without(factors, *varying),), count)
        for factor in varying:
            forms = [x for x in a.parts_of(factor.args) if isinstance(x, Form)]
            times = [x.minus(variable(counter)) for x in forms if x.multiple(counter) == 1]
            if not times or any(x.multiple(a.TICK) for x in forms):
                raise Unsupported("a product does not run forwards in time")
            first = min(times, key=lambda time: (time.parts, time.constant))
            pattern, exponent = a.put(factor, {counter: variable(a.TICK).minus(first)}), factors.atoms[factor]
            ends = ((first.plus(count), exponent), (first, -exponent))
            result = a.times(result, *(a.of_atom(Atom(a.PREFIX, (pattern, end)), n) for end, n in ends))
        return result

    def product_over(self, body: Polynomial, index: Index) -> Polynomial:
        if sign_of(steady(body)) is not Sign.POSITIVE:
            raise Unsupported("a product over a set has factors that may not be positive")
        return self.exp(a.summed(self.log(body), index))

    def is_stochastic(self, matrix: Polynomial, column: Index) -> bool:
        with recorded():
            return is_zero(a.minus(a.summed(matrix, column), a.ONE))

    def walk(self, matrix: Polynomial, axes: tuple[Index, Index], length: Form, *ends: Argument) -> Polynomial:
        """Return an entry of a matrix's power. The caller sees to it that the length is at least 0."""
        if not (split := moving(matrix := tidy(matrix))):
            head = a.CHAIN if self.is_stochastic(matrix, axes[1]) else a.WALK
            return a.atom(head, self.atom(matrix, *axes), length, *ends)
        counter, (before, after) = a.new_counter(), (a.new_index(axis.sort) for axis in axes)
        rest = length.minus(variable(counter)).shifted(-1)
        changed = a.times(
            a.summed(a.where(limits_of(rest), counter), before, after),
            self.walk(split[0], axes, variable(counter), ends[0], before),
            a.substituted(split[1], dict(zip(axes, (before, after), strict=True))),
            self.walk(split[0], axes, rest, after, ends[1]),
        )
        return self.walk(split[0], axes, length, *ends) + changed

    def inverse(self, matrix: Polynomial, axes: tuple[Index, Index], *ends: Argument) -> Polynomial:
        """Return an entry of the inverse. That of I - c M is Σ c^n M^n, if c < 1 and M or its transpose is a chain."""
        moves = tidy(a.minus(a.atom(a.DELTA, *axes), matrix))
        for order in (1, -1):
            row, column = axes[::order]
            ratio = tidy(a.summed(moves, column))
            if len(ratio) == 1 and decays(ratio[0]) and sign_of(at_rest(moves)):
                counter = a.new_counter()
                walks = self.walk(
                    a.times(moves, self.power(ratio, -1)), (row, column), variable(counter), *ends[::order]
                )
                return a.times(a.where(limits_of(), counter), self.growth(ratio, variable(counter)), walks)
        if not (split := moving(matrix := tidy(matrix))):
            return a.atom(a.INVERSE, self.atom(matrix, *axes), *ends)
        inner = a.new_index(axes[0].sort), a.new_index(axes[1].sort)
        change = a.substituted(split[1], dict(zip(axes, inner, strict=True)))
        change = a.times(
            self.inverse(split[0], axes, ends[0], inner[0]), change, self.inverse(split[0], axes, inner[1], ends[1])
        )
        return a.minus(self.inverse(split[0], axes, *ends), a.summed(change, *inner))


def decays(ratio: Monomial) -> bool:
    is_fraction = 0 < ratio.coefficient <= 1 and all(x.head.is_fraction and n > 0 for x, n in ratio.atoms.items())
    is_less = ratio.coefficient < 1 or any(factor.head.is_rate for factor in ratio.atoms)
    return ratio.is_plain and not ratio.limits and is_fraction and is_less
