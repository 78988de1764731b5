//! Breaks a line into rows that fit a width.

use textwrap::{Options, WordSeparator, WordSplitter, WrapAlgorithm};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::{Line, Tone, width};

/// A row of JSON may end after one of these, since it can be long without a space.
pub const JSON_BREAKS: &[char] = &[',', '{', '[', ' '];

impl Line {
    /// Broken at spaces into lines of at most `columns`; a longer word is cut.
    pub fn wrap(&self, columns: usize) -> Vec<Self> {
        if self.width() <= columns {
            return vec![self.clone()];
        }
        let options = Options::new(columns.max(2))
            .word_separator(WordSeparator::AsciiSpace)
            .word_splitter(WordSplitter::NoHyphenation)
            .wrap_algorithm(WrapAlgorithm::FirstFit);
        let text = &self.text;
        let mut lines = Vec::new();
        let mut end = 0;
        for piece in textwrap::wrap(text, options) {
            // `textwrap` returns plain text, so each piece is looked up again to recover its tones.
            let start = (end..=text.len())
                .find(|at| text.as_bytes()[*at..].starts_with(piece.as_bytes()))
                .unwrap_or(end);
            end = start + piece.len();
            lines.push(self.slice(start..end));
        }
        lines
    }

    /// Broken into rows of at most `columns`, for code and data: unlike [`Line::wrap`], it drops no
    /// space. A row ends after one of `breaks` where it can, and inside a word where it must.
    pub fn wrap_code(&self, breaks: &[char], columns: usize) -> Vec<Self> {
        let mut rows = Vec::new();
        let mut start = 0;
        let mut end = 0;
        // The width of all the words since the last row that ended at a break.
        let mut words_width = 0;
        let mut row_width = 0;
        for word in self.text.split_inclusive(breaks) {
            if end > start && words_width + width(word) > columns {
                rows.push(self.slice(start..end));
                (start, words_width, row_width) = (end, 0, 0);
            }
            words_width += width(word);
            for glyph in word.graphemes(true) {
                if row_width + glyph.width() > columns {
                    rows.push(self.slice(start..end));
                    (start, row_width) = (end, 0);
                }
                row_width += glyph.width();
                end += glyph.len();
            }
        }
        rows.push(self.slice(start..end));
        rows
    }

    /// Wrapped behind `lead`, with later lines indented to match.
    pub fn hang(&self, lead: &Self, columns: usize) -> Vec<Self> {
        let mut lines = Vec::new();
        for line in self.wrap(columns.saturating_sub(lead.width())) {
            if lines.is_empty() {
                lines.push(lead.clone().then(&line));
            } else {
                lines.push(line.indent(lead.width()));
            }
        }
        lines
    }
}

/// Prose wrapped to `columns`. Its own line breaks are kept, and backticks mark code.
pub fn paragraph(text: &str, tone: Tone, columns: usize) -> Vec<Line> {
    text.lines().flat_map(|line| Line::prose(line, tone).wrap(columns)).collect()
}

/// Lines wrapped behind `lead`, which stands before the first only.
pub fn hang_all(lines: impl Iterator<Item = Line>, lead: &Line, columns: usize) -> Vec<Line> {
    let blank = Line::blank(lead.width());
    let mut rows = Vec::new();
    for (n, line) in lines.enumerate() {
        rows.extend(line.hang(if n == 0 { lead } else { &blank }, columns));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_each_word_its_tone() {
        let lines = Line::prose("call `read_file` on it", Tone::Plain).wrap(10);
        assert_eq!(
            lines,
            [Line::plain("call"), Line::of("read_file", Tone::Code), Line::plain("on it")]
        );
    }
}
