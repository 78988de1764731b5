//! Text that has not been laid out yet. Screens and printed pages are made of the same passages.

use std::collections::BTreeMap;
use std::ops::Range;

use super::styled::{JSON_BREAKS, Line, Tone, rule};
use super::table;

/// Prose and code are never wrapped more narrowly than this, however deeply they are nested.
const LEAST_COLUMNS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Passage {
    /// Its level is that of Markdown, from 1 to 6.
    Heading { level: usize, text: Line, links: Vec<WebLink> },
    /// A paragraph, or an item of a list.
    Prose { margin: Margin, text: Line, links: Vec<WebLink> },
    /// Code or a command, in which every space counts.
    Code { margin: Margin, lines: Vec<Line> },
    /// A picture in characters, and the same in words.
    Figure { lines: Vec<Line>, description: String },
    /// Its first row is its head.
    Table { rows: Vec<Vec<Line>>, links: CellLinks },
    /// A link that stands alone in its paragraph, and leads somewhere in the course.
    Button { label: String, link: String },
    /// A line across the page, with a caption that may be empty.
    Rule(Line),
    /// The space between two paragraphs.
    Gap,
}

/// What stands before a passage: a bullet, a label, or the bar of a quote.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Margin {
    pub first: Line,
    /// For its other rows. It is as wide as `first`.
    pub rest: Line,
    /// The quotes and list items that the passage is in, from the outermost.
    pub containers: Vec<Container>,
}

/// A quote, or an item of a list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Container {
    pub kind: ContainerKind,
    /// Tells it from its neighbours. All of its passages have the same.
    pub id: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContainerKind {
    Quote,
    Bulleted,
    Numbered(u64),
}

/// A link to a web page, inside a paragraph.
#[derive(Clone, Debug, PartialEq)]
pub struct WebLink {
    pub address: String,
    /// The bytes of the paragraph that are the link's words.
    pub words: Range<usize>,
    /// Where the paragraph goes on. A terminal shows the address between the words and this byte.
    pub end: usize,
}

/// The links of a table, by row and column.
pub type CellLinks = BTreeMap<(usize, usize), Vec<WebLink>>;

impl Margin {
    pub fn hanging(lead: Line) -> Self {
        Self { rest: Line::blank(lead.width()), first: lead, containers: Vec::new() }
    }

    fn room(&self, columns: usize) -> usize {
        columns.saturating_sub(self.first.width()).max(LEAST_COLUMNS)
    }

    fn before(&self, rows: Vec<Line>) -> Vec<Line> {
        if self.first.width() == 0 {
            return rows;
        }
        let mut lines = Vec::new();
        for row in rows {
            let lead = if lines.is_empty() { &self.first } else { &self.rest };
            lines.push(lead.clone().then(&row));
        }
        lines
    }
}

impl Passage {
    pub fn prose(text: Line) -> Self {
        Self::behind(Margin::default(), text)
    }

    pub fn behind(margin: Margin, text: Line) -> Self {
        Self::Prose { margin, text, links: Vec::new() }
    }

    /// Its rows at this width.
    pub fn lines(&self, columns: usize) -> Vec<Line> {
        match self {
            Self::Heading { text, .. } => text.wrap(columns.max(LEAST_COLUMNS)),
            Self::Prose { margin, text, .. } => margin.before(text.wrap(margin.room(columns))),
            Self::Code { margin, lines } => margin.before(code_rows(lines, margin.room(columns))),
            // A picture that is broken into rows shows nothing, so its words stand in for it.
            Self::Figure { lines, description }
                if lines.iter().any(|line| line.width() > columns) =>
            {
                Line::of(description, Tone::Emphasis).hang(&Line::blank(2), columns)
            }
            Self::Figure { lines, .. } if lines.iter().any(|line| line.width() + 2 > columns) => {
                lines.clone()
            }
            Self::Figure { lines, .. } => code_rows(lines, columns.max(LEAST_COLUMNS)),
            Self::Table { rows, .. } => table::lines(rows, columns),
            Self::Button { label, .. } => vec![Line::of(label, Tone::Plain)],
            Self::Rule(caption) => vec![rule(caption, columns)],
            Self::Gap => vec![Line::default()],
        }
    }
}

/// Code is indented, to set it off from the prose.
fn code_rows(lines: &[Line], columns: usize) -> Vec<Line> {
    let mut rows = Vec::new();
    for line in lines {
        let breaks = if line.text().starts_with("{\"") { JSON_BREAKS } else { &[' '] };
        rows.extend(line.wrap_code(breaks, columns - 2).iter().map(|row| row.indent(2)));
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_with_no_spaces_is_broken_between_its_fields() {
        let json = Line::plain(r#"{"id":3,"params":{"name":"find_author"}}"#);
        let rows = Passage::Code { margin: Margin::default(), lines: vec![json] }.lines(30);
        let rows = Vec::from_iter(rows.iter().map(Line::text));
        assert_eq!(rows, [r#"  {"id":3,"params":{"#, r#"  "name":"find_author"}}"#]);
    }
}
