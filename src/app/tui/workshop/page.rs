//! The workshop in a web page: the task beside an editor, and a check at each pause in typing.

use anyhow::Result;

use super::attempts::Attempt;
use super::{CheckReason, WorkshopPane, WorkshopScreen};
use crate::app::tui::code::{self, CodeEditor};
use crate::app::tui::part::{NoteKind, Part, Role, StageText};
use crate::app::tui::screen::Context;
use crate::course::workshop::check::StageResult;
use crate::course::workshop::{PageProject, WorkshopStage, view};

impl WorkshopScreen {
    /// It runs nothing until the learner types, or asks for a check.
    pub fn in_page(stage: WorkshopStage, context: &Context) -> Result<Self> {
        let code = CodeEditor::new(PageProject::of_notes()?, context);
        let screen = Self::waiting(code.project().clone(), stage);
        Ok(Self { code: Some(code), ..screen })
    }

    pub(super) fn note_typing(&mut self) {
        self.check = None;
        self.has_untried_edit = true;
    }

    /// A pause may come in the middle of a thought, so a failure there is no further attempt.
    pub(super) fn check_at_pause(&mut self) -> Result<()> {
        self.attempt = Attempt::Opening;
        self.start_check(CheckReason::Saved)
    }

    pub(super) fn check_now(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_untried_edit) {
            self.attempt = Attempt::New;
        }
        self.start_check(CheckReason::Saved)
    }

    /// For code that has been changed elsewhere, and that the learner has not asked to run.
    pub(super) fn forget_checks(&mut self) {
        self.check = None;
        self.results.clear();
        self.is_started = false;
    }

    /// The check has ended before its last result.
    pub(super) fn note_failure(&mut self, why: &str) {
        self.results.insert(self.stage, StageResult::failing(self.stage, why));
    }

    pub(super) fn page_parts<'a>(
        &'a self,
        code: &'a CodeEditor,
        context: &Context,
    ) -> Vec<Part<'a>> {
        let text = match self.pane {
            WorkshopPane::Task | WorkshopPane::Result => {
                Part::markdown(&view::task_markdown(&self.project, self.stage))
            }
            WorkshopPane::Hints => self.hint_parts(context),
            WorkshopPane::Solution => vec![self.text(StageText::Solution(self.stage))],
        };
        let help = self.shows_help().then_some((self.pane, self.hints_seen(context)));
        let subject = format!("{} {help:?}", self.stage.id());
        let verdict = if self.result().is_some() {
            let (kind, status) = self.status();
            Part::Note(kind, vec![status])
        } else {
            code.waiting_note(self.check.is_some(), context)
        };
        // The details of the last verdict stay in sight during a check, but make room for a solution.
        let mut details = Vec::new();
        if let Some(result) = self.results.get(&self.stage)
            && self.pane != WorkshopPane::Solution
        {
            details.extend(result.failure().map(code::evidence));
            for remark in &result.remarks {
                details.push(Part::note(NoteKind::Warning, remark));
            }
        }
        let task = Part::Aside(vec![Part::pane(Role::Main, subject, text).named("The task")]);
        let mut parts = vec![self.title(context), task];
        parts.extend(code.parts(verdict, details));
        parts
    }
}
