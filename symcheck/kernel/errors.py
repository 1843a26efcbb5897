"""The ways in which an evaluation can end without a value."""


class NoValue(Exception):
    """The base of all of them. The message completes "the step is unchecked: ..."."""


class Inadmissible(NoValue):
    """This model doesn't count: it zeroes a denominator, or breaks an assumption."""


class OutOfRange(Inadmissible):
    """These values of the free integers don't count on any model: a negative time, a range of negative length."""


class Divergent(NoValue):
    """A series has no sum on a valid model."""


class Undamped(Divergent):
    """The terms of a series neither grow nor decay, so others beside it may cancel what they settle on."""


class Unsupported(NoValue):
    """The term has a meaning, but no method here computes it."""


class OverLimit(NoValue):
    """A counted budget ran out."""


class NotRational(NoValue):
    """The value is no rational function of the parameters, so only samples can judge it."""
