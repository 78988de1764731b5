"""Runs the learner's file under Pyodide as `python3 server.py` would on pipes.

This file is run once. python.ts then copies the memory, and calls `launch` in each copy.
"""

import asyncio
import atexit
import gc
import json
import os
import random
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

PIPE_BUFFER = 8192
LIMITS = {
    signal.SIGXCPU: "TimeoutError: this page stopped your code after 3 seconds of work. Does a loop never end?",
    signal.SIGXFSZ: "OSError: this page stopped your code, which wrote without end.",
}

slept = 0.0


def report(state: object) -> None:
    """Give the turn to the checker. This returns only after a sleep."""
    with open("/dev/state", "wb", buffering=0) as device:
        device.write(json.dumps(state).encode())


def sleep(seconds: float) -> None:
    """Sleep on the checker's clock, on which waiting takes no time."""
    global slept
    if seconds < 0:
        raise ValueError("sleep length must be non-negative")
    slept += seconds
    report({"sleeping_ms": round(min(seconds, 86_400) * 1000)})


def with_sleeps(clock: Callable[[], float]) -> Callable[[], float]:
    return lambda: clock() + slept


def exit_now(status: int) -> None:
    report({"exited": status & 0xFF})


def refuse(what: str) -> Callable[..., NoReturn]:
    def fail(*_: object, **__: object) -> NoReturn:
        raise RuntimeError(f"Python in a web page has no {what}. That needs the installed program.")

    return fail


def wait_for_timer(seconds: float | None) -> None:
    """With no timer, nothing can ever wake an event loop."""
    if seconds is None:
        report("stuck")
    elif seconds > 0:
        sleep(seconds)


class EventLoop(asyncio.BaseEventLoop):
    """A loop with no sockets. What would run in a thread runs at once."""

    _selector = SimpleNamespace(select=wait_for_timer)

    def _process_events(self, _: object) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    def run_in_executor(self, executor: object, func: Callable[..., Any], *args: Any) -> Any:  # type: ignore[override]
        async def call() -> Any:
            return func(*args)

        return self.create_task(call())

    connect_read_pipe = connect_write_pipe = refuse("pipes for asyncio")


def own_frames(frames: list[traceback.FrameSummary]) -> traceback.StackSummary:
    """Leave out the frames of this file, and of what has called it."""
    kept = [frame for frame in frames if frame.filename not in (__file__, "<string>")]
    return traceback.StackSummary.from_list(kept)


def print_exception(error: BaseException) -> None:
    shown = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = shown
    while link:
        link.stack = own_frames(link.stack)
        link = link.__cause__ or link.__context__
    os.write(2, "".join(shown.format()).encode(errors="backslashreplace"))


def stop(number: int, frame: FrameType | None) -> None:
    """Say where the code has passed a limit. No `except` can catch this."""
    frames = own_frames(traceback.extract_stack(frame))
    # An import compiles its module, which takes long on a slow device.
    if number == signal.SIGXCPU and any(frame.filename.startswith("<frozen") for frame in frames):
        return
    where = "".join(frames.format())
    report({"stopped": f"\nTraceback (most recent call last):\n{where}{LIMITS[signal.Signals(number)]}\n"})


def run_file(path: str, main: ModuleType) -> int:
    """Return its exit status."""
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, main.__dict__)  # noqa: S102
    except SystemExit as error:
        if error.code is None or isinstance(error.code, int):
            return error.code or 0
        print(error.code, file=sys.stderr)
        return 1
    except BaseException as error:  # noqa: BLE001
        print_exception(error)
        return 1
    return 0


def launch(command_json: str) -> None:
    command = json.loads(command_json)
    os.environ.update(command["env"])
    os.chdir(command["folder"])
    random.seed()
    sys.argv = command["words"][1:]
    sys.path[0] = os.getcwd()
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = os.path.abspath(sys.argv[0])
    status = run_file(sys.argv[0], main)
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        if stream and not stream.closed:
            stream.flush()
    # A file that was left open is written when nothing refers to it any more.
    main.__dict__.clear()
    gc.collect(1)
    exit_now(status)


def prepare() -> None:
    # Pyodide's own streams would hide a missing flush.
    streams = {
        "stdin": open(0, buffering=PIPE_BUFFER, encoding="utf-8", closefd=False),  # noqa: SIM115
        "stdout": open(1, "w", buffering=PIPE_BUFFER, encoding="utf-8", closefd=False),  # noqa: SIM115
        "stderr": open(2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False),  # noqa: SIM115
    }
    for name, stream in streams.items():
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    for number in LIMITS:
        signal.signal(number, stop)
    vars(time).update(
        sleep=sleep, **{name: with_sleeps(getattr(time, name)) for name in ("time", "monotonic", "perf_counter")}
    )
    vars(os).update(_exit=exit_now)
    setattr(threading.Thread, "start", refuse("threads"))  # noqa: B010

    # Pyodide has put its own loop and its own `run` into asyncio.
    asyncio._set_running_loop(None)
    for module in (asyncio, asyncio.events):
        vars(module).update(new_event_loop=EventLoop)
    vars(asyncio).update(run=asyncio.runners.run, sleep=asyncio.tasks.sleep)

    # These lead to JavaScript.
    sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__name__ != "JsFinder"]
    for name in [*sys.modules, "js"]:
        if name.split(".")[0] in ("js", "pyodide", "pyodide_js", "_pyodide", "_pyodide_core"):
            sys.modules[name] = None  # type: ignore[assignment]


prepare()
