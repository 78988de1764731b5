//! What a server makes of each line that the host sends it.

use regex::Regex;
use serde_json::Value;

use super::mistake::{Checked, Mistake};
use crate::course::workshop::check::failure::{misnamed, sample};
use crate::mcp::protocol::{Malformed, Message, Method, Request, meta};

pub const INITIALIZE: &str = concat!(
    r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","#,
    r#""capabilities":{},"clientInfo":{"name":"my-host","version":"1.0.0"}}}"#,
);
pub const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

/// How far a connection has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handshake {
    NotBegun,
    /// `initialize` has come, and its reply is held back.
    Asked,
    Answered,
    Done,
    /// The host speaks a revision that has no handshake.
    NotNeeded,
}

impl Handshake {
    /// Where the connection stands after this message, if the message is in order.
    pub fn after(self, message: &Message, line: &str) -> Checked<Self> {
        let request = match message {
            Message::Invalid { reason, json } => return Err(not_a_message(reason, json, line)),
            Message::Response(_) => return Ok(self),
            Message::Notification(notification) => {
                return self.after_notification(&notification.method);
            }
            Message::Request(request) => request,
        };
        let method = &request.method;
        if method.is_notification() {
            return Err(Mistake::new(
                format!("`{method}` came with an `id`, which makes it a request."),
                "A notification has no `id` and gets no reply, so send it and do not wait.",
            )
            .expecting(INITIALIZED));
        }
        match self {
            _ if *method == Method::Ping => Ok(self),
            Self::NotBegun | Self::NotNeeded if *method == Method::Initialize => {
                check_initialize(request).map(|()| Self::Asked)
            }
            _ if *method == Method::Initialize => Err(Mistake::new(
                "The server got `initialize` a second time.",
                "Do the handshake once, when you start the server, and keep that connection.",
            )),
            _ if meta::version(request.params()).is_some() => Ok(Self::NotNeeded),
            Self::NotBegun if *method == Method::Discover => Ok(self),
            Self::NotBegun | Self::NotNeeded => Err(too_early(method)),
            Self::Asked => Err(did_not_wait(method)),
            Self::Answered => Err(Mistake::new(
                format!("The server got `{method}`, but no `notifications/initialized` before it."),
                "Send that notification after the reply to `initialize`. It ends the handshake.",
            )
            .expecting(INITIALIZED)),
            Self::Done => Ok(self),
        }
    }

    fn after_notification(self, method: &Method) -> Checked<Self> {
        match self {
            _ if method.name() == "initialized" => Err(Mistake::new(
                "The server got a notification called `initialized`.",
                "Its whole name is `notifications/initialized`.",
            )
            .expecting(INITIALIZED)),
            _ if !method.is_notification() => Err(Mistake::new(
                format!("`{method}` came with no `id`, so the server sends no reply."),
                "Give each request an `id`, such as a number that counts up.",
            )),
            _ if *method != Method::Initialized => Ok(self),
            Self::NotBegun => Err(too_early(method)),
            Self::Asked => Err(did_not_wait(method)),
            Self::Answered | Self::Done => Ok(Self::Done),
            Self::NotNeeded => Ok(self),
        }
    }
}

/// The mistake for a server that has got nothing. `stack` may show where the host was waiting.
pub fn nothing_sent(stack: &str) -> Mistake {
    let called_target = Regex::new(r"target=([\w.]+)\(").expect("the pattern is valid");
    if let Some(found) = called_target.captures(stack) {
        let function = sample(&found[1]);
        return Mistake::new(
            format!("Your host is stuck in `{function}`, and has sent the server nothing."),
            format!(
                "`target={function}(…)` calls it at once, before there is a thread. Write \
                 `target={function}`, with no brackets."
            ),
        );
    }
    Mistake::new(
        "The server was started, but nothing has reached its stdin.",
        "Either `initialize` is written and not flushed, or your host does not get as far as \
         writing it. A server never sends the first message, so a read before `initialize` waits \
         for ever.",
    )
    .expecting(INITIALIZE)
}

fn too_early(method: &Method) -> Mistake {
    Mistake::new(
        format!("The server got `{method}` before `initialize`."),
        "Begin each connection with the handshake.",
    )
    .expecting(INITIALIZE)
}

fn did_not_wait(method: &Method) -> Mistake {
    Mistake::new(
        format!("`{method}` came before the server had replied to `initialize`."),
        "Wait for that reply, and read it, before you send anything more.",
    )
}

