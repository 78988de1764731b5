//! Lines of toned text: what every pane and every printed page is made of.
//!
//! Text enters a [`Line`] only through [`Line::push`], which makes it printable, so nothing built
//! from lines can carry a terminal escape.

mod wrapping;

use std::ops::Range;

use smallvec::SmallVec;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::base::redact::printable;
pub use wrapping::{JSON_BREAKS, hang_all, paragraph};

/// What a piece of text means. Each output decides how a meaning looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    /// Frames, lifelines and side remarks.
    Faint,
    Strong,
    Emphasis,
    Heading,
    /// Whatever is MCP.
    Wire,
    Good,
    Warn,
    Bad,
    /// A protocol error, which must not look like a broken connection.
    Refusal,
    /// A key in JSON, or code in prose.
    Code,
    /// A string in JSON.
    Quoted,
    /// A number, boolean or null in JSON.
    Literal,
    Selected,
}

impl Tone {
    /// Its class in HTML, SVG and Mermaid.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A piece of a line that is all in one tone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    pub text: &'a str,
    pub tone: Tone,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    text: String,
    /// One for each span. None is empty, and neighbours differ in tone.
    ends: SmallVec<[SpanEnd; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct SpanEnd {
    byte: usize,
    tone: Tone,
}

/// Most lines fit in this many bytes, so their text is allocated once.
const USUAL_BYTES: usize = 96;

/// The columns that `text` takes in a terminal.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    // Most text has no character that joins its neighbour, and so needs no search for graphemes.
    let mut columns = 0;
    for c in text.chars() {
        columns += match c {
            // Latin and Cyrillic letters.
            ' '..='~' | '®'..='ɏ' | 'Ѐ'..='ҁ' => 1,
            // Dashes, quotes, and the arrows and boxes that we draw with.
            '‐'..='…' | '←'..='⇿' | '─'..='◼' => 1,
            // Japanese, Chinese and Korean.
            'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='鿿' | '가'..='힣' => 2,
            _ => return text.graphemes(true).map(UnicodeWidthStr::width).sum(),
        };
    }
    columns
}

impl Line {
    pub fn of(text: impl AsRef<str>, tone: Tone) -> Self {
        Self::default().with(text, tone)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::of(text, Tone::Plain)
    }

    pub fn blank(columns: usize) -> Self {
        Self::default().pad(columns)
    }

    /// A command for the user to copy, set off from the text above it.
    pub fn command(text: impl AsRef<str>) -> Self {
        Self::of(text, Tone::Code).indent(2)
    }

    /// Prose in which `backticks` mark code.
    pub fn prose(text: &str, tone: Tone) -> Self {
        let Some(parts) = split_at_backticks(text) else { return Self::of(text, tone) };
        let mut line = Self::default();
        for (n, part) in parts.into_iter().enumerate() {
            let is_code = n % 2 == 1;
            line.push(part, if is_code { Tone::Code } else { tone });
        }
        line
    }

    pub fn push(&mut self, text: impl AsRef<str>, tone: Tone) {
        self.push_printable(&printable(text.as_ref()), tone);
    }

    /// For text that comes from another line, or from this file.
    fn push_printable(&mut self, text: &str, tone: Tone) {
        if text.is_empty() {
            return;
        }
        if self.text.capacity() == 0 {
            self.text = String::with_capacity(text.len().max(USUAL_BYTES));
        }
        self.text.push_str(text);
        let byte = self.text.len();
        match self.ends.last_mut() {
            Some(last) if last.tone == tone => last.byte = byte,
            _ => self.ends.push(SpanEnd { byte, tone }),
        }
    }

    #[must_use]
    pub fn with(mut self, text: impl AsRef<str>, tone: Tone) -> Self {
        self.push(text, tone);
        self
    }

    /// This line followed by `other`.
    #[must_use]
    pub fn then(mut self, other: &Self) -> Self {
        self.append(other);
        self
    }

    pub fn append(&mut self, other: &Self) {
        for span in other.spans() {
            self.push_printable(span.text, span.tone);
        }
    }

    /// The same text in one tone.
    #[must_use]
    pub fn toned(&self, tone: Tone) -> Self {
        Self::of(&self.text, tone)
    }

    pub fn spans(&self) -> impl ExactSizeIterator<Item = Span<'_>> {
        let mut start = 0;
        self.ends.iter().map(move |end| {
            let text = &self.text[start..end.byte];
            start = end.byte;
            Span { text, tone: end.tone }
        })
    }

    pub fn text(&self) -> String {
        self.text.clone()
    }

    pub fn width(&self) -> usize {
        if self.text.is_ascii() {
            self.text.len()
        } else {
            self.spans().map(|span| width(span.text)).sum()
        }
    }

