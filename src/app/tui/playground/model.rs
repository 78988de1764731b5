//! Being the model: a request, a choice, its arguments, permission, and an answer.

mod report;
mod view;

use std::sync::mpsc::Sender;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{SharedSession, saved};
use crate::app::tui::editor::Editor;
use crate::app::tui::input::Input;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::Part;
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::app::tui::viewer::Viewer;
use crate::course::playground::form::{self, Field};
use crate::course::playground::{ListedItem, PlaygroundSession};
use crate::diagnosis::flow::Flow;
use crate::mcp::protocol::Primitive;
use crate::mcp::trace::{EventKind, Permission};
pub use report::TracedCall;

pub struct ModelScreen {
    session: SharedSession,
    step: ModelStep,
    request: Editor,
    /// Where this turn begins in the session, once something has been sent.
    turn_start: Option<usize>,
    /// The position of the selected item, among those that are shown.
    selected: usize,
    /// The learner has asked for all that the teaching servers list.
    shows_all: bool,
    /// Gets the finished turn, if the screen was opened to trace one call for a report.
    report: Option<Sender<TracedCall>>,
    /// The text of the latest result, which the next call may need.
    result: String,
    /// The step to come back to, while another call is being picked.
    unanswered: Option<ModelStep>,
}

enum ModelStep {
    /// The server is starting, or has started and offers nothing.
    Start,
    Ask,
    Pick,
    Fill(ArgumentForm),
    /// The host asks for permission. The number is the selected answer: 0 allows the call, and 1 refuses it.
    Allow(ArgumentForm, usize),
    /// Waiting for the result. The call begins at position `start` in the session.
    Wait {
        start: usize,
    },
    /// Showing the `call`, while the learner types the model's `words` to the user.
    Answer {
        call: Box<Flow>,
        words: Box<Editor>,
    },
}

struct ArgumentForm {
    listed: ListedItem,
    fields: Vec<FieldEditor>,
    /// The position of the field that is being typed in.
    focus: usize,
}

struct FieldEditor {
    field: Field,
    editor: Editor,
}

impl ArgumentForm {
    fn new(listed: ListedItem) -> Self {
        let mut fields = Vec::new();
        for field in form::fields(&listed) {
            fields.push(FieldEditor { field, editor: Editor::field("") });
        }
        Self { listed, fields, focus: 0 }
    }

    fn has_next_field(&self) -> bool {
        self.focus + 1 < self.fields.len()
    }

    fn arguments(&self) -> Value {
        form::arguments(self.fields.iter().map(|entry| (&entry.field, entry.editor.text())))
    }
}

impl ModelScreen {
    pub fn new(session: SharedSession) -> Self {
        Self {
            session,
            step: ModelStep::Ask,
            request: Editor::field(""),
            turn_start: None,
            selected: 0,
            shows_all: false,
            report: None,
            result: String::new(),
            unanswered: None,
        }
    }

    /// The items to pick from. If these are not all, one more row offers the rest.
    fn shown_items<'a>(&self, session: &'a PlaygroundSession) -> Vec<&'a ListedItem> {
        let first = session.first_items();
        if self.shows_all || first.is_empty() {
            session.listed_items.iter().collect()
        } else {
            first
        }
    }

    /// A call for the mini-project's report is made on somebody else's server.
    fn offer_to_save(&self, actions: ActionList) -> ActionList {
        saved::offer(actions, self.report.is_none() && self.session.borrow().has_been_used())
    }

    fn begin_next_turn(&mut self) {
        let (shows_all, report) = (self.shows_all, self.report.take());
        *self = Self { shows_all, report, ..Self::new(self.session.clone()) };
    }

    /// Finishes the current step, and goes to the one after it.
    fn go_on(&mut self) -> Result<()> {
        ensure!(!self.request.text().trim().is_empty(), "type a request first, as a user would");
        ensure!(
            !self.session.borrow().listed_items.is_empty(),
            "no server offers anything; leave this screen to see their statuses"
        );
        let step = std::mem::replace(&mut self.step, ModelStep::Pick);
        self.step = self.after(step);
        Ok(())
    }

    /// Goes back one step. While a call is under way, that means giving up on it.
    fn go_back(&mut self) {
        match std::mem::replace(&mut self.step, ModelStep::Pick) {
            ModelStep::Wait { start } => {
                self.session.borrow_mut().stop_waiting();
                self.take_result(start);
            }
            ModelStep::Pick => self.step = self.unanswered.take().unwrap_or(ModelStep::Ask),
            ModelStep::Allow(form, _) if !form.fields.is_empty() => {
                self.step = ModelStep::Fill(form)
            }
            _ => self.step = ModelStep::Pick,
        }
    }

    /// The step that follows. The form is skipped if it has no fields, and only a tool needs
    /// permission.
    fn after(&mut self, step: ModelStep) -> ModelStep {
        match step {
            ModelStep::Ask => ModelStep::Pick,
            ModelStep::Pick => {
                let session = self.session.borrow();
                let Some(listed) = self.shown_items(&session).get(self.selected).copied().cloned()
                else {
                    (self.shows_all, self.selected) = (true, 0);
                    return ModelStep::Pick;
                };
                drop(session);
                let form = ArgumentForm::new(listed);
                if form.fields.is_empty() {
                    self.after(ModelStep::Fill(form))
                } else {
                    ModelStep::Fill(form)
                }
            }
            ModelStep::Fill(form) if form.has_next_field() => {
                ModelStep::Fill(ArgumentForm { focus: form.focus + 1, ..form })
            }
            ModelStep::Fill(form) if form.listed.primitive == Primitive::Tool => {
                ModelStep::Allow(form, 0)
            }
            ModelStep::Fill(form) => self.send(&form, Permission::Rule),
            ModelStep::Allow(form, 0) => self.send(&form, Permission::Approved),
            ModelStep::Allow(form, _) => self.send(&form, Permission::Refused),
            other => other,
        }
    }

    fn send(&mut self, form: &ArgumentForm, permission: Permission) -> ModelStep {
        let mut session = self.session.borrow_mut();
        if self.turn_start.is_none() {
            self.turn_start = Some(session.mark());
            session.ask(&self.request.text());
        }
        let start = session.mark();
        session.invoke(&form.listed, form.arguments(), permission);
        ModelStep::Wait { start }
    }

    fn take_result(&mut self, start: usize) {
        let (trace, _) = self.session.borrow().since(start, None);
        let call = Box::new(Flow::new(trace));
        let delivered = call.trace.events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Deliver { text, .. } => Some(text.clone()),
            _ => None,
        });
        // The call may have changed what the server offers.
        let last = self.shown_items(&self.session.borrow()).len().saturating_sub(1);
        self.selected = self.selected.min(last);
        self.result = delivered.unwrap_or_default();
        self.step = ModelStep::Answer { call, words: Box::new(Editor::field("")) };
    }

    /// Ends the turn. If the learner typed no words, the result is the answer.
    fn answer(&mut self, words: &str, context: &mut Context) -> Result<Transition> {
        let text = if !words.trim().is_empty() {
            words
        } else if !self.result.trim().is_empty() {
            &self.result
        } else {
            "That did not work."
        };
        self.session.borrow().answer(text);
        let (turn, _) = self.session.borrow().since(self.turn_start.unwrap_or(0), None);
        self.begin_next_turn();
        if let Some(report) = &self.report {
            return report::hand_over(turn, &self.session.borrow(), report, context);
        }
        Ok(Transition::open(Viewer::of_trace(turn)?))
    }
}

