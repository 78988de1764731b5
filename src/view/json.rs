//! JSON laid out for reading: coloured, wrapped to the width, with notes beside its fields.

mod folded;

use std::collections::BTreeSet;

use serde_json::Value;

use super::styled::{Line, Tone, width};
pub use folded::folded;

/// Longer JSON is cut, because nobody reads it on a screen and it would slow every key press.
const MAX_ROWS: usize = 2000;
const MAX_STRING_BYTES: usize = 4000;
/// This much is shown of a string that is cut.
const SHOWN_STRING_BYTES: usize = 1000;

/// Gives the note for the field at a path such as `result.content[].type`.
pub type Notes<'a> = &'a dyn Fn(&str, &Value) -> Option<&'static str>;

/// The values whose keys are highlighted. They are parts of the value that is drawn, and not copies.
pub type Marks<'a> = &'a [&'a Value];

/// This comes before each note, so that no note is mistaken for a part of the message.
const NOTE_SIGN: &str = "← ";

/// How tightly JSON is laid out to save rows. Each level also does what those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Density {
    /// Each field has its own row, and every note is shown.
    Loose,
    /// Short fields share a row.
    SharedRows,
    /// A note that would cost a row is left out.
    FewerNotes,
    /// A value that fits on one row gets one, and loses the notes inside it.
    OuterNotes,
}

struct Printer<'a> {
    columns: usize,
    density: Density,
    notes: Notes<'a>,
    marks: Marks<'a>,
    /// Each note is shown once, at the first field with its path.
    noted: BTreeSet<String>,
    rows: Vec<Row>,
}

struct Row {
    line: Line,
    note: Option<&'static str>,
}

pub fn plain(value: &Value, columns: usize) -> Vec<Line> {
    annotated(value, columns, &|_, _| None)
}

pub fn annotated(value: &Value, columns: usize, notes: Notes<'_>) -> Vec<Line> {
    print(value, columns, notes, &[], Density::Loose)
}

/// Uses the loosest layout that fits in `rows`. A value that is far too long to fit is not tightened at all.
pub fn fitted(
    value: &Value,
    columns: usize,
    rows: usize,
    notes: Notes<'_>,
    marks: Marks<'_>,
) -> Vec<Line> {
    let loose = print(value, columns, notes, marks, Density::Loose);
    if loose.len() <= rows || loose.len() > 5 * rows {
        return loose;
    }
    let mut lines = Vec::new();
    for density in [Density::SharedRows, Density::FewerNotes, Density::OuterNotes] {
        lines = print(value, columns, notes, marks, density);
        if lines.len() > rows {
            lines = tighten(lines);
        }
        if lines.len() <= rows {
            return lines;
        }
    }
    if lines.len() < 2 * rows { lines } else { loose }
}

fn print(
    value: &Value,
    columns: usize,
    notes: Notes<'_>,
    marks: Marks<'_>,
    density: Density,
) -> Vec<Line> {
    let mut printer =
        Printer { columns, density, notes, marks, noted: BTreeSet::new(), rows: Vec::new() };
    printer.value(None, value, "", 0, "");
    let cut = printer.rows.len() >= MAX_ROWS;
    let mut lines = printer.align();
    if cut {
        lines.push(Line::of("… the rest is in the trace file", Tone::Faint));
    }
    lines
}

/// Saves rows by starting an object's first field beside its `{`. Every field stays in its column,
/// and every closing bracket on its own row.
pub fn tighten(lines: Vec<Line>) -> Vec<Line> {
    let mut rows: Vec<Line> = Vec::new();
    for line in lines {
        let bare = line.trim_start();
        if let Some(last) = rows.last_mut()
            && last.text().trim_start() == "{"
            && last.width() + 1 + bare.width() == line.width()
        {
            last.append(&bare.indent(1));
        } else {
            rows.push(line);
        }
    }
    rows
}

/// The columns that a note takes, with its sign.
fn note_width(note: &str) -> usize {
    width(NOTE_SIGN) + width(note)
}

/// The value on one line, or `None` if that would be wider than `columns`.
pub fn inline(value: &Value, columns: usize) -> Option<Line> {
    marked_inline(value, columns, &[])
}

fn marked_inline(value: &Value, columns: usize, marks: Marks<'_>) -> Option<Line> {
    let mut line = Line::default();
    write_inline(&mut line, value, columns, marks)?;
    Some(line)
}

