//! A trace as steps between lanes: the one model behind the viewer, the questions and every export.

mod exchange;
mod step;

use std::collections::{BTreeMap, BTreeSet};

use crate::base::words::counted;
use crate::diagnosis::{self, Analysis, Finding};
use crate::mcp::protocol::Revision;
use crate::mcp::trace::{Event, EventKind, ModelExchange, Party, Phase, Stage, Trace};
pub use exchange::mcp_message;
pub use step::{FlowStep, Stroke};

pub struct Flow {
    pub trace: Trace,
    pub analyses: Vec<Analysis>,
    /// The servers, in order of first appearance. Each has the client with the same position.
    pub servers: Vec<String>,
    pub findings: Vec<Finding>,
    /// For each event that has findings, their positions in `findings`.
    findings_by_event: BTreeMap<usize, Vec<usize>>,
    /// For each server's name, its position in `servers`.
    positions: BTreeMap<String, usize>,
    /// For each server, the events that change what the host knows of it.
    pub status_changes: Vec<Vec<usize>>,
    /// The lanes that only some flows have, such as the browser's.
    pub outside_lanes: BTreeSet<Lane>,
    /// Whether any event holds an exchange with a model.
    pub has_model: bool,
}

/// A column of the diagram. The variants are in order from left to right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    User,
    Browser,
    Host,
    Client(usize),
    Server(usize),
    AuthServer,
    Api,
}

impl Lane {
    /// The lane of a party. `position` is the position of the event's server.
    fn of(party: Party, position: usize) -> Self {
        match party {
            Party::User => Self::User,
            Party::Browser => Self::Browser,
            Party::Host => Self::Host,
            Party::Client => Self::Client(position),
            Party::Server => Self::Server(position),
            Party::AuthServer => Self::AuthServer,
            Party::Api => Self::Api,
        }
    }

    /// Whether the lane belongs to a third party, and not to the user, the host, a client or a
    /// server.
    pub fn is_outside(self) -> bool {
        matches!(self, Self::Browser | Self::AuthServer | Self::Api)
    }
}

impl Flow {
    pub fn new(trace: Trace) -> Self {
        let analyses = diagnosis::analyze(&trace.events, trace.header.protocol.unwrap_or_default());
        let mut servers = Vec::new();
        let mut positions = BTreeMap::new();
        let mut status_changes: Vec<Vec<usize>> = Vec::new();
        for (at, event) in trace.events.iter().enumerate() {
            let Some(name) = event.server.as_deref() else { continue };
            if !positions.contains_key(name) {
                positions.insert(name.to_owned(), servers.len());
                servers.push(name.to_owned());
                status_changes.push(Vec::new());
            }
            if changes_server_status(&event.kind) {
                status_changes[positions[name]].push(at);
            }
        }
        let findings = diagnosis::findings(&trace.events, &analyses);
        let mut findings_by_event: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (n, finding) in findings.iter().enumerate() {
            findings_by_event.entry(finding.at).or_default().push(n);
        }
        let outside_lanes = outside_lanes(&trace.events);
        let has_model = trace.events.iter().any(|event| event.model.is_some());
        Self {
            trace,
            analyses,
            servers,
            findings,
            findings_by_event,
            positions,
            status_changes,
            outside_lanes,
            has_model,
        }
    }

    /// The most severe finding that points at this event.
    pub fn finding(&self, at: usize) -> Option<&Finding> {
        self.findings_at(at).next()
    }

    pub fn findings_at(&self, at: usize) -> impl Iterator<Item = &Finding> {
        self.findings_by_event.get(&at).into_iter().flatten().map(|n| &self.findings[*n])
    }

    pub fn event(&self, at: usize) -> &Event {
        &self.trace.events[at]
    }

    /// The exchange with a model from which this event follows. If one reply has several calls, only
    /// the first of them holds the exchange.
    pub fn model_exchange(&self, at: usize) -> Option<&ModelExchange> {
        let event = self.event(at);
        let is_call = event.stage == Some(Stage::Decide)
            && matches!(event.kind, EventKind::Decide(_) | EventKind::Aside(_));
        if !is_call || !self.has_model {
            return event.model.as_deref();
        }
        for earlier in self.trace.events[..=at].iter().rev() {
            if matches!(earlier.kind, EventKind::Ask { .. } | EventKind::Answer { .. }) {
                break;
            }
            if earlier.model.is_some() {
                return earlier.model.as_deref();
            }
        }
        None
    }

