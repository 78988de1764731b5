//! Working through an exercise, one part at a time.

mod breaking;
mod view;
mod widget;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::address::Address;
use super::editor::PAUSE;
use super::evidence::EvidencePane;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::Part;
use super::screen::{Context, Screen, Transition};
use super::text::TextScreen;
use super::viewer::Viewer;
use crate::course::checker::{LabelledWatch, Verdict};
use crate::course::exercise::Exercise;
use crate::course::mastery::Mastery;
use crate::course::prepared::{Answer, ExercisePart, PreparedExercise};
use crate::course::progress::ProgressRecord;
use crate::course::what_if::WhatIf;
use widget::AnswerWidget;

/// So many right answers in a row to "who acts?" show that it is known.
const ACTORS_TO_KNOW: usize = 4;

pub struct ExerciseScreen {
    exercise: Exercise,
    prepared: PreparedExercise,
    /// The position of the part that is being answered.
    position: usize,
    /// The position of the part to ask after it.
    next: Option<usize>,
    /// How many times in a row "who acts?" has been answered rightly and unaided.
    actors_known: usize,
    widget: AnswerWidget,
    feedback: Feedback,
    hints_shown: usize,
    /// The task fills the screen, because it was asked for or has no room beside the answer.
    showing_task: bool,
    /// Whether the task had room when the screen was last drawn. `None` until it has been drawn.
    task_fits: Option<bool>,
    /// Counts the verdicts and hints. Each is shown from its start.
    times_told: usize,
    /// How often Watch was used on this verdict. It opens the verdict's flows in turn.
    times_watched: usize,
    /// The editor's text has changed since the draft was saved.
    unsaved: bool,
    /// This part's draft, as this screen last loaded or saved it.
    seen_draft: Option<String>,
    /// The viewer keeps its changes here while the learner breaks a flow in it.
    what_ifs: Rc<RefCell<Vec<WhatIf>>>,
}

/// What is shown below the answer.
enum Feedback {
    None,
    Verdict(Verdict),
    Hint(String),
}

impl ExerciseScreen {
    pub fn new(exercise: &Exercise, prepared: PreparedExercise, context: &Context) -> Self {
        let record = context.store.get().exercise(&exercise.id);
        // The exercise may have lost parts since the place was saved.
        let knows_who_acts = context.store.get().knows_who_acts;
        let first_to_ask = |from: usize| prepared.part_to_ask(from, knows_who_acts);
        let position = first_to_ask(record.place).or(first_to_ask(0)).unwrap_or(0);
        let next = first_to_ask(position + 1);
        let draft = record.drafts.get(&draft_key(position, &record));
        let widget = AnswerWidget::new(&prepared.parts[position], draft);
        Self {
            exercise: exercise.clone(),
            prepared,
            position,
            next,
            actors_known: 0,
            widget,
            feedback: Feedback::None,
            hints_shown: 0,
            showing_task: false,
            task_fits: None,
            times_told: 0,
            times_watched: 0,
            unsaved: false,
            seen_draft: draft.cloned(),
            what_ifs: Rc::default(),
        }
    }

    fn part(&self) -> &ExercisePart {
        &self.prepared.parts[self.position]
    }

    fn verdict(&self) -> Option<&Verdict> {
        match &self.feedback {
            Feedback::Verdict(verdict) => Some(verdict),
            Feedback::None | Feedback::Hint(_) => None,
        }
    }

    /// Whether this part has been answered rightly.
    fn is_passed(&self) -> bool {
        self.verdict().is_some_and(|verdict| verdict.right)
    }

    /// Whether the answer is on the screen and can still be changed.
    fn is_answering(&self) -> bool {
        !self.showing_task && !self.is_passed()
    }

    fn has_editor(&self) -> bool {
        matches!(self.widget, AnswerWidget::Editor(_))
    }

    fn is_last(&self) -> bool {
        self.next.is_none()
    }

    fn record(&self, context: &mut Context, change: impl Fn(&mut ProgressRecord)) {
        context.store.change(|progress| {
            change(progress.exercises.entry(self.exercise.id.clone()).or_default());
        });
    }

    fn save_draft(&mut self, context: &mut Context) {
        if self.unsaved
            && let AnswerWidget::Editor(editor) = &self.widget
        {
            let key = draft_key(self.position, &context.store.get().exercise(&self.exercise.id));
            let text = editor.text();
            context.store.save_draft(&self.exercise.id, &key, self.seen_draft.as_deref(), &text);
            self.seen_draft = Some(text);
        }
        self.unsaved = false;
    }

