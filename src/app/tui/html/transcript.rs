//! A block of messages behind `→` and `←`. Its author has broken the lines for a terminal, so a page
//! joins them and breaks them again for its own width.

use crate::view::styled::{JSON_BREAKS, Line, hang_all};

const ARROWS: [&str; 2] = ["→ ", "← "];
/// In fewer columns than this, a key and its value may not fit in one row.
const FIELD_COLUMNS: usize = 60;

pub struct Transcript {
    /// Each message's arrow, and its JSON as one line.
    messages: Vec<(Line, Line)>,
}

impl Transcript {
    /// `None` if the block holds anything but such messages.
    pub fn read(lines: &[Line]) -> Option<Self> {
        let mut messages = Vec::new();
        for line in lines {
            let text = line.text();
            if let Some(arrow) = ARROWS.iter().find(|arrow| text.starts_with(&format!("{arrow}{{")))
            {
                messages.push((Line::plain(arrow), line.after_bytes(arrow.len())));
                continue;
            }
            let (_, json) = messages.last_mut()?;
            if !text.starts_with("  ") || !json.text().ends_with(JSON_BREAKS) {
                return None;
            }
            json.append(&line.trim_start());
        }
        if messages.is_empty() { None } else { Some(Self { messages }) }
    }

    pub fn lines(&self, columns: usize) -> Vec<Line> {
        let mut breaks = JSON_BREAKS.to_vec();
        if columns < FIELD_COLUMNS {
            breaks.push(':');
        }
        let mut lines = Vec::new();
        for (arrow, json) in &self.messages {
            let rows = json.wrap_code(&breaks, columns - arrow.width());
            lines.extend(hang_all(rows.into_iter(), arrow, columns));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<Transcript> {
        Transcript::read(&Vec::from_iter(text.lines().map(Line::plain)))
    }

    #[test]
    fn messages_are_broken_again_between_their_fields() {
        let transcript = read("→ {\"id\":1,\n  \"method\":\"tools/list\"}\n← {\"id\":1}").unwrap();
        let rows = |columns| Vec::from_iter(transcript.lines(columns).iter().map(Line::text));
        assert_eq!(rows(52), [r#"→ {"id":1,"method":"tools/list"}"#, r#"← {"id":1}"#]);
        assert_eq!(rows(20), [r#"→ {"id":1,"method":"#, r#"  "tools/list"}"#, r#"← {"id":1}"#]);
    }

    #[test]
    fn other_code_keeps_its_lines() {
        for text in ["", "print(1)", "→ {\n  \"id\": 1\n}", "→ {\"a\":\"two\n  words\"}", "→ ping"]
        {
            assert!(read(text).is_none(), "{text}");
        }
    }
}
