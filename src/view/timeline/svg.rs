//! A timeline as a drawing.

use super::bar::BarKind;
use super::model::{Row, Timeline};
use super::time::duration;
use crate::view::drawing::{COLUMN, Drawing, FrameStyle, PathStyle, ROW, ShapeGroup};
use crate::view::styled::{Line, Tone, width};

const MARGIN: usize = 20;
const MAX_LABEL_COLUMNS: usize = 40;
const TRACK_WIDTH: usize = 480;
/// The room to the right of the track, for the length of a bar and its remark.
const REMARK_WIDTH: usize = 200;
/// The least distance between two labels of the axis.
const TICK_WIDTH: usize = 60;
const ROWS_Y: usize = 80;
const ROW_HEIGHT: usize = 26;
const MIN_BAR_WIDTH: usize = 4;

impl Timeline {
    pub fn svg(&self) -> String {
        self.drawing(None).to_string()
    }

    /// The row at the position `marked` gets a band, which a web page lights up.
    pub fn drawing(&self, marked: Option<usize>) -> Drawing {
        let widest = self.rows.iter().map(|row| width(&row.bar.indented_label())).max();
        let left = MARGIN + widest.unwrap_or(0).min(MAX_LABEL_COLUMNS) * COLUMN + MARGIN;
        let width = left + TRACK_WIDTH + REMARK_WIDTH;
        let columns = (width - 2 * MARGIN) / COLUMN;
        let title = Line::of(&self.title, Tone::Heading).clip(columns - self.about().len() - 2);
        let mut frame = ShapeGroup::default();
        frame.text("start", (MARGIN, 28), title.clone());
        frame.text("end", (width - MARGIN, 28), Line::of(self.about(), Tone::Faint));

        let mut groups = Vec::new();
        let mut y = ROWS_Y;
        // The grid is broken at each pause.
        let mut stretches = vec![(ROWS_Y - 6, ROWS_Y)];
        for (position, row) in self.rows.iter().enumerate() {
            if let Some(caption) = row.pause_caption() {
                draw_pause(&mut frame, &caption, y + ROW_HEIGHT / 2, width);
                y += ROW_HEIGHT;
                stretches.push((y, y));
            }
            let mut group = self.draw_row(row, left, y + ROW_HEIGHT / 2);
            if marked == Some(position) {
                group.step = Some(position + 1);
                group.frame(FrameStyle::Band, (MARGIN / 2, y), (width - MARGIN, ROW_HEIGHT));
            }
            groups.push(group);
            y += ROW_HEIGHT;
            if let Some((_, bottom)) = stretches.last_mut() {
                *bottom = y;
            }
        }
        for tick in self.axis.ticks(TRACK_WIDTH, TICK_WIDTH) {
            let x = left + tick.x;
            frame.text("middle", (x, ROWS_Y - 18), Line::of(tick.label, Tone::Faint));
            let pieces = stretches.iter().map(|(top, bottom)| format!("M{x} {top}V{bottom}"));
            frame.path(PathStyle::Thin, Tone::Faint, pieces.collect());
        }
        y += ROW_HEIGHT;
        draw_legend(&mut frame, y);
        y += 8;
        for line in Line::plain(self.summary()).wrap(columns) {
            y += ROW;
            frame.text("start", (MARGIN, y), line);
        }
        groups.insert(0, frame);
        Drawing { title: title.text(), width, height: y + 24, groups }
    }

    /// `left` is where the track begins, and `y` is the middle of the row.
    fn draw_row(&self, row: &Row, left: usize, y: usize) -> ShapeGroup {
        let bar = &row.bar;
        let mut group = ShapeGroup::titled(&self.sentence(bar));
        let usual = if bar.is_part_of_start_up() { Tone::Faint } else { Tone::Plain };
        let tone = if self.is_slowest(bar) { Tone::Strong } else { usual };
        let label = Line::of(bar.indented_label(), tone).clip(MAX_LABEL_COLUMNS);
        group.text("start", (MARGIN, y), label);

        let end_ms = bar.end_ms.saturating_sub(row.origin_ms);
        let start = left + self.axis.x(bar.start_ms.saturating_sub(row.origin_ms), TRACK_WIDTH);
        let mut end = (left + self.axis.x(end_ms, TRACK_WIDTH)).max(start + MIN_BAR_WIDTH);
        draw_bar(&mut group, bar.kind, bar.tone(), (start, end), y);
        if !self.axis.holds(end_ms) {
            group.path(PathStyle::Solid, bar.tone(), format!("M{} {}l10 7l-10 7z", end + 2, y - 7));
            end += 12;
        } else if bar.ending.is_broken() {
            let cross = format!("M{} {}l10 10m0 -10l-10 10", end + 4, y - 5);
            group.path(PathStyle::Mark, bar.tone(), cross);
            end += 14;
        }
        let mut words = Line::of(duration(bar.length_ms()), tone);
        if !self.remark(bar).is_empty() {
            words.push(format!(" {}", self.remark(bar)), bar.tone());
        }
        group.text("start", (end + 8, y), words);
        group
    }
}

/// Each kind has its own shape, so that the kinds differ in a print without colour.
fn draw_bar(
    group: &mut ShapeGroup,
    kind: BarKind,
    tone: Tone,
    (start, end): (usize, usize),
    y: usize,
) {
    let (style, half_height) = match kind {
        BarKind::StartUp => (PathStyle::Solid, 8),
        BarKind::Work => (PathStyle::Mark, 5),
        BarKind::Request | BarKind::Subscription => (PathStyle::Solid, 4),
    };
    let across = end - start - 4;
    let down = 2 * half_height - 4;
    let outline = format!(
        "M{} {}h{across}q2 0 2 2v{down}q0 2 -2 2h-{across}q-2 0 -2 -2v-{down}q0 -2 2 -2z",
        start + 2,
        y - half_height
    );
    group.path(style, tone, outline);
}

fn draw_pause(group: &mut ShapeGroup, caption: &str, y: usize, width: usize) {
    let middle = width / 2;
    let half = caption.len() * COLUMN / 2 + 12;
    let rule = format!("M{MARGIN} {y}H{}M{} {y}H{}", middle - half, middle + half, width - MARGIN);
    group.path(PathStyle::Dotted, Tone::Faint, rule);
    group.text("middle", (middle, y), Line::of(caption, Tone::Faint));
}

fn draw_legend(group: &mut ShapeGroup, y: usize) {
    let mut x = MARGIN;
    for (kind, meaning) in BarKind::LEGEND {
        draw_bar(group, kind, kind.tone(), (x, x + 28), y);
        group.text("start", (x + 36, y), Line::of(meaning, Tone::Faint));
        x += 64 + meaning.len() * COLUMN;
    }
}
