//! Messages that can be read, but break the rules of the conversation.

mod capabilities;
mod content_type;

use std::collections::BTreeSet;

use serde_json::Value;

use super::framing::is_length_header;
use crate::diagnosis::catalog::*;
use crate::diagnosis::connection::{ConnectionEvents, Exchange};
use crate::diagnosis::{Hit, Role};
use crate::mcp::protocol::{Method, extension, shape};
use crate::mcp::trace::{Outcome, Side};

pub fn check(connection: &ConnectionEvents<'_>) -> Vec<Hit> {
    let mut hits = Vec::new();
    for check in [
        unpaired_response,
        invalid_request,
        missing_handshake,
        unfinished_handshake,
        reused_id,
        request_from_stateless_server,
        capabilities::undeclared_request,
        capabilities::undeclared_input,
        capabilities::undeclared_logging,
        capabilities::unasked_log,
        capabilities::unknown_progress_token,
        content_type::check,
    ] {
        hits.extend(check(connection));
    }
    hits
}

/// A result that lacks what its method, or its revision, promises.
pub fn malformed_result(
    connection: &ConnectionEvents<'_>,
    exchange: &Exchange<'_>,
    response: &Value,
) -> Option<Hit> {
    let method = exchange.method;
    let revision = connection.analyses[exchange.reply.at].revision;
    if exchange.error_code.is_some() {
        return None;
    }
    let result = &response["result"];
    if result.is_array() {
        let evidence = format!("the result of {method} is an array, with no object around it");
        return Some(Hit::new(&BARE_RESULT, exchange.reply.at, evidence));
    }
    if exchange.outcome == Outcome::Ok
        && extension::result_kind(result, revision).is_some()
        && extension::is_allowed(&exchange.request.json()["params"], revision)
    {
        return None;
    }
    let needs_result_type = revision.has().result_type && *method != Method::Initialize;
    let (rule, flaw) = match shape::check(method, result, revision) {
        Ok(()) if needs_result_type && let Err(flaw) = shape::check_stateless(method, result) => {
            (&MISSING_RESULT_FIELDS, flaw)
        }
        Ok(()) => (&MISTYPED_FIELD, shape::check_types(method, result, revision).err()?),
        Err(flaw) if *method == Method::CallTool => (&MALFORMED_TOOL_RESULT, flaw),
        Err(flaw) => {
            // Some older servers answer whatever they do not know with an empty result. The client
            // then falls back from its probe, and no harm is done.
            let ignored_probe =
                *method == Method::Discover && result.get("supportedVersions").is_none();
            if ignored_probe && connection.exchanges().count() > 1 {
                return None;
            }
            (&MISSING_RESULT_FIELDS, flaw)
        }
    };
    Some(Hit::new(rule, exchange.reply.at, format!("in the result of {method}, {flaw}")))
}

/// The first response that answers no request.
fn unpaired_response(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    // An error without an id is the right answer to a line that cannot be read.
    if connection.sent_by(Side::Client).any(|message| matches!(message.role, Role::Stray(_))) {
        return None;
    }
    let response = connection
        .sent_by(Side::Server)
        .find(|message| matches!(message.role, Role::Response { request: None, .. }))?;
    let Role::Response { id, code, .. } = response.role else { return None };
    // An earlier request may have been turned away in HTTP, or have timed out long ago.
    let open = connection.unanswered().filter(|request| request.at < response.at).last();
    let before = connection.sent_by(Side::Client).filter(|message| message.at < response.at);
    let notification =
        before.filter(|message| matches!(message.role, Role::Notification { .. })).last();

    if let Some(notification) = notification
        && id.is_none()
        && (code.is_some() || open.is_none())
    {
        let evidence =
            format!("after {} came {}", notification.role.method_name(), response.wire.raw);
        return Some(Hit::new(&REPLY_TO_NOTIFICATION, response.at, evidence));
    }
    let evidence = match open {
        Some(request) => format!(
            "{} had id {}, but the response has id {}",
            request.role.method_name(),
            request.json()["id"],
            response.json()["id"]
        ),
        None => format!("no request is waiting for this response: {}", response.wire.raw),
    };
    Some(Hit::new(&ID_MISMATCH, response.at, evidence))
}

fn invalid_request(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    for message in connection.sent_by(Side::Client) {
        // `doctor` sends a length header on purpose, to see whether the server waits for one.
        if let Role::Stray(why) = message.role
            && !is_length_header(message.wire)
        {
            return Some(Hit::new(
                &INVALID_REQUEST,
                message.at,
                format!("{why}: {}", message.wire.raw),
            ));
        }
    }
    None
}

/// The method of a request that may be sent only once the handshake is done.
fn needs_handshake(role: &Role) -> Option<&Method> {
    match role {
        Role::Request { method, has_meta: false, .. } if *method != Method::Ping => Some(method),
        _ => None,
    }
}

fn missing_handshake(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    for message in connection.sent_by(Side::Client) {
        if message.is_request() && message.role.has_method(&Method::Initialize) {
            break;
        }
        if let Some(method) = needs_handshake(message.role)
            && !method.is_opening()
        {
            let evidence = format!("{method} was sent on a connection that had not been opened");
            return Some(Hit::new(&MISSING_HANDSHAKE, message.at, evidence));
        }
    }
    None
}

fn unfinished_handshake(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    let opening = connection.opening()?;
    if *opening.method != Method::Initialize {
        return None;
    }
    for message in
        connection.sent_by(Side::Client).filter(|message| message.at > opening.request.at)
    {
        if message.role.has_method(&Method::Initialized) {
            break;
        }
        if let Some(method) = needs_handshake(message.role) {
            let evidence = format!("{method} came before notifications/initialized");
            return Some(Hit::new(&UNFINISHED_HANDSHAKE, message.at, evidence));
        }
    }
    None
}

/// Only within a session must an id stay unused after its reply.
fn reused_id(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    let mut used = BTreeSet::new();
    let sent = connection.sent_by(Side::Client);
    for message in sent.skip_while(|message| !message.role.has_method(&Method::Initialize)) {
        if let Role::Request { id, method, .. } = message.role
            && connection.analyses[message.at].revision.has().sessions
            && !used.insert(id)
        {
            let evidence = format!("{method} has the id {id}, as an earlier request did");
            return Some(Hit::new(&REUSED_ID, message.at, evidence));
        }
    }
    None
}

fn request_from_stateless_server(connection: &ConnectionEvents<'_>) -> Option<Hit> {
    let opening = connection.opening()?;
    if *opening.method != Method::Discover {
        return None;
    }
    let request = connection
        .sent_by(Side::Server)
        .find(|message| message.at > opening.reply.at && message.is_request())?;
    let method = request.role.method_name();
    let evidence = format!(
        "the server sent the request {method}, but from 2026-07-28 only clients send requests"
    );
    Some(Hit::new(&INVALID_MESSAGE, request.at, evidence))
}
