"""Interrupting a recipe: when a guard's time is up, and when the client ends the hook."""

from __future__ import annotations

import os
import sys

from common import cpython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn, TypeVar

    Loaded = TypeVar("Loaded")

GUARD_SECONDS = 20  # if the client's timeout came first, the call would run unchecked
_TIMER_NAME = "guard time limit"
_KILLED_BY_SIGNAL = 128  # plus the signal's number, as a shell reports it


class GuardTimeout(BaseException):
    """A guard ran out of time. Not an Exception, so that no `except` in a recipe catches it."""


class Terminated(SystemExit):
    """SIGTERM arrived. This unwinds the stack, so that temporary files and children are removed."""


def load_contained(load: Callable[[str], Loaded], name: str) -> Loaded:
    """Load a recipe outside `Run.add`. If it hangs or exits, that becomes an ordinary error."""
    set_time_limit(GUARD_SECONDS)
    try:
        return load(name)
    except Terminated:
        raise
    except GuardTimeout as error:
        timeout = TimeoutError(f"it took more than {GUARD_SECONDS} s")
        raise timeout.with_traceback(error.__traceback__) from None
    except SystemExit as error:
        raise RuntimeError("it ends the process").with_traceback(error.__traceback__) from None
    finally:
        set_time_limit(0)


def set_time_limit(seconds: int) -> None:
    """Raise GuardTimeout after so many seconds; 0 lifts the limit."""
    if sys.platform == "win32":
        _set_timer_thread(seconds)
    else:
        cpython.set_signal_handler("SIGALRM", _on_time_limit)
        cpython.set_alarm(seconds)


def _set_timer_thread(seconds: int) -> None:
    """Windows has no SIGALRM, so there a thread raises SIGINT."""
    import signal
    import threading

    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer) and thread.name == _TIMER_NAME:
            thread.cancel()
    if seconds:
        signal.signal(signal.SIGINT, _on_time_limit)
        timer = threading.Timer(seconds, signal.raise_signal, [signal.SIGINT])
        timer.name = _TIMER_NAME
        timer.daemon = True
        timer.start()


def unwind_on_sigterm(is_wanted: bool) -> None:
    """Have SIGTERM raise Terminated, or end the process at once as it usually does."""
    cpython.set_signal_handler("SIGTERM", _on_sigterm if is_wanted else None)


def _on_time_limit(number: int, frame: object) -> NoReturn:
    raise GuardTimeout


def _on_sigterm(number: int, frame: object) -> NoReturn:
    status = _KILLED_BY_SIGNAL + number
    # If this interrupts a finaliser, Python would print the exception and then carry on.
    sys.unraisablehook = lambda _: os._exit(status)
    raise Terminated(status)
