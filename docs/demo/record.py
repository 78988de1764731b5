"""Make the README's recording from the real program, in a pseudo-terminal.

It needs the packages in requirements.txt, and the font DejaVu Sans Mono:

    python3 docs/demo/record.py target/debug/mcplings docs/demo/demo.gif
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pexpect
import pyte
from gif import COLUMNS, ROWS, Frame, save_gif

ENTER = "\r"
TAB = "\t"
RIGHT = "\x1b[C"
# The program hides the cursor each time that it has finished drawing.
END_OF_FRAME = b"\x1b[?25l"
# A screen that is not drawn again within this time has stopped moving.
QUIET_S = 1
MOTION_MS = 40
PATIENCE_S = 20


class Terminal:
    """One run of the program, and a frame for each screen of it that is shown."""

    def __init__(self, program: Path, home: Path, *args: str) -> None:
        self.title = " ".join(["$ mcplings", *args])
        self.frames: list[Frame] = []
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.child: pexpect.spawn[bytes] = pexpect.spawn(
            str(program),
            list(args),
            cwd=str(home),
            env=environment(home),
            dimensions=(ROWS, COLUMNS),
        )

    def wait_for(self, text: str) -> None:
        """Read until the screen has this text. Fails if that takes too long."""
        deadline = time.monotonic() + PATIENCE_S
        while text not in (shown := "\n".join(self.screen.display)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The screen does not say {text!r}:\n{shown}")
            self.child.expect_exact(END_OF_FRAME)
            self.stream.feed(self.child.before or b"")

    def show(self, caption: str, duration_ms: int) -> None:
        """Keep the screen as it is now, and each movement until it stands still."""
        while True:
            lines = self.screen.buffer
            cells = [[lines[y][x] for x in range(COLUMNS)] for y in range(ROWS)]
            self.frames.append(Frame(self.title, cells, caption, MOTION_MS))
            if self.child.expect_exact([END_OF_FRAME, pexpect.TIMEOUT], QUIET_S) == 1:
                break
            before = self.screen.display
            self.stream.feed(self.child.before or b"")
            if self.screen.display == before:
                break
        self.frames[-1].duration_ms = duration_ms


def environment(home: Path) -> dict[str, str]:
    return {"PATH": os.environ["PATH"], "HOME": str(home), "TERM": "xterm-256color"}


def record_first_request(program: Path, home: Path) -> list[Frame]:
    terminal = Terminal(program, home)
    terminal.wait_for("Begin:")
    terminal.show("A course for one afternoon", 2000)
    terminal.child.send(ENTER)
    terminal.wait_for("Watch your first request")
    terminal.child.send(ENTER)
    for step in range(1, 8):
        terminal.wait_for(f"step {step} of 7")
        terminal.show("Follow a real request, message by message", 1250)
        terminal.child.send(RIGHT)
    terminal.child.close()
    return terminal.frames


def record_workshop(program: Path, home: Path) -> list[Frame]:
    """Check a server that has a common mistake, and then save it without the mistake."""
    new = [str(program), "workshop", "new", "notes", "--solved", "requests"]
    subprocess.run(new, cwd=home, env=environment(home), check=True)
    server = home / "notes" / "server.py"
    solution = server.read_text()
    server.write_text(solution.replace('"id" not in message', 'not message.get("id")'))

    terminal = Terminal(program, home, "workshop", "notes")
    terminal.wait_for("Tab result")
    terminal.child.send(TAB)
    terminal.wait_for("Tab task")
    terminal.show("Then write a server. mcplings tells you what is wrong…", 4000)
    server.write_text(solution)
    terminal.wait_for("Passed")
    terminal.show("…and checks it again each time that you save", 2500)
    terminal.child.close()
    return terminal.frames


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the README's recording.")
    parser.add_argument("program", type=Path, help="a built mcplings")
    parser.add_argument("gif", type=Path, help="the file to write")
    args = parser.parse_args()
    program = args.program.resolve()
    with tempfile.TemporaryDirectory() as home:
        frames = record_first_request(program, Path(home))
        frames += record_workshop(program, Path(home))
    save_gif(frames, args.gif)


if __name__ == "__main__":
    main()
