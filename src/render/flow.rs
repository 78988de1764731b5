//! A trace as steps between lanes: the one layout behind the viewer and every export.

pub mod detail;
pub mod export;
pub mod knowledge;
pub mod lanes;
pub mod mermaid;
pub mod svg;
pub mod text;

use std::collections::BTreeMap;

use crate::diagnosis::{self, Finding, Reading, Role};
use crate::protocol::Revision;
use crate::render::ink::Tone;
use crate::trace::{Basis, Decision, Event, Outcome, Phase, Side, Stage, Status, Trace, Transport, What};

pub struct Flow {
    pub trace: Trace,
    pub readings: Vec<Reading>,
    /// In order of first appearance. The client with the same position belongs to each.
    pub servers: Vec<String>,
    pub findings: Vec<Finding>,
    /// For each event that has findings, their positions.
    found: BTreeMap<usize, Vec<usize>>,
    positions: BTreeMap<String, usize>,
    /// For each server, the events that change what the host knows of it.
    milestones: Vec<Vec<usize>>,
}

/// From left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    User,
    Host,
    Client(usize),
    Server(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stroke {
    /// Between a client and its server.
    Wire,
    /// Inside a program, or between it and its user.
    Inner,
    /// Something that one lane does alone.
    Alone,
    /// A caption across all lanes.
    Banner,
}

/// How one event is drawn.
#[derive(Clone, Debug)]
pub struct Step {
    pub from: Lane,
    pub to: Lane,
    pub label: String,
    pub stroke: Stroke,
    pub outcome: Outcome,
    /// The host hands this to the client first.
    pub via_host: bool,
}

impl Flow {
    pub fn new(trace: Trace) -> Self {
        let readings = diagnosis::read(&trace.events, trace.header.protocol.unwrap_or_default());
        let (mut servers, mut positions) = (Vec::new(), BTreeMap::new());
        let mut milestones: Vec<Vec<usize>> = Vec::new();
        for (at, event) in trace.events.iter().enumerate() {
            let Some(name) = &event.server else { continue };
            if !positions.contains_key(name) {
                positions.insert(name.clone(), servers.len());
                servers.push(name.clone());
                milestones.push(Vec::new());
            }
            milestones[positions[name]].extend(knowledge::is_milestone(&event.what).then_some(at));
        }
        let findings = diagnosis::findings(&trace.events, &readings);
        let mut found: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        findings.iter().enumerate().for_each(|(n, finding)| found.entry(finding.at).or_default().push(n));
        Self { trace, readings, servers, findings, found, positions, milestones }
    }

    /// The gravest finding that points at this event.
    pub fn finding(&self, at: usize) -> Option<&Finding> {
        self.findings_at(at).next()
    }

    pub fn findings_at(&self, at: usize) -> impl Iterator<Item = &Finding> {
        self.found.get(&at).into_iter().flatten().map(|n| &self.findings[*n])
    }

    pub fn event(&self, at: usize) -> &Event {
        &self.trace.events[at]
    }

    /// The positions of the events that are steps. One with a finding is never folded, and if folding would leave none, nothing is folded.
    pub fn steps(&self, unfolded: bool) -> Vec<usize> {
        let shown = |at: &usize| {
            !matches!(self.event(*at).what, What::State { .. })
                && (unfolded || !self.event(*at).folded || self.finding(*at).is_some())
        };
        let steps: Vec<usize> = (0..self.trace.events.len()).filter(shown).collect();
        if steps.is_empty() && !unfolded { self.steps(true) } else { steps }
    }

    pub fn narration(&self, at: usize) -> &str {
        diagnosis::explain::narration(self.event(at), &self.readings[at])
    }

    /// The narration without the sentences that only make sense in the viewer.
    pub fn narration_elsewhere(&self, at: usize) -> String {
        let sentences = self.narration(at).split_inclusive(". ");
        sentences
            .filter(|sentence| !sentence.starts_with("Press `") && !sentence.starts_with("Scroll down"))
            .collect::<String>()
            .trim_end()
            .to_owned()
    }

    /// The revision to name in a heading.
    pub fn revision(&self) -> Revision {
        self.trace
            .header
            .protocol
            .or(self.readings.last().map(|reading| reading.revision))
            .unwrap_or_default()
    }

    pub fn about(&self, steps: &[usize]) -> String {
        format!("MCP {} · {}", self.revision(), counted(steps.len(), "step"))
    }

    /// There is no `initialize` in the stateless era, so its phase goes by another name there.
    pub fn phase_name(&self, at: usize, phase: Phase) -> &'static str {
        if phase == Phase::Initialize && !self.readings[at].revision.has().handshake {
            "probe"
        } else {
            phase.name()
        }
    }

    /// Where an event stands in the seven stages, or else in the six phases.
    pub fn place(&self, at: usize) -> String {
        let event = self.event(at);
        event.stage.map_or_else(
            || self.phase_name(at, event.phase).to_owned(),
            |stage| format!("stage {}", stage.label()),
        )
    }

    pub fn lanes(&self) -> Vec<Lane> {
        let each = 0..self.servers.len().max(1);
        [Lane::User, Lane::Host]
            .into_iter()
            .chain(each.clone().map(Lane::Client))
            .chain(each.map(Lane::Server))
            .collect()
    }

    pub fn name(&self, lane: Lane) -> String {
        match lane {
            Lane::User => "User".to_owned(),
            Lane::Host => "Host".to_owned(),
            Lane::Client(_) if self.servers.len() < 2 => "Client".to_owned(),
            Lane::Client(n) => format!("Client {}", n + 1),
            Lane::Server(n) => self.servers.get(n).map_or("server", String::as_str).to_owned(),
        }
    }

    pub fn step(&self, at: usize) -> Step {
        let (event, reading) = (self.event(at), &self.readings[at]);
        let position = event.server.as_ref().and_then(|name| self.positions.get(name)).copied().unwrap_or(0);
        let (client, server) = (Lane::Client(position), Lane::Server(position));
        let across = |from: Side, label: String| match from {
            Side::Client => Step::new(client, server, Stroke::Wire, label),
            Side::Server => Step::new(server, client, Stroke::Wire, label),
        };
        let inner = |from: Lane, to: Lane, label: &str| Step::new(from, to, Stroke::Inner, label.to_owned());
        let alone = |lane: Lane, label: String| Step::new(lane, lane, Stroke::Alone, label);
        let name = self.name(server);
        let stdio = reading.transport == Transport::Stdio;
        let mut step = match &event.what {
            What::Ask { .. } => inner(Lane::User, Lane::Host, "ask"),
            What::Decide(decision) => alone(Lane::Host, decision_label(decision, &name)),
            What::Consult { reply, .. } => {
                inner(Lane::User, Lane::Host, if reply == "No" { "refuses" } else { "replies" })
            }
            What::Message(wire) => {
                let (label, outcome) = message_label(&reading.role);
                Step {
                    via_host: event.stage == Some(Stage::Send),
                    ..across(wire.from, label).ending(outcome)
                }
            }
            What::Http { from, http, .. } => match http.status {
                Some(status @ 400..) => across(*from, format!("HTTP {status}")).ending(Outcome::Broken),
                Some(status) => across(*from, format!("HTTP {status}")),
                None => across(*from, format!("HTTP {}", http.method.as_deref().unwrap_or_default())),
            },
            What::Run(work) => alone(server, first_line(&work.operation)),
            What::Deliver { outcome, .. } => inner(client, Lane::Host, short_name(*outcome)).ending(*outcome),
            What::Answer { .. } => inner(Lane::Host, Lane::User, "answer"),
            What::Config { file, loaded: true, .. } => alone(Lane::Host, format!("finds {name} in {file}")),
            What::Config { file, .. } => alone(Lane::Host, format!("ignores {file}")).ending(Outcome::Broken),
            What::Launch { .. } if stdio => inner(client, server, "launch"),
            What::Launch { .. } => alone(client, format!("has the URL of {name}")),
            What::Unreachable { .. } => {
                across(Side::Client, "unreachable".to_owned()).ending(Outcome::Broken)
            }
            What::Stderr { text } => alone(server, format!("stderr: {}", first_line(text))),
            What::Discard { reason } => {
                alone(client, first_line(reason.split(':').next().unwrap_or_default()))
                    .ending(Outcome::ProtocolError)
            }
            What::Timeout { method, after_ms } if method == "server/discover" => {
                alone(client, format!("gives up the probe after {}", seconds(*after_ms)))
            }
            What::Timeout { after_ms, .. } => {
                across(Side::Server, format!("no reply in {}", seconds(*after_ms))).ending(Outcome::Broken)
            }
            What::Close => inner(client, server, if stdio { "close stdin" } else { "disconnect" }),
            What::Signal { name } => inner(client, server, name),
            What::Exit { code: Some(0), .. } => alone(server, "exits with 0".to_owned()),
            What::Exit { code: Some(code), .. } => {
                alone(server, format!("exits with {code}")).ending(Outcome::Broken)
            }
            What::Exit { .. } => alone(server, "ended by a signal".to_owned()),
            What::Status { status: Status::Connected, tools, .. } => {
                alone(Lane::Host, format!("{name} is ready: {}", counted(tools.len(), "tool")))
            }
            What::Status { status: Status::NeedsAuth, .. } => {
                alone(Lane::Host, format!("{name} needs sign-in")).ending(Outcome::Broken)
            }
            What::Status { .. } => alone(Lane::Host, format!("{name} failed")).ending(Outcome::Broken),
            What::State { .. } => alone(server, "state".to_owned()),
            What::Scene { title } => Step::new(Lane::User, server, Stroke::Banner, title.clone()),
        };
        if event.basis == Basis::Inferred {
            step.label = if step.stroke == Stroke::Alone {
                format!("{} (inferred)", step.label)
            } else {
                step.label + "?"
            };
        }
        step
    }
}

