//! The parts of the screen of tests: the list or the task above, and the verdict below.

use super::{RunState, SuitePane, SuiteScreen};
use crate::app::tui::part::{GAP, Item, List, ListKind, Mark, NoteKind, Part, Role};
use crate::course::failure::{Evidence, FailureReport, label};
use crate::course::suite::{TestStatus, view};
use crate::view::passage::{Margin, Passage};
use crate::view::styled::{Line, Tone};

/// Below a list of this many tests there is room for most of a failure.
const SHORT_LIST: usize = 8;
/// A failure in brief has about three lines.
const BRIEF_COLUMNS: usize = 220;
/// A message is cut after about four lines. The viewer has all of it.
const MESSAGE_COLUMNS: usize = 260;

impl SuiteScreen {
    pub(super) fn all_parts(&self, is_plain: bool) -> Vec<Part<'_>> {
        let kind = if self.task.is_some() { "Task  " } else { "Tests  " };
        let title = Line::of(kind, Tone::Faint).with(&self.title, Tone::Strong);
        let command = Line::of("$ ", Tone::Faint).with(&self.command, Tone::Code);
        let when = if self.watch.is_some() { "runs at each save" } else { "" };
        let mut parts = vec![
            Part::title(title, self.progress()),
            Part::title(command, Line::of(when, Tone::Faint)),
        ];
        parts.extend(self.destination.clone().map(Part::line));
        parts.push(Part::Space);
        let selected = self.selected_result();
        let failure = selected.and_then(|test| test.failure.as_ref());
        match (self.pane, &self.state, failure) {
            (SuitePane::Task, ..) => {
                let text = Part::markdown(self.task.as_deref().unwrap_or_default());
                parts.extend([Part::pane(Role::Main, "task", text), self.status()]);
            }
            (_, RunState::Blocked(why), _) => {
                let lines = vec![Part::code(why.lines().map(Line::plain).collect())];
                parts.extend([Part::pane(Role::Main, why, lines), self.status()]);
            }
            (SuitePane::Failure, _, Some(failure)) => {
                let name = Line::of(&self.names[self.selected], Tone::Heading);
                let mut body = vec![Part::line(name), GAP];
                body.extend(failure_parts(failure, is_plain));
                parts.push(Part::pane(Role::Main, self.selected, body));
            }
            (_, _, Some(failure)) => {
                let mut both = vec![self.list(), GAP, Part::rule(Line::default())];
                both.extend(failure_parts(failure, is_plain));
                let both = Part::pane(Role::Main, "tests", both);
                let list = Part::pane(Role::Main, "tests", vec![self.list()]);
                let brief = Line::prose(&failure.problem, Tone::Plain).clip(BRIEF_COLUMNS);
                let tight = vec![list, Part::Note(NoteKind::Wrong, vec![brief])];
                // A long list would push the failure out of sight, so only its start is shown then.
                let is_long = self.names.len() > SHORT_LIST;
                parts.push(if is_long { Part::Either { roomy: vec![both], tight } } else { both });
            }
            (_, _, None) => {
                let mut body = vec![self.list()];
                body.extend(self.remarks());
                parts.extend([Part::pane(Role::Main, "tests", body), self.status()]);
            }
        }
        parts
    }

    pub(super) fn list(&self) -> Part<'_> {
        let mut items = Vec::new();
        for (position, name) in self.names.iter().enumerate() {
            let item = Item::named(name).marked(Mark::NotBegun);
            items.push(match self.result.tests.get(position) {
                Some(test) => {
                    let mark = match test.status {
                        TestStatus::Passed => Mark::Right,
                        TestStatus::Failed => Mark::Wrong,
                        TestStatus::Skipped => Mark::NotBegun,
                    };
                    item.marked(mark).with_remark(view::score(test))
                }
                None => item,
            });
        }
        Part::List(List::new(ListKind::Browser, items, self.selected))
    }

    pub(super) fn remarks(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        for test in &self.result.tests {
            if let Some(remark) = test.remark() {
                let name = Line::of(format!("{}: ", test.name), Tone::Strong);
                let text = name.then(&Line::prose(remark, Tone::Plain));
                parts.extend([GAP, Part::labelled(Line::of("! ", Tone::Warn), text)]);
            }
        }
        parts
    }

    /// How far the run is, or its sum once it has ended.
    fn progress(&self) -> Line {
        match self.state {
            RunState::Running(_) => {
                let text = format!("{} of {} done", self.result.tests.len(), self.names.len());
                Line::of(text, Tone::Faint)
            }
            RunState::Finished => view::summary(&self.result),
            RunState::NotStarted | RunState::Blocked(_) => Line::default(),
        }
    }

    fn status(&self) -> Part<'_> {
        let (kind, text) = match self.state {
            RunState::NotStarted => {
                (NoteKind::Waiting, "Enter starts the command above, and runs the tests on it.")
            }
            RunState::Running(_) => (NoteKind::Waiting, "Running…"),
            RunState::Blocked(_) => (NoteKind::Wrong, "The tests cannot run until this is fixed."),
            RunState::Finished if self.result.passed() => (NoteKind::Right, "No test fails."),
            RunState::Finished => {
                (NoteKind::Wrong, "Not every test passes. Choose one that fails, to see why.")
            }
        };
        Part::note(kind, text)
    }
}

fn failure_parts(failure: &FailureReport, is_plain: bool) -> Vec<Part<'_>> {
    let problem = Line::prose(&failure.problem, Tone::Strong);
    let mut parts = vec![Part::labelled(Line::of("✘ ", Tone::Bad), problem), GAP];
    for (name, piece) in failure.pieces() {
        for (n, mut line) in piece.lines().into_iter().enumerate() {
            let name = if n == 0 { name } else { "" };
            if let Evidence::Message(_) = piece {
                line = line.clip(MESSAGE_COLUMNS);
            }
            // Plain text leaves out the margin of code, and with it the name.
            if is_plain || matches!(piece, Evidence::Advice(_)) {
                parts.push(Part::labelled(label(name), line));
            } else {
                // Code has an indent of its own, so its margin is that much narrower.
                let margin = Margin::hanging(label(name).trim_end().pad(label("").width() - 2));
                parts.push(Part::Text(Passage::Code { margin, lines: vec![line] }));
            }
        }
    }
    parts
}
