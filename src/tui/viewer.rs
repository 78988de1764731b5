//! The viewer: a cursor over a finished trace.

mod jump;
mod panes;
mod prediction;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use crossterm::event::Event;

use super::keys::{Action, Offers};
use super::page::Page;
use super::screen::{Context, Go, Screen, Size};
use super::scroll::Scroll;
use crate::course::predict;
use crate::protocol::Revision;
use crate::render::findings;
use crate::render::flow::Flow;
use crate::render::ink::Line;
use crate::scenario::Scenario;
use crate::trace::Trace;
use prediction::Prediction;

pub struct Viewer {
    flow: Rc<Flow>,
    /// The positions of the events that are steps now.
    steps: Rc<[usize]>,
    /// A position in `steps`, shared with the list that jumps.
    cursor: Rc<Cell<usize>>,
    has_folds: bool,
    unfolded: bool,
    raw: bool,
    /// The lanes are hidden, to leave more room for the data.
    zoomed: bool,
    /// What the host knows stands in place of the data.
    knowledge: bool,
    scroll: Scroll,
    /// The event that was drawn last.
    shown: Option<usize>,
    /// While predicting, the topics that have been asked about.
    asked: Option<BTreeSet<String>>,
    prediction: Option<Prediction>,
}

impl Viewer {
    pub fn of_scenario(scenario: &Scenario, revision: Option<Revision>) -> Result<Self> {
        Self::of_trace(scenario.trace(revision)?)
    }

    pub fn of_trace(trace: Trace) -> Result<Self> {
        let flow = Flow::new(trace);
        let steps = flow.steps(false);
        anyhow::ensure!(!steps.is_empty(), "this trace has no events to step through");
        let has_folds = steps.len() < flow.steps(true).len();
        let (flow, steps, cursor) = (Rc::new(flow), steps.into(), Rc::default());
        Ok(Self {
            flow,
            steps,
            cursor,
            has_folds,
            unfolded: false,
            raw: false,
            zoomed: false,
            knowledge: false,
            shown: None,
            asked: None,
            prediction: None,
            scroll: Scroll::default(),
        })
    }

    #[must_use]
    pub fn predicting(self, on: bool) -> Self {
        Self { asked: on.then(BTreeSet::new), ..self }
    }

    /// Goes to the next step, unless there is a question to put first.
    fn advance(&mut self) {
        let next = self.cursor.get() + 1;
        if let (None, Some(asked)) = (self.prediction.take(), &mut self.asked) {
            self.prediction = predict::question(&self.flow, self.steps[next])
                .filter(|question| asked.insert(question.topic.clone()))
                .map(Prediction::new);
        }
        if self.prediction.is_none() {
            self.go_to(next);
        }
    }

    /// The position of the current event.
    fn at(&self) -> usize {
        self.steps[self.cursor.get()]
    }

    fn go_to(&mut self, cursor: usize) {
        self.cursor.set(cursor.min(self.steps.len() - 1));
    }

    /// Shows or hides start-up and shutdown, staying at the same event or the nearest that is left.
    pub fn toggle_folds(&mut self) {
        let (at, from_start) = (self.at(), self.cursor.get() == 0);
        self.unfolded = !self.unfolded;
        self.steps = self.flow.steps(self.unfolded).into();
        self.go_to(if from_start { 0 } else { self.steps.partition_point(|step| *step < at) });
    }
}

impl Screen for Viewer {
    fn view(&mut self, size: Size, _: &Context) -> Vec<Line> {
        self.panes(size)
    }