impl Step {
    fn new(from: Lane, to: Lane, stroke: Stroke, label: String) -> Self {
        Self { from, to, label, stroke, outcome: Outcome::Ok, via_host: false }
    }

    fn ending(self, outcome: Outcome) -> Self {
        Self { outcome, ..self }
    }

    /// The label behind a sign of how it went, so that failures differ without colour too.
    pub fn signed_label(&self) -> String {
        match (self.outcome, self.stroke) {
            (Outcome::ToolError, _) => format!("! {}", self.label),
            (Outcome::ProtocolError, _) => format!("✘ {}", self.label),
            _ => self.label.clone(),
        }
    }
}

pub fn outcome_tone(outcome: Outcome) -> Option<Tone> {
    match outcome {
        Outcome::Ok | Outcome::NotSent => None,
        Outcome::ToolError => Some(Tone::Warn),
        Outcome::ProtocolError => Some(Tone::Refusal),
        Outcome::Broken => Some(Tone::Bad),
    }
}

pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn short_name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Ok | Outcome::NotSent => "data",
        Outcome::ToolError | Outcome::Broken => "failed",
        Outcome::ProtocolError => "error",
    }
}

fn seconds(ms: u64) -> String {
    format!("{} s", ms as f64 / 1000.0)
}

/// As much as any label can show, however long the text is.
fn first_line(text: &str) -> String {
    text.lines().next().unwrap_or_default().chars().take(120).collect()
}

