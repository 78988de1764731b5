//! Grades a request by sending it to a real teaching server.

use anyhow::Result;
use serde_json::{Value, json};

use super::Verdict;
use super::uri::with_normal_roots;
use crate::course::exercise::RequestTask;
use crate::mcp::protocol::{Message, Method, Packet, Request, RequestId, readable, shape};
use crate::mcp::server::{Effect, Responder, Session};
use crate::sim::demo::Backend;
use crate::view::json;
use crate::view::styled::Line;

pub fn grade(task: &RequestTask, answer: &Value) -> Result<Verdict> {
    let mut server = Backend::sample(task.find_server()?)?.server(true, &[task.protocol]);
    let mut session = Session::default();
    if task.protocol.has().handshake && task.method != Method::Initialize {
        let params = json!({ "protocolVersion": task.protocol });
        let opening = Message::request(RequestId::Number(0), Method::Initialize, params);
        server.receive(&mut session, &Packet::Single(opening));
    }
    if let Err(mistake) = params_of(answer, &task.method) {
        return Ok(Verdict::wrong(mistake));
    }
    let answer = &with_normal_roots(answer);
    let effects = server.receive(&mut session, &Packet::from_json(answer.clone()));
    match effects.iter().filter_map(Effect::packet).next_back() {
        Some(response) => Ok(Verdict::of(judge(task, answer, &response.json()))),
        None => Ok(Verdict::wrong("The server sends nothing back.")),
    }
}

/// Judges the learner's request by the server's response to it.
fn judge(task: &RequestTask, request: &Value, response: &Value) -> Result<String, String> {
    if let Some(failure) = failure_in(response) {
        return Err(match stray_argument(&task.method, &request["params"]) {
            Some(name) => format!(
                "{failure}\n`{name}` stands beside `name`, where the server does not look for it. \
                 Arguments go in an object of their own, `params.arguments`."
            ),
            None => failure,
        });
    }
    let result = &response["result"];
    let mut text = readable(result);
    if let Err(flaw) = shape::check_request(&task.method, &request["params"], task.protocol) {
        return Err(format!("Our server accepts it, but a strict server would not: {flaw}."));
    }
    check_required_params(task, &request["params"], result)?;
    if text.is_empty()
        && let Some(line) = json::inline(result, 20_000)
    {
        text = line.text();
    }
    let start = Line::plain(text.trim().replace('\n', " / ")).clip(200).text();
    // Only the result counts. The id is the learner's own, and may be any text.
    if !result.to_string().contains(&task.contains) && !text.contains(&task.contains) {
        return Err(format!("The server answers, but not with what the task needs: {start}"));
    }
    Ok(format!("The server answers: {start}"))
}

fn failure_in(response: &Value) -> Option<String> {
    if let Some(error) = response.get("error") {
        let message = error["message"].as_str().unwrap_or_default();
        return Some(format!("The server refuses it with error {}: {message}.", error["code"]));
    }
    let result = &response["result"];
    if result["isError"] == true {
        return Some(format!("The request arrives, but the tool fails: {}", readable(result)));
    }
    None
}

fn stray_argument<'a>(method: &Method, params: &'a Value) -> Option<&'a String> {
    let takes_arguments = matches!(method, Method::CallTool | Method::GetPrompt);
    if !takes_arguments || params.get("name").is_none() || params.get("arguments").is_some() {
        return None;
    }
    params.as_object()?.keys().find(|key| !["name", "_meta"].contains(&key.as_str()))
}

/// A server may answer a request that is not the one in the task. Its answer can even hold the
/// expected text, as a counter-offer or as an echo of an argument.
fn check_required_params(task: &RequestTask, params: &Value, result: &Value) -> Result<(), String> {
    if task.method == Method::Initialize && params["protocolVersion"] != result["protocolVersion"] {
        return Err(format!(
            "The server does not speak the revision {}, so it names one of its own: {}. That is a \
             counter-offer. Offer the revision that the task gives.",
            params["protocolVersion"], result["protocolVersion"]
        ));
    }
    for (name, wanted) in &task.params {
        if params[name] != with_normal_roots(wanted) {
            return Err(format!(
                "The server answers, but the task asks for `params.{name}` to be {wanted}, not {}.",
                params[name]
            ));
        }
    }
    Ok(())
}

/// The parameters of `message`, if it is a well-formed request for `method`.
pub fn params_of<'a>(message: &'a Value, method: &Method) -> Result<&'a Value, String> {
    match Message::from_json(message.clone()) {
        Message::Request(Request { method: sent, .. }) if sent == *method => Ok(&message["params"]),
        Message::Request(Request { method: sent, .. }) if *method == Method::CallTool => {
            Err(format!(
                "The `method` is \"{sent}\", but every tool is run with `tools/call`. The tool's \
                 own name goes in `params.name`."
            ))
        }
        Message::Request(Request { method: sent, .. }) => Err(format!(
            "The `method` is \"{sent}\", which does not do what the task asks. Use `{method}`."
        )),
        Message::Notification(_) => {
            Err("With no `id` this is a notification, so the server would never reply.".to_owned())
        }
        Message::Response(_) => {
            Err("This is a response. A request has a `method` and an `id`.".to_owned())
        }
        Message::Invalid { reason, .. } => Err(format!("A server cannot read this: {reason}.")),
    }
}
