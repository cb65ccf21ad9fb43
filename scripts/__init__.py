"""The tools that test and measure Weft."""
