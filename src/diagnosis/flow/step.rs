//! How each event is drawn: between which lanes, with which stroke and which label.

use super::{Flow, Lane, exchange};
use crate::base::words::{counted, seconds};
use crate::diagnosis::Role;
use crate::mcp::protocol::Method;
use crate::mcp::trace::{
    Basis, ConnectionStatus, Decision, EventKind, Outcome, Side, Stage, Transport,
    UnreachableReason, UserReply,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stroke {
    /// An MCP message between a client and its server.
    Wire,
    /// A step that is not MCP: inside a program, between a program and its user, or over HTTP with
    /// another party.
    Inner,
    /// Something that one lane does alone.
    Alone,
    /// A caption across all lanes.
    Banner,
}

/// How one event is drawn.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FlowStep {
    pub from: Lane,
    pub to: Lane,
    pub label: String,
    pub stroke: Stroke,
    pub outcome: Outcome,
    /// The host hands this to the client first.
    pub via_host: bool,
}

impl Flow {
    pub fn step(&self, at: usize) -> FlowStep {
        let mut step = self.unmarked_step(at);
        if self.event(at).basis == Basis::Inferred {
            step.label += if step.stroke == Stroke::Alone { " (inferred)" } else { "?" };
        }
        step
    }

    /// The step, without the mark that says that it was inferred and not seen.
    fn unmarked_step(&self, at: usize) -> FlowStep {
        let event = self.event(at);
        let analysis = &self.analyses[at];
        let position =
            event.server.as_deref().and_then(|name| self.positions.get(name)).copied().unwrap_or(0);
        let client = Lane::Client(position);
        let server = Lane::Server(position);
        let across = |from: Side, label: String| match from {
            Side::Client => FlowStep::new(client, server, Stroke::Wire, label),
            Side::Server => FlowStep::new(server, client, Stroke::Wire, label),
        };
        let name = self.name(server);
        let stdio = analysis.transport == Transport::Stdio;
        match &event.kind {
            EventKind::Ask { .. } => inner(Lane::User, Lane::Host, "ask"),
            EventKind::Decide(decision) => alone(Lane::Host, decision_label(decision, &name)),
            EventKind::Consult { reply, .. } => match reply {
                UserReply::Awaited => inner(Lane::Host, Lane::User, "allow?"),
                UserReply::Allowed => inner(Lane::User, Lane::Host, "allows"),
                UserReply::Refused => inner(Lane::User, Lane::Host, "refuses"),
                UserReply::Filled(_) => inner(Lane::User, Lane::Host, "replies"),
            },
            EventKind::Message(wire) => {
                let (label, outcome) = message_label(&analysis.role);
                FlowStep {
                    via_host: event.stage == Some(Stage::Send),
                    ..across(wire.from, label).ending(outcome)
                }
            }
            EventKind::Http { from, http, .. } => match http.status {
                Some(status @ 400..) => {
                    across(*from, format!("HTTP {status}")).ending(Outcome::Broken)
                }
                Some(status) => across(*from, format!("HTTP {status}")),
                None => {
                    across(*from, format!("HTTP {}", http.method.as_deref().unwrap_or_default()))
                }
            },
            EventKind::Exchange(http) => {
                let [from, to] =
                    [http.sender, http.receiver].map(|party| Lane::of(party, position));
                inner(from, to, &first_line(&exchange::label(http))).ending(exchange::outcome(http))
            }
            EventKind::Aside(aside) => {
                let outcome = if aside.failed { Outcome::Broken } else { Outcome::Ok };
                alone(Lane::of(aside.party, position), first_line(&aside.action)).ending(outcome)
            }
            EventKind::Run(work) => alone(server, first_line(&work.operation)),
            EventKind::Deliver { outcome, .. } => {
                inner(client, Lane::Host, short_name(*outcome)).ending(*outcome)
            }
            EventKind::Answer { .. } => inner(Lane::Host, Lane::User, "answer"),
            EventKind::Config { file, loaded: true, .. } => {
                alone(Lane::Host, format!("finds {name} in {file}"))
            }
            EventKind::Config { file, .. } => {
                alone(Lane::Host, format!("ignores {file}")).ending(Outcome::Broken)
            }
            EventKind::Launch { .. } if stdio => inner(client, server, "launch"),
            EventKind::Launch { .. } => alone(client, format!("has the URL of {name}")),
            EventKind::Unreachable { reason: UnreachableReason::StreamCut } => {
                across(Side::Server, "stream ends early".to_owned()).ending(Outcome::Broken)
            }
            EventKind::Unreachable { .. } => {
                across(Side::Client, "unreachable".to_owned()).ending(Outcome::Broken)
            }
            EventKind::Stderr { text } => alone(server, format!("stderr: {}", first_line(text))),
            EventKind::Discard { reason } => {
                alone(client, first_line(reason.label())).ending(Outcome::ProtocolError)
            }
            EventKind::Timeout { method: Method::Discover, after_ms } => {
                alone(client, format!("gives up the probe after {}", seconds(*after_ms)))
            }
            EventKind::Timeout { after_ms, .. } => {
                across(Side::Server, format!("no reply in {}", seconds(*after_ms)))
                    .ending(Outcome::Broken)
            }
            EventKind::Close => {
                inner(client, server, if stdio { "close stdin" } else { "disconnect" })
            }
            EventKind::Signal { name } => inner(client, server, name),
            EventKind::Exit { code: Some(0), .. } => alone(server, "exits with 0".to_owned()),
            EventKind::Exit { code: Some(code), .. } => {
                alone(server, format!("exits with {code}")).ending(Outcome::Broken)
            }
            EventKind::Exit { .. } => alone(server, "ended by a signal".to_owned()),
            EventKind::Status { status: ConnectionStatus::Connected, tools, .. } => {
                alone(Lane::Host, format!("{name} is ready: {}", counted(tools.len(), "tool")))
            }
            EventKind::Status { status: ConnectionStatus::NeedsAuth, .. } => {
                alone(Lane::Host, format!("{name} needs sign-in")).ending(Outcome::Broken)
            }
            EventKind::Status { .. } => {
                alone(Lane::Host, format!("{name} failed")).ending(Outcome::Broken)
            }
            EventKind::State { .. } => alone(server, "state".to_owned()),
            EventKind::Scene { title } => {
                FlowStep::new(Lane::User, server, Stroke::Banner, title.clone())
            }
        }
    }
}

