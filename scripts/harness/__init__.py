"""Builds and runs Weft's self-checking programs and benchmarks.

It uses only the standard library, so that it also runs beside an unpacked installation on a
machine with no network. `python3 -m scripts.harness --help` lists the commands.
"""