fn decision_label(decision: &Decision, server: &str) -> String {
    match (decision.method.as_str(), decision.name.as_deref().map(first_line)) {
        (_, None) => "model picks no tool".to_owned(),
        ("resources/read", Some(uri)) if decision.arguments.is_null() => {
            format!("host reuses its copy of {uri}")
        }
        ("resources/read", Some(uri)) => format!("host attaches {uri}"),
        ("prompts/get", Some(name)) => format!("user picks the prompt {name}"),
        (_, Some(name)) => format!("model picks {server}: {name}"),
    }
}

fn message_label(role: &Role) -> (String, Outcome) {
    match role {
        Role::Request { method, subject: Some(subject), .. } => {
            (first_line(&format!("{method} {subject}")), Outcome::Ok)
        }
        Role::Request { method, .. } | Role::Notification { method } => {
            (first_line(&method.replace("notifications/subscriptions/", "…/subscriptions/")), Outcome::Ok)
        }
        Role::Response { request: None, outcome: Outcome::Ok, .. } => {
            ("result, unknown id".to_owned(), Outcome::ProtocolError)
        }
        Role::Response { summary, outcome, .. } => (summary.clone(), *outcome),
        Role::Stray(_) | Role::Other => ("not a message".to_owned(), Outcome::ProtocolError),
    }
}
