//! The parts of the workshop: the stages at the top, a pane in the middle, and the verdict below.

use super::{CheckReason, WorkshopPane, WorkshopScreen};
use crate::app::tui::keys::Action;
use crate::app::tui::part::{Data, GAP, NoteKind, Part, Role, StageText, Title};
use crate::app::tui::screen::Context;
use crate::course::workshop::check::StageResult;
use crate::course::workshop::view;
use crate::view::styled::{Line, Tone};

/// A verdict in brief has about two lines.
const BRIEF_COLUMNS: usize = 140;

impl WorkshopScreen {
    pub(super) fn all_parts(&self, context: &Context) -> Vec<Part<'_>> {
        let folder = self.project.folder.file_name().unwrap_or_default().to_string_lossy();
        let place = Line::of(format!("in {folder}"), Tone::Faint).clip(24);
        let command = Line::of("$ ", Tone::Faint).with(&self.command, Tone::Code);
        let mut parts = vec![self.title(context), Part::title(command, place), Part::Space];
        let subject = format!("{} {:?} {}", self.stage.id(), self.pane, self.hints_seen(context));
        let pane = |body| match self.pane {
            WorkshopPane::Hints => Part::pane(Role::Main, &subject, body).starting_at_end(),
            _ => Part::pane(Role::Main, &subject, body),
        };
        let (kind, status) = self.status();
        let brief =
            vec![pane(self.body(context)), Part::Note(kind, vec![status.clip(BRIEF_COLUMNS)])];
        if !self.has_long_result() {
            parts.extend(brief);
            return parts;
        }
        // Where both fit, the whole result stands below the task. Otherwise only its first words do.
        let mut both = self.body(context);
        both.extend([GAP, Part::rule(Line::default())]);
        both.extend(self.result_parts());
        let tight =
            if self.pane == WorkshopPane::Result { vec![pane(self.result_parts())] } else { brief };
        parts.push(Part::Either { roomy: vec![pane(both)], tight });
        parts
    }

    pub(super) fn text(&self, text: StageText<'static>) -> Part<'_> {
        Part::Data(Data::Workshop(&self.project, text))
    }

    fn body(&self, context: &Context) -> Vec<Part<'_>> {
        match self.pane {
            WorkshopPane::Task | WorkshopPane::Result => {
                vec![self.text(StageText::Task(self.stage))]
            }
            WorkshopPane::Hints => self.hint_parts(context),
            WorkshopPane::Solution => vec![self.text(StageText::Solution(self.stage))],
        }
    }

    pub(super) fn title(&self, context: &Context) -> Part<'_> {
        if let Some(repair) = self.project.repair() {
            let text = Line::of("Repair  ", Tone::Faint).with(&repair.title, Tone::Strong);
            return Part::title(text, Line::default());
        }
        let steps = self.project.steps();
        let current = self.step_of(self.stage);
        let required = steps.iter().filter(|step| !step[0].is_optional()).count();
        let number = if current < required {
            format!("Stage {} of {required}  ", current + 1)
        } else {
            "Optional stage  ".to_owned()
        };
        let text =
            Line::of(number, Tone::Faint).with(self.project.title_of(self.stage), Tone::Strong);

        // One mark for each step, with the optional ones set apart.
        let mut marks = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            if position == required {
                marks.push((Line::blank(1), None));
            }
            let passed = |stage| self.results.get(stage).map(StageResult::passed);
            let mark = if step.iter().all(|stage| self.counts_as_passed(*stage, context)) {
                Line::of("✔", Tone::Good)
            } else if position == current {
                Line::of("●", Tone::Wire)
            } else if position < current && step.iter().any(|stage| passed(stage) == Some(false)) {
                Line::of("✘", Tone::Bad)
            } else {
                Line::of("○", Tone::Faint)
            };
            let mark = if position == current { mark.toned(Tone::Selected) } else { mark };
            marks.push((mark, Some(Action::Step(position))));
        }
        Part::Title(Title { text, marks, ..Title::default() })
    }

    /// Whether the window shows only the first words of the result.
    pub(super) fn hides_result(&self) -> bool {
        self.result_needs_pane && self.pane != WorkshopPane::Result
    }

    /// Whether there is more to say of the result than its status.
    pub(super) fn has_long_result(&self) -> bool {
        self.result().is_some_and(|result| {
            !result.passed()
                || !result.remarks.is_empty()
                || result.is_ready_to_use
                || self.project.repair().is_some()
        })
    }

    /// The verdict in brief, or why there is none.
    pub(super) fn status(&self) -> (NoteKind, Line) {
        let Some(result) = self.result() else {
            let is_packing =
                self.check.as_ref().is_some_and(|check| check.reason == CheckReason::Agreed);
            let text = if is_packing {
                "Packing, installing and testing. This can take a minute…"
            } else if self.is_started {
                "Checking…"
            } else {
                "Enter starts the command above, and checks it again at each save."
            };
            return (NoteKind::Waiting, Line::plain(text));
        };
        if !result.passed() {
            return (
                if result.failed() { NoteKind::Wrong } else { NoteKind::Warning },
                Line::prose(&view::headline(&self.project, result), Tone::Plain),
            );
        }
        let passed = Line::of(
            if self.project.repair().is_some() { "Fixed. " } else { "Passed. " },
            Tone::Good,
        );
        let praise = self.project.series.info().praise;
        let key = if self.code.is_some() { "\"Go on\"" } else { "Enter" };
        let leads = if self.code.is_some() { "Next comes" } else { "Enter goes on to" };
        let next = match self.stage_to_do() {
            Some(stage) if self.broken_stage().is_some() => {
                let (number, title) = (self.step_of(stage) + 1, self.project.title_of(stage));
                let text = format!("But stage {number}, \"{title}\", fails. {key} goes there.");
                Line::of(text, Tone::Warn)
            }
            Some(_) if self.is_last_required_step() => {
                let optional =
                    if self.code.is_some() { "an optional stage" } else { "the optional stages" };
                Line::plain(format!("{praise} {leads} {optional}."))
            }
            Some(stage) => Line::plain(format!("{leads} \"{}\".", self.project.title_of(stage))),
            None if self.can_write_report() => Line::plain(format!(
                "{praise} Press d to see it in a diagram, and e for your report with a real request."
            )),
            None if self.is_last_required_step() && self.project.repair().is_none() => {
                Line::plain(praise)
            }
            None => Line::default(),
        };
        (NoteKind::Right, passed.then(&next))
    }

    /// The verdict with all that belongs to it.
    fn result_parts(&self) -> Vec<Part<'_>> {
        let Some(result) = self.result() else { return Vec::new() };
        let text = |text| Part::Data(Data::Workshop(&self.project, text));
        if self.needs_consent() {
            let question = Line::of("  Press y to run these commands.", Tone::Strong);
            return vec![text(StageText::Failure(result)), GAP, Part::line(question)];
        }
        if !result.passed() {
            return vec![text(StageText::Failure(result))];
        }
        let (kind, status) = self.status();
        let mut parts = vec![Part::Note(kind, vec![status]), GAP, text(StageText::Remarks(result))];
        if let Some(repair) = self.project.repair() {
            parts.extend(Part::prose(&repair.cause, Tone::Plain));
        } else if result.is_ready_to_use {
            parts.push(text(StageText::HowToUse));
        }
        parts
    }

    pub(super) fn hint_parts(&self, context: &Context) -> Vec<Part<'_>> {
        let hints = view::hints(&self.project, self.stage);
        let mut parts = Vec::new();
        for (n, hint) in hints.iter().take(self.hints_seen(context)).enumerate() {
            if n > 0 {
                parts.push(GAP);
            }
            parts.push(Part::line(Line::of(
                format!("Hint {} of {}", n + 1, hints.len()),
                Tone::Warn,
            )));
            parts.extend(Part::markdown(hint));
        }
        parts
    }
}
