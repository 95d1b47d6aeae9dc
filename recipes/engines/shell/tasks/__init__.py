"""Reads the scripts and tasks that a command starts. Nothing in them is run.

    command -> runners -> [TaskStep] -> file_walker -> more Commands, each with a location

Each runner's module turns a call such as `make clean` into the steps that it would run. The walk
through them (`control_flow`) lists only what these arguments reach.
"""