fn check_initialize(request: &Request) -> Checked {
    let params = request.params();
    let client = &params["clientInfo"];
    for (field, is_right, kind) in [
        ("protocolVersion", params["protocolVersion"].is_string(), "a string"),
        ("capabilities", params["capabilities"].is_object(), "an object, which may be empty"),
        (
            "clientInfo",
            client["name"].is_string() && client["version"].is_string(),
            "an object with two strings, `name` and `version`",
        ),
    ] {
        if is_right {
            continue;
        }
        let seen = match misnamed(params, field, &[]) {
            Some(wrong) => format!("`initialize` has `{}` in place of `{field}`.", sample(wrong)),
            None => format!("`initialize` has no valid `{field}` in its `params`."),
        };
        return Err(Mistake::new(seen, format!("`{field}` must be {kind}.")).expecting(INITIALIZE));
    }
    Ok(())
}

fn not_a_message(reason: &Malformed, json: &Value, line: &str) -> Mistake {
    let line = line.trim();
    let (seen, advice) = match reason {
        Malformed::NotJsonRpc(_) if json.is_string() => (
            "The server got a JSON string, and not an object.",
            "The message was turned into JSON twice. Do that only once.",
        ),
        Malformed::NotJsonRpc(rule) => {
            let seen = format!("The server got JSON that is not a JSON-RPC message: {rule}.");
            return Mistake::new(seen, "");
        }
        _ if line == "{" => (
            "A message came spread over several lines.",
            "On stdio each line is one message, so write the JSON with no indent.",
        ),
        _ if line.starts_with("{'") || line.starts_with("b'") || line == "[object Object]" => (
            "The server got a value as your language prints it, and that is not JSON.",
            "Turn it into JSON, with `json.dumps` or `JSON.stringify`.",
        ),
        _ if line.to_lowercase().starts_with("content-length") => (
            "The server got a `Content-Length` header.",
            "MCP has no headers on stdio. Write the JSON as one line.",
        ),
        _ if line.starts_with('/') => (
            "The server got the user's own line, because it shares your host's stdin.",
            "Give the server its own pipes for stdin and stdout.",
        ),
        _ if line.contains("}{") => {
            ("Two messages came on one line.", "End each message with a line feed, `\\n`.")
        }
        _ => (
            "The server got a line that is not JSON.",
            "Write only messages to its stdin, each as one line of JSON.",
        ),
    };
    Mistake::new(seen, advice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mcp::protocol::Packet;

    fn after(handshake: Handshake, line: &str) -> Checked<Handshake> {
        handshake.after(&Packet::decode(line.as_bytes()).messages(false)[0], line)
    }

    #[test]
    fn a_handshake_or_a_request_with_its_own_revision_opens_a_connection() {
        use Handshake::*;
        let stateless = concat!(
            r#"{"jsonrpc":"2.0","id":1,"method":"tools/list","params":"#,
            r#"{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}"#,
        );
        assert_eq!(after(NotBegun, INITIALIZE).unwrap(), Asked);
        assert_eq!(after(Answered, INITIALIZED).unwrap(), Done);
        assert_eq!(after(NotBegun, stateless).unwrap(), NotNeeded);
    }

    #[test]
    fn each_wrong_line_has_its_own_sentence() {
        use Handshake::*;
        let list = r#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#;
        for (handshake, line, words) in [
            (NotBegun, list, "before `initialize`"),
            (Answered, list, "no `notifications/initialized`"),
            (Asked, INITIALIZED, "before the server had replied"),
            (Done, INITIALIZE, "a second time"),
            (NotBegun, &INITIALIZE.replace("clientInfo", "client_info"), "in place of"),
            (NotBegun, &INITIALIZE.replace("\"id\":1,", ""), "no `id`"),
            (Answered, &INITIALIZED.replace('}', ",\"id\":2}"), "with an `id`"),
            (Answered, &INITIALIZED.replace("notifications/", ""), "called `initialized`"),
            (NotBegun, "{", "several lines"),
            (NotBegun, "{'id': 1}", "as your language prints it"),
            (NotBegun, r#"{"id":1,"method":"initialize"}"#, "jsonrpc"),
        ] {
            assert!(after(handshake, line).unwrap_err().seen.contains(words), "{line}");
        }
    }
}