/// Gives up with `None` as soon as the line is too wide.
fn write_inline(line: &mut Line, value: &Value, columns: usize, marks: Marks<'_>) -> Option<()> {
    let items = children(value);
    if items.is_empty() {
        if value.as_str().is_some_and(|text| is_surely_wider(text, columns)) {
            return None;
        }
        push_scalar(line, value);
    } else {
        line.push(if value.is_object() { "{ " } else { "[" }, Tone::Plain);
        for (n, (key, item)) in items.into_iter().enumerate() {
            if n > 0 {
                line.push(", ", Tone::Plain);
            }
            push_key(line, key, is_marked(marks, item));
            write_inline(line, item, columns, marks)?;
        }
        line.push(if value.is_object() { " }" } else { "]" }, Tone::Plain);
    }
    if line.width() <= columns { Some(()) } else { None }
}

/// A quick test that saves laying out a long string only to measure it.
fn is_surely_wider(text: &str, columns: usize) -> bool {
    columns < SHOWN_STRING_BYTES && text.get(..columns).is_some_and(str::is_ascii)
}

/// An object's fields with their keys, or an array's items without. Other values have none.
fn children(value: &Value) -> Vec<(Option<&str>, &Value)> {
    match value {
        Value::Object(fields) => {
            fields.iter().take(MAX_ROWS).map(|(key, item)| (Some(key.as_str()), item)).collect()
        }
        Value::Array(items) => items.iter().take(MAX_ROWS).map(|item| (None, item)).collect(),
        _ => Vec::new(),
    }
}

/// What stands in the place of something that is left out.
pub fn fold_sign() -> Line {
    Line::of("…", Tone::Strong)
}

fn is_marked(marks: Marks<'_>, value: &Value) -> bool {
    marks.iter().any(|mark| std::ptr::eq(*mark, value))
}

fn push_key(line: &mut Line, key: Option<&str>, is_marked: bool) {
    if let Some(key) = key {
        push_string(line, key, if is_marked { Tone::Selected } else { Tone::Code });
        line.push(": ", Tone::Plain);
    }
}

fn push_scalar(line: &mut Line, value: &Value) {
    match value {
        Value::String(text) => push_string(line, text, Tone::Quoted),
        Value::Array(_) | Value::Object(_) => line.push(value.to_string(), Tone::Plain),
        _ => line.push(value.to_string(), Tone::Literal),
    }
}

fn push_string(line: &mut Line, text: &str, tone: Tone) {
    let is_cut = text.len() > MAX_STRING_BYTES;
    let shown = if is_cut { &text[..text.floor_char_boundary(SHOWN_STRING_BYTES)] } else { text };
    line.push("\"", tone);
    if shown.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
        let quoted = Value::from(shown).to_string();
        line.push(&quoted[1..quoted.len() - 1], tone);
    } else {
        line.push(shown, tone);
    }
    if is_cut {
        line.push(format!("… {} bytes in all", text.len()), Tone::Faint);
    }
    line.push("\"", tone);
}

fn child_path(path: &str, key: Option<&str>) -> String {
    match key {
        None => [path, "[]"].concat(),
        Some(key) if path.is_empty() => key.to_owned(),
        Some(key) => [path, ".", key].concat(),
    }
}

