//! Passages as headings, paragraphs, lists, quotes, code and tables.

use std::mem::discriminant;
use std::ops::Range;

use super::command::has_command;
use super::markup::is_blank;
use super::transcript::Transcript;
use super::writer::Writer;
use crate::view::passage::{CellLinks, Container, ContainerKind, Passage, WebLink};
use crate::view::styled::{Line, Tone};

impl Writer {
    pub fn passage(&mut self, passage: &Passage) {
        match passage {
            Passage::Gap => return,
            Passage::Prose { margin, .. } | Passage::Code { margin, .. } => {
                self.enter(&margin.containers)
            }
            _ => self.enter(&[]),
        }
        match passage {
            Passage::Heading { level, text, links } => {
                let tag = self.heading_tag(*level);
                self.sentence(tag, "", &Line::plain(text.text()), links);
            }
            Passage::Prose { margin, text, .. }
                if margin.containers.is_empty() && !is_blank(&margin.first) =>
            {
                self.labelled(&margin.first, text);
            }
            Passage::Prose { text, links, .. } => self.sentence("p", "", text, links),
            Passage::Code { lines, .. } => {
                if let Some(transcript) = Transcript::read(lines) {
                    self.in_each_width(|columns| transcript.lines(columns));
                } else {
                    self.html.open("pre", "").lines(lines).close();
                }
                if lines.iter().any(has_command) {
                    self.remark_on_commands();
                }
            }
            Passage::Figure { lines, description } => {
                self.html
                    .open("figure", "text-figure")
                    .open("div", "scroller")
                    .scrollable("Picture");
                self.html
                    .open("pre", "")
                    .attribute("role", "img")
                    .attribute("aria-label", description);
                self.html.lines(lines).close().close();
                self.description(std::slice::from_ref(description));
                self.html.close();
            }
            Passage::Table { rows, links } => self.table(rows, links),
            Passage::Button { label, .. } => {
                self.html.open("p", "").text(label).close();
            }
            Passage::Rule(caption) if is_blank(caption) => {
                self.html.void("hr", "");
            }
            Passage::Rule(caption) => {
                let tag = self.heading_tag(2);
                self.html.element(tag, "rule", caption);
            }
            Passage::Gap => {}
        }
    }

    pub fn labelled(&mut self, label: &Line, text: &Line) {
        self.html.open("p", "labelled").open("span", "label").spans(label).close();
        self.html.element("span", "", text).close();
    }

    /// What a picture shows, folded away below it.
    pub fn description(&mut self, sentences: &[String]) {
        self.html.open("details", "description").open("summary", "").text("In words").close();
        for sentence in sentences {
            self.html.element("p", "", &Line::plain(sentence));
        }
        self.html.close();
    }

    /// Ends and starts quotes and list items, so that what comes next is in those that are `wanted`.
    pub fn enter(&mut self, wanted: &[Container]) {
        let shared = self.containers.iter().zip(wanted).take_while(|(open, it)| open == it).count();
        // The next item of a list stays in that list.
        let list_goes_on = match (self.containers.get(shared), wanted.get(shared)) {
            (Some(open), Some(next)) => {
                next.kind != ContainerKind::Quote
                    && discriminant(&open.kind) == discriminant(&next.kind)
            }
            _ => false,
        };
        while self.containers.len() > shared {
            let is_item = self.containers.pop().is_some_and(|it| it.kind != ContainerKind::Quote);
            self.html.close();
            if is_item && !(list_goes_on && self.containers.len() == shared) {
                self.html.close();
            }
        }
        for (depth, container) in wanted.iter().enumerate().skip(shared) {
            match container.kind {
                _ if list_goes_on && depth == shared => self.html.open("li", ""),
                ContainerKind::Quote => self.html.open("blockquote", ""),
                ContainerKind::Bulleted => self.html.open("ul", "").open("li", ""),
                ContainerKind::Numbered(number) => {
                    self.html.open("ol", "").attribute("start", number).open("li", "")
                }
            };
            self.containers.push(*container);
        }
    }

    /// An element of prose, with its links and the keys that it names.
    pub fn sentence(&mut self, tag: &'static str, class: &str, text: &Line, links: &[WebLink]) {
        self.html.open(tag, class);
        let mut written = 0;
        for link in links {
            self.excerpt(text, written..link.words.start);
            self.html.open("a", "").attribute("href", &link.address);
            self.html.attribute("target", "_blank").attribute("rel", "noopener noreferrer");
            self.excerpt(
                text,
                if link.words.is_empty() { link.words.start..link.end } else { link.words.clone() },
            );
            self.html.close();
            written = link.end;
        }
        self.excerpt(text, written..usize::MAX);
        self.html.close();
    }

    /// Writes these bytes of the line.
    fn excerpt(&mut self, line: &Line, bytes: Range<usize>) {
        let mut start = 0;
        let mut follows_press = false;
        for span in line.spans() {
            let inside = |byte: usize| byte.saturating_sub(start).min(span.text.len());
            if let Some(text) =
                span.text.get(inside(bytes.start)..inside(bytes.end)).filter(|it| !it.is_empty())
            {
                if follows_press && span.tone == Tone::Code && text.len() == 1 {
                    self.key_to_press(text);
                } else {
                    self.html.prose_span(text, span.tone);
                }
            }
            follows_press = span.text.ends_with("Press ") || span.text.ends_with("press ");
            start += span.text.len();
        }
    }

    fn table(&mut self, rows: &[Vec<Line>], links: &CellLinks) {
        let links_at = |cell| links.get(&cell).map_or(&[][..], Vec::as_slice);
        let Some((head, rows)) = rows.split_first() else { return };
        self.html
            .open("div", "scroller")
            .scrollable("Table")
            .open("table", "")
            .open("thead", "")
            .open("tr", "");
        for (column, name) in head.iter().enumerate() {
            self.sentence(
                if is_blank(name) { "td" } else { "th" },
                "",
                name,
                links_at((0, column)),
            );
        }
        self.html.close().close().open("tbody", "");
        for (row, cells) in (1..).zip(rows) {
            self.html.open("tr", "");
            for (column, cell) in cells.iter().enumerate() {
                self.sentence("td", "", cell, links_at((row, column)));
            }
            self.html.close();
        }
        self.html.close().close().close();
    }
}
