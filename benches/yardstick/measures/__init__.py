"""A measure takes a `Setup` and returns Markdown. The first line of its docstring is its entry in `measure.py --help`.

Its method is in docs/performance.md if its table is there, and otherwise in the rest of the docstring.
"""