    /// At most `columns` wide, ending in `…` if something was cut.
    #[must_use]
    pub fn clip(self, columns: usize) -> Self {
        if self.width() <= columns {
            return self;
        }
        let mut clipped = Self::default();
        let mut room = columns;
        for span in self.spans() {
            for glyph in span.text.graphemes(true) {
                if glyph.width() >= room {
                    return if room > 0 { clipped.with("…", span.tone) } else { clipped };
                }
                room -= glyph.width();
                clipped.push(glyph, span.tone);
            }
        }
        clipped
    }

    /// At least `columns` wide.
    #[must_use]
    pub fn pad(mut self, columns: usize) -> Self {
        const SPACES: &str = "                                ";
        let mut missing = columns.saturating_sub(self.width());
        while missing > 0 {
            let count = missing.min(SPACES.len());
            self.push_printable(&SPACES[..count], Tone::Plain);
            missing -= count;
        }
        self
    }

    /// Exactly `columns` wide.
    #[must_use]
    pub fn fit(self, columns: usize) -> Self {
        self.clip(columns).pad(columns)
    }

    /// This line on the left and `right` on the right, `columns` wide. The left is cut to fit.
    #[must_use]
    pub fn against(self, right: &Self, columns: usize) -> Self {
        self.clip(columns.saturating_sub(right.width() + 1))
            .fit(columns.saturating_sub(right.width()))
            .then(right)
            .clip(columns)
    }

    #[must_use]
    pub fn indent(&self, columns: usize) -> Self {
        Self::blank(columns).then(self)
    }

    /// In the middle of exactly `columns`.
    #[must_use]
    pub fn centred(&self, columns: usize) -> Self {
        self.indent(columns.saturating_sub(self.width()) / 2).fit(columns)
    }

    /// The same, with another tone for what is faint.
    #[must_use]
    pub fn with_faint_as(&self, other: Tone) -> Self {
        let mut line = Self::default();
        for span in self.spans() {
            let tone = if span.tone == Tone::Faint { other } else { span.tone };
            line.push_printable(span.text, tone);
        }
        line
    }

    #[must_use]
    pub fn trim_start(&self) -> Self {
        let text = &self.text;
        self.slice(text.len() - text.trim_start().len()..text.len())
    }

    /// The line without its first bytes.
    #[must_use]
    pub fn after_bytes(&self, count: usize) -> Self {
        self.slice(count..self.text.len())
    }

    #[must_use]
    pub fn trim_end(&self) -> Self {
        self.slice(0..self.text.trim_end().len())
    }

    /// The same, with the character that starts at `byte` shown as a cursor.
    #[must_use]
    pub fn with_cursor(&self, byte: usize) -> Self {
        let text = &self.text;
        let Some(glyph) = text.get(byte..).and_then(|rest| rest.graphemes(true).next()) else {
            return self.clone().with(" ", Tone::Selected);
        };
        let after = self.slice(byte + glyph.len()..text.len());
        self.slice(0..byte).with(glyph, Tone::Selected).then(&after)
    }

    fn slice(&self, bytes: Range<usize>) -> Self {
        let mut line = Self::default();
        let mut offset = 0;
        for span in self.spans() {
            let within = |at: usize| at.saturating_sub(offset).min(span.text.len());
            line.push_printable(&span.text[within(bytes.start)..within(bytes.end)], span.tone);
            offset += span.text.len();
        }
        line
    }
}

/// A horizontal rule that carries a caption.
pub fn rule(caption: &Line, columns: usize) -> Line {
    let mut line = Line::default();
    if caption.width() > 0 {
        line = Line::of("── ", Tone::Faint).then(caption).with(" ", Tone::Faint).clip(columns);
    }
    let rest = "─".repeat(columns.saturating_sub(line.width()));
    line.push_printable(&rest, Tone::Faint);
    line
}

/// The prose and the code of a text in turn, if its backticks are paired. A backtick between double
/// quotes marks nothing, because a quoted text is somebody else's and must be shown as it is.
fn split_at_backticks(text: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut is_quoted = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        let is_code = parts.len() % 2 == 1;
        match byte {
            b'\\' if is_quoted => _ = bytes.next(),
            b'"' if !is_code => is_quoted = !is_quoted,
            b'`' if !is_quoted => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    if parts.len() % 2 == 1 { Some(parts) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_mark_code_but_not_in_a_quoted_text() {
        let parts = split_at_backticks(r#"`"a"` gave "run \"`b`\"" and `c`"#).unwrap();
        assert_eq!(parts, ["", r#""a""#, r#" gave "run \"`b`\"" and "#, "c", ""]);
        assert_eq!(split_at_backticks("one ` alone"), None);
    }

    #[test]
    fn the_quick_measure_agrees_with_unicode() {
        for c in ' '..'\u{ffff}' {
            let text = format!("é{c}{c}");
            let columns: usize = text.graphemes(true).map(UnicodeWidthStr::width).sum();
            assert_eq!(width(&text), columns, "{c:?}");
        }
    }

    #[test]
    fn wide_characters_are_never_halved() {
        assert_eq!(Line::plain("日本語です").fit(6).text(), "日本… ");
        assert_eq!(Line::plain("abc").clip(0).text(), "");
    }
}
