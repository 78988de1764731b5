//! What came of the calls in a run, for grading, and as a question to put before a fork is shown.

use crate::course::choice::Choice;
use crate::course::predict::Question;
use crate::diagnosis::flow::Flow;
use crate::mcp::trace::{self, CallRecord, Work};

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Every call of the script in order, even one that the model never came to.
    pub calls: Vec<CallOutcome>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallOutcome {
    pub server: String,
    pub tool: String,
    pub server_heard: bool,
    pub work_done: bool,
    /// Whether the caller got a result that says it worked.
    pub told_success: bool,
}

impl CallOutcome {
    fn of(call: &CallRecord) -> Self {
        Self {
            server: call.server.clone(),
            tool: call.worked_on().to_owned(),
            server_heard: call.server_heard,
            work_done: matches!(call.work, Work::Done(_)),
            told_success: call.outcome == trace::Outcome::Ok,
        }
    }
}

/// The facts of a scenario's run. A flow from a file or a recording has no calls here.
pub fn outcome(flow: &Flow) -> Outcome {
    Outcome { calls: flow.trace.header.script.calls.iter().map(CallOutcome::of).collect() }
}

/// Asks what the latest change does to its call.
pub fn question(fork: &Flow) -> Option<Question> {
    let script = &fork.trace.header.script;
    let latest = script.fork.as_ref()?;
    let CallOutcome { server, server_heard, work_done, told_success, .. } =
        CallOutcome::of(&script.calls[latest.call]);
    if told_success && !work_done {
        return None;
    }
    let endings = [
        (
            told_success,
            "The work is done, and the caller gets the result".to_owned(),
            "For that, the request and a good reply must both get through.",
        ),
        (
            work_done && !told_success,
            "The work is done, but the caller sees a failure".to_owned(),
            "That happens when something goes wrong after the work.",
        ),
        (
            server_heard && !work_done,
            format!("{server} gets the request, but the work is not done"),
            "That happens when the server fails, refuses or is stopped.",
        ),
        (
            !server_heard,
            format!("{server} never gets the request"),
            "That happens when the request is not sent, or does not arrive.",
        ),
    ];
    let mut options = Vec::new();
    for (right, text, meaning) in endings {
        let verdict = if right { "It is so here." } else { "Not so here." };
        options.push(Choice { text, right, why: format!("{meaning} {verdict}"), watch: None });
    }
    let topic = format!("what if {}", latest.change);
    Some(Question { ask: "How will this call end?", options, topic })
}
