//! A walk through the debugging flowchart, one question at a time.

use anyhow::{Context as _, Result};

use super::keys::{Action, ActionList};
use super::part::{GAP, Item, List, ListKind, Part, Role};
use super::screen::{Context, Screen, Transition};
use super::viewer::Viewer;
use crate::base::system::own_command;
use crate::course::choice::Watch;
use crate::course::reference::{Flowchart, Node};
use crate::view::styled::{Line, Tone};

pub struct FlowchartScreen {
    chart: Flowchart,
    /// The questions that have been answered, in order.
    path: Vec<AnsweredQuestion>,
    /// The position of the current node in the chart.
    at: usize,
    selected: usize,
}

#[derive(Default)]
struct AnsweredQuestion {
    node: usize,
    answer: usize,
}

impl FlowchartScreen {
    pub fn new() -> Result<Self> {
        Ok(Self { chart: Flowchart::load()?, path: Vec::new(), at: 0, selected: 0 })
    }

    /// A line for each question so far, with the answer that was given.
    fn history(&self) -> Vec<Part<'_>> {
        let mut lines = Vec::new();
        for answered in &self.path {
            if let Node::Question { ask, answers, .. } = &self.chart.nodes[answered.node] {
                let question = Line::of("● ", Tone::Faint).then(&Line::prose(ask, Tone::Faint));
                let answer = Line::prose(&answers[answered.answer].text, Tone::Plain);
                lines.push(Part::Summary(question.with("  ", Tone::Plain).then(&answer)));
            }
        }
        if !self.path.is_empty() {
            lines.push(Part::Summary(Line::of("▼", Tone::Faint)));
        }
        lines
    }
}

impl Screen for FlowchartScreen {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        let history = Part::pane(Role::Optional, self.at, self.history());
        let mut parts = vec![Part::heading("The debugging flowchart"), GAP, history];
        match &self.chart.nodes[self.at] {
            Node::Question { ask, how, answers, .. } => {
                parts.extend(Part::prose(ask, Tone::Strong));
                parts.extend(Part::prose(&own_command::in_prose(how), Tone::Plain));
                let items = answers.iter().map(|answer| Item::prose(&answer.text)).collect();
                parts.extend([GAP, Part::List(List::new(ListKind::Menu, items, self.selected))]);
            }
            Node::Leaf { verdict, layer, next, .. } => {
                parts.extend(Part::prose(verdict, Tone::Warn));
                let label = |text| Line::of(text, Tone::Faint);
                parts.extend([
                    GAP,
                    Part::labelled(label("layer  "), Line::of(layer.name(), Tone::Strong)),
                    Part::labelled(
                        label("try    "),
                        Line::prose(&own_command::in_prose(next), Tone::Plain),
                    ),
                ]);
            }
        }
        parts
    }

    fn actions(&self, _: &Context) -> ActionList {
        let actions = match self.chart.nodes[self.at] {
            Node::Question { .. } => {
                ActionList::default().add(Action::Choose, "answer", "Give this answer")
            }
            Node::Leaf { .. } => ActionList::default().add(
                Action::Choose,
                "watch it happen",
                "Step through a flow with this fault",
            ),
        };
        actions.when(!self.path.is_empty(), Action::Back, "back", "Take back the last answer")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match (action, &self.chart.nodes[self.at]) {
            (Action::Choose, Node::Leaf { scenario, .. }) => {
                return Viewer::watching(&Watch::Scenario(scenario.clone()), &context.course)
                    .map(Transition::open);
            }
            (Action::Choose, Node::Question { answers, .. }) => {
                let answer = self.selected;
                let next = self
                    .chart
                    .position(&answers[answer].goto)
                    .context("the flowchart leads nowhere here")?;
                self.path.push(AnsweredQuestion { node: self.at, answer });
                self.at = next;
                self.selected = 0;
            }
            (Action::Back, _) => {
                let last = self.path.pop().unwrap_or_default();
                self.at = last.node;
                self.selected = last.answer;
            }
            (Action::Select(answer), _) => self.selected = answer,
            _ => {}
        }
        Ok(Transition::Stay)
    }
}