impl Printer<'_> {
    fn note(&self, path: &str, value: &Value) -> Option<&'static str> {
        if self.noted.contains(path) { None } else { (self.notes)(path, value) }
    }

    fn has_note_inside(&self, path: &str, value: &Value) -> bool {
        children(value).into_iter().any(|(key, item)| {
            let path = child_path(path, key);
            self.note(&path, item).is_some() || self.has_note_inside(&path, item)
        })
    }

    fn push(&mut self, line: Line, note: Option<&'static str>) {
        self.rows.push(Row { line, note });
    }

    /// Adds the rows of one value. `comma` is what follows it: a comma, or nothing.
    fn value(&mut self, key: Option<&str>, value: &Value, path: &str, depth: usize, comma: &str) {
        if self.rows.len() >= MAX_ROWS {
            return;
        }
        let note = self.note(path, value);
        if note.is_some() {
            self.noted.insert(path.to_owned());
        }
        let margin = (depth * 2).min(self.columns / 2);
        let mut lead = Line::blank(margin);
        push_key(&mut lead, key, is_marked(self.marks, value));
        let for_note = match note {
            Some(note) if self.density < Density::FewerNotes => note_width(note) + 2,
            _ => 0,
        };
        let room = self.columns.saturating_sub(lead.width() + comma.len() + for_note);
        if depth > 0
            && let Some(line) = marked_inline(value, room, self.marks)
            && (self.density == Density::OuterNotes || !self.has_note_inside(path, value))
        {
            self.push(lead.then(&line).with(comma, Tone::Plain), note);
            return;
        }
        let items = children(value);
        if items.is_empty() {
            let mut text = Line::default();
            push_scalar(&mut text, value);
            self.wrapped_scalar(&lead, margin, &text.with(comma, Tone::Plain), note);
            return;
        }
        self.push(lead.with(if value.is_object() { "{" } else { "[" }, Tone::Plain), note);
        let last = items.len() - 1;
        let mut follows_short_field = false;
        for (n, (key, item)) in items.into_iter().enumerate() {
            let comma = if n < last { "," } else { "" };
            let before = self.rows.len();
            self.value(key, item, &child_path(path, key), depth + 1, comma);
            let is_short = self.rows.len() == before + 1;
            if is_short && follows_short_field && self.density >= Density::SharedRows {
                self.share_row();
            }
            follows_short_field = is_short;
        }
        let close = if value.is_object() { "}" } else { "]" };
        self.push(Line::blank(margin).with(close, Tone::Plain).with(comma, Tone::Plain), None);
    }

    /// Moves the last row to the end of the one before, if it fits and no note is in the way.
    fn share_row(&mut self) {
        let [.., first, second] = &mut self.rows[..] else { return };
        let shared = first.line.clone().then(&second.line.trim_start().indent(1));
        let for_note = match second.note {
            Some(note) if self.density < Density::OuterNotes => note_width(note) + 2,
            _ => 0,
        };
        if first.note.is_none() && shared.width() + for_note <= self.columns {
            *first = Row { line: shared, note: second.note };
            self.rows.pop();
        }
    }

    /// Wraps a long value beside its key, or from the margin if the key leaves too little room.
    fn wrapped_scalar(
        &mut self,
        lead: &Line,
        margin: usize,
        text: &Line,
        note: Option<&'static str>,
    ) {
        let first_word = text.text().split(' ').next().map_or(0, width);
        let would_be_cut =
            lead.width() + first_word > self.columns && margin + first_word <= self.columns;
        let lines = if lead.width() * 2 <= self.columns && !would_be_cut {
            text.hang(lead, self.columns)
        } else {
            lead.trim_start().then(text).hang(&Line::blank(margin), self.columns)
        };
        let last = lines.len() - 1;
        for (n, line) in lines.into_iter().enumerate() {
            self.push(line, if n == last { note } else { None });
        }
    }

    /// The column at which notes start. It is right of as many lines as possible, while the longest note fits.
    fn note_column(&self) -> usize {
        let longest_note = self.rows.iter().filter_map(|row| row.note).map(note_width).max();
        let rightmost = self.columns.saturating_sub(longest_note.unwrap_or(0));
        let mut column = 40;
        for row in self.rows.iter().filter(|row| row.note.is_some()) {
            let after_line = row.line.width() + 2;
            if after_line <= rightmost {
                column = column.max(after_line);
            }
        }
        column.min(rightmost)
    }

    /// Puts the notes in one column. The note of a long line moves to the right, or below the line if
    /// it does not fit there.
    fn align(self) -> Vec<Line> {
        let column = self.note_column();
        let mut lines = Vec::new();
        for Row { line, note } in self.rows {
            let start = column.max(line.width() + 2);
            match note {
                None => lines.push(line),
                Some(note) if start + note_width(note) <= self.columns => {
                    lines.push(line.fit(start).with(NOTE_SIGN, Tone::Faint).with(note, Tone::Faint))
                }
                Some(_) if self.density >= Density::FewerNotes => lines.push(line),
                Some(note) => {
                    let below = Line::of(format!("└ {note}"), Tone::Faint)
                        .indent(line.width() - line.text().trim_start().len().min(line.width()));
                    lines.extend([line, below.clip(self.columns)]);
                }
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_shown_is_still_the_same_json() {
        let value = json!({"a": [1, {"b": null}, []], "c": {"d": "e\n\u{1b}", "f": {}}});
        for columns in [28, 80] {
            let text: String = plain(&value, columns).iter().map(Line::text).collect();
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
            for rows in 1..12 {
                let lines = fitted(&value, columns, rows, &|_, _| None, &[]);
                assert!(lines.iter().all(|line| line.width() <= columns));
                let text: String = lines.iter().map(Line::text).collect();
                assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
            }
        }
    }

    #[test]
    fn rows_are_saved_without_piling_up_brackets() {
        let value = json!({"a": 1, "b": 2, "c": {"d": ["a text that fills a row"]}});
        let notes: Notes<'_> = &|path, _| if path == "b" { Some("two") } else { None };
        let lines: Vec<String> = fitted(&value, 32, 7, notes, &[]).iter().map(Line::text).collect();
        let expected = [
            r#"{ "a": 1, "b": 2,          ← two"#,
            r#"  "c": {"#,
            r#"    "d": ["#,
            r#"      "a text that fills a row""#,
            "    ]",
            "  }",
            "}",
        ];
        assert_eq!(lines, expected);
    }
}