impl FlowStep {
    fn new(from: Lane, to: Lane, stroke: Stroke, label: String) -> Self {
        Self { from, to, label, stroke, outcome: Outcome::Ok, via_host: false }
    }

    fn ending(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    /// The label, with a sign before it if the step failed, so that this shows without colour.
    pub fn signed_label(&self) -> String {
        match self.outcome {
            Outcome::ToolError => format!("! {}", self.label),
            Outcome::ProtocolError => format!("✘ {}", self.label),
            _ => self.label.clone(),
        }
    }
}

fn inner(from: Lane, to: Lane, label: &str) -> FlowStep {
    FlowStep::new(from, to, Stroke::Inner, label.to_owned())
}

fn alone(lane: Lane, label: String) -> FlowStep {
    FlowStep::new(lane, lane, Stroke::Alone, label)
}

fn short_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Ok | Outcome::NotSent => "data",
        Outcome::ToolError | Outcome::Broken => "failed",
        Outcome::ProtocolError => "error",
    }
}

/// The first line of the text, cut to a length that no label exceeds.
fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().chars().take(120).collect()
}

fn decision_label(decision: &Decision, server: &str) -> String {
    match (&decision.method, decision.name.as_deref().map(first_line)) {
        (_, None) => "model picks no tool".to_owned(),
        (Method::ReadResource, Some(uri)) if decision.arguments.is_null() => {
            format!("host reuses its copy of {uri}")
        }
        (Method::ReadResource, Some(uri)) => format!("host attaches {uri}"),
        (Method::GetPrompt, Some(name)) => format!("user picks the prompt {name}"),
        (_, Some(name)) => format!("model picks {server}: {name}"),
    }
}

fn message_label(role: &Role) -> (String, Outcome) {
    match role {
        Role::Request { method, subject: Some(subject), .. } => {
            (first_line(&format!("{method} {subject}")), Outcome::Ok)
        }
        Role::Request { method, .. } | Role::Notification { method } => {
            (first_line(method.name()), Outcome::Ok)
        }
        Role::Response { request: None, outcome: Outcome::Ok, .. } => {
            ("result, unknown id".to_owned(), Outcome::ProtocolError)
        }
        Role::Response { summary, outcome, .. } => (summary.to_string(), *outcome),
        Role::Batch(roles) => (format!("batch of {}", roles.len()), Outcome::Ok),
        Role::Stray(_) | Role::Other => ("not a message".to_owned(), Outcome::ProtocolError),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::trace::{Event, Trace};

    #[test]
    fn a_stored_question_goes_to_the_user_and_each_reply_comes_from_them() {
        for (reply, from, label) in [
            (UserReply::Awaited, Lane::Host, "allow?"),
            (UserReply::Allowed, Lane::User, "allows"),
            (UserReply::Refused, Lane::User, "refuses"),
        ] {
            let reply = UserReply::from(String::from(reply));
            let kind = EventKind::Consult { question: "Allow it?".to_owned(), reply };
            let events = vec![Event::new(kind, None, Some(Stage::Decide))];
            let step = Flow::new(Trace { events, ..Trace::default() }).step(0);
            assert_eq!((step.from, step.label.as_str()), (from, label));
        }
    }
}
