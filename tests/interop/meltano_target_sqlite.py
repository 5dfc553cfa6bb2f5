"""Starts Meltano's target-sqlite 0.2.0, which uses a name that Python 3.10 moved."""

import collections.abc

from target_sqlite import main

collections.MutableMapping = collections.abc.MutableMapping
main()
