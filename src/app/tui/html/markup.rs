//! Builds HTML. Tags and the names of attributes are constants, and all other text is escaped.

use std::fmt::Display;

use askama::filters::{Html, escape};

use super::command::Command;
use crate::view::styled::{Line, Tone};

#[derive(Default)]
pub struct Markup {
    html: String,
    open_tags: Vec<&'static str>,
}

impl Markup {
    /// Starts an element, which [`Self::close`] ends. `class` may be empty.
    pub fn open(&mut self, tag: &'static str, class: &str) -> &mut Self {
        self.open_tags.push(tag);
        self.void(tag, class)
    }

    /// An element that has no end tag, such as `input`.
    pub fn void(&mut self, tag: &'static str, class: &str) -> &mut Self {
        self.html.extend(["<", tag, ">"]);
        self.attribute_if(!class.is_empty(), "class", class)
    }

    /// Adds an attribute to the element that has just been started.
    pub fn attribute(&mut self, name: &'static str, value: impl Display) -> &mut Self {
        self.html.pop();
        self.html.extend([" ", name, "=\""]);
        self.text(value).html.push_str("\">");
        self
    }

    pub fn attribute_if(
        &mut self,
        is_wanted: bool,
        name: &'static str,
        value: impl Display,
    ) -> &mut Self {
        if is_wanted { self.attribute(name, value) } else { self }
    }

    /// Lets the keyboard reach the element that has just been started, to scroll it.
    pub fn scrollable(&mut self, name: &str) -> &mut Self {
        self.attribute("tabindex", 0).attribute("role", "group").attribute("aria-label", name)
    }

    pub fn close(&mut self) -> &mut Self {
        if let Some(tag) = self.open_tags.pop() {
            self.html.extend(["</", tag, ">"]);
        }
        self
    }

    pub fn text(&mut self, text: impl Display) -> &mut Self {
        let Ok(escaped) = escape(text, Html);
        self.html += &escaped.to_string();
        self
    }

    /// Text in which [`Tone::Code`] marks code.
    pub fn prose(&mut self, line: &Line) -> &mut Self {
        for span in line.spans() {
            self.prose_span(span.text, span.tone);
        }
        self
    }

    pub fn prose_span(&mut self, text: &str, tone: Tone) -> &mut Self {
        match tone {
            Tone::Code => {
                // The spaces that fill a column stay outside of the code's background.
                let (code, padding) = text.split_at(text.trim_end().len());
                self.code(code).text(padding)
            }
            Tone::Strong => self.open("strong", "").text(text).close(),
            Tone::Emphasis => self.open("em", "").text(text).close(),
            _ => self.span(text, tone),
        }
    }

    /// A command of mcplings leads to the screen that does the same, or says that there is none.
    fn code(&mut self, code: &str) -> &mut Self {
        let is_in_control = self.open_tags.iter().any(|tag| ["a", "button", "label"].contains(tag));
        match Command::of(code) {
            Some(Command::InPage(address)) if !is_in_control => {
                self.open("a", "").attribute("href", format!("#{address}"));
                self.open("code", "").text(code).close().close()
            }
            Some(_) => {
                self.open("code", "").text(code).close();
                self.open("span", "faint").text(" (needs the installed program)").close()
            }
            None => self.open("code", "").text(code).close(),
        }
    }

    /// Text whose tones are only colours, as in a line of JSON.
    pub fn spans(&mut self, line: &Line) -> &mut Self {
        for span in line.spans() {
            self.span(span.text, span.tone);
        }
        self
    }

    fn span(&mut self, text: &str, tone: Tone) -> &mut Self {
        if tone == Tone::Plain {
            self.text(text)
        } else {
            self.open("span", &tone.name()).text(text).close()
        }
    }

    /// A whole element of prose. It is left out if it would be blank.
    pub fn element(&mut self, tag: &'static str, class: &str, line: &Line) -> &mut Self {
        if is_blank(line) { self } else { self.open(tag, class).prose(line).close() }
    }

    /// The lines of a `pre`.
    pub fn lines(&mut self, lines: &[Line]) -> &mut Self {
        for line in lines {
            self.spans(&line.trim_end()).text('\n');
        }
        self
    }

    pub fn append(&mut self, other: &Self) {
        self.html += &other.html;
    }

    pub fn finish(self) -> String {
        self.html
    }
}

pub fn is_blank(line: &Line) -> bool {
    line.spans().all(|span| span.text.trim().is_empty())
}
