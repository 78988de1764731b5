//! Goes through a screen's parts, and writes those that hold others, the title, and what can be typed in.

use super::markup::is_blank;
use super::writer::Writer;
use crate::app::tui::app::ScreenId;
use crate::app::tui::keys::{Action, ActionHint};
use crate::app::tui::part::{EditedText, Field, NoteKind, Pane, Part, Role, Title};
use crate::view::styled::Line;

const EDITOR_NAME: &str = "Your text";

impl Writer {
    /// The heading of the top screen, and its other parts.
    pub fn screen(&mut self, parts: &[Part<'_>], leave: Option<&ActionHint>) {
        let named = |text| Title { text, ..Title::default() };
        let (title, rest) = match parts {
            [Part::Title(title), rest @ ..] => (title, rest),
            // A search has no title but the label of its field.
            [Part::Field(field), ..] => (&named(field.label.clone()), parts),
            _ => (&named(Line::plain("mcplings")), parts),
        };
        let words: Vec<&str> = title.text.spans().map(|span| span.text.trim()).collect();
        self.contents.title = words.join(" · ");
        self.title(title, "h1", leave);
        let is_aside = |part: &Part<'_>| matches!(part, Part::Aside(_));
        if rest.iter().any(is_aside) {
            self.html.open("div", "columns");
            for run in rest.chunk_by(|a, b| !is_aside(a) && !is_aside(b)) {
                self.group(if is_aside(&run[0]) { "aside" } else { "centre" }, run);
            }
            self.html.close();
        } else {
            self.group("parts", rest);
        }
    }

    /// A screen as a wide page shows it beside the top one.
    pub fn beside(&mut self, id: ScreenId, parts: &[Part<'_>]) {
        self.beside = Some(id);
        self.html
            .open("section", "beside")
            .attribute("tabindex", 0)
            .attribute("aria-label", "The lesson");
        self.parts(parts);
        self.html.close();
    }

    fn group(&mut self, class: &str, parts: &[Part<'_>]) {
        self.html.open("div", class);
        self.parts(parts);
        self.html.close();
    }

    fn parts(&mut self, parts: &[Part<'_>]) {
        for part in parts {
            if !matches!(part, Part::Text(_)) {
                self.enter(&[]);
            }
            self.part(part);
        }
        self.enter(&[]);
    }

    fn part(&mut self, part: &Part<'_>) {
        match part {
            Part::Title(title) => {
                self.title(title, if self.beside.is_some() { "h2" } else { "p" }, None)
            }
            Part::Text(passage) => self.passage(passage),
            Part::Summary(line) => {
                if !is_blank(line) {
                    self.sentence("p", "summary", line, &[]);
                }
            }
            Part::Note(kind, lines) => self.note(*kind, lines),
            Part::Tabs(tabs) => self.tabs(tabs),
            Part::Bookmarks(tabs) => {
                self.contents.has_bookmarks = true;
                self.tabs(tabs);
            }
            Part::List(list) => self.list(list),
            Part::Buttons { buttons, .. } => self.buttons(buttons),
            Part::Link(link) => self.link(link),
            Part::Editor(text) => self.editor(*text),
            Part::Field(field) => self.field(field),
            Part::Paste => {
                self.html.open("textarea", "paste").attribute("data-paste", "");
                self.html
                    .attribute("aria-label", "Paste here")
                    .attribute("placeholder", "Paste here")
                    .close();
            }
            Part::Data(data) => self.data(data),
            Part::Drawing(drawing) => self.drawing(drawing),
            Part::Pane(pane) => self.pane(pane),
            Part::Caption(parts) if !self.contents.hides_caption => {
                self.html.open("div", "caption").attribute("aria-live", "polite");
                if !parts.is_empty() {
                    self.html.element("p", "subject", &self.contents.caption_subject);
                }
                self.parts(parts);
                self.html.close();
            }
            Part::Aside(parts) | Part::Either { roomy: parts, .. } => self.parts(parts),
            Part::Caption(_) | Part::Space => {}
        }
    }

    fn title(&mut self, title: &Title, tag: &'static str, leave: Option<&ActionHint>) {
        self.html.open("div", "title");
        self.html
            .open(tag, "")
            .attribute_if(tag == "h1", "tabindex", -1)
            .spans(&title.text)
            .close();
        self.html.open("div", "standing");
        if !title.marks.is_empty() && self.beside.is_none() {
            self.marks(&title.marks);
        }
        self.html.element("span", "", &title.remark).element("span", "", &title.status);
        if let Some(hint) = leave {
            self.leave_button(hint);
        }
        self.html.close().close();
    }

    fn marks(&mut self, marks: &[(Line, Option<Action>)]) {
        self.html.open("span", "marks");
        for (position, (sign, action)) in marks.iter().enumerate() {
            match action {
                Some(action) => {
                    let name = format!("Go to {} of {}", position + 1, marks.len());
                    self.button("", &[*action]).attribute("aria-label", name)
                }
                None => self.html.open("span", "").attribute("aria-hidden", true),
            };
            self.html.spans(sign).close();
        }
        self.html.close();
    }

    fn pane(&mut self, pane: &Pane<'_>) {
        if pane.role == Role::Article {
            self.contents.place.clone_from(&pane.subject);
        }
        let class = format!("pane {:?}", pane.role).to_lowercase();
        self.html.open("div", &class).attribute("data-subject", &pane.subject);
        if let Some(name) = pane.name.filter(|_| !pane.parts.is_empty()) {
            self.html.scrollable(name);
        }
        if pane.role == Role::Feedback {
            self.html.attribute("aria-live", "polite");
            if !pane.parts.is_empty() {
                self.html.scrollable("Feedback");
            }
        }
        self.parts(&pane.parts);
        self.html.close();
    }

    fn note(&mut self, kind: NoteKind, lines: &[Line]) {
        let (class, sign, name) = match kind {
            NoteKind::Right => ("note right", "✔", "Right"),
            NoteKind::Wrong => ("note wrong", "✘", "Not right"),
            NoteKind::Hint => ("note hint", "?", "Hint"),
            NoteKind::Warning => ("note warning", "!", "Warning"),
            NoteKind::Waiting => ("note waiting", "…", "Waiting"),
        };
        self.html.open("div", class);
        self.sign(sign, name);
        self.html.open("div", "");
        for line in lines {
            self.html.element("p", "", line);
        }
        self.html.close().close();
    }

    /// A small picture, with its name for a screen reader.
    pub fn sign(&mut self, sign: &str, name: &str) {
        self.html
            .open("span", "sign")
            .attribute("role", "img")
            .attribute("aria-label", name)
            .text(sign)
            .close();
    }

    fn editor(&mut self, text: EditedText<'_>) {
        let target = self.target(&[]);
        self.html.open("div", "editor").attribute("data-editor", target);
        let name = if text.language == "python" { "Your code" } else { EDITOR_NAME };
        self.html.attribute("data-language", text.language).attribute("aria-label", name);
        // A browser drops the first line break of a `textarea`.
        self.html
            .attribute("role", "group")
            .open("textarea", "")
            .attribute("aria-label", name)
            .text('\n')
            .text(text.text())
            .close()
            .close();
    }

    fn field(&mut self, field: &Field<'_>) {
        if !field.has_focus && field.action.is_none() {
            return self
                .labelled(&field.label, &Line::plain(field.text.text()).then(&field.suffix));
        }
        if field.action.is_some() {
            self.contents.covered.push(Action::Cycle);
        }
        let target = self.target(field.action.as_slice());
        self.targets[target].is_secret = field.is_secret;
        let label = field.label.text();
        let name = if field.name.is_empty() { label.trim() } else { field.name };
        self.html.open("label", "field");
        if !field.is_search && !is_blank(&field.label) {
            self.html.open("span", "label").text(label.trim()).close();
        }
        self.html
            .void("input", "")
            .attribute("type", if field.is_search { "search" } else { "text" });
        self.html
            .attribute("data-field", target)
            .attribute("aria-label", name)
            .attribute("value", field.text.text());
        self.html
            .attribute("autocomplete", "off")
            .attribute("autocapitalize", "off")
            .attribute("spellcheck", false);
        self.html.element("span", "", &field.suffix).close();
    }
}