    fn offers(&self, context: &Context) -> Offers {
        if let Some(prediction) = &self.prediction {
            let offers = match prediction.is_answered() {
                true => Offers::default().add(Action::Next, "see it", "Show the step").add(
                    Action::Choose,
                    "",
                    "Show the step",
                ),
                false => prediction.picker.offer(
                    Offers::default()
                        .add(Action::Choose, "answer", "Give this answer; a digit does too")
                        .add(Action::Next, "skip", "Show the step"),
                ),
            };
            return offers.add(Action::Back, "", "Back to the step before").add(
                Action::Predict,
                "stop asking",
                "Stop asking",
            );
        }
        let (earlier, later) = (self.cursor.get() > 0, self.cursor.get() + 1 < self.steps.len());
        let is_message = self.flow.event(self.at()).wire().is_some();
        let offers = Offers::default()
            .when(!later && context.nested, Action::Choose, "done", "Go back to where you came from")
            .when(later, Action::Next, "next", "Next step")
            .when(earlier, Action::Back, "back", "Previous step");
        self.scroll
            .offer(offers)
            .when(
                self.flow.finding(self.at()).is_some(),
                Action::Findings,
                "diagnosis",
                "See what went wrong here, and how to fix it",
            )
            .when(
                is_message && !self.knowledge,
                Action::Raw,
                if self.raw { "formatted" } else { "raw bytes" },
                "Show the message as it travelled, or formatted",
            )
            .when(
                later,
                Action::Predict,
                if self.asked.is_some() { "stop asking" } else { "predict" },
                "Be asked what comes next before you see it, or stop that",
            )
            .add(
                Action::Knowledge,
                if self.knowledge { "data" } else { "host" },
                "Show what the host knows at this step, or the data",
            )
            .add(
                Action::Zoom,
                if self.zoomed { "lanes" } else { "zoom" },
                "Hide the lanes to see more data, or bring them back",
            )
            .when(
                self.has_folds,
                Action::Unfold,
                if self.unfolded { "fold" } else { "start-up" },
                "Show or fold start-up, shutdown and other asides",
            )
            .add(Action::Jump, "jump", "See an overview of all steps, and jump to one")
            .when(earlier, Action::First, "", "First step")
            .when(later, Action::Last, "", "Last step")
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Result<Go> {
        if let Some(prediction) = &mut self.prediction {
            match action {
                Action::Choose if !prediction.is_answered() => prediction.answer(),
                Action::Choose | Action::Next => self.advance(),
                Action::Back => self.prediction = None,
                Action::Predict => (self.prediction, self.asked) = (None, None),
                other => prediction.picker.act(other),
            }
            return Ok(Go::Stay);
        }
        match action {
            Action::Choose => return Ok(Go::Leave),
            Action::Predict if self.asked.take().is_none() => {
                self.asked = Some(BTreeSet::new());
                self.advance();
            }
            Action::Next => self.advance(),
            Action::Back => self.go_to(self.cursor.get() - 1),
            Action::First => self.go_to(0),
            Action::Last => self.go_to(usize::MAX),
            Action::Raw => self.raw = !self.raw,
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Knowledge => (self.knowledge, self.scroll) = (!self.knowledge, Scroll::default()),
            Action::Findings => {
                let (flow, at) = (Rc::clone(&self.flow), self.at());
                let cards = move |columns: usize| {
                    let here = flow.findings.iter().filter(|finding| finding.at == at);
                    here.flat_map(|finding| {
                        findings::card(finding, columns).into_iter().chain([Line::default()])
                    })
                    .collect()
                };
                return Ok(Go::open(Page::new("What the rules find at this step", cards)));
            }
            Action::Unfold => self.toggle_folds(),
            Action::Jump => return Ok(Go::open(jump::Jump::new(self))),
            other => self.scroll.act(other),
        }
        Ok(Go::Stay)
    }

    fn input(&mut self, event: &Event, _: &mut Context) -> Result<()> {
        if let Some(prediction) = self.prediction.as_mut().filter(|prediction| !prediction.is_answered())
            && prediction.picker.input(event)
        {
            prediction.answer();
        }
        Ok(())
    }

    fn legend(&self) -> Vec<Line> {
        panes::legend()
    }
}