    /// The positions of the events to show as steps.
    ///
    /// Folded events, such as start-up, are left out unless `unfolded` is set, they have a finding,
    /// or there would be nothing else to show.
    pub fn steps(&self, unfolded: bool) -> Vec<usize> {
        let mut steps = Vec::new();
        for (at, event) in self.trace.events.iter().enumerate() {
            let is_state = matches!(event.kind, EventKind::State { .. });
            let is_hidden = event.folded && !unfolded && self.finding(at).is_none();
            if !is_state && !is_hidden {
                steps.push(at);
            }
        }
        if steps.is_empty() && !unfolded { self.steps(true) } else { steps }
    }

    pub fn narration(&self, at: usize) -> &str {
        diagnosis::explain::narration(self.event(at), &self.analyses[at])
    }

    /// The narration without the sentences that only make sense in the viewer.
    pub fn narration_elsewhere(&self, at: usize) -> String {
        match &self.event(at).narration {
            Some(narration) => narration.without_hints(),
            None => self.narration(at).to_owned(),
        }
    }

    /// The revision to name in a heading.
    pub fn revision(&self) -> Revision {
        self.trace
            .header
            .protocol
            .or(self.analyses.last().map(|analysis| analysis.revision))
            .unwrap_or_default()
    }

    pub fn about(&self, steps: &[usize]) -> String {
        format!("MCP {} · {}", self.revision(), counted(steps.len(), "step"))
    }

    /// There is no `initialize` in the stateless era, so its phase goes by another name there.
    pub fn phase_name(&self, at: usize, phase: Phase) -> &'static str {
        if phase == Phase::Initialize && !self.analyses[at].revision.has().handshake {
            "probe"
        } else {
            phase.name()
        }
    }

    /// The event's stage, of the seven of a request, or else its phase in the connection's life.
    pub fn place(&self, at: usize) -> String {
        let event = self.event(at);
        match event.stage {
            Some(stage) => format!("stage {}", stage.label()),
            None => self.phase_name(at, event.phase).to_owned(),
        }
    }

    /// Like [`Self::place`], but without the word "stage", for a narrow column.
    pub fn short_place(&self, at: usize) -> String {
        match self.event(at).stage {
            Some(stage) => stage.label(),
            None => self.place(at),
        }
    }

    /// The lanes from left to right. A flow without servers still gets one client and one server.
    pub fn lanes(&self) -> Vec<Lane> {
        let count = self.servers.len().max(1);
        let mut lanes = vec![Lane::User, Lane::Host];
        lanes.extend((0..count).map(Lane::Client));
        lanes.extend((0..count).map(Lane::Server));
        lanes.extend(&self.outside_lanes);
        lanes.sort();
        lanes
    }

    /// The rightmost lane inside the host.
    pub fn last_client(&self) -> Lane {
        Lane::Client(self.servers.len().saturating_sub(1))
    }

    pub fn name(&self, lane: Lane) -> String {
        match lane {
            Lane::User => "User".to_owned(),
            Lane::Browser => "Browser".to_owned(),
            Lane::AuthServer => "Auth server".to_owned(),
            Lane::Api => "API".to_owned(),
            Lane::Host => "Host".to_owned(),
            Lane::Client(_) if self.servers.len() < 2 => "Client".to_owned(),
            Lane::Client(n) => format!("Client {}", n + 1),
            Lane::Server(n) => self.servers.get(n).map_or("server", String::as_str).to_owned(),
        }
    }
}

fn outside_lanes(events: &[Event]) -> BTreeSet<Lane> {
    let mut lanes = BTreeSet::new();
    for event in events {
        let parties = match &event.kind {
            EventKind::Exchange(exchange) => [exchange.sender, exchange.receiver],
            EventKind::Aside(aside) => [aside.party; 2],
            _ => continue,
        };
        lanes.extend(parties.map(|party| Lane::of(party, 0)));
    }
    lanes.retain(|lane| lane.is_outside());
    lanes
}

/// Whether an event changes what the host knows of a server.
fn changes_server_status(kind: &EventKind) -> bool {
    kind.wants_sign_in()
        || kind.brings_token()
        || matches!(
            kind,
            EventKind::Config { .. }
                | EventKind::Launch { .. }
                | EventKind::Status { .. }
                | EventKind::State { .. }
                | EventKind::Close
                | EventKind::Exit { .. }
        )
}
