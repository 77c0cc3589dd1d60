"""The methods of Yamada et al. (2012) and their baselines, as printed."""
