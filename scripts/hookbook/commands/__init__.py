"""One module per command, found by its file name: `notify_test.py` is `hookbook notify-test`.

A module has:
    a docstring          a summary line, then help with examples
    run(args, console)   which returns the exit status

and it may have:
    arguments(parser)    which declares its arguments
    SLASH = False        if it makes no sense in a session
    RAW_ARGUMENT = True  if its slash form takes the rest of the line as one argument
    RECIPES = (...)      the recipes whose copies bring the command along
"""
