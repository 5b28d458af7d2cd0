"""The ``ise`` command: parse, call, print."""
