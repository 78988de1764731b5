//! The editor of Python in a web page, which the workshop and a task's tests share.
//!
//! Each edit is saved at once. The code is run only after a pause in typing or at the user's word,
//! and never because a screen has been opened.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::input::{Input, TextPosition};
use super::keys::{Action, ActionList};
use super::part::{EditedText, NoteKind, Part, Role};
use super::screen::{Context, PythonState};
use crate::course::failure::{Evidence, FailureReport};
use crate::course::workshop::{PageProject, WorkshopProject};
use crate::view::styled::{Line, Tone};

const PAUSE: Duration = Duration::from_millis(600);
/// The page wakes the top screen for each result. This is for results that came while another was on top.
const POLL_CHECK_EVERY: Duration = Duration::from_millis(500);
/// A browser has little room for what a page keeps.
const MAX_CHARS: usize = 200_000;
/// A message is cut after about four lines. The viewer has all of it.
const MESSAGE_COLUMNS: usize = 320;

pub struct CodeEditor {
    project: PageProject,
    lines: Vec<String>,
    /// The time of the last edit, until a check of it begins.
    edited_at: Option<Instant>,
}

impl CodeEditor {
    pub fn new(project: PageProject, context: &Context) -> Self {
        let mut editor = Self { project, lines: Vec::new(), edited_at: None };
        editor.refresh(context);
        editor
    }

    pub fn project(&self) -> &WorkshopProject {
        &self.project.project
    }

    fn text(&self) -> String {
        self.lines.join("\n")
    }

    /// Takes what another tab or an import has saved. Returns whether the code has changed.
    pub fn refresh(&mut self, context: &Context) -> bool {
        let saved = self.project.code(context.store.get());
        if saved == self.text() {
            return false;
        }
        self.lines = lines_of(&saved);
        self.edited_at = None;
        true
    }

    /// Returns whether the code has changed.
    pub fn input(&mut self, input: &Input, context: &mut Context) -> Result<bool> {
        let Input::Replace(text) = input else { return Ok(false) };
        ensure!(text.chars().count() <= MAX_CHARS, "This editor holds 200,000 characters at most.");
        self.save(text, context);
        self.edited_at = Some(Instant::now());
        Ok(true)
    }

    fn save(&mut self, text: &str, context: &mut Context) {
        self.lines = lines_of(text);
        context.store.change(|progress| self.project.keep(text, progress));
    }

    fn is_edited(&self) -> bool {
        self.edited_at.is_some()
    }

    pub fn has_paused(&self) -> bool {
        self.edited_at.is_some_and(|at| at.elapsed() >= PAUSE)
    }

    pub fn wake_in(&self, is_checking: bool) -> Option<Duration> {
        match self.edited_at {
            Some(at) => Some(PAUSE.saturating_sub(at.elapsed()) + Duration::from_millis(1)),
            None => is_checking.then_some(POLL_CHECK_EVERY),
        }
    }

    pub fn prepare_check(&mut self) -> Result<()> {
        self.edited_at = None;
        self.project.write(&self.text())
    }

    pub fn add_actions(&self, actions: ActionList) -> ActionList {
        // No click can lose code, since the starter is offered only in place of nothing.
        let is_empty = self.lines.iter().all(|line| line.trim().is_empty());
        actions.when(is_empty, Action::Original, "starter", "Put the first code back").add(
            Action::Download,
            "download",
            "Download the project, to go on with the installed program",
        )
    }

    pub fn act(&mut self, action: Action, context: &mut Context) -> Result<()> {
        if action == Action::Original {
            self.save(&self.project.starter(context.store.get()), context);
        } else {
            let archive = self.project.download(context.store.get(), &context.folder)?;
            let text =
                format!("Downloaded {archive}. Unpack it, and open it with the installed program.");
            context.notice = Some(Line::of(text, Tone::Good));
        }
        Ok(())
    }

    /// What stands in place of a verdict until there is one.
    pub fn waiting_note(&self, is_checking: bool, context: &Context) -> Part<'static> {
        let (kind, text) = match (context.python, is_checking || self.is_edited()) {
            (PythonState::Ready, true) => (NoteKind::Waiting, "Checking…"),
            (PythonState::Ready, false) => {
                (NoteKind::Hint, "Your code is checked whenever you pause in typing.")
            }
            (PythonState::Loading, false) => {
                (NoteKind::Waiting, "Python is loading. You can begin to type.")
            }
            (_, true) => (NoteKind::Waiting, "Python is loading. Then your code is checked."),
            (PythonState::Failed, false) => (
                NoteKind::Warning,
                "Python could not be loaded. Your code is kept, and the next check tries again.",
            ),
        };
        Part::note(kind, text)
    }

    /// The editor, the verdict and its details. A screen reader says only the verdict.
    pub fn parts<'a>(&'a self, verdict: Part<'a>, details: Vec<Part<'a>>) -> [Part<'a>; 4] {
        let name = Line::of(self.project.file_name(), Tone::Strong);
        let keys = Line::of("Tab indents. To leave, press Esc and then Tab.", Tone::Faint);
        let subject = if self.is_edited() { "earlier verdict" } else { "verdict" };
        let cursor = TextPosition { line: 0, character: 0 };
        [
            Part::title(name, keys),
            Part::Editor(EditedText { lines: &self.lines, cursor, language: "python" }),
            Part::pane(Role::Feedback, subject, vec![verdict]),
            Part::Aside(vec![Part::pane(Role::Background, "details", details).named("Details")]),
        ]
    }
}

fn lines_of(text: &str) -> Vec<String> {
    text.split('\n').map(str::to_owned).collect()
}

/// The evidence of a failure, as pairs of a label and its piece.
pub fn evidence(failure: &FailureReport) -> Part<'static> {
    let mut parts = Vec::new();
    for (name, piece) in failure.pieces() {
        parts.push(Part::line(Line::of(name, Tone::Faint)));
        let lines = piece.lines().into_iter();
        if let Evidence::Advice(_) = piece {
            parts.extend(lines.map(Part::line));
        } else {
            parts.push(Part::code(lines.map(|line| line.clip(MESSAGE_COLUMNS)).collect()));
        }
    }
    Part::pane(Role::Optional, "evidence", parts)
}
