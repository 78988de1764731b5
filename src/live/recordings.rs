//! Recordings on disk, and what can be inferred around what they saw.

mod tools;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::diagnosis::{self, Role};
use crate::mcp::protocol::meta::ResultType;
use crate::mcp::protocol::{Method, Revision, readable};
use crate::mcp::trace::{
    self, Basis, ConnectionId, ConnectionStatus, Decision, Event, EventKind, Header, KnownTool,
    Operation, Outcome, Phase, Seq, Stage, Trace,
};
pub use tools::{ListedTools, ServerMatch, listed_tools};

/// Calls closer together than this are taken to serve one question of the user's.
const ONE_TURN_MS: u64 = 20_000;

pub fn folder(data: &Path) -> PathBuf {
    data.join("recordings")
}

/// The newest recordings in a folder, with their sizes in bytes. Only their first lines are read.
pub fn newest(folder: &Path, most: usize) -> Vec<(PathBuf, Header, u64)> {
    let mut files = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if let Ok(metadata) = entry.metadata()
            && metadata.is_file()
        {
            files.push((entry.path(), metadata));
        }
    }
    files.sort_by_key(|(_, metadata)| std::cmp::Reverse(metadata.modified().ok()));
    let mut recordings = Vec::new();
    for (path, metadata) in files {
        if recordings.len() == most {
            break;
        }
        if let Some(header) = read_header(&path) {
            recordings.push((path, header, metadata.len()));
        }
    }
    recordings
}

fn read_header(path: &Path) -> Option<Header> {
    let file = File::open(path).ok()?;
    let first_line = BufReader::new(file.take(4096)).lines().next()?.ok()?;
    Some(trace::file::read(&first_line).ok()?.header)
}

/// Combines traces into one, in the order of the wall clock. The stages that a recording cannot see
/// are added and marked as inferred.
pub fn combine(mut traces: Vec<Trace>) -> Trace {
    let is_raw = |trace: &Trace| {
        trace.header.recorded && trace.events.iter().all(|event| event.basis != Basis::Inferred)
    };
    let raw = traces.iter().all(is_raw);
    let mut trace = if traces.len() == 1 { traces.remove(0) } else { merge(traces) };
    if raw {
        trace.events = infer(trace.events);
    }
    for (n, event) in trace.events.iter_mut().enumerate() {
        event.seq = Seq(n + 1);
    }
    trace
}

fn merge(mut traces: Vec<Trace>) -> Trace {
    traces.sort_by_key(|trace| trace.header.started_ms);
    let started_ms = traces.iter().filter_map(|trace| trace.header.started_ms).min();
    let recorded = traces.iter().all(|trace| trace.header.recorded);
    let header = Header {
        title: format!("{} traces, merged by time", traces.len()),
        started_ms,
        recorded,
        ..Header::default()
    };
    let mut events = Vec::new();
    // Each file numbers its connections from 1, so they get new numbers here.
    let mut connections = BTreeMap::new();
    for (file, trace) in traces.into_iter().enumerate() {
        let offset = trace.header.started_ms.zip(started_ms).map_or(0, |(own, first)| own - first);
        for event in trace.events {
            let next = ConnectionId(connections.len() as u32 + 1);
            let connection =
                event.connection.map(|id| *connections.entry((file, id)).or_insert(next));
            events.push(Event {
                time_ms: event.time_ms.saturating_add(offset),
                connection,
                ..event
            });
        }
    }
    events.sort_by_key(|event| event.time_ms);
    Trace { header, events }
}

