//! "What if?": the changes that can be made at a step of a flow, and what came of them.
//!
//! [`offers`] lists them, and [`apply`] gives the scenario with one more. Its trace is the fork,
//! which `sim::scenario` runs and narrates.

mod offer;
mod outcome;

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};

use crate::diagnosis::flow::Flow;
use crate::mcp::protocol::Revision;
pub use crate::sim::scenario::Change;
use crate::sim::scenario::Scenario;
pub use offer::{Offer, offers};
pub use outcome::{CallOutcome, outcome, question};

/// A change at a step, written `STEP:CHANGE`.
#[derive(Clone, Debug, PartialEq)]
pub struct WhatIf {
    /// The number that the viewer shows, in the flow that has the earlier changes.
    pub step: usize,
    pub change: Change,
}

impl FromStr for WhatIf {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let form = "write the number of a step, a colon and a change, as in `3:crash`";
        let (step, change) = text.split_once(':').context(form)?;
        let step = step.trim().parse().ok().context(form)?;
        Ok(Self { step, change: change.parse()? })
    }
}

impl fmt::Display for WhatIf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.step, self.change)
    }
}

/// The scenario with one more change. `flow` is the run of `scenario`.
pub fn apply(scenario: &Scenario, flow: &Flow, what_if: &WhatIf) -> Result<Scenario> {
    let WhatIf { step, change } = what_if;
    change.check()?;
    let count = flow.steps(false).len();
    if !(1..=count).contains(step) {
        let advice = where_changes_apply(scenario, flow);
        bail!("there is no step {step}: the steps go from 1 to {count}; {advice}");
    }
    let offered = offers(scenario, flow, *step);
    let name = change.name();
    let Some(moment) = offer::Moment::at(scenario, flow, *step).filter(|_| !offered.is_empty())
    else {
        let advice = where_changes_apply(scenario, flow);
        bail!("`{name}` cannot apply at step {step}, and nor can any other change; {advice}");
    };
    if offered.iter().all(|offer| offer.change.kind() != change.kind()) {
        let usages: Vec<&str> = offered.iter().map(|offer| offer.change.kind().usage()).collect();
        bail!("`{name}` cannot apply at step {step}; these can: {}", usages.join(", "));
    }
    Ok(scenario.with_change(moment.aim(change)?))
}

/// Applies each change to the flow that the changes before it have made.
pub fn apply_all(
    scenario: &Scenario,
    revision: Option<Revision>,
    what_ifs: &[WhatIf],
) -> Result<Scenario> {
    let mut fork = scenario.clone();
    for what_if in what_ifs {
        let flow = Flow::new(fork.trace(revision)?);
        fork = apply(&fork, &flow, what_if)?;
    }
    Ok(fork)
}

/// The position of the latest change's mark in `fork.steps(false)`.
pub fn fork_position(fork: &Flow) -> Option<usize> {
    let mark = fork.trace.header.script.fork.as_ref()?.mark;
    fork.steps(false).iter().position(|at| *at == mark)
}

/// Names the steps at which any change can apply, with the changes of the first.
fn where_changes_apply(scenario: &Scenario, flow: &Flow) -> String {
    let mut spans: Vec<(usize, usize)> = Vec::new();
    for step in 1..=flow.steps(false).len() {
        if offers(scenario, flow, step).is_empty() {
            continue;
        }
        match spans.last_mut() {
            Some((_, last)) if *last + 1 == step => *last = step,
            _ => spans.push((step, step)),
        }
    }
    let Some(&(first, _)) = spans.first() else {
        return "this flow makes no call, so nothing in it can be changed".to_owned();
    };
    let mut names = Vec::new();
    for (from, to) in spans {
        names.push(if from == to { from.to_string() } else { format!("{from} to {to}") });
    }
    let usages: Vec<&str> =
        offers(scenario, flow, first).iter().map(|offer| offer.change.kind().usage()).collect();
    format!(
        "changes apply at the steps of a call ({}), and at step {first} these can: {}",
        names.join(", "),
        usages.join(", ")
    )
}

#[cfg(test)]
mod tests;
