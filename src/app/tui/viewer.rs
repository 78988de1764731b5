//! The viewer: a cursor over a finished trace, or over several in a row.

mod actions;
mod autoplay;
mod available;
mod fork;
mod jump;
mod motion;
mod prediction;
mod reading;
mod stage_bar;
mod view;
mod what_if;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::{Result, ensure};

use crate::course::choice::Watch;
use crate::course::playable::Playable;
use crate::course::what_if::WhatIf;
use crate::course::{Course, predict};
use crate::diagnosis::flow::{Flow, Stroke};
use crate::mcp::protocol::Revision;
use crate::mcp::trace::{Phase, Trace};
use crate::sim::scenario::Scenario;
use crate::view::compare::Comparison;
use crate::view::styled::{Line, Tone};
use autoplay::Autoplay;
use fork::Fork;
use motion::Motion;
use prediction::Prediction;
use reading::Reading;

pub struct Viewer {
    playlist: Vec<PlaylistItem>,
    /// The ids and files of the playlist, if all of it can be read again.
    names: Vec<PathBuf>,
    /// The position of the current flow in `playlist`.
    place: usize,
    flow: Rc<Flow>,
    reading: Reading,
    /// The positions of the events that are steps now.
    steps: Rc<[usize]>,
    /// A position in `steps`, shared with the screen that jumps to a step.
    cursor: Rc<Cell<usize>>,
    /// The flow has steps that can be folded away, such as start-up and shutdown.
    has_folds: bool,
    unfolded: bool,
    /// Messages are shown as they travelled, not formatted.
    raw: bool,
    /// The lanes are hidden, to leave more room for the data.
    zoomed: bool,
    /// What the host knows is shown instead of the data.
    knowledge: bool,
    /// As last drawn, the lanes had too few rows for all the steps.
    lanes_overflow: bool,
    /// The whole flow is shown, after its last step.
    shows_overview: bool,
    presenting: bool,
    /// While presenting, the footer goes away after the first key.
    hides_footer: bool,
    autoplay: Autoplay,
    motion: Option<Motion>,
    /// While predicting, the topics that have been asked about.
    asked: Option<BTreeSet<String>>,
    prediction: Option<Prediction>,
    /// The menu of changes leaves its result here.
    new_fork: Rc<Cell<Option<Fork>>>,
    /// The changes that are on screen, for the screen below.
    shared_what_ifs: Rc<RefCell<Vec<WhatIf>>>,
}

struct PlaylistItem {
    flow: Rc<Flow>,
    /// The scenario that can run it again, unless it is a saved trace.
    scenario: Option<Scenario>,
    /// The user's changes, each laid over those before it.
    forks: Vec<Fork>,
}

fn flow_with_steps(trace: Trace) -> Result<Flow> {
    let flow = Flow::new(trace);
    ensure!(!flow.steps(false).is_empty(), "this trace has no events to step through");
    Ok(flow)
}

impl Viewer {
    /// On one of the course's scenarios.
    pub fn of_scenario(scenario: &Scenario, revision: Option<Revision>) -> Result<Self> {
        let viewer = Self::new(vec![Playable::Scenario(Box::new(scenario.clone()))], revision)?;
        Ok(viewer.read_from(vec![PathBuf::from(&scenario.id)]))
    }

    /// On a scenario or on a finished run.
    pub fn watching(watch: &Watch, course: &Course) -> Result<Self> {
        match watch {
            Watch::Scenario(id) => Self::of_scenario(course.scenario(id)?, None),
            Watch::Run(trace) => Self::of_trace((**trace).clone()),
        }
    }

    pub fn of_trace(trace: Trace) -> Result<Self> {
        Self::new(vec![Playable::Trace(trace)], None)
    }

    pub fn new(playables: Vec<Playable>, revision: Option<Revision>) -> Result<Self> {
        let mut playlist = Vec::new();
        for playable in playables {
            let scenario = playable.scenario().cloned();
            let flow = flow_with_steps(playable.trace(revision)?)?;
            playlist.push(PlaylistItem { flow: Rc::new(flow), scenario, forks: Vec::new() });
        }
        ensure!(!playlist.is_empty(), "there is nothing to step through");
        let mut viewer = Self {
            flow: Rc::clone(&playlist[0].flow),
            playlist,
            names: Vec::new(),
            place: 0,
            reading: Reading::Done,
            steps: Rc::default(),
            cursor: Rc::default(),
            has_folds: false,
            unfolded: false,
            raw: false,
            zoomed: false,
            knowledge: false,
            lanes_overflow: false,
            shows_overview: false,
            presenting: false,
            hides_footer: false,
            autoplay: Autoplay::default(),
            motion: None,
            asked: None,
            prediction: None,
            new_fork: Rc::default(),
            shared_what_ifs: Rc::default(),
        };
        viewer.load(0, 0);
        Ok(viewer)
    }

    /// Names each scenario of the playlist, so that it can be read again when it is saved.
    #[must_use]
    pub fn read_from(self, names: Vec<PathBuf>) -> Self {
        Self { names, ..self }
    }

