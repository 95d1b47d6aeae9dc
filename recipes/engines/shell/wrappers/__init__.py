"""Finds the command inside a wrapper: sudo, env, xargs, `sh -c`, ssh, package runners and so on.

`registry` has the table of wrappers. Each entry is a function that takes the wrapper's `Command`
and returns a list of `Wrapped`, which is empty when this use of the program runs nothing else.
"""
