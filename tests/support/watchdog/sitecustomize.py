"""Loaded into each sidecar under test, to record whatever blocks its event loop.

Nothing here reads the wall clock, so a busy machine changes no result.
"""

import asyncio
import sys
import threading
import time
import traceback
from pathlib import Path

MAX_CPU_SECONDS = 0.5
WAITS = ("http.client.send", "socket.getaddrinfo", "subprocess.Popen", "time.sleep")
DISK_WORK = ("open", "os.listdir", "os.scandir", "os.remove", "os.rename", "shutil.rmtree")
# Allowed reads: Python's of its own code, the metrics' of /proc, and the keyring's of a new token.
EXEMPT = ("importlib", "linecache", "inspect.py", "prometheus_client", "keyring.py")

loop_thread = threading.get_ident()
is_serving = False


def note(what, frame):
    *outer, innermost = traceback.format_stack(frame)
    stack = "".join([line for line in outer if "/selu_bridge/" in line][-3:]) + innermost
    state = next(word for word in sys.argv if word.startswith("--state="))
    with Path(state.removeprefix("--state="), "stalls").open("a") as file:
        file.write(f"{what} on the event loop:\n{stack}\n")


def is_in_loop():
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False


def audit(event, _arguments):
    global is_serving
    if is_serving and event in WAITS + DISK_WORK and threading.get_ident() == loop_thread:
        is_serving, frame = False, sys._getframe(1)
        files = [one.f_code.co_filename for one, _ in traceback.walk_stack(frame)]
        if is_in_loop() and not any(e in file for e in EXEMPT for file in files):
            note(event, frame)
        is_serving = True


def watch_cpu(loop):
    clock = time.pthread_getcpuclockid(loop_thread)
    while not loop.is_closed():
        turned, began = threading.Event(), time.clock_gettime(clock)
        try:
            loop.call_soon_threadsafe(turned.set)
        except RuntimeError:
            return
        while not turned.wait(0.1):
            if time.clock_gettime(clock) - began > MAX_CPU_SECONDS and loop.is_running():
                note(f"{MAX_CPU_SECONDS} s of computing", sys._current_frames()[loop_thread])
                turned.wait()
        time.sleep(0.1)


def watch():
    import uvicorn

    start_up, sleep = uvicorn.Server.startup, time.sleep

    async def start_watched(server, *arguments, **options):
        global is_serving
        await start_up(server, *arguments, **options)
        threading.Thread(target=watch_cpu, args=[asyncio.get_running_loop()], daemon=True).start()
        sys.addaudithook(audit)
        is_serving = True

    def audited_sleep(seconds):
        sys.audit("time.sleep", seconds)
        sleep(seconds)

    uvicorn.Server.startup, time.sleep = start_watched, audited_sleep


if "serve" in sys.orig_argv:
    watch()
