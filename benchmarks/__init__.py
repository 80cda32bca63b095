"""Timings beside other tools. Each figure is a ratio from one run."""
