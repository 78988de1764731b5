//! Runs the rules, in the order in which a connection can go wrong. A cause hides its consequences.
//!
//! Each file below gives what it finds on one connection, most of them through one `check`.

mod calling;
mod connecting;
mod edges;
mod framing;
mod http;
mod launch;
mod listing;
mod messages;

pub use framing::announces_address;

use super::catalog::*;
use super::connection::ConnectionEvents;
use super::{Hit, Layer};
use crate::mcp::trace::{Basis, Event, EventKind};

/// The time that a server gets to exit after the end of its input. If a host sends a signal sooner,
/// the server is not to blame.
const TIME_TO_EXIT_MS: u64 = 1500;

/// Advice for the author of a real server. A teaching server is short on purpose, and in a scenario
/// these notes would draw the eye from its subject.
const FOR_REAL_SERVERS: [&Rule; 3] = [&TWIN_DESCRIPTIONS, &UNDESCRIBED_ARGUMENT, &EMPTY_TEXT];

/// `connections` are the launches of one server, oldest first.
pub fn of_server(connections: &[ConnectionEvents<'_>]) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (n, connection) in connections.iter().enumerate() {
        let mut found = of_connection(connection, connections.get(n + 1));
        // `doctor` tries a `Content-Length` header, which is not MCP. A server that crashes on it
        // is not to blame.
        if n > 0 && framing::was_sent_length_header(connection) {
            found.retain(|hit| *hit.rule == CONTENT_LENGTH_FRAMING);
        }
        hits.extend(found);
    }
    // `doctor` starts a server again to see what ended it, and that second launch gives the better
    // evidence.
    if hits.iter().any(|hit| *hit.rule == CRASH_ON_NOTIFICATION) {
        hits.retain(|hit| ![&CRASH_ON_CALL, &EXITS_ON_UNKNOWN_METHOD].contains(&hit.rule));
    }
    // In a trace from an earlier release, `doctor` connected to the URL a second time, and that
    // connection shows its transport.
    if let Some(last) = hits.iter().rposition(|hit| *hit.rule == WRONG_TRANSPORT) {
        hits = vec![hits.swap_remove(last)];
    }
    // A timeout is a finding of its own only when no other finding explains it.
    let was_opened = connections.iter().any(|connection| connection.opening().is_some());
    let is_explained = if was_opened {
        has_error(&hits) && hits.iter().any(framing::loses_replies)
    } else {
        has_error(&hits)
    };
    if !is_explained {
        // If a launch has ended, its exit already explains why it did not answer in time.
        let mut living = connections.iter().filter(|other| !launch::has_died_at_launch(other));
        hits.extend(living.find_map(framing::silence));
    }
    // A stuck server does not exit either, so a failure to exit is reported only for a server that
    // works.
    if !has_error(&hits) {
        hits.extend(connections.iter().find_map(no_exit));
    }
    hits
}

/// `next` is the launch that followed this one.
fn of_connection(
    connection: &ConnectionEvents<'_>,
    next: Option<&ConnectionEvents<'_>>,
) -> Vec<Hit> {
    let mut hits = Vec::new();
    let exit = launch::check(connection, next);
    // A server that dies at launch may print anything on its way out.
    if connection.has_answered() || exit.is_none() && !launch::has_died_at_launch(connection) {
        hits.extend(framing::check(connection));
    }
    hits.extend(exit);

    let mut in_messages = messages::check(connection);
    let mut calls = calling::Calls::default();
    // Decoding takes most of the time, so the rules that read every response share one pass.
    for exchange in connection.exchanges() {
        let response = exchange.reply.json();
        in_messages.extend(messages::malformed_result(connection, &exchange, &response));
        calls.add(connection, &exchange, &response);
    }
    let by_client = in_messages.iter().filter(|hit| hit.rule.layer == Layer::Client);
    let first_mistake = by_client.map(|hit| hit.at).min().unwrap_or(usize::MAX);
    hits.extend(in_messages);

    // A server is right to refuse a client that has not opened the connection as it should.
    let opened = connection.opening().map_or(usize::MAX, |opening| opening.request.at);
    for found in [
        connecting::check(connection),
        listing::check(connection),
        calls.finish(connection),
        edges::check(connection),
    ] {
        for hit in found {
            let is_simulated = connection.events[hit.at].basis == Basis::Simulated;
            if is_simulated && FOR_REAL_SERVERS.contains(&hit.rule) {
                continue;
            }
            if !(first_mistake..opened).contains(&hit.at) {
                hits.push(hit);
            }
        }
    }
    hits
}

fn has_error(hits: &[Hit]) -> bool {
    hits.iter().any(|hit| hit.rule.severity == Severity::Error)
}

/// `servers_are_fine` says that no server gave a reason for a tool to go unused.
pub fn of_host(events: &[Event], servers_are_fine: bool) -> Option<Hit> {
    for (at, event) in events.iter().enumerate() {
        match &event.kind {
            EventKind::Config { file, loaded: false, .. } => {
                return Some(Hit::new(
                    &NOT_CONFIGURED,
                    at,
                    format!("`mcpServers` in {file} is ignored"),
                ));
            }
            EventKind::Decide(decision) if decision.name.is_none() && servers_are_fine => {
                return Some(Hit::new(
                    &TOOL_NOT_CHOSEN,
                    at,
                    "the user asked, and no request followed",
                ));
            }
            _ => {}
        }
    }
    None
}

fn no_exit(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    let closed = connection.first(|kind| *kind == EventKind::Close)?;
    let signalled = connection.first(|kind| matches!(kind, EventKind::Signal { .. }))?;
    let waited = connection.ms_between(closed, signalled);
    if waited < TIME_TO_EXIT_MS {
        return None;
    }
    let evidence = format!(
        "still running {:.1} s after the end of its input, so it was sent a signal",
        seconds(waited)
    );
    Some(Hit::new(&NO_EXIT_ON_EOF, signalled, evidence))
}

fn seconds(ms: u64) -> f64 {
    ms as f64 / 1000.0
}

/// Whether a server's error has the word "version" in it. A longer word such as "conversion" does
/// not count.
fn mentions_version(text: &str) -> bool {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphabetic())
        .any(|word| matches!(word, "version" | "versions" | "protocolversion"))
}
