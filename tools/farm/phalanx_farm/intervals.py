"""95% confidence intervals for shares of matches."""

import math

#: For a confidence of 95%.
Z = 1.96


def wilson(wins: int, matches: int) -> tuple[float, float]:
    """Wilson's interval for a share, which unlike the plain one holds near none and near all."""
    centre, whole = wins + Z**2 / 2, matches + Z**2
    reach = Z * math.sqrt(wins * (matches - wins) / matches + Z**2 / 4)
    return max(0.0, (centre - reach) / whole), min(1.0, (centre + reach) / whole)


def paired(gained: int, lost: int, pairs: int) -> tuple[float, float]:
    """The adjusted Wald interval for the difference of two shares on the same seeds.

    `gained` counts the pairs that only the second won, and `lost` those that only the first won.
    One pair is added to each, so that the interval has a width even if all pairs agree.
    """
    whole = pairs + 2
    centre = (gained - lost) / whole
    reach = Z * math.sqrt(((gained + lost + 2) / whole - centre**2) / whole)
    return max(-1.0, centre - reach), min(1.0, centre + reach)
