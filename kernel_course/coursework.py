"""What the assignments' tests import."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from traceback import walk_stack
from types import FrameType

__all__ = ["by_hand"]


@contextmanager
def by_hand(*also: str, allow: Iterable[str] = ()) -> Iterator[None]:
    """Fail a test if the code in this block calls ``kernel_course`` or scikit-learn.

    It watches the calls as they are made, so importing a function under another name hides
    nothing. It sees functions written in Python, not compiled ones.

    Parameters
    ----------
    *also : str
        More modules to rule out, such as ``"scipy.optimize"``.
    allow : list of str
        Modules that may be called all the same, with whatever they call in turn.

    Examples
    --------
    >>> from kernel_course import bounds
    >>> with by_hand():
    ...     bounds.sauer_count(n=5, h=2)
    Traceback (most recent call last):
    AssertionError: Write this one yourself: your code calls kernel_course.bounds.counting.sauer_count.
    """  # noqa: E501
    forbidden = tuple(f"{name}." for name in ("kernel_course", "sklearn", *also))
    allowed = tuple(f"{name}." for name in ([allow] if isinstance(allow, str) else allow))
    calls: list[str] = []

    def watch(frame: FrameType, event: str, argument: object) -> None:
        module = _module(frame)
        if calls or frame.f_globals is globals() or not module.startswith(forbidden):
            return
        if not any(_module(caller).startswith(allowed) for caller, _ in walk_stack(frame)):
            calls.append(module + frame.f_code.co_qualname)

    debugger = sys.gettrace()
    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(debugger)
    if calls:  # raised only now, out of reach of a try block in the answer
        raise AssertionError(f"Write this one yourself: your code calls {calls[0]}.")


def _module(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}."
