//! The parts of a server's question: who asks, what for, the entries, and the buttons.

use serde_json::Value;

use super::{QuestionButton, QuestionScreen, page_of};
use crate::app::tui::keys::Action;
use crate::app::tui::part::{Button, GAP, NoteKind, Part, Role};
use crate::app::tui::playground::title;
use crate::app::tui::screen::Context;
use crate::mcp::protocol::questions::QuestionKind;
use crate::mcp::protocol::{as_text, items, readable};
use crate::view::passage::{Container, ContainerKind, Margin, Passage};
use crate::view::styled::{Line, Tone};

/// A server's text beyond this is cut, so that drawing stays quick.
const MAX_TEXT_BYTES: usize = 8000;
const MAX_MESSAGES: usize = 50;
/// The columns for the label before a text.
const LABEL: usize = 11;

impl QuestionScreen {
    pub(super) fn all_parts(&self, context: &Context) -> Vec<Part<'_>> {
        let (wish, feature) = match self.kind {
            QuestionKind::Form => ("asks you to fill in a form", "elicitation"),
            QuestionKind::Url => ("asks you to open a page", "elicitation"),
            QuestionKind::Sampling => ("asks for a text from the model", "sampling"),
            QuestionKind::Roots => ("asks which folders to work in", "roots"),
        };
        let caption = Line::of(&self.server, Tone::Code)
            .clip(30)
            .with(format!(" {wish}"), Tone::Strong)
            .with(format!(" · {feature}"), Tone::Faint);
        let mut parts =
            vec![Part::title(title("A server asks"), Line::default()), GAP, Part::rule(caption)];
        let mut body = self.introduction();
        if context.is_plain {
            parts.extend(body);
            parts.extend(self.focused_parts());
            return parts;
        }
        for (n, entry) in self.entries.iter().enumerate() {
            body.push(GAP);
            body.extend(entry.parts(n, n == self.focus));
        }
        let mut pane = Part::pane(Role::Main, "question", body);
        if !self.has_begun {
            pane = pane.held_at_top();
        }
        parts.extend([pane, self.button_row()]);
        parts
    }

    /// Plain text asks for one entry at a time. Then it says what was entered, and offers the buttons.
    fn focused_parts(&self) -> Vec<Part<'_>> {
        if let Some(entry) = self.entries.get(self.focus) {
            let place = format!("Field {} of {}.", self.focus + 1, self.entries.len());
            let mut parts = vec![Part::line(Line::plain(place))];
            parts.extend(entry.parts(self.focus, true));
            return parts;
        }
        let mut parts = Vec::new();
        for entry in &self.entries {
            let text = entry.name_and_value().map_or(entry.text(), |(_, value)| as_text(&value));
            let text = if text.is_empty() { "empty".to_owned() } else { self.masker.prose(&text) };
            parts.push(Part::line(Line::plain(format!("{}: {text}", entry.title))));
        }
        parts.push(self.button_row());
        parts
    }

    fn introduction(&self) -> Vec<Part<'static>> {
        let (mut parts, note) = match self.kind {
            QuestionKind::Form => (
                self.message(),
                "This goes to the server. Never put a password or a key in a form.",
            ),
            // The address comes first, so that no long message can push it out of sight.
            QuestionKind::Url => {
                let note = if self.is_teaching {
                    "This address is made up, so nothing is opened. A real host opens it once you agree."
                } else {
                    "Nothing is opened unless you choose to. The playground never sees what you enter there."
                };
                (self.address().into_iter().chain([GAP]).chain(self.message()).collect(), note)
            }
            QuestionKind::Sampling => {
                (self.prompt(), "A real host would show you this, and then run its model on it.")
            }
            QuestionKind::Roots => (
                Vec::new(),
                "Roots tell a server where to work, but do not keep it there. Some servers let \
                 their tools use everything in these folders.",
            ),
        };
        parts.extend(Part::prose(note, Tone::Faint));
        parts
    }

    /// The whole address, not masked, since the user must see exactly what would be opened.
    fn address(&self) -> Vec<Part<'static>> {
        let warning = |text: &str| Part::Note(NoteKind::Warning, vec![Line::of(text, Tone::Warn)]);
        let Some(page) = page_of(&self.params) else {
            let mut parts = vec![warning("This is not a web address, so it cannot be opened.")];
            parts.extend(self.quoted(&label("address"), &self.params["url"]));
            return parts;
        };
        let mut parts = vec![Part::labelled(label("host"), Line::of(&page.host, Tone::Heading))];
        parts.extend(page.warnings.iter().map(|text| warning(text)));
        parts.push(Part::labelled(label("address"), Line::of(page.url.as_str(), Tone::Code)));
        parts
    }

    /// What the server wants the model to read.
    fn prompt(&self) -> Vec<Part<'static>> {
        let mut parts = self.quoted(&label("system"), &self.params["systemPrompt"]);
        let messages = items(&self.params["messages"]);
        for message in messages.iter().take(MAX_MESSAGES) {
            let role = if message["role"] == "assistant" { "assistant" } else { "user" };
            // A message has one block, or a list of them.
            let blocks = match &message["content"] {
                Value::Array(blocks) => blocks.clone(),
                block => vec![block.clone()],
            };
            let text = readable(&serde_json::json!({ "content": blocks }));
            parts.extend(self.quoted(&label(role), &text.into()));
        }
        if messages.len() > MAX_MESSAGES {
            parts.extend(Part::prose("… and more messages", Tone::Faint));
        }
        if let Some(limit) = self.params["maxTokens"].as_u64() {
            parts.push(Part::labelled(label("limit"), Line::plain(format!("{limit} tokens"))));
        }
        parts.push(GAP);
        parts
    }

    /// What the server says to the user, as a quote.
    fn message(&self) -> Vec<Part<'static>> {
        let containers = vec![Container { kind: ContainerKind::Quote, id: 0 }];
        let margin = Margin { containers, ..Margin::hanging(Line::of("▌ ", Tone::Faint)) };
        let quote = |line| Part::Text(Passage::behind(margin.clone(), Line::plain(line)));
        self.masked(&self.params["message"]).lines().map(quote).collect()
    }

    /// A text of the server's, masked and cut.
    fn masked(&self, text: &Value) -> String {
        let text = text.as_str().unwrap_or_default();
        let mut shown = self.masker.prose(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
        if text.len() > MAX_TEXT_BYTES {
            shown.push('…');
        }
        shown
    }

    /// A text of the server's, behind `lead`.
    fn quoted(&self, lead: &Line, text: &Value) -> Vec<Part<'static>> {
        let mut parts = Vec::new();
        for (n, line) in self.masked(text).lines().enumerate() {
            let lead = if n == 0 { lead.clone() } else { Line::blank(lead.width()) };
            parts.push(Part::labelled(lead, Line::plain(line)));
        }
        parts
    }

    fn button_row(&self) -> Part<'static> {
        let mut buttons = Vec::new();
        for (n, button) in self.buttons.iter().enumerate() {
            let name = match button {
                QuestionButton::Send => "Send",
                QuestionButton::OpenPage => "Open it",
                QuestionButton::Agree if self.is_teaching => "Agree",
                QuestionButton::Agree => "I will open it myself",
                QuestionButton::Decline if self.kind == QuestionKind::Roots => "Share none",
                QuestionButton::Decline => "Decline",
                QuestionButton::Cancel => "Cancel",
            };
            let (label, is_selected) = (name.to_owned(), n == self.button);
            buttons.push(Button {
                mark: Default::default(),
                label,
                is_selected,
                action: Action::Button(n),
            });
        }
        Part::Buttons { buttons, has_focus: self.focus == self.entries.len() }
    }
}

fn label(text: &str) -> Line {
    Line::of(text, Tone::Faint).pad(LABEL)
}