impl Screen for ModelScreen {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        self.report.is_none()
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        self.all_parts(context)
    }

    fn is_busy(&self) -> bool {
        self.session.borrow().is_busy()
    }

    fn actions(&self, context: &Context) -> ActionList {
        let actions = match &self.step {
            ModelStep::Start => return ActionList::default(),
            ModelStep::Ask => return self.offer_to_save(ActionList::go_on("ask")),
            ModelStep::Wait { .. } => return super::while_waiting(),
            ModelStep::Pick => ActionList::go_on("pick"),
            ModelStep::Fill(form) => {
                let has_next = form.has_next_field();
                let actions = ActionList::go_on(if has_next { "next field" } else { "done" });
                super::between_fields(actions, form.focus > 0, has_next, context).when(
                    has_next,
                    Action::Cycle,
                    "",
                    "The field below",
                )
            }
            ModelStep::Allow(..) => ActionList::go_on("choose"),
            ModelStep::Answer { .. } => {
                let actions = ActionList::go_on("answer").when(
                    !self.session.borrow().listed_items.is_empty(),
                    Action::Cycle,
                    "call again",
                    "Use something else before you answer",
                );
                return self.offer_to_save(actions);
            }
        };
        actions.add(Action::Leave, "back", "Go back one step")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match (action, &mut self.step) {
            (Action::Choose, ModelStep::Answer { words, .. }) => {
                let words = words.text();
                return self.answer(&words, context);
            }
            (Action::Choose, _) => self.go_on()?,
            (Action::Submit, _) => return saved::save_last_call(&self.session, context),
            (Action::Leave, _) => self.go_back(),
            (Action::Cycle, ModelStep::Answer { .. }) => {
                self.unanswered = Some(std::mem::replace(&mut self.step, ModelStep::Pick));
            }
            (Action::Up, ModelStep::Fill(form)) => form.focus -= 1,
            (Action::Focus(field), ModelStep::Fill(form)) => form.focus = field,
            (_, ModelStep::Fill(form)) => form.focus += 1,
            (Action::Select(answer), ModelStep::Allow(_, selected)) => *selected = answer,
            (Action::Answer(answer), ModelStep::Allow(_, selected)) => {
                *selected = answer;
                self.go_on()?;
            }
            (Action::Select(item), _) => self.selected = item,
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn is_typing(&self) -> bool {
        matches!(self.step, ModelStep::Ask | ModelStep::Fill(_) | ModelStep::Answer { .. })
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        let editor = match &mut self.step {
            ModelStep::Ask => &mut self.request,
            ModelStep::Fill(form) => &mut form.fields[form.focus].editor,
            ModelStep::Answer { words, .. } => words,
            _ => return Ok(()),
        };
        editor.input(input);
        Ok(())
    }

    fn close(&mut self, _: &mut Context) {
        self.session.borrow_mut().stop_waiting();
    }

    fn wake_in(&self) -> Option<Duration> {
        super::wake_in(&self.session)
    }

    fn tick(&mut self, _: &mut Context) -> Result<Transition> {
        if let Some(go) = super::while_running(&self.session) {
            return Ok(go);
        }
        match self.step {
            ModelStep::Wait { start } => self.take_result(start),
            ModelStep::Start if !self.session.borrow().listed_items.is_empty() => {
                self.step = ModelStep::Ask;
            }
            _ => {}
        }
        Ok(Transition::Stay)
    }
}
