"""Regular expressions that are compiled when they are first used.

A search uses few of ours, and compiling them all would take a quarter of a command's time.
"""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        # Python asks only for what is missing, so later calls go straight to the compiled pattern's method.
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def regex[S: (str, bytes)](pattern: S, flags: int = 0) -> re.Pattern[S]:
    """For a module's constants. Call the result's methods: the functions of `re` do not accept it."""
    return cast("re.Pattern[S]", _Uncompiled(pattern, flags))
