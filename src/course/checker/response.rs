//! Grades a response by serving it to the real client, and seeing what the client makes of it.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Verdict;
use super::uri::normal_form;
use crate::course::exercise::ResponseTask;
use crate::mcp::client::Failure;
use crate::mcp::protocol::{Message, Method, Packet, Revision, readable};
use crate::mcp::server::registry::Registry;
use crate::mcp::server::{Effect, Responder, Server, Session};
use crate::mcp::trace::Outcome;
use crate::sim::scenario::direct::DirectConnection;

/// Does the handshake as any server does, and then says what the learner wrote.
#[derive(Clone)]
struct FixedResponder(Value);

impl Responder for FixedResponder {
    fn start(&mut self) -> Vec<Effect> {
        Vec::new()
    }

    fn receive(&mut self, session: &mut Session, packet: &Packet) -> Vec<Effect> {
        match packet.single() {
            Some(Message::Request(request)) if request.method != Method::Initialize => {
                self.0["id"] = json!(request.id);
                vec![Effect::Send(Packet::from_json(self.0.clone()))]
            }
            _ => Server::new("yours", Registry::default(), &[Revision::default()])
                .receive(session, packet),
        }
    }
}

pub fn grade(task: &ResponseTask, answer: &Value) -> Result<Verdict> {
    let response = match whole_response(task, answer) {
        Ok(response) => response,
        Err(mistake) => return Ok(Verdict::wrong(mistake)),
    };
    let server = FixedResponder(response.clone());
    let (read, _) = DirectConnection::run(
        "yours",
        move || server.clone(),
        async |client| client.request(task.method.clone(), json!({})).await,
    )?;
    let read = read.context("the checker's client could not connect")?;
    Ok(Verdict::of(judge(task, read, &response["result"])))
}

/// The answer as a JSON-RPC response. The learner may write a whole response, or only its result.
fn whole_response(task: &ResponseTask, answer: &Value) -> Result<Value, String> {
    let is_whole = ["jsonrpc", "result", "error"].iter().any(|field| answer.get(field).is_some())
        && answer.get("content").is_none();
    let response = if is_whole {
        answer.clone()
    } else {
        json!({ "jsonrpc": "2.0", "id": 1, "result": answer })
    };
    match Message::from_json(response.clone()) {
        Message::Response(response) if response.id.is_some() => {}
        Message::Response(_) => {
            return Err("A whole response needs the `id` of its request, or the client cannot \
                        pair the two."
                .to_owned());
        }
        Message::Request(_) | Message::Notification(_) => {
            return Err("This has a `method`, so it is not a response. A response has `result` \
                        or `error`."
                .to_owned());
        }
        Message::Invalid { reason, .. } => {
            return Err(format!("The client cannot read this response: {reason}."));
        }
    }
    if is_whole
        && let Some(id) = task.id
        && answer["id"] != id
    {
        return Err(format!(
            "The request has the `id` {id}, and this has {}. The client would keep waiting.",
            answer["id"]
        ));
    }
    Ok(response)
}

/// `read` is what the client made of the response, and `sent` is the result as it was written.
fn judge(
    task: &ResponseTask,
    read: Result<Value, Failure>,
    sent: &Value,
) -> Result<String, String> {
    if task.outcome == Outcome::ProtocolError {
        return judge_protocol_error(task, read);
    }
    match read {
        Ok(result) => judge_result(task, &result),
        Err(failure) => Err(explain_failure(task, failure, sent)),
    }
}

/// Judges the answer to a task that asks for a JSON-RPC error.
fn judge_protocol_error(
    task: &ResponseTask,
    read: Result<Value, Failure>,
) -> Result<String, String> {
    let Err(Failure::Rpc(error)) = read else {
        return Err("This is a result, but the request itself was at fault. Answer with a \
                    JSON-RPC `error`."
            .to_owned());
    };
    if let Some(code) = task.code
        && code != error.code
    {
        return Err(format!(
            "The client reads the error code {}, but this case needs {code}.",
            error.code
        ));
    }
    if error.message.trim().is_empty() {
        return Err("The code is for programs, but a blank `message` tells a person nothing. Say \
                    what was wrong."
            .to_owned());
    }
    Ok(format!("The client reads it as a protocol error: {error}."))
}

