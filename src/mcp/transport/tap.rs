//! Writes down what happens on one connection.
//!
//! Each event is also placed: in one of the six phases of a connection and, if it uses a tool, a
//! resource or a prompt, at stage 3 (send) or 5 (reply) of the seven. The other stages never cross
//! the wire, so the host and the server's handlers report those themselves.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Payload;
use super::frame::FrameEnd;
use crate::base::system::Shared;
use crate::mcp::protocol::{Method, RequestId};
use crate::mcp::trace::{
    ConnectionId, Event, EventKind, Facts, HttpHead, Phase, Recorder, Side, Stage, Transport, Wire,
};

/// A client that never gets replies must not cost memory without end.
const MAX_WAITING: usize = 10_000;

/// Records the events of one connection. Clones write to the same trace.
#[derive(Clone)]
pub struct Tap {
    recorder: Recorder,
    server: String,
    connection: ConnectionId,
    state: Shared<TapState>,
}

/// How far the conversation has come.
struct TapState {
    phase: Phase,
    /// The phase and stage of each of the client's unanswered requests.
    waiting: BTreeMap<RequestId, PhaseAndStage>,
}

#[derive(Clone, Copy)]
struct PhaseAndStage {
    phase: Phase,
    stage: Option<Stage>,
}

impl Tap {
    /// Begins a new connection to `server`, whose command or URL is `target`.
    pub fn launch(recorder: &Recorder, server: &str, transport: Transport, target: &str) -> Self {
        let tap = Self {
            recorder: recorder.clone(),
            server: server.to_owned(),
            connection: recorder.new_connection(),
            state: Shared::new(TapState { phase: Phase::StartUp, waiting: BTreeMap::new() }),
        };
        tap.note(EventKind::Launch { transport, target: target.to_owned() });
        tap
    }

    /// Records something that is not a message, in the current phase.
    pub fn note(&self, kind: EventKind) {
        if matches!(kind, EventKind::Close | EventKind::Signal { .. }) {
            self.begin_shutdown();
        }
        let stage = if matches!(kind, EventKind::Run(_)) { Some(Stage::Run) } else { None };
        let phase = self.state.lock().phase;
        self.record(kind, PhaseAndStage { phase, stage });
    }

    /// Like [`Self::note`], with facts for the catalogue of causes.
    pub fn note_with_facts(&self, kind: EventKind, facts: Facts) {
        let event = Event::new(kind, Some(&self.server), None).in_phase(self.state.lock().phase);
        self.recorder.record(Event { connection: Some(self.connection), facts, ..event });
    }

    /// Places all later events in the shutdown phase.
    pub fn begin_shutdown(&self) {
        self.state.lock().phase = Phase::Shutdown;
    }

    /// Records a line on stdio.
    pub fn line(&self, from: Side, payload: &Payload, end: FrameEnd) {
        let mut wire = Wire::decoded(from, &payload.bytes, &payload.packet);
        wire.partial = end == FrameEnd::HungUp;
        wire.truncated = end == FrameEnd::TooLong;
        self.message(wire);
    }

    /// Records the body of an HTTP request or response, or one event of a stream.
    pub fn http_body(&self, from: Side, payload: &Payload, head: HttpHead) {
        let mut wire = Wire::decoded(from, &payload.bytes, &payload.packet);
        wire.http = Some(Box::new(head));
        self.message(wire);
    }

    fn message(&self, wire: Wire) {
        let mut state = self.state.lock();
        let mut position = PhaseAndStage { phase: state.phase, stage: None };
        // A batch is one event. It is placed by its first message that has a stage, or else by its
        // last message.
        for message in wire.packet().messages(true) {
            let own = state.place(wire.from, message.json());
            if position.stage.is_none() {
                position = own;
            }
        }
        self.record(EventKind::Message(wire), position);
    }

    fn record(&self, kind: EventKind, position: PhaseAndStage) {
        let event = Event::new(kind, Some(&self.server), position.stage).in_phase(position.phase);
        self.recorder.record(Event { connection: Some(self.connection), ..event });
    }
}

impl TapState {
    /// Finds a message's phase and stage from its `id` and `method` alone, so that a message with
    /// another mistake still gets them.
    fn place(&mut self, from: Side, json: &Value) -> PhaseAndStage {
        let id = RequestId::from_json(&json["id"]);
        let method = json["method"].as_str().map(Method::from);
        match (from, method, id) {
            (Side::Client, Some(method), Some(id)) => {
                self.phase = phase_of(&method);
                let position =
                    PhaseAndStage { phase: self.phase, stage: method.uses().map(|_| Stage::Send) };
                if self.waiting.len() < MAX_WAITING {
                    self.waiting.insert(id, position);
                }
                position
            }
            (Side::Server, None, Some(id)) if let Some(request) = self.waiting.remove(&id) => {
                PhaseAndStage { phase: request.phase, stage: request.stage.map(|_| Stage::Reply) }
            }
            _ => PhaseAndStage { phase: self.phase, stage: None },
        }
    }
}

fn phase_of(method: &Method) -> Phase {
    if method.is_opening() {
        Phase::Initialize
    } else if method.list_field().is_some() {
        Phase::Discover
    } else {
        Phase::Operation
    }
}
