//! Sentences for a request that got no valid reply, from a server that is still running.

use serde_json::Value;

use super::{LastExchange, Problem, shapes};
use crate::course::workshop::check::conversation::FIRST_REPLY;
use crate::diagnosis::Finding;
use crate::diagnosis::catalog::*;
use crate::live::strict::ResponseError;
use crate::mcp::protocol::shape::describe;
use crate::mcp::protocol::{Malformed, Method, RequestId, Response};
use crate::mcp::trace::{Event, EventKind, Side, Transport};

pub fn sentence(
    error: &ResponseError,
    last: &LastExchange,
    events: &[Event],
    cause: Option<&Finding>,
) -> Problem {
    let sent = last.described();
    match error {
        ResponseError::NotAMessage { text, .. }
            if matches!(text.trim(), "null" | "None" | "undefined") =>
        {
            Problem::from(format!(
                "Your server printed `{}`, which is not a message. When there is nothing to \
                 answer, print nothing at all.",
                text.trim()
            ))
        }
        ResponseError::NotAMessage { reason: Malformed::NotJson(_), text, .. } => {
            not_json(text, cause)
        }
        ResponseError::NotAMessage { reason: Malformed::NotJsonRpc(_), json, .. } => {
            not_json_rpc(json, last)
        }
        ResponseError::UnpairedResponse(response) => unpaired(response, last, events),
        ResponseError::Echo(_) => Problem::under(
            &STDOUT_POLLUTION,
            "Your server printed the client's own message back on stdout.",
        ),
        ResponseError::Flood => Problem::under(
            &MESSAGE_FLOOD,
            format!("Your server sends notifications without end, and no reply to {sent}."),
        ),
        ResponseError::Status(403) => Problem::from(format!(
            "{sent} was refused with HTTP 403, though it has no `Origin` header. Only browsers \
             send one. Refuse another site's `Origin`, and accept a request that has none."
        )),
        ResponseError::Status(404) => Problem::from(format!(
            "{sent} was answered with HTTP 404. Your server must take POSTs at the path `/mcp`."
        )),
        ResponseError::Status(status) => Problem::from(format!(
            "{sent} was answered with HTTP {status}, and no JSON-RPC response. A request needs \
             200, and its response as `application/json`."
        )),
        ResponseError::Skipped => skipped(last),
        ResponseError::Silence | ResponseError::Ended => silence(last, events, cause),
    }
}

/// Whether a line that is not a message looks more like a malformed reply than like a log.
pub fn is_malformed_reply(text: &str) -> bool {
    is_printed_object(text)
        || matches!(text.trim(), "{}" | "null" | "None" | "undefined")
        || text.starts_with("\"{")
        || text.starts_with("b'{")
}

/// Node spreads a large object over several lines, of which the first is a lone brace.
fn is_printed_object(text: &str) -> bool {
    text.trim() == "{"
        || text.starts_with("{'")
        || text.starts_with("{ ")
        || text.starts_with("[object")
}

fn not_json(text: &str, cause: Option<&Finding>) -> Problem {
    if let Some(finding) = cause
        && [&MULTILINE_JSON, &CONTENT_LENGTH_FRAMING, &NON_UTF8_OUTPUT].contains(&finding.rule)
    {
        return Problem::of(finding.rule);
    }
    let sentence = if is_printed_object(text) {
        "This line is an object as your language prints it, which is not JSON. If it is your \
         reply, encode it first, with `json.dumps` or `JSON.stringify`. If it is a log, send it \
         to stderr."
    } else if text.starts_with("b'{") {
        "This line is Python's way to print bytes, which is not JSON. Print the string, without \
         encoding it."
    } else if text.starts_with("{\"") {
        "The reply looks like JSON, but is not valid. Do not put it together from pieces of \
         text: build an object, and let `json.dumps` or `JSON.stringify` encode it."
    } else {
        return Problem::of(&STDOUT_POLLUTION);
    };
    sentence.into()
}

fn not_json_rpc(json: &Value, last: &LastExchange) -> Problem {
    let has_outcome = json.get("result").is_some() || json.get("error").is_some();
    let is_meant_as_reply = has_outcome || json.get("jsonrpc").is_some();
    let array_field = last.method.as_ref().and_then(shapes::array_field);
    match (json, json.get("result")) {
        (Value::Null, _) => {
            Problem::under(&MISSING_ENVELOPE, "Your server printed a bare array on stdout.")
        }
        (Value::Object(fields), _) if fields.is_empty() => Problem::from(
            "Your server printed `{}`, which is not a message. In JavaScript, that is how a \
             promise is encoded: `await` the reply before you send it.",
        ),
        (Value::String(_), _) => Problem::from(
            "The reply is one JSON string with the message inside it, so it was encoded twice. \
             Encode it once.",
        ),
        _ if json.get("protocolVersion").is_some() => Problem::under(
            &MISSING_ENVELOPE,
            "The fields of the result are at the top level of the reply, and not inside `result`.",
        ),
        _ if !is_meant_as_reply => Problem::of(&STDOUT_POLLUTION),
        _ if json["jsonrpc"] != "2.0" => {
            Problem::under(&INVALID_MESSAGE, "The reply's `jsonrpc` is not the string `\"2.0\"`.")
        }
        _ if json.get("method").is_some() => Problem::from(
            "The reply still has the request's `method` in it. A reply has only `jsonrpc`, `id`, \
             and `result` or `error`.",
        ),
        (_, Some(_)) if json.get("error").is_some() => Problem::under(
            &INVALID_MESSAGE,
            "The reply has both `result` and `error`. A field counts even if it is `null`.",
        ),
        (_, Some(Value::Array(_))) if let Some(field) = array_field => Problem::under(
            &BARE_RESULT,
            format!("The result is a bare array. The name for this array is `{field}`."),
        ),
        (_, Some(result)) => Problem::from(format!(
            "`result` is {}, but it must always be an object, even an empty one.",
            describe(result)
        )),
        _ if has_outcome => {
            "`error` must be an object, with an integer `code` and a string `message`.".into()
        }
        _ => Problem::from(format!(
            "The reply to {} has neither `result` nor `error`. Some path through your code \
             returns nothing.",
            last.described()
        )),
    }
}