    fn check(&mut self, context: &mut Context) -> Result<()> {
        let answer = self.widget.answer();
        let verdict = self.part().grade(&answer).map_err(|error| {
            error.context("the checker failed, which says nothing about your answer")
        })?;
        if let AnswerWidget::Picker(picker) = &mut self.widget {
            for option in picker.picked() {
                picker.judge(option, verdict.right);
            }
        }
        if self.part().asks_who_acts {
            let is_unaided = matches!(self.feedback, Feedback::None);
            self.actors_known = if verdict.right && is_unaided { self.actors_known + 1 } else { 0 };
        }
        if self.actors_known == ACTORS_TO_KNOW {
            context.store.change(|progress| progress.knows_who_acts = true);
            self.next = self.prepared.part_to_ask(self.position + 1, true);
        }
        self.record(context, |record| {
            record.keep_answer(self.position + 1, &self.part().kept(&answer), verdict.right);
            record.note_answer(verdict.right);
            match self.next {
                _ if !verdict.right => {}
                Some(next) => record.place = next,
                None => record.finish(),
            }
        });
        self.feedback = Feedback::Verdict(verdict);
        self.times_watched = 0;
        self.times_told += 1;
        Ok(())
    }

    fn go_to_next_part(&mut self, context: &Context) {
        self.position = self.next.unwrap_or(self.position);
        self.next =
            self.prepared.part_to_ask(self.position + 1, context.store.get().knows_who_acts);
        self.feedback = Feedback::None;
        let record = context.store.get().exercise(&self.exercise.id);
        self.seen_draft = record.drafts.get(&draft_key(self.position, &record)).cloned();
        self.widget = AnswerWidget::new(self.part(), self.seen_draft.as_ref());
    }

    /// Shows the next hint, or after the last one the solution.
    fn hint(&mut self, context: &mut Context) -> Transition {
        let hints = &self.exercise.spec.hints;
        let Some(hint) = hints.get(self.hints_shown) else {
            self.record(context, ProgressRecord::note_solution);
            return self.show_solution();
        };
        self.hints_shown += 1;
        self.times_told += 1;
        self.feedback =
            Feedback::Hint(format!("Hint {} of {}: {hint}", self.hints_shown, hints.len()));
        self.record(context, |record| record.note_hints(self.hints_shown));
        Transition::Stay
    }

    /// A written solution opens on a page of its own, so that the learner's text is never replaced.
    fn show_solution(&mut self) -> Transition {
        match self.part().solution() {
            Answer::Picked(picked) => {
                if let AnswerWidget::Picker(picker) = &mut self.widget {
                    picker.set(&picked);
                }
                let note = "The solution is selected. Check it to see why it is right.";
                self.feedback = Feedback::Hint(note.to_owned());
                Transition::Stay
            }
            Answer::Written { text, .. } => {
                let language = self.part().language();
                TextScreen::open_markdown("One solution", &format!("````{language}\n{text}\n````"))
            }
        }
    }

    /// The flow that Watch opens next.
    fn next_watch(&self) -> Option<&LabelledWatch> {
        let flows = &self.verdict()?.watch;
        if flows.is_empty() {
            return None;
        }
        Some(&flows[self.times_watched % flows.len()])
    }

    fn watch(&mut self, context: &Context) -> Result<Transition> {
        let Some(watch) = self.next_watch() else { return Ok(Transition::Stay) };
        let opened = Viewer::watching(&watch.target, &context.course).map(Transition::open);
        self.times_watched += 1;
        opened
    }

    fn add_watch_action(&self, actions: ActionList) -> ActionList {
        actions.when(self.next_watch().is_some(), Action::Watch, "watch", "Step through it")
    }

    fn actions_while_answering(&self) -> ActionList {
        let actions = match &self.widget {
            AnswerWidget::Picker(picker) => {
                let help = "Check this answer; a digit picks an option and checks it";
                picker.add_actions(ActionList::default().add(Action::Choose, "check", help))
            }
            AnswerWidget::Editor(_) => {
                let help = "Change the flow, and bring that change back as a line of the answer";
                ActionList::default()
                    .when(self.part().break_grader().is_some(), Action::Cycle, "open flow", help)
                    .add(Action::Submit, "check", "Check this answer")
            }
        };
        let actions = actions.when(
            self.exercise.kind.is_lab(),
            Action::Evidence,
            "evidence",
            "Look at the server list, config, stderr, wire and handler",
        );
        let task_label = if self.task_fits == Some(true) { "" } else { "task" };
        let has_more_hints = self.hints_shown < self.exercise.spec.hints.len();
        let hint_label = if has_more_hints { "hint" } else { "solution" };
        self.add_watch_action(actions)
            .add(Action::Task, task_label, "Read the task")
            .add(Action::Hint, hint_label, "Get a hint; after the last comes the solution")
            .when(
                self.is_typing(),
                Action::Outside,
                "$EDITOR",
                "Edit in your own editor. Here, Ctrl-Z undoes",
            )
    }
}

