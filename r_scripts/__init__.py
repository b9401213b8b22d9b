"""The R code, and the way to call it.

`call("gam", "fit_spline", x=..., y=...)` runs `fit_spline` of `gam.R`. Arguments travel as values (numbers,
text, flags, arrays), never as R source. Back come named lists as dicts, other lists as lists, and vectors as
NumPy arrays: numbers and logicals as doubles with NaN for NA, text as objects with None for NA.
"""

from airproof.r_scripts.session import call

__all__ = ["call"]