fn unpaired(response: &Response, last: &LastExchange, events: &[Event]) -> Problem {
    let id_of = |event: &Event| RequestId::from_json(&event.wire()?.packet().json()["id"]);
    let is_from = |event: &Event, side: Side| event.wire().is_some_and(|wire| wire.from == side);
    let has_notified =
        events.iter().any(|event| is_from(event, Side::Client) && id_of(event).is_none());
    let was_asked =
        events.iter().any(|event| is_from(event, Side::Client) && id_of(event) == response.id);
    let seen = match (&response.id, &last.id) {
        (None, Some(RequestId::Number(0))) => {
            "The request had the id `0`, and the reply has none. `0` is a real id, though your \
             language counts it as false."
                .to_owned()
        }
        (Some(got), _) if was_asked => {
            format!("Your server sent a second reply with the id `{got}`.")
        }
        (_, None) => return Problem::of(&REPLY_TO_NOTIFICATION),
        (None, _) if has_notified && response.outcome().is_err() => {
            return Problem::of(&REPLY_TO_NOTIFICATION);
        }
        (_, Some(sent)) => match response.json().get("id") {
            Some(got) => format!("The request had the id `{sent}`, and the reply has `{got}`."),
            None => format!("The request had the id `{sent}`, and the reply has none."),
        },
    };
    Problem::under(&ID_MISMATCH, seen)
}

fn skipped(last: &LastExchange) -> Problem {
    let seen = match (&last.id, &last.method) {
        (Some(RequestId::Number(0)), _) => {
            "The request with the id `0` got no reply, though others do. `0` is a real id, but a \
             test like `if not id` counts it as missing."
                .to_owned()
        }
        (_, Some(Method::Unknown(name))) => {
            format!("`{name}` got no reply. A client expects the error -32601 for it.")
        }
        (Some(RequestId::Text(_)), _) => {
            "A request whose id is a string got no reply, though others do.".to_owned()
        }
        _ => {
            return Problem::from(format!(
                "{} got no reply in time, though a later `ping` did. See whether some path \
                 through your code ends without sending one.",
                last.described()
            ));
        }
    };
    Problem::under(&SKIPPED_REQUEST, seen)
}

fn silence(last: &LastExchange, events: &[Event], cause: Option<&Finding>) -> Problem {
    let sent = last.described();
    if is_over_http(events) {
        return Problem::from(format!(
            "The POST with {sent} did not get a complete response. Read only as many bytes of a \
             request as its `Content-Length` says, and end each response."
        ));
    }
    let after_timeout =
        events.iter().skip_while(|event| !matches!(event.kind, EventKind::Timeout { .. }));
    let late_line = after_timeout.filter_map(Event::wire).find(|wire| wire.from == Side::Server);
    let was_unflushed = cause.is_some_and(|finding| *finding.rule == UNFLUSHED_STDOUT);
    let had_to_be_killed =
        events.iter().any(|event| matches!(event.kind, EventKind::Signal { .. }));
    let most_ms = FIRST_REPLY.limit.as_millis() as u64;
    let used_all_its_time = events.iter().any(
        |event| matches!(event.kind, EventKind::Timeout { after_ms, .. } if after_ms >= most_ms),
    );
    match late_line {
        Some(wire) if wire.partial && wire.raw.ends_with("/n") => {
            "The reply ends in `/n`, which is not a line break. Write `\\n`, with a backslash."
                .into()
        }
        Some(wire) if wire.partial && was_unflushed => Problem::under(
            &UNFLUSHED_STDOUT,
            "The reply has no line break after it, so the client goes on waiting.",
        ),
        Some(_) if used_all_its_time => Problem::from(format!(
            "Your server's first reply took more than {} seconds. If this computer is busy, check \
             again. If not, look for a missing flush, and for slow work at the start.",
            FIRST_REPLY.limit.as_secs()
        )),
        Some(_) => Problem::under(
            &UNFLUSHED_STDOUT,
            "Your output came only when the server ended. Either it sat in a buffer, or the server \
             reads all of stdin at once. It should read one line at a time.",
        ),
        None if has_replied_on_stderr(last, events) => Problem::from(
            "Your server wrote its reply to stderr, which is only its log. The client reads \
             replies from stdout.",
        ),
        None if had_to_be_killed => {
            Problem::under(&NO_REPLY, format!("Your server got stuck, and never answered {sent}."))
        }
        None => Problem::from(format!(
            "Your server sent no reply to {sent}. Check that your code returns one, and writes it \
             to stdout."
        )),
    }
}

fn is_over_http(events: &[Event]) -> bool {
    events
        .iter()
        .any(|event| matches!(event.kind, EventKind::Launch { transport: Transport::Http, .. }))
}

fn has_replied_on_stderr(last: &LastExchange, events: &[Event]) -> bool {
    for event in events {
        let EventKind::Stderr { text } = &event.kind else { continue };
        for line in text.lines() {
            if let Ok(json) = serde_json::from_str::<Value>(line)
                && json.get("result").is_some()
                && RequestId::from_json(&json["id"]) == last.id
            {
                return true;
            }
        }
    }
    false
}