/// Drafts are saved under the number of their question, which is counted from 1. A review has
/// drafts of its own, so that it starts from nothing and the answer that passed is kept.
fn draft_key(position: usize, record: &ProgressRecord) -> String {
    let prefix = if record.mastery() == Mastery::NeedsReview { "review-" } else { "" };
    format!("{prefix}{}", position + 1)
}

impl Screen for ExerciseScreen {
    fn address(&self) -> Option<Address> {
        Some(Address::Exercise { id: self.exercise.id.clone(), step: None })
    }

    #[cfg(any(target_os = "wasi", test))]
    fn what_ifs_for(&self, scenario: &str) -> Option<Rc<RefCell<Vec<WhatIf>>>> {
        (self.part().break_grader()?.scenario.id == scenario).then(|| self.what_ifs.clone())
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        self.all_parts()
    }

    fn reload(&mut self, context: &Context) -> Result<()> {
        let exercise = context.course.exercise(&self.exercise.id)?;
        self.prepared = PreparedExercise::of(exercise, &context.course)?;
        self.exercise = exercise.clone();
        self.position = self.position.min(self.prepared.parts.len() - 1);
        let knows_who_acts = context.store.get().knows_who_acts;
        self.next = self.prepared.part_to_ask(self.position + 1, knows_who_acts);
        // What has been typed stays. A verdict was given by the old file.
        let typed = match &self.widget {
            AnswerWidget::Editor(editor) => Some(editor.text()),
            AnswerWidget::Picker(_) => None,
        };
        self.widget = AnswerWidget::new(self.part(), typed.as_ref());
        self.feedback = Feedback::None;
        Ok(())
    }

    fn refresh(&mut self, _: &Context) {
        self.take_changes_from_viewer();
    }

    /// A task that has no room is shown first, on its own. A flow exercise is the exception: it shows
    /// the user's request above every question.
    fn note_fit(&mut self, is_whole: bool) -> bool {
        if self.showing_task {
            return false;
        }
        let is_flow = self.part().known_steps.is_some();
        self.showing_task = self.task_fits.is_none() && !is_whole && !is_flow;
        self.task_fits = Some(is_whole && !is_flow);
        self.showing_task
    }

    fn actions(&self, _: &Context) -> ActionList {
        if self.showing_task {
            let help = "Go to the answer";
            let actions = ActionList::default().add(Action::Choose, "answer", help);
            return actions.add(Action::Task, "", help);
        }
        if self.is_passed() {
            let label = if self.is_last() { "done" } else { "go on" };
            let actions = ActionList::go_on(label).add(Action::Next, "", "Go on");
            return self.add_watch_action(actions);
        }
        self.actions_while_answering()
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        self.save_draft(context);
        match action {
            Action::Answer(_) => {
                self.unsaved |= self.widget.act(action, context)?;
                self.check(context)?;
            }
            Action::Choose | Action::Task if self.showing_task => self.showing_task = false,
            Action::Task => self.showing_task = true,
            Action::Choose | Action::Submit | Action::Next => {
                if !self.is_passed() {
                    self.check(context)?;
                } else if self.is_last() {
                    return Ok(Transition::Leave);
                } else {
                    self.go_to_next_part(context);
                }
            }
            Action::Hint => return Ok(self.hint(context)),
            Action::Evidence => {
                return Ok(Transition::open(EvidencePane::new(self.prepared.evidence.clone())));
            }
            Action::Watch => return self.watch(context),
            Action::Cycle => return self.open_flow_to_break(),
            _ => self.unsaved |= self.widget.act(action, context)?,
        }
        Ok(Transition::Stay)
    }

    fn is_typing(&self) -> bool {
        self.has_editor() && self.is_answering()
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        if self.is_answering()
            && let AnswerWidget::Editor(editor) = &mut self.widget
        {
            self.unsaved |= editor.input(input);
        }
        Ok(())
    }

    fn wake_in(&self) -> Option<Duration> {
        self.unsaved.then_some(PAUSE)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Transition> {
        self.save_draft(context);
        Ok(Transition::Stay)
    }

    fn close(&mut self, context: &mut Context) {
        self.save_draft(context);
    }
}
