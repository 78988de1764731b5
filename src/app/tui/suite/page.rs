//! A task in a web page: its text and its tests beside an editor.

use super::{RunState, SuiteScreen};
use crate::app::tui::address::Address;
use crate::app::tui::code::{self, CodeEditor};
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::{NoteKind, Part, Role};
use crate::app::tui::screen::{Context, Screen};
use crate::course::suite::view;
use crate::view::styled::{Line, Tone};

const IN_THIS_PAGE: &str = "> In this page you write it in Python, with no library. It starts as a \
    copy of your server from the workshop, so do the stages there first, and then change the tools. \
    Other languages need the installed program.";

impl SuiteScreen {
    /// It runs nothing until the student types, or asks for a check.
    pub fn with_code(mut self, code: CodeEditor, address: Address) -> Self {
        if let Ok((suite, server)) = self.setup.load() {
            self.names = suite.shown_names(&server);
        }
        Self { code: Some(code), address: Some(address), ..self }
    }

    pub(super) fn page_actions(&self, code: &CodeEditor) -> ActionList {
        let has_run = self.selected_result().is_some_and(|test| !test.trace.events.is_empty());
        let actions = ActionList::default()
            .add(Action::Submit, "check", "Run the tests on your code now")
            .when(has_run, Action::Watch, "watch", "Step through this test in the viewer");
        code.add_actions(actions)
    }

    pub(super) fn page_parts<'a>(
        &'a self,
        code: &'a CodeEditor,
        context: &Context,
    ) -> Vec<Part<'a>> {
        let task = self.task.as_deref().unwrap_or_default();
        let mut text = Part::markdown(&format!("{task}\n\n{IN_THIS_PAGE}"));
        text.extend([Part::rule(Line::plain("The tests")), self.list()]);

        let failure = self.selected_result().and_then(|test| test.failure.as_ref());
        let verdict = match &self.state {
            RunState::Blocked(why) => Part::note(NoteKind::Wrong, why),
            RunState::Finished => {
                let mut lines = vec![view::summary(&self.result)];
                if let Some(failure) = failure {
                    let name = Line::of(format!("{}: ", self.names[self.selected]), Tone::Strong);
                    lines.push(name.then(&Line::prose(&failure.problem, Tone::Plain)));
                }
                let kind = if self.result.passed() { NoteKind::Right } else { NoteKind::Wrong };
                Part::Note(kind, lines)
            }
            _ => code.waiting_note(self.is_busy(), context),
        };
        let mut details = Vec::from_iter(failure.map(code::evidence));
        details.extend(self.remarks());

        let title = Line::of("Task  ", Tone::Faint).with(&self.title, Tone::Strong);
        let mut parts = vec![
            Part::title(title, Line::default()),
            Part::Aside(vec![Part::pane(Role::Main, "task", text).named("The task")]),
        ];
        parts.extend(code.parts(verdict, details));
        parts
    }
}
