//! Short notes to stand beside the fields of a message.

use super::{Analysis, Role};
use crate::mcp::protocol::{Method, code, meta};

/// Method (or `None` for any), path and note. In a path, `[]` is any item.
const NOTES: &[(Option<Method>, &str, &str)] = &[
    (Some(Method::Initialize), "params.protocolVersion", "the client's offer"),
    (Some(Method::Initialize), "params.capabilities", "what the client can do"),
    (Some(Method::Initialize), "result.protocolVersion", "the revision both now speak"),
    (None, "result.capabilities", "what the server offers"),
    (Some(Method::Discover), "result.supportedVersions", "the client picks one"),
    (None, "params.cursor", "from the last page, unchanged"),
    (None, "result.nextCursor", "there is another page"),
    (None, "result.resultType", "finished, or waiting for input"),
    (Some(Method::CallTool), "result.ttlMs", "how long the task is kept"),
    (Some(Method::GetTask), "result.ttlMs", "how long the task is kept"),
    (None, "result.ttlMs", "how long it may be cached"),
    (None, "result.cacheScope", "who may share the cached copy"),
    (Some(Method::ListTools), "result.tools[].name", "what tools/call will ask for"),
    (Some(Method::ListTools), "result.tools[].description", "the model chooses by this"),
    (Some(Method::ListTools), "result.tools[].inputSchema", "the arguments, in JSON Schema"),
    (Some(Method::ListTools), "result.tools[].outputSchema", "the shape of structuredContent"),
    (Some(Method::ListTools), "result.tools[].annotations", "hints; nobody checks them"),
    (Some(Method::CallTool), "params.name", "must be in tools/list"),
    (Some(Method::CallTool), "params.arguments", "must fit the tool's inputSchema"),
    (Some(Method::CallTool), "result.content", "always an array of blocks"),
    (Some(Method::CallTool), "result.structuredContent", "the same, for programs"),
    (Some(Method::CallTool), "result.isError", "if true, the tool failed"),
    (None, "result.inputRequests", "what the server needs to know"),
    (None, "params.inputResponses", "the answers, under the same keys"),
    (None, "params.requestState", "echoed exactly as received"),
    (Some(Method::Elicit), "params.requestedSchema", "a flat form to fill in"),
    (Some(Method::Elicit), "result.action", "accept, decline or cancel"),
    (Some(Method::ListResources), "result.resources[].uri", "what resources/read will ask for"),
    (Some(Method::ReadResource), "params.uri", "listed, or from a template"),
    (Some(Method::ReadResource), "result.contents", "plural, and items have no type"),
    (Some(Method::ListPrompts), "result.prompts[].arguments", "a list, not a JSON Schema"),
    (Some(Method::GetPrompt), "params.name", "must be in prompts/list"),
    (Some(Method::GetPrompt), "params.arguments", "values are always strings"),
    (Some(Method::GetPrompt), "result.messages", "to put before the model"),
    (Some(Method::GetPrompt), "result.messages[].content", "one block, not an array"),
    (Some(Method::Listen), "params.notifications", "only what is asked for is sent"),
    (Some(Method::ResourceUpdated), "params.uri", "no content: read it again"),
    (Some(Method::Cancelled), "params.requestId", "the request to stop working on"),
    (None, "result.instructions", "for the model's context"),
    (None, "result.capabilities.tools.listChanged", "changes will be announced"),
    (None, "result.capabilities.extensions", "used only if both name it"),
    (
        None,
        "params._meta.io.modelcontextprotocol/clientCapabilities.extensions",
        "used only if both name it",
    ),
    (None, "params._meta.progressToken", "asks for progress"),
    (None, "params._meta.io.modelcontextprotocol/logLevel", "lowest level to send"),
    (Some(Method::Progress), "params.progressToken", "from the request"),
    (Some(Method::Progress), "params.progress", "must rise each time"),
    (Some(Method::Progress), "params.total", "may be left out"),
    (Some(Method::SetLogLevel), "params.level", "this level and above"),
    (Some(Method::Log), "params.level", "one of eight levels"),
    (Some(Method::Log), "params.data", "any JSON; never a secret"),
    (Some(Method::ListTools), "result.tools[].icons", "for the host to show"),
    (Some(Method::ListTools), "result.tools[].execution", "may run as a task"),
    (Some(Method::CallTool), "params.task", "asks for a task"),
    (Some(Method::CallTool), "result.task", "a handle, not the result"),
    (Some(Method::CallTool), "result.task.pollInterval", "ms between two polls"),
    (Some(Method::CallTool), "result.task.ttl", "ms for which it is kept"),
    (None, "result.pollInterval", "ms between two polls"),
    (None, "result.pollIntervalMs", "ms between two polls"),
    (None, "params.taskId", "from the call's result"),
    (Some(Method::CallTool), "result.taskId", "the handle"),
    (Some(Method::GetTask), "result.status", "the task's status"),
    (Some(Method::GetTask), "result.result", "what the tool gave"),
    (Some(Method::TaskResult), "result.content", "what the tool gave"),
    (
        Some(Method::ListResourceTemplates),
        "result.resourceTemplates[].uriTemplate",
        "braces mark a blank",
    ),
    (Some(Method::Complete), "params.ref", "a template or a prompt"),
    (Some(Method::Complete), "params.argument", "the blank, as typed so far"),
    (Some(Method::Complete), "result.completion.values", "at most 100"),
    (Some(Method::ListenAcknowledged), "params.notifications", "the part that is accepted"),
    (None, "result.requestState", "the server's own notes"),
    (Some(Method::Elicit), "params.url", "opened only with consent"),
    (Some(Method::CreateMessage), "params.messages", "written by the server"),
    (Some(Method::CreateMessage), "params.maxTokens", "a limit on the reply"),
    (Some(Method::CreateMessage), "result.model", "the host's choice"),
    (Some(Method::ListRoots), "result.roots", "advice, not a lock"),
];

