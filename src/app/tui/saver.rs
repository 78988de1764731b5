//! Saving something in the working folder: a choice of formats, and a file name.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::editor::Editor;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::{Field, GAP, Item, List, ListKind, NoteKind, Part};
use super::screen::Context;
use crate::base::output::{FileAccess, FileKind, OutputFile};
use crate::base::system::IS_WEB_PAGE;
use crate::view::format::Format;
use crate::view::styled::{Line, Tone};

/// One row of the menu of formats.
#[derive(Clone, Copy)]
pub struct FormatOption {
    pub format: Format,
    /// What the format is good for.
    pub about: &'static str,
}

pub struct Saver {
    options: Vec<FormatOption>,
    selected: usize,
    name: Editor,
    /// The file exists, and the user has been told.
    warned: bool,
}

impl Saver {
    /// The file name starts as the first words of `title`.
    pub fn new(title: &str, options: &[FormatOption]) -> Self {
        let title = title.to_lowercase();
        let words: Vec<&str> = title
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(6)
            .collect();
        let stem = if words.is_empty() { "flow".to_owned() } else { words.join("-") };
        Self { options: options.to_vec(), selected: 0, name: Editor::field(&stem), warned: false }
    }

    pub fn format(&self) -> Format {
        self.options[self.selected].format
    }

    pub fn typed_name(&self) -> String {
        self.name.text()
    }

    /// The file that would be written.
    pub fn path(&self, context: &Context) -> PathBuf {
        context.folder.join(format!("{}.{}", self.stem(), self.format().extension()))
    }

    pub fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let mut items = Vec::new();
        for option in &self.options {
            let extension = Line::of(format!(".{:<7}", option.format.extension()), Tone::Code);
            let text = Line::prose(option.about, Tone::Plain);
            items.push(Item { lead: extension, text, ..Item::default() });
        }
        let mut suffix = Line::default();
        if self.stem() == self.name.text().trim() {
            suffix.push(format!(".{}", self.format().extension()), Tone::Code);
        }
        let mut parts = vec![
            Part::List(List::new(ListKind::Selection, items, self.selected)),
            GAP,
            Part::Field(Field { suffix, ..self.name.as_field("  File    ", true) }),
        ];
        if !IS_WEB_PAGE {
            let folder = format!("  Folder  {}", context.folder.display());
            parts.push(Part::Summary(Line::of(folder, Tone::Faint)));
        }
        parts.push(GAP);
        if self.warned {
            let warning = "That file exists. Enter replaces it; or change the name.";
            parts.push(Part::Note(NoteKind::Warning, vec![Line::of(warning, Tone::Warn)]));
        }
        parts
    }

    pub fn add_actions(&self, actions: ActionList) -> ActionList {
        actions.add(Action::Choose, if self.warned { "replace" } else { "save" }, "Write the file")
    }

    pub fn select(&mut self, format: usize) {
        self.selected = format;
        self.name = Editor::field(&self.stem());
        self.warned = false;
    }

    /// An extension that is typed picks its format.
    pub fn input(&mut self, input: &Input) {
        let changed = self.name.input(input);
        if changed {
            self.warned = false;
        }
        let name = self.name.text().to_lowercase();
        if let Some((_, extension)) = name.rsplit_once('.')
            && let Some(row) = self.row_of(extension)
        {
            self.selected = row;
        }
    }

    /// The menu's row for the format with this extension.
    fn row_of(&self, extension: &str) -> Option<usize> {
        self.options
            .iter()
            .position(|option| option.format.extension().eq_ignore_ascii_case(extension))
    }

    /// The name as typed, less its extension if that is one in the menu.
    fn stem(&self) -> String {
        let name = self.name.text();
        match name.trim().rsplit_once('.') {
            Some((stem, extension)) if self.row_of(extension).is_some() => stem.to_owned(),
            _ => name.trim().to_owned(),
        }
    }

    /// Writes the file and returns its path. If the file exists, the first call only warns, and
    /// returns `None`. What a screen saves may hold real traffic, so only its owner can read it.
    pub fn save_with(
        &mut self,
        context: &Context,
        write: impl FnOnce(Format, &mut dyn Write) -> io::Result<()>,
    ) -> Result<Option<PathBuf>> {
        ensure!(!self.stem().is_empty(), "the file needs a name");
        let path = self.path(context);
        if path.exists() && !self.warned {
            self.warned = true;
            return Ok(None);
        }
        let forced = std::mem::take(&mut self.warned);
        let file = OutputFile {
            readers: FileAccess::Owner,
            forced,
            ..OutputFile::new(&path, FileKind::Work)
        };
        file.write_with(|out| write(self.format(), out))?;
        Ok(Some(path))
    }
}

/// What was done with a file, and where the user finds it. A web page offers it as a download.
pub fn where_saved(path: &Path) -> (&'static str, String) {
    if IS_WEB_PAGE {
        ("Downloaded", path.file_name().unwrap_or_default().display().to_string())
    } else {
        ("Saved", path.display().to_string())
    }
}
