//! A text editor pane.
//!
//! ratatui-textarea does the editing. A front end draws the text, so that JSON has its colours.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use ratatui_textarea::{CursorMove, TextArea};

use super::input::{Input, Key, KeyPress, TextPosition};
use super::part::{EditedText, Field, Part};
use super::screen::Context;
use super::terminal::suspend;
use crate::base::input::{self, MIB};
use crate::base::output;
use crate::base::system::terminal::run_editor;
use crate::view::code;
use crate::view::styled::{Line, Tone};

/// A draft is saved as soon as no key is waiting, since a terminal can be closed at any moment.
pub const PAUSE: Duration = Duration::ZERO;

/// The language of text that is not code. Its lines are broken between words.
pub const PROSE: &str = "text";

pub struct Editor {
    area: TextArea<'static>,
    language: &'static str,
}

impl Editor {
    pub fn new(text: &str, language: &'static str) -> Self {
        let mut area = TextArea::from(text.split('\n'));
        area.set_tab_length(2);
        Self { area, language }
    }

    /// For a short text of one line. Typing goes on at its end.
    pub fn field(text: &str) -> Self {
        let mut field = Self::new(text, PROSE);
        field.area.move_cursor(CursorMove::Bottom);
        field.area.move_cursor(CursorMove::End);
        field
    }

    pub fn edited(&self) -> EditedText<'_> {
        let cursor = self.area.cursor();
        let cursor = TextPosition { line: cursor.0, character: cursor.1 };
        EditedText { lines: self.area.lines(), cursor, language: self.language }
    }

    pub fn part(&self) -> Part<'_> {
        Part::Editor(self.edited())
    }

    /// The text, once it can no longer be changed.
    pub fn as_code(&self) -> Part<'static> {
        Part::code(
            self.area.lines().iter().map(|line| code::highlight(self.language, line)).collect(),
        )
    }

    /// As a field behind this label, which may be empty.
    pub fn as_field(&self, label: &str, has_focus: bool) -> Field<'_> {
        let label = Line::of(label, Tone::Faint);
        Field {
            label,
            name: "",
            text: self.edited(),
            has_focus,
            is_search: false,
            is_secret: false,
            suffix: Line::default(),
            action: None,
        }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// Says whether the text changed.
    pub fn input(&mut self, input: &Input) -> bool {
        match input {
            Input::Paste(text) if self.size() + text.len() <= MIB => {
                self.area.insert_str(input::with_line_feeds(text))
            }
            Input::Key(KeyPress { key: Key::Enter, .. }) => self.insert_indented_line(),
            Input::Key(KeyPress { key: Key::Char('z'), control: true, .. }) => self.area.undo(),
            Input::Key(KeyPress { key: Key::Char('u'), control: true, .. }) => {
                self.area.delete_line_by_head()
            }
            Input::Key(press) => self.area.input(for_text_area(*press)),
            Input::Replace(text) if text.len() <= MIB => {
                self.area.select_all();
                self.area.insert_str(text)
            }
            Input::Cursor(TextPosition { line, character }) => {
                let [line, character] =
                    [line, character].map(|n| u16::try_from(*n).unwrap_or(u16::MAX));
                self.area.move_cursor(CursorMove::Jump(line, character));
                false
            }
            Input::Paste(_) | Input::Replace(_) => false,
        }
    }

    /// In bytes, without the line breaks.
    fn size(&self) -> usize {
        self.area.lines().iter().map(String::len).sum()
    }

    /// Starts a new line, indented like the current one.
    fn insert_indented_line(&mut self) -> bool {
        let cursor = self.area.cursor();
        let line = &self.area.lines()[cursor.0];
        let indent = line.len() - line.trim_start_matches(' ').len();
        self.area.insert_str(format!("\n{}", " ".repeat(indent.min(cursor.1))))
    }

    /// Hands the text to the user's own editor, and takes back what they save.
    pub fn edit_outside(&mut self, context: &mut Context) -> Result<()> {
        let setting = editor_setting()
            .context("set EDITOR to use an editor of your own, as in: export EDITOR=nano")?;
        let file = output::scratch(self.language, &(self.text() + "\n"))?;
        let status = suspend(|| run_editor(&setting, &file))?;
        context.needs_repaint = true;
        let status = status.with_context(|| format!("cannot start {setting}"))?;
        ensure!(status.success(), "{setting} ended with {status}, so the text is as it was");
        let edited = input::with_line_feeds(&input::read_text(&file, MIB)?);
        *self = Self::new(edited.trim_end(), self.language);
        Ok(())
    }
}

/// The command that the user has set as their editor. Windows always has one.
fn editor_setting() -> Option<String> {
    for name in ["VISUAL", "EDITOR"] {
        if let Ok(value) = std::env::var(name)
            && !value.trim().is_empty()
        {
            return Some(value);
        }
    }
    if cfg!(windows) { Some("notepad".to_owned()) } else { None }
}

/// The same key in ratatui-textarea's terms.
fn for_text_area(press: KeyPress) -> ratatui_textarea::Input {
    use ratatui_textarea::Key as AreaKey;
    let key = match press.key {
        Key::Char(c) => AreaKey::Char(c),
        Key::F(number) => AreaKey::F(number),
        Key::Tab | Key::BackTab => AreaKey::Tab,
        Key::Enter => AreaKey::Enter,
        Key::Esc => AreaKey::Esc,
        Key::Backspace => AreaKey::Backspace,
        Key::Delete => AreaKey::Delete,
        Key::Left => AreaKey::Left,
        Key::Right => AreaKey::Right,
        Key::Up => AreaKey::Up,
        Key::Down => AreaKey::Down,
        Key::Home => AreaKey::Home,
        Key::End => AreaKey::End,
        Key::PageUp => AreaKey::PageUp,
        Key::PageDown => AreaKey::PageDown,
        Key::Other => AreaKey::Null,
    };
    // A selection would be invisible here, so Shift does not start one.
    ratatui_textarea::Input { key, ctrl: press.control, alt: press.alt, shift: false }
}
