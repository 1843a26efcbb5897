"""Proofs for every number of states and actions, and every value of the free integers. This package is trusted.

The fragment
------------
A term becomes a polynomial (`translation`): a sum of products of indexed atoms, each summed over finite sets and over
the integer points of a polyhedron (`algebra`, `integers`). Values, visitations and resolvents are series in the powers
of a chain (`values`); an expectation multiplies in the chain's laws (`expectations`, `histories`); a derivative is the
coefficient of an ε whose square is 0. What stands under a logarithm, a maximum or a fraction bar is kept whole, and
wholes that are provably equal become one atom (`wholes`). Any other term is an unknown function of its free variables
(`opaque`): that is sound, as what holds for every function holds for this one.

Why each step is sound
----------------------
- `rules` rewrites one product by an equation that holds at every size: a law sums to 1, a δ substitutes,
  M^m M^n = M^(m + n), d M = d, M⁻¹ M = I.
- `labelling` adds up only products that differ in order and in the names of bound variables.
- `vanishing` compares generating functions, so that each instance of a product gets the total weight 0. A series is
  rearranged only if a rate below 1 damps it and its other factors are bounded.
- `bounds` subtracts multiples, by factors that are at least 0, of polynomials that are at least 0 (`known_bounds`).
  `congruence` splits a goal into cases that cover it.

What a proof leaves out
-----------------------
- Models and integers at which a side has no value: a zero denominator, a range of negative length, a time before the
  start, a divergent series. The kernel must find a model at which it has one.
- A probability, or a rate such as γ, counts as positive. What is continuous in it then also holds at 0.
- A proof is sought within a counted budget, and not finding one says nothing.
"""