    /// Runs the scenarios as they are now, and stays at the step with the same number.
    fn read_again(&mut self, course: &Course) -> Result<()> {
        let playables = Playable::open_all(&self.names, course)?;
        for (item, playable) in self.playlist.iter_mut().zip(playables) {
            let Playable::Scenario(scenario) = playable else { continue };
            let revision = scenario.revision(Some(item.flow.revision())).ok();
            let flow = Flow::new(scenario.trace(revision)?);
            ensure!(!flow.steps(false).is_empty(), "{} has no steps", scenario.id);
            let what_ifs = item.what_ifs();
            let (flow, scenario) = (Rc::new(flow), Some(*scenario));
            *item = PlaylistItem { flow, scenario, forks: Vec::new() };
            // A change that no longer applies is dropped, and so are those after it.
            for what_if in what_ifs {
                if item.add_change(what_if).is_err() {
                    break;
                }
            }
        }
        let cursor = self.cursor.get();
        self.prediction = None;
        self.load(self.place, 0);
        self.go_to(cursor);
        Ok(())
    }

    #[must_use]
    pub fn predicting(self, on: bool) -> Self {
        Self { asked: on.then(BTreeSet::new), ..self }
    }

    pub fn present(&mut self, on: bool) {
        self.presenting = on;
        self.shows_overview = false;
    }

    /// Goes to the last message before the connection was closed, which is where a failed check ends.
    pub fn go_to_last_message(&mut self) {
        let is_message = |at: &usize| {
            let event = self.flow.event(*at);
            event.wire().is_some() && event.phase != Phase::Shutdown
        };
        if let Some(step) = self.steps.iter().rposition(is_message) {
            self.go_to(step);
        }
    }

    /// Shows or hides start-up and shutdown, staying at the same event or the nearest that is left.
    pub fn toggle_folds(&mut self) {
        self.unfolded = !self.unfolded;
        let event = if self.cursor.get() == 0 { 0 } else { self.at() };
        self.load(self.place, event);
    }

    /// Turns to a flow of the playlist, at the first step from this event on.
    fn load(&mut self, place: usize, event: usize) {
        self.place = place;
        self.flow = Rc::clone(self.item().latest_flow());
        self.shared_what_ifs.replace(self.item().what_ifs());
        self.steps = self.flow.steps(self.unfolded).into();
        self.has_folds = self.flow.steps(!self.unfolded).len() != self.steps.len();
        self.go_to(self.steps.partition_point(|step| *step < event));
    }

    /// The scenario as it is written, with none of the user's changes.
    fn scenario(&self) -> Option<&Scenario> {
        self.item().scenario.as_ref()
    }

    /// Runs the scenario in its next revision, and stays at the step that corresponds.
    fn switch_revision(&mut self) -> Result<()> {
        let Some(scenario) = self.scenario() else { return Ok(()) };
        let revision = scenario.revision_after(self.flow.revision());
        let flow = Rc::new(Flow::new(scenario.trace(Some(revision))?));
        let comparison = Comparison::new([Rc::clone(&self.flow), Rc::clone(&flow)], self.unfolded);
        let event = comparison.counterpart(self.at());
        self.playlist[self.place].flow = flow;
        self.load(self.place, event);
        Ok(())
    }

    /// The position of the current event.
    fn at(&self) -> usize {
        self.steps[self.cursor.get()]
    }

    fn has_more(&self) -> bool {
        self.cursor.get() + 1 < self.steps.len() || self.place + 1 < self.playlist.len()
    }

    /// A flow that is too long for its lanes ends on a screen that has nothing else.
    fn is_overview_next(&self) -> bool {
        let is_last = self.cursor.get() + 1 == self.steps.len();
        is_last && self.lanes_overflow && !self.shows_overview && !self.presenting
    }

    /// Goes to the next step, unless there is a question to ask first.
    fn advance(&mut self) {
        if self.is_overview_next() {
            self.shows_overview = true;
            return;
        }
        let next = self.cursor.get() + 1;
        let Some(event) = self.steps.get(next).copied() else {
            if let Some(asked) = &mut self.asked {
                asked.clear();
            }
            self.load(self.place + 1, 0);
            return;
        };
        let was_asking = self.prediction.take().is_some();
        if !was_asking
            && let Some(asked) = &mut self.asked
            && let Some(question) = predict::question(&self.flow, event)
        {
            let is_new_topic = asked.insert(question.topic.clone());
            if is_new_topic {
                self.prediction = Some(Prediction::new(question));
            }
        }
        if self.prediction.is_none() {
            self.go_to(next);
        }
    }

    fn go_back(&mut self) {
        match self.cursor.get() {
            cursor if self.shows_overview => self.go_to(cursor),
            0 => self.load(self.place - 1, usize::MAX),
            cursor => self.go_to(cursor - 1),
        }
    }

    fn go_to(&mut self, cursor: usize) {
        self.shows_overview = false;
        self.lanes_overflow = false;
        self.cursor.set(cursor.min(self.steps.len() - 1));
        self.autoplay.begin(self.has_arrow());
    }

    fn has_arrow(&self) -> bool {
        matches!(self.flow.step(self.at()).stroke, Stroke::Wire | Stroke::Inner)
    }

    /// The flow's title, and its place in a playlist.
    fn name(&self) -> Line {
        let place = if self.playlist.len() > 1 {
            format!("{} of {} · ", self.place + 1, self.playlist.len())
        } else {
            String::new()
        };
        Line::of(place, Tone::Faint).with(&self.flow.trace.header.title, Tone::Heading)
    }
}
