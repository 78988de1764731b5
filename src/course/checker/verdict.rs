//! What the checker says about an answer.

use std::fmt;

use crate::course::choice::Watch;
use crate::view::styled::{Line, Tone};

const BULLET: &str = "• ";

#[must_use]
#[derive(Clone)]
pub struct Verdict {
    pub right: bool,
    pub text: VerdictText,
    /// What the learner can now step through.
    pub watch: Vec<LabelledWatch>,
}

/// Some prose, and a list below it. It displays as plain text, with a bullet before each item.
#[derive(Clone)]
pub struct VerdictText {
    /// The first mistake and why it matters, or a remark on a right answer.
    pub prose: String,
    /// The list below the prose: things to put right, reasons, or advice.
    pub items: Vec<String>,
}

/// Something to step through, with a label that tells it from the others.
#[derive(Clone)]
pub struct LabelledWatch {
    pub label: String,
    pub target: Watch,
}

impl Verdict {
    pub(super) fn right(prose: impl Into<String>) -> Self {
        Self { right: true, text: VerdictText::new(prose), watch: Vec::new() }
    }

    pub fn wrong(prose: impl Into<String>) -> Self {
        Self { right: false, text: VerdictText::new(prose), watch: Vec::new() }
    }

    /// The verdict of a check that gives either a remark or the first mistake.
    pub(super) fn of(checked: Result<String, String>) -> Self {
        match checked {
            Ok(remark) => Self::right(remark),
            Err(mistake) => Self::wrong(mistake),
        }
    }

    /// A wrong answer with one mistake or more. Several become a list.
    pub(super) fn of_mistakes(mistakes: Vec<String>) -> Self {
        if let [only] = &mistakes[..] {
            return Self::wrong(only);
        }
        Self::wrong(format!("There are {} things to correct.", mistakes.len())).listing(mistakes)
    }

    pub(super) fn listing(mut self, items: Vec<String>) -> Self {
        self.text.items = items;
        self
    }

    /// The tick or cross that stands before the text.
    pub fn sign(&self) -> Line {
        if self.right { Line::of("✔ ", Tone::Good) } else { Line::of("✘ ", Tone::Bad) }
    }

    /// The list, to be shown below the prose. It is indented past the sign, and each item is
    /// wrapped behind its bullet. `style` makes a line of a piece of text.
    pub fn item_lines(&self, style: fn(&str) -> Line, columns: usize) -> Vec<Line> {
        let indent = Line::blank(self.sign().width());
        let bullet = indent.clone().with(BULLET, Tone::Plain);
        let mut lines = Vec::new();
        for item in &self.text.items {
            for (n, text) in item.lines().enumerate() {
                let lead = if n == 0 { &bullet } else { &indent };
                lines.extend(style(text).hang(lead, columns));
            }
        }
        lines
    }
}

impl VerdictText {
    pub(super) fn new(prose: impl Into<String>) -> Self {
        Self { prose: prose.into(), items: Vec::new() }
    }
}

impl fmt::Display for VerdictText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.prose)?;
        for item in &self.items {
            write!(formatter, "\n{BULLET}{item}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrapped_item_stays_clear_of_its_bullet() {
        let mut verdict = Verdict::wrong("Not yet.");
        verdict.text.items.push("four five".to_owned());
        let lines = verdict.item_lines(|text| Line::plain(text), 10);
        assert_eq!(lines, ["  • four", "    five"].map(Line::plain));
        assert_eq!(verdict.text.to_string(), "Not yet.\n• four five");
    }
}
