"""Our error, with its exit code, for whatever a command may fail with."""

import errno

from ise_graph.runtime.errors import InputError, IseError, ResourceError, ServerError

FAILURES = (IseError, MemoryError, OSError)
_BAD_PATH = (FileNotFoundError, FileExistsError, PermissionError, IsADirectoryError, NotADirectoryError)
_UNREACHABLE = (errno.ENETDOWN, errno.ENETUNREACH, errno.EHOSTUNREACH)


def explained(error: IseError | MemoryError | OSError) -> IseError:
    """A scheduler tells by the exit code whether trying again can help, so only a bad path is bad input."""
    if isinstance(error, IseError):
        return error
    if isinstance(error, MemoryError):
        return ResourceError("Out of memory. Raise --min-count, or use fewer documents or identities.")
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return ResourceError(f"The disk is full ({error}). Free some space and run this again.")
    if error.errno in (errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EAGAIN, errno.EFBIG):
        return ResourceError(f"A system limit was reached ({error}). Raise it, and try again.")
    if isinstance(error, ConnectionError | TimeoutError) or error.errno in _UNREACHABLE:
        return ServerError(f"A connection failed ({error}). Run this again.")
    if isinstance(error, _BAD_PATH) or error.errno in (errno.ENAMETOOLONG, errno.ELOOP, errno.EROFS):
        return InputError(f"{error}. Check the path and its permissions.")
    if error.errno == errno.EINVAL and error.filename:  # Windows, for a name with a character such as ?
        return InputError(f"{error}. Choose a path that this system allows.")
    return IseError(f"The operating system reported a failure ({error}). Check the disk, and run this again.")
