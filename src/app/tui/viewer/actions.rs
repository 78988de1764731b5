//! What each key does in the viewer.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::motion::Motion;
use super::what_if::WhatIfMenu;
use super::{Viewer, jump, view};
use crate::app::tui::address::{Address, FlowAddress};
use crate::app::tui::compare::Compare;
use crate::app::tui::export::Export;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::Part;
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::app::tui::text::{Content, TextScreen};
use crate::app::tui::timeline::TimelineScreen;
use crate::view::compare::Comparison;
use crate::view::model_input::ModelInput;
use crate::view::styled::Line;

impl Viewer {
    /// Acts while a question about the next step is on the screen.
    fn act_while_asking(&mut self, action: Action) {
        let Some(prediction) = &mut self.prediction else { return };
        let is_open = !prediction.is_answered();
        match action {
            Action::Choose if is_open => prediction.answer(),
            Action::Answer(_) => {
                prediction.picker.act(action);
                prediction.answer();
            }
            Action::Step(step) => {
                self.prediction = None;
                self.go_to(step);
            }
            Action::Next if is_open && self.presenting => prediction.reveal(),
            Action::Choose | Action::Next => self.advance(),
            Action::Back => self.prediction = None,
            Action::Predict => {
                self.prediction = None;
                self.asked = None;
            }
            other => prediction.picker.act(other),
        }
    }

    fn act_while_stepping(&mut self, action: Action) -> Result<Transition> {
        match action {
            Action::Next => self.advance(),
            Action::Back => self.go_back(),
            Action::First => self.go_to(0),
            Action::Last => self.go_to(usize::MAX),
            Action::Choose => return Ok(Transition::Leave),
            Action::Predict if self.asked.is_some() => self.asked = None,
            Action::Predict => {
                self.asked = Some(BTreeSet::new());
                self.advance();
            }
            Action::Raw => self.raw = !self.raw,
            Action::Zoom => self.zoomed = !self.zoomed,
            Action::Knowledge => self.knowledge = !self.knowledge,
            Action::Unfold => self.toggle_folds(),
            Action::Autoplay => self.autoplay.is_on = !self.autoplay.is_on,
            Action::Faster => self.autoplay.change_speed(1),
            Action::Slower => self.autoplay.change_speed(-1),
            Action::Revision => self.switch_revision()?,
            Action::Findings => {
                let findings =
                    Content::Findings(self.flow.findings_at(self.at()).cloned().collect());
                return Ok(TextScreen::open("What the rules find at this step", findings));
            }
            Action::ModelInput => {
                return Ok(TextScreen::open_model_input(ModelInput::at(&self.flow, self.at())));
            }
            Action::Jump => return Ok(Transition::open(jump::Jump::new(self))),
            Action::Export => {
                return Ok(Transition::open(Export::new(
                    Rc::clone(&self.flow),
                    Rc::clone(&self.steps),
                )));
            }
            Action::WhatIf => return self.open_what_if(),
            Action::Original => self.keep_changes(0),
            Action::Undo => self.keep_changes(self.item().forks.len() - 1),
            Action::Timeline => {
                return Ok(Transition::open(TimelineScreen::new(Rc::clone(&self.flow), self.at())));
            }
            Action::Compare => return self.open_comparison(),
            Action::Step(step) => self.go_to(step),
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn open_what_if(&self) -> Result<Transition> {
        let Some(scenario) = self.item().latest_scenario() else { return Ok(Transition::Stay) };
        let (flow, new_fork) = (Rc::clone(&self.flow), Rc::clone(&self.new_fork));
        Ok(Transition::open(WhatIfMenu::new(scenario, flow, self.at(), new_fork)?))
    }

    fn open_comparison(&self) -> Result<Transition> {
        let Some(scenario) = self.scenario() else { return Ok(Transition::Stay) };
        let mut compare = if self.item().forks.is_empty() {
            let revision = self.flow.revision();
            Compare::new(scenario, [revision, scenario.contrast_to(revision)], self.unfolded)?
        } else {
            let flows = [Rc::clone(&self.item().flow), Rc::clone(&self.flow)];
            let comparison = Comparison::new(flows, self.unfolded).named(["Original", "What if"]);
            Compare::of(comparison, self.unfolded)
        };
        compare.present(self.presenting);
        Ok(Transition::open(compare))
    }
}

impl Screen for Viewer {
    fn address(&self) -> Option<Address> {
        let scenario = self.scenario()?;
        let usual = scenario.revision(None).ok()?;
        Some(Address::Flow(FlowAddress {
            id: scenario.id.clone(),
            step: self.cursor.get() + 1,
            protocol: Some(self.flow.revision()).filter(|revision| *revision != usual),
            all: self.unfolded,
            present: self.presenting,
            predict: self.asked.is_some(),
            what_ifs: self.item().what_ifs(),
        }))
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        self.all_parts()
    }

    fn note_fit(&mut self, is_whole: bool) -> bool {
        self.lanes_overflow = !is_whole;
        false
    }

    fn is_slide(&self) -> bool {
        self.presenting
    }

    fn actions(&self, context: &Context) -> ActionList {
        self.current_actions(context)
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        if matches!(action, Action::Leave | Action::Present) {
            self.hides_footer = false;
            self.present(!self.presenting);
            return Ok(Transition::Stay);
        }
        if self.needs_whole_trace(action) {
            self.wait_for_whole_trace()?;
        }
        self.hides_footer = self.presenting;
        let before = self.cursor.get();
        let is_about_changes =
            matches!(action, Action::WhatIf | Action::Original | Action::Undo | Action::Compare);
        let transition = if self.prediction.is_some() && !is_about_changes {
            self.act_while_asking(action);
            Transition::Stay
        } else {
            self.act_while_stepping(action)?
        };
        let is_step_forward = self.cursor.get() == before + 1 && !self.autoplay.is_on;
        if context.has_motion && is_step_forward && self.has_arrow() {
            self.motion = Some(Motion::start());
        }
        Ok(transition)
    }

    fn refresh(&mut self, _: &Context) {
        self.take_fork();
    }

    fn stop_motion(&mut self) {
        self.motion = None;
    }

    fn become_slide(&mut self) {
        self.present(true);
    }

    fn reload(&mut self, context: &Context) -> Result<()> {
        self.read_again(&context.course)
    }

    fn has_footer(&self) -> bool {
        !self.hides_footer
            || self.prediction.as_ref().is_some_and(|prediction| !prediction.is_answered())
    }

    fn legend(&self) -> Vec<Line> {
        view::legend()
    }

    fn wake_in(&self) -> Option<Duration> {
        if let Some(motion) = self.motion {
            return Some(motion.wait());
        }
        // Autoplay pauses while a question is on the screen.
        if self.prediction.is_some() {
            return None;
        }
        self.autoplay.wait(self.flow.narration(self.at())).or(self.reading.wait())
    }

    fn tick(&mut self, _: &mut Context) -> Result<Transition> {
        if let Some(motion) = self.motion {
            self.motion = motion.travelled().map(|_| motion);
            return Ok(Transition::Stay);
        }
        self.check_for_whole_trace()?;
        if self.autoplay.is_on && self.autoplay.tick() {
            if self.has_more() || self.is_overview_next() {
                self.advance();
            } else {
                self.autoplay.is_on = false;
            }
        }
        Ok(Transition::Stay)
    }
}