/// Why the client got no result, in a task that asks for one.
fn explain_failure(task: &ResponseTask, failure: Failure, sent: &Value) -> String {
    match failure {
        Failure::Rpc(_) if task.outcome == Outcome::ToolError => {
            "A JSON-RPC `error` is for a bad request or a broken server, and the model may never \
             see it. Here the tool could not do its job, so send a result with `isError`."
                .to_owned()
        }
        Failure::Rpc(_) => {
            "The client reads this as a protocol error, but the request worked. Send a `result`."
                .to_owned()
        }
        Failure::Malformed(flaw) => {
            let mixed_up = match flaw.path.as_str() {
                "contents" if sent.get("content").is_some() => {
                    " `content` is for tools; a resource has `contents`."
                }
                "content" if sent.get("contents").is_some() => {
                    " `contents` is for resources; a tool has `content`."
                }
                _ => "",
            };
            format!("The client rejects this result: {flaw}.{mixed_up}")
        }
        other => format!("The client cannot use this: {other}."),
    }
}

fn judge_result(task: &ResponseTask, result: &Value) -> Result<String, String> {
    let is_error = result["isError"] == true;
    if !is_error && task.outcome == Outcome::ToolError {
        return Err("The client reads this as a success, whatever its text says. A failure needs \
                    `\"isError\": true`."
            .to_owned());
    }
    if is_error && task.outcome == Outcome::Ok {
        return Err("`isError` is true, so the client reads this as a failure. But the call \
                    worked."
            .to_owned());
    }
    let text = readable(result);
    if task.method.uses().is_some() && (text.trim().is_empty() || has_no_text(result)) {
        return Err("This is valid, but its text is empty or blank, so the model learns nothing \
                    from it."
            .to_owned());
    }
    if let Some(number) = task.number
        && !gives_number(&text, number)
    {
        return Err(format!(
            "The model would read \"{text}\", which does not give the number {number}."
        ));
    }
    if let Some(uri) = &task.uri
        && !has_uri(result, uri)
    {
        return Err(format!(
            "No item has the `uri` {uri}, so the host cannot tell that this is what it asked for."
        ));
    }
    if text.is_empty() {
        Ok("The client accepts it.".to_owned())
    } else {
        Ok(format!("The client accepts it, and the host gets: {text}"))
    }
}

/// Whether a tool's result has blocks of content, but no text in any of them.
fn has_no_text(result: &Value) -> bool {
    let Some(blocks) = result["content"].as_array() else { return false };
    blocks.iter().all(|block| block["text"].as_str().unwrap_or_default().trim().is_empty())
}

fn has_uri(result: &Value, uri: &str) -> bool {
    let Some(items) = result["contents"].as_array() else { return false };
    let mut uris = items.iter().filter_map(|item| item["uri"].as_str());
    uris.any(|given| normal_form(given) == normal_form(uri))
}

/// Whether `number` stands in `text`, with any of the usual separators between its thousands.
fn gives_number(text: &str, number: u64) -> bool {
    let digits = number.to_string();
    let groups: Vec<&str> =
        digits.as_bytes().rchunks(3).rev().filter_map(|group| str::from_utf8(group).ok()).collect();
    for separator in ["", ",", ".", " ", "'", "’", "_", "\u{a0}", "\u{202f}", "\u{2009}"] {
        let written = groups.join(separator);
        for (at, _) in text.match_indices(&written) {
            if stands_alone(&text[..at], &text[at + written.len()..], separator) {
                return true;
            }
        }
    }
    false
}

/// Whether digits between `before` and `after` are a number of their own, and not a part of a
/// longer or a negative one. Decimals that are zero do no harm.
fn stands_alone(before: &str, after: &str, separator: &str) -> bool {
    let joins_digits = |c: char| c == ',' || c == '.' || separator.contains(c);
    let previous = before.strip_suffix(joins_digits).unwrap_or(before);
    if previous.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    // After a word, as in "top-1247", the sign is a hyphen and not a minus.
    if let Some(before_sign) = before.strip_suffix('-')
        && !before_sign.ends_with(char::is_alphanumeric)
    {
        return false;
    }
    let next = after.strip_prefix(joins_digits).unwrap_or(after);
    let more_digits: String = next.chars().take_while(char::is_ascii_digit).collect();
    match more_digits.as_str() {
        "" => true,
        "0" | "00" => after.starts_with(['.', ',']),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::gives_number;

    #[test]
    fn a_number_counts_however_its_digits_are_grouped() {
        for text in [
            "1247",
            "We have 1,247.",
            "1.247 Nutzer",
            "1 247",
            "1\u{202f}247",
            "1'247",
            "{\"count\":1247}",
            "top 3: 1247, then",
            "1247.0",
        ] {
            assert!(gives_number(text, 1247), "{text}");
        }
        for text in
            ["12470", "11,247", "1,247,000", "1247.5", "0.1247", "-1247", "1, 247", "2 1 247"]
        {
            assert!(!gives_number(text, 1247), "{text}");
        }
    }
}