/// A recording sees only messages. This adds the stages that must have happened around them, with
/// nothing in them but what the messages show.
fn infer(events: Vec<Event>) -> Vec<Event> {
    let analyses = diagnosis::analyze(&events, Revision::default());
    let has_calls = events.iter().any(|event| event.stage.is_some());
    let continuing = turn_continues_after(&events);
    let mut all = Vec::with_capacity(events.len() * 2);
    let mut in_turn = false;
    for ((event, analysis), continues) in events.into_iter().zip(&analyses).zip(continuing) {
        let mut before = Vec::new();
        let mut after = Vec::new();
        match (&analysis.role, event.stage) {
            (Role::Request { method, subject, .. }, Some(Stage::Send)) => {
                if !in_turn {
                    before.push(inferred(
                        &event,
                        EventKind::Ask { text: String::new() },
                        Stage::Ask,
                    ));
                }
                before.push(inferred_decision(&event, method, subject.as_deref()));
            }
            (Role::Response { outcome, .. }, Some(Stage::Reply)) => {
                before.push(inferred_work(&event));
                if let Some(delivery) = inferred_delivery(&event, *outcome) {
                    after.push(delivery);
                    if !continues {
                        let answer = EventKind::Answer { text: String::new() };
                        after.push(inferred(&event, answer, Stage::Answer));
                    }
                }
            }
            (Role::Response { method: Some(Method::ListTools), code: None, .. }, _) => {
                after.push(Event { folded: has_calls, ..inferred_status(&event) });
            }
            _ => {}
        }
        if let Some(stage) = event.stage {
            in_turn = stage == Stage::Send || continues;
        }
        all.extend(before);
        all.push(Event { folded: has_calls && event.phase != Phase::Operation, ..event });
        all.extend(after);
    }
    all
}

/// For each event, whether the same question of the user's is still being worked on after it: the
/// next message of a call is a reply, or comes soon.
fn turn_continues_after(events: &[Event]) -> Vec<bool> {
    let mut continues = vec![false; events.len()];
    let mut next: Option<&Event> = None;
    for (at, event) in events.iter().enumerate().rev() {
        if let Some(next) = next {
            let gap_ms = next.time_ms.saturating_sub(event.time_ms);
            continues[at] = next.stage == Some(Stage::Reply) || gap_ms < ONE_TURN_MS;
        }
        if event.stage.is_some() {
            next = Some(event);
        }
    }
    continues
}

/// A stage that is inferred from `message`, and gets its time.
fn inferred(message: &Event, kind: EventKind, stage: Stage) -> Event {
    let server = match stage {
        Stage::Ask | Stage::Answer => None,
        _ => message.server.clone(),
    };
    let event = Event::new(kind, None, Some(stage)).in_phase(Phase::Operation);
    Event { server, time_ms: message.time_ms, basis: Basis::Inferred, folded: false, ..event }
}

fn inferred_decision(request: &Event, method: &Method, name: Option<&str>) -> Event {
    let arguments = request.message_json()["params"].get("arguments").cloned();
    let decision = Decision {
        method: method.clone(),
        name: Some(name.unwrap_or_default().to_owned()),
        arguments: arguments.unwrap_or_else(|| json!({})),
        reason: None,
        permission: None,
    };
    inferred(request, EventKind::Decide(Box::new(decision)), Stage::Decide)
}

fn inferred_work(reply: &Event) -> Event {
    let work =
        Operation { backend: String::new(), operation: "works".to_owned(), result: String::new() };
    inferred(reply, EventKind::Run(Box::new(work)), Stage::Run)
}

/// `None` if the reply asks the user for input, since nothing reaches the model then.
fn inferred_delivery(reply: &Event, outcome: Outcome) -> Option<Event> {
    let response = reply.message_json();
    if ResultType::of(&response["result"]) == ResultType::InputRequired {
        return None;
    }
    let text = match response["error"]["message"].as_str() {
        Some(message) => message.to_owned(),
        None => readable(&response["result"]),
    };
    Some(inferred(reply, EventKind::Deliver { outcome, text }, Stage::Deliver))
}

/// A server that has listed its tools is connected.
fn inferred_status(reply: &Event) -> Event {
    let response = reply.message_json();
    let listed = response["result"]["tools"].as_array().into_iter().flatten();
    let kind = EventKind::Status {
        status: ConnectionStatus::Connected,
        detail: String::new(),
        tools: listed.map(KnownTool::of).collect(),
    };
    let event = Event::new(kind, reply.server.as_deref(), None).in_phase(Phase::Ready);
    Event { time_ms: reply.time_ms, basis: Basis::Inferred, ..event }
}