/// The note for the field at `path`, if there is something to say about it.
pub fn note(analysis: &Analysis, path: &str, value: &serde_json::Value) -> Option<&'static str> {
    match (&analysis.role, path) {
        (Role::Request { .. }, "id") => Some("the reply must carry this id"),
        (Role::Response { request: Some(_), .. }, "id") => Some("the id of the request"),
        (Role::Response { code: Some(code::INVALID_REQUEST), .. }, "id") => {
            Some("the id in the broken line")
        }
        (Role::Response { .. }, "id") => Some("no request has this id"),
        (Role::Notification { .. }, "method") => Some("no id, so no reply"),
        (Role::Request { has_meta: true, .. }, "params._meta") => Some("replaces the handshake"),
        (Role::Notification { .. }, "params._meta") if value.get(meta::SUBSCRIPTION).is_some() => {
            Some("names the listen request")
        }
        (Role::Response { .. }, "error") => Some("in place of result"),
        (Role::Response { .. }, "error.code") => error_name(value.as_i64()?),
        (_, "result.resultType") if value == "task" => Some("a handle, not the result"),
        (_, "result.content[].data") => Some("bytes, in base64"),
        (_, "result.content[].resource") => Some("embedded: the data is here"),
        (_, "result.content[].uri") => Some("a link, with no data"),
        (role, _) => {
            for (method, at, note) in NOTES {
                if *at == path && method.as_ref().is_none_or(|method| role.has_method(method)) {
                    return Some(note);
                }
            }
            None
        }
    }
}

fn error_name(number: i64) -> Option<&'static str> {
    Some(match number {
        code::USER_REFUSED => "the user said no",
        code::PARSE_ERROR => "not JSON",
        code::INVALID_REQUEST => "not a valid request",
        code::METHOD_NOT_FOUND => "no such method",
        code::INVALID_PARAMS => "bad parameters",
        code::INTERNAL_ERROR => "failure inside the server",
        code::RESOURCE_NOT_FOUND => "no such resource",
        code::HEADER_MISMATCH => "headers differ from the body",
        code::MISSING_CAPABILITY => "the client lacks a capability",
        code::UNSUPPORTED_VERSION => "revision not supported",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnosis::analyze;
    use crate::mcp::protocol::Revision;
    use crate::mcp::trace::{Event, EventKind, Side, Wire};

    #[test]
    fn meta_replaces_no_handshake_in_the_handshake_era() {
        let line = br#"{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":{"a":1}}}"#;
        let event = Event::new(EventKind::Message(Wire::new(Side::Client, line)), None, None);
        let analyses = analyze(&[event], Revision::default());
        assert_eq!(note(&analyses[0], "params._meta", &serde_json::Value::Null), None);
    }
}
