"""Gaffke's test of a mean, and the bounds that come from inverting it.

`_p_value` states the theorem, and docs/reference/gaffke.md says how far it has been checked. The other modules each
reduce a quantity to it. The p-value rises when any score falls, so scores may safely be rounded down.
"""
