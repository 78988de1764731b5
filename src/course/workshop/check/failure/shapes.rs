//! Sentences for a reply that is good JSON-RPC, but an error or a result of the wrong shape.

use serde_json::Value;

use super::{StageFailure, misnamed, sample};
use crate::diagnosis::catalog::MALFORMED_TOOL_RESULT;
use crate::mcp::protocol::shape::ShapeError;
use crate::mcp::protocol::{Method, RpcError, code};

/// The field of a reply that answers `method`, cut down to its shape.
pub fn example(method: &Method) -> &'static str {
    match method {
        Method::Initialize => {
            r#""result":{"protocolVersion":"2025-11-25","capabilities":{…},"serverInfo":{"name":…,"version":…}}"#
        }
        Method::Discover => {
            r#""result":{"supportedVersions":["2026-07-28"],"capabilities":{…},"resultType":"complete",…}"#
        }
        Method::Ping => r#""result":{}"#,
        Method::ListTools => r#""result":{"tools":[{"name":…,"description":…,"inputSchema":{…}}]}"#,
        Method::CallTool => r#""result":{"content":[{"type":"text","text":…}]}"#,
        Method::ListResources => r#""result":{"resources":[{"uri":…,"name":…}]}"#,
        Method::ListResourceTemplates => {
            r#""result":{"resourceTemplates":[{"uriTemplate":…,"name":…}]}"#
        }
        Method::ReadResource => r#""result":{"contents":[{"uri":…,"text":…}]}"#,
        Method::ListPrompts => r#""result":{"prompts":[{"name":…,"arguments":[…]}]}"#,
        Method::GetPrompt => {
            r#""result":{"messages":[{"role":"user","content":{"type":"text","text":…}}]}"#
        }
        _ => r#""error":{"code":-32601,"message":…}"#,
    }
}

/// The field of a result that holds its array.
pub fn array_field(method: &Method) -> Option<&'static str> {
    match method {
        Method::CallTool => Some("content"),
        Method::ReadResource => Some("contents"),
        Method::GetPrompt => Some("messages"),
        other => other.list_field(),
    }
}

/// The failure for an error where a result was due.
pub fn refused(method: &Method, error: &RpcError) -> StageFailure {
    let problem = if error.code == code::METHOD_NOT_FOUND {
        format!("Your server does not know `{method}` yet: it answers with the error -32601.")
    } else {
        format!(
            "`{method}` should work here, but got the error {}: {}",
            error.code,
            sample(&error.message)
        )
    };
    StageFailure::new(problem).expecting(example(method))
}

/// The failure for a result that lacks what its method promises.
pub fn wrong_shape(method: &Method, result: &Value, flaw: &ShapeError) -> StageFailure {
    let failure = if *method == Method::CallTool
        && result.get("content").is_some_and(|content| !content.is_array())
    {
        StageFailure::under(&MALFORMED_TOOL_RESULT, "`content` is not an array of blocks.")
    } else {
        StageFailure::new(what_is_wrong(method, result, flaw))
    };
    failure.expecting(example(method))
}

fn what_is_wrong(method: &Method, result: &Value, flaw: &ShapeError) -> String {
    if *method != Method::Initialize && result.get("protocolVersion").is_some() {
        return format!(
            "Your server answers `{method}` as if it were `initialize`. Choose the reply by the request's `method`."
        );
    }
    if result["error"].is_object() && result.get(&flaw.path).is_none() {
        return "The error is inside `result`. Put `error` at the top level of the reply, in place \
                of `result`."
            .to_owned();
    }
    if result["result"].is_object() {
        return "The result is wrapped twice, as `result` inside `result`. Wrap it once."
            .to_owned();
    }
    if *method == Method::ReadResource && result["isError"] == true {
        return "Only a tool reports a failure in this way. Resources have no `isError`: answer \
                with a JSON-RPC `error`."
            .to_owned();
    }
    if *method == Method::CallTool && flaw.path.ends_with("].text") {
        return format!(
            "In a tool's result, {flaw}. Look at the value that your code puts there, and make it one string."
        );
    }
    let is_at_top = !flaw.path.contains(['.', '[']);
    if is_at_top
        && result.get(&flaw.path).is_none()
        && let Some(key) = misnamed(
            result,
            &flaw.path,
            &["content", "contents", "templates", "resources", "message", "version"],
        )
    {
        let why = match (key, method) {
            ("content", Method::ReadResource) => {
                " A tool's result has `content`, but a resource's result has `contents`."
            }
            ("contents", Method::CallTool) => {
                " A resource's result has `contents`, but a tool's result has `content`."
            }
            _ => "",
        };
        return format!("The result has `{key}`, but the field is called `{}`.{why}", flaw.path);
    }
    if *method == Method::GetPrompt
        && result["messages"][0].get("content").is_some_and(|content| !content.is_object())
    {
        return "A prompt's message has one block as its `content`: not a string, and not an array \
            as in a tool's result.".to_owned();
    }
    format!("In the result of `{method}`, {flaw}.")
}
