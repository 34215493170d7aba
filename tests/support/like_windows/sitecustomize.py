"""Hides from a Python process what Windows lacks. It is loaded through PYTHONPATH."""

import builtins
import re
import types

MODULES = {"fcntl", "grp", "phpserialize", "pty", "pwd", "resource", "termios", "tty", "uvloop"}
ATTRIBUTES = re.compile(
    r"fork|killpg|setsid|f?chown|mkfifo|uname|statvfs|sysconf|get(e?[ug]id|pgid)|sched_.*"
    r"|O_(NOFOLLOW|NONBLOCK|DIRECTORY|CLOEXEC)|WNOHANG"
    r"|SIG(KILL|HUP|PIPE|ALRM|CHLD|QUIT|STOP|USR.)|alarm|AF_UNIX|SO_REUSEPORT"
)
real_import = builtins.__import__


def without_unix(module):
    copy = types.ModuleType(module.__name__)
    vars(copy).update({k: v for k, v in vars(module).items() if not ATTRIBUTES.fullmatch(k)})
    return copy


def guarded_import(name, globals=None, locals=None, fromlist=(), level=0):  # noqa: A002
    importer = (globals or {}).get("__name__", "")
    # The MCP SDK asks sys.platform first, which cannot be changed without breaking asyncio.
    if name in MODULES and not level and (importer, name) != ("mcp.server.stdio", "fcntl"):
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    module = real_import(name, globals, locals, fromlist, level)
    is_ours = importer.startswith("selu_bridge")
    return without_unix(module) if is_ours and name in ("os", "signal", "socket") else module


builtins.__import__ = guarded_import
