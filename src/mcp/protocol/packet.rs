//! The one decoder: from the bytes of a line, or of an HTTP body, to messages.
//!
//! Nearly always that is one message. Revision 2025-03-26 alone also allows a *batch*, a JSON
//! array of messages (basic/index#batching), whose responses come back as an array too:
//!
//! ```text
//! [{"jsonrpc":"2.0","id":1,"method":"ping"},{"jsonrpc":"2.0","id":2,"method":"tools/list"}]
//! ```

use std::borrow::Cow;
use std::slice;

use serde_json::Value;

use super::limits::has_too_many_values;
use super::{Malformed, Message, read_json};

/// A longer array is read as one invalid message, so that a dump of data costs little memory.
const MAX_BATCH: usize = 10_000;

/// The invalid message that stands for a batch in a revision that has no batches.
static UNEXPECTED_BATCH: Message =
    Message::invalid(Value::Null, "a message must be one JSON object");

/// Everything that one line or one HTTP body holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Packet {
    /// One message, which may be an invalid one.
    Single(Message),
    /// An array of at least one message.
    Batch(Vec<Message>),
}

impl Packet {
    /// Decoding cannot fail: whatever is not a message becomes [`Message::Invalid`].
    pub fn decode(bytes: &[u8]) -> Self {
        if has_too_many_values(bytes) {
            return Self::not_json("it passes the limit of 1,000,000 JSON values".to_owned());
        }
        match read_json(bytes) {
            Ok(json) => Self::from_json(json),
            Err(error) => Self::not_json(error.to_string()),
        }
    }

    /// Like [`Self::decode`], for text that has been read as JSON already.
    pub fn from_json(json: Value) -> Self {
        match json {
            Value::Array(items) if (1..=MAX_BATCH).contains(&items.len()) => {
                Self::Batch(items.into_iter().map(Message::from_json).collect())
            }
            other => Self::Single(Message::from_json(other)),
        }
    }

    /// Stands for bytes that could not be read, for this reason.
    pub fn not_json(why: String) -> Self {
        Self::Single(Message::Invalid { reason: Malformed::NotJson(why), json: Value::Null })
    }

    /// Compact JSON. It has no raw line feed in it, so a packet is always one line.
    pub fn encode(&self) -> String {
        self.json().to_string()
    }

    /// The messages in it. Where batches are not allowed, a batch counts as one invalid message.
    pub fn messages(&self, allow_batch: bool) -> &[Message] {
        match self {
            Self::Single(message) => slice::from_ref(message),
            Self::Batch(messages) if allow_batch => messages,
            Self::Batch(_) => slice::from_ref(&UNEXPECTED_BATCH),
        }
    }

    /// Like [`Self::messages`], but without copying them.
    pub fn into_messages(self, allow_batch: bool) -> Vec<Message> {
        match self {
            Self::Single(message) => vec![message],
            Self::Batch(messages) if allow_batch => messages,
            Self::Batch(_) => vec![UNEXPECTED_BATCH.clone()],
        }
    }

    /// Its one message, unless it is a batch.
    pub fn single(&self) -> Option<&Message> {
        match self {
            Self::Single(message) => Some(message),
            Self::Batch(_) => None,
        }
    }

    /// Whether its bytes were JSON at all.
    pub fn is_json(&self) -> bool {
        !matches!(self, Self::Single(Message::Invalid { reason: Malformed::NotJson(_), .. }))
    }

    /// All of it as one JSON value, which is `null` if it was not JSON.
    pub fn json(&self) -> Cow<'_, Value> {
        match self {
            Self::Single(message) => Cow::Borrowed(message.json()),
            Self::Batch(messages) => {
                Cow::Owned(messages.iter().map(Message::json).cloned().collect())
            }
        }
    }

    /// Like [`Self::json`], but without copying it.
    pub fn into_json(self) -> Value {
        match self {
            Self::Single(message) => message.into_json(),
            Self::Batch(messages) => messages.into_iter().map(Message::into_json).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::mcp::protocol::{Method, RequestId, RpcError};

    #[test]
    fn a_packet_is_written_back_as_it_came() {
        for line in [
            r#"{"method":"ping","extra":[1],"id":0,"jsonrpc":"2.0"}"#,
            r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"1"}}"#,
            r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"Parse error"}}"#,
            r#"{"id":1,"result":7}"#,
            r#"[{"jsonrpc":"2.0","id":"1","result":{}},3]"#,
        ] {
            assert_eq!(Packet::decode(line.as_bytes()).encode(), line);
        }
    }

    #[test]
    fn a_message_that_we_build_decodes_to_itself() {
        for message in [
            Message::request(RequestId::Number(0), Method::Ping, ()),
            Message::notification(Method::from("x/y"), json!({"a": 1})),
            Message::response(Some(RequestId::Text("1".into())), Ok(json!({}))),
            Message::response(None, Err(RpcError::invalid_params("no"))),
        ] {
            let packet = Packet::Single(message);
            assert_eq!(Packet::decode(packet.encode().as_bytes()), packet);
        }
    }

    #[test]
    fn a_broken_envelope_is_named() {
        for (line, why) in [
            (r#"{"id":1,"method":"ping"}"#, "jsonrpc"),
            (r#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, "an id must"),
            (r#"{"jsonrpc":"2.0","id":1,"method":"ping","params":[]}"#, "params must"),
            (r#"{"jsonrpc":"2.0","id":1,"result":{},"error":{}}"#, "never both"),
            (r#"{"jsonrpc":"2.0","id":1,"error":"no"}"#, "integer code"),
            ("[]", "one JSON object"),
            (r#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#, "one JSON object"),
            (&"[".repeat(200_000), "recursion limit"),
        ] {
            let packet = Packet::decode(line.as_bytes());
            let [Message::Invalid { reason, .. }] = packet.messages(false) else {
                panic!("{line}")
            };
            assert!(reason.to_string().contains(why), "{why}");
        }
    }
}
