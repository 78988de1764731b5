//! One part of a step's data, such as a header, a labelled field or a JSON body.

use serde_json::Value;

use crate::view::styled::{Line, Tone};

pub struct Section {
    /// What a narration would call it. It may be empty.
    pub name: String,
    /// What stands before its first line.
    pub label: Line,
    pub content: Content,
    /// The content, laid out in the columns beside the label.
    pub lines: Vec<Line>,
    pub weight: Weight,
}

pub enum Content {
    Text(String),
    Json(Value),
}

/// How much a section matters where there is no room for all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// The step is about it, whatever the narration says.
    Essential,
    Usual,
    /// It is an HTTP header, which seldom matters.
    Header,
}

impl Section {
    pub fn text(text: &str, lines: Vec<Line>) -> Self {
        Self::new(Content::Text(text.to_owned()), lines)
    }

    pub fn json(value: Value, lines: Vec<Line>) -> Self {
        Self::new(Content::Json(value), lines)
    }

    fn new(content: Content, lines: Vec<Line>) -> Self {
        Self { name: String::new(), label: Line::default(), content, lines, weight: Weight::Usual }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// These lines of its content, behind its label. The label of a marked section is highlighted.
    pub fn behind_label(&self, lines: &[Line], is_marked: bool) -> Vec<Line> {
        let mut label = self.label.clone();
        if is_marked {
            let margin = label.width() - label.trim_start().width();
            label = label
                .trim_start()
                .trim_end()
                .toned(Tone::Selected)
                .indent(margin)
                .pad(label.width());
        }
        let mut rows = Vec::new();
        for line in lines {
            rows.push(if rows.is_empty() {
                label.clone().then(line)
            } else {
                line.indent(label.width())
            });
        }
        // A header has no label, because its name is wrapped together with its value.
        if is_marked
            && self.weight == Weight::Header
            && let Some(first) = rows.first_mut()
            && first.text().starts_with(&self.name)
        {
            *first = Line::of(&self.name, Tone::Selected).then(&first.after_bytes(self.name.len()));
        }
        rows
    }
}

/// All sections in full.
pub fn lines(sections: Vec<Section>) -> Vec<Line> {
    let mut lines = Vec::new();
    for section in sections {
        if section.label == Line::default() {
            lines.extend(section.lines);
        } else {
            lines.extend(section.behind_label(&section.lines, false));
        }
    }
    lines
}
