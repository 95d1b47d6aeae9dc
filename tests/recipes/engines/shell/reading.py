"""Shorthands for reading a command line in a test."""

from recipes.engines.shell.walk import read_script


def commands(text, cwd="/"):
    return read_script(text, str(cwd), {"HOME": "/home/dev"}).commands


def probes(text, folder):
    """The commands named `probe`, which is what the tests look for in a line."""
    script = read_script(text, str(folder), {"HOME": "/home/dev", "TOKEN": "hunter2"})
    return [command for command in script.commands if command.name == "probe"]
