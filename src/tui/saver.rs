//! Saving something in the working folder: a choice of formats, and a file name.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use crossterm::event::Event;

use super::editor::Editor;
use super::keys::{Action, Offers};
use super::menu::{Menu, Row};
use super::screen::Context;
use crate::render::ink::{Line, Tone};

/// A file name's extension, and what that format is good for.
pub type Format = (&'static str, &'static str);

pub struct Saver {
    formats: &'static [Format],
    menu: Menu,
    name: Editor,
    /// The file exists, and the user has been told.
    warned: bool,
}

impl Saver {
    pub fn new(stem: &str, formats: &'static [Format]) -> Self {
        let stem = stem.to_lowercase();
        let words: Vec<&str> =
            stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
        let name = Editor::field(&format!(
            "{}.{}",
            if words.is_empty() { "flow".to_owned() } else { words.join("-") },
            formats[0].0
        ));
        Self { formats, menu: Menu::over(formats.len(), 0), name, warned: false }
    }

    pub fn view(&mut self, columns: usize, context: &Context) -> Vec<Line> {
        let row = |(extension, about): &Format| {
            Row::Item(vec![Line::of(format!(".{extension:<7}"), Tone::Code).with(about, Tone::Plain)])
        };
        let mut lines = self.menu.view(self.formats.iter().map(row).collect(), self.formats.len());
        lines.extend([
            Line::default(),
            Line::of("  File    ", Tone::Faint).then(&self.name.line(columns - 10, true)),
            Line::of(format!("  Folder  {}", context.folder.display()), Tone::Faint),
            Line::default(),
        ]);
        lines.extend(
            self.warned
                .then(|| Line::of("! That file exists. Enter replaces it; or change the name.", Tone::Warn)),
        );
        lines
    }

    pub fn offer(&self, offers: Offers) -> Offers {
        let (above, below) = (self.menu.selected > 0, self.menu.selected + 1 < self.formats.len());
        offers
            .add(Action::Choose, if self.warned { "replace" } else { "save" }, "Write the file")
            .when(above, Action::Up, "format", "The format above")
            .when(below, Action::Down, "format", "The format below")
    }

    /// The format and the name's extension follow each other.
    pub fn act(&mut self, action: Action) {
        self.menu.act(action);
        let name = Path::new(&self.name.text()).with_extension(self.formats[self.menu.selected].0);
        (self.name, self.warned) = (Editor::field(&name.to_string_lossy()), false);
    }

    pub fn input(&mut self, event: &Event) {
        self.warned &= !self.name.input(event);
        let name = self.name.text().to_lowercase();
        let named = self.formats.iter().position(|(extension, _)| name.ends_with(&format!(".{extension}")));
        self.menu.selected = named.unwrap_or(self.menu.selected);
    }

    /// `content` is given the format's extension. There is no path if the user must agree first.
    pub fn save(
        &mut self,
        context: &Context,
        content: impl FnOnce(&str) -> String,
    ) -> Result<Option<PathBuf>> {
        let name = self.name.text();
        ensure!(!name.trim().is_empty(), "the file needs a name");
        let path = context.folder.join(name.trim());
        if path.exists() && !std::mem::replace(&mut self.warned, true) {
            return Ok(None);
        }
        self.warned = false;
        std::fs::write(&path, content(self.formats[self.menu.selected].0))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Some(path))
    }
}
