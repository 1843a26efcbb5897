"""The LaTeX environments that matter when looking for math."""


def _with_stars(names: str) -> frozenset[str]:
    return frozenset(name + star for name in names.split() for star in ("", "*"))


# These only open and close a formula, so their `\begin` and `\end` are left out of it.
WRAPPERS = _with_stars("equation displaymath dmath math")
# These start math when they stand in running text.
MATH = WRAPPERS | _with_stars(
    "align alignat xalignat xxalignat flalign gather multline eqnarray IEEEeqnarray empheq numcases subnumcases"
)
# LaTeX allows these only inside math, but MathJax also typesets them in running text.
INNER = _with_stars("aligned alignedat gathered split multlined cases array")
VERBATIM = _with_stars("verbatim Verbatim BVerbatim lstlisting minted alltt comment filecontents pycode")
