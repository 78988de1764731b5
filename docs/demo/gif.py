"""Draw screens of a terminal as an animated GIF, with a title and a caption."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from pyte.screens import Char

COLUMNS, ROWS = 80, 24
CELL_WIDTH, CELL_HEIGHT = 11, 21
MARGIN = 16
BAR_HEIGHT = 44
WIDTH = COLUMNS * CELL_WIDTH + 2 * MARGIN
HEIGHT = ROWS * CELL_HEIGHT + 2 * MARGIN + 2 * BAR_HEIGHT
TEXT, BACKGROUND, BAR = "#e6edf3", "#0d1117", "#21262d"
# Fewer colours make a smaller file, and rougher edges on the letters.
COLOURS = 32

REGULAR = ImageFont.truetype("DejaVuSansMono.ttf", 18)
BOLD = ImageFont.truetype("DejaVuSansMono-Bold.ttf", 18)


@dataclass
class Frame:
    title: str
    cells: list[list[Char]]
    caption: str
    duration_ms: int


def draw_cell(pen: ImageDraw.ImageDraw, left: int, top: int, cell: Char) -> None:
    text = TEXT if cell.fg == "default" else f"#{cell.fg}"
    background = BACKGROUND if cell.bg == "default" else f"#{cell.bg}"
    if cell.reverse:
        text, background = background, text
    pen.rectangle((left, top, left + CELL_WIDTH, top + CELL_HEIGHT), background)
    pen.text((left, top), cell.data, text, BOLD if cell.bold else REGULAR)


def draw(frame: Frame) -> Image.Image:
    image = Image.new("RGB", (WIDTH, HEIGHT), BAR)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, BAR_HEIGHT, WIDTH, HEIGHT - BAR_HEIGHT), BACKGROUND)
    pen.text((MARGIN + CELL_WIDTH, BAR_HEIGHT / 2), frame.title, TEXT, REGULAR, "lm")
    pen.text((WIDTH / 2, HEIGHT - BAR_HEIGHT / 2), frame.caption, TEXT, BOLD, "mm")
    for y, row in enumerate(frame.cells):
        for x, cell in enumerate(row):
            left = MARGIN + x * CELL_WIDTH
            top = BAR_HEIGHT + MARGIN + y * CELL_HEIGHT
            draw_cell(pen, left, top, cell)
    return image


def save_gif(frames: list[Frame], path: Path) -> None:
    images = [draw(frame) for frame in frames]
    # With one palette for all, a frame need hold only the pixels that have changed.
    strip = Image.new("RGB", (WIDTH, HEIGHT * len(images)))
    for index, image in enumerate(images):
        strip.paste(image, (0, index * HEIGHT))
    palette = strip.quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
    images = [
        image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images
    ]
    durations = [frame.duration_ms for frame in frames]
    images[0].save(path, append_images=images[1:], duration=durations, loop=0)
