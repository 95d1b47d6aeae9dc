"""Turns shell text into the commands that it could run. Knows nothing of danger.

    text -> lexer, parser -> syntax tree -> walk -> Script of Commands

The walk expands each command's words (`expansion`), follows `cd` and variables (`builtins`), and
lists the commands inside others (`nesting`, `wrappers/`, `inline/`, `powershell/`). On request,
`started_files` also lists those in the scripts and tasks that the text starts (`tasks/`). None of
the commands is run. The only program that this package starts is git, to look up an alias.
"""
