//! JSON-RPC 2.0, as MCP uses it (basic/index#messages).
//!
//! There are three kinds of message, told apart by which fields they have:
//!
//! | Kind         | `id` | `method` | `result` or `error` |
//! |--------------|------|----------|---------------------|
//! | request      | yes  | yes      | no                  |
//! | notification | no   | yes      | no                  |
//! | response     | yes  | no       | exactly one         |
//!
//! Each type here has the fields that say what it is, and keeps its whole JSON beside them. So a
//! message from a peer can always be shown as it came, with its extra fields and in its own order.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Method, RpcError, code, to_json};

/// Pairs a response with its request. `1` and `"1"` are different ids, and `0` is a good one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub enum RequestId {
    /// An integer. Most clients count upwards.
    Number(i64),
    /// A string. Some clients use a UUID.
    Text(String),
}

/// One thing that a peer has said.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// A message that expects a response.
    Request(Request),
    /// A message that expects no response.
    Notification(Notification),
    /// A message that answers a request.
    Response(Response),
    /// Something that is not a valid message. That is an ordinary case, since the lessons are about
    /// such mistakes.
    Invalid {
        /// What is wrong with it.
        reason: Malformed,
        /// What came, or `null` if that was not even JSON.
        json: Value,
    },
}

/// `{"jsonrpc":"2.0","id":1,"method":"tools/list"}` (basic/index#requests)
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Chosen by the sender. The response must repeat it exactly.
    pub id: RequestId,
    /// What is asked for.
    pub method: Method,
    json: Value,
}

/// `{"jsonrpc":"2.0","method":"notifications/initialized"}` (basic/index#notifications)
#[derive(Clone, Debug, PartialEq)]
pub struct Notification {
    /// What is announced.
    pub method: Method,
    json: Value,
}

/// `{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}` (basic/index#responses)
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// The id of the request. It is missing if the request was too broken to read one from.
    pub id: Option<RequestId>,
    error: Option<RpcError>,
    json: Value,
}

/// Why something on the wire is not a message.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Malformed {
    /// The bytes are not JSON. The text is the parser's error.
    #[error("it is not JSON ({0})")]
    NotJson(String),
    /// The JSON breaks a rule of JSON-RPC. The text says which rule.
    #[error("{0}")]
    NotJsonRpc(&'static str),
}

impl Message {
    /// Tells which kind of message `json` is.
    pub fn from_json(json: Value) -> Self {
        if !json.is_object() {
            return Self::invalid(json, "a message must be one JSON object");
        }
        if json["jsonrpc"] != "2.0" {
            return Self::invalid(json, "every message needs \"jsonrpc\": \"2.0\"");
        }
        if json.get("method").is_some() {
            Self::with_method(json)
        } else {
            Self::without_method(json)
        }
    }

    /// A message with a `method` is a request if it has an `id`, and a notification if not.
    fn with_method(json: Value) -> Self {
        let has_outcome = json.get("result").is_some() || json.get("error").is_some();
        let method = match json["method"].as_str() {
            Some(name) if !has_outcome => Method::from(name),
            _ => {
                return Self::invalid(
                    json,
                    "method must be a string, with no result or error beside it",
                );
            }
        };
        if !json["params"].is_object() && !json["params"].is_null() {
            return Self::invalid(json, "params must be an object");
        }
        // Only a missing id makes a notification. An id of `null` is a mistake.
        let Some(id) = json.get("id") else {
            return Self::Notification(Notification { method, json });
        };
        match RequestId::from_json(id) {
            Some(id) => Self::Request(Request { id, method, json }),
            None => Self::invalid(json, "an id must be a string or an integer"),
        }
    }

    /// A message with no `method` can only be a response.
    fn without_method(json: Value) -> Self {
        let id = RequestId::from_json(&json["id"]);
        match (json.get("result"), json.get("error")) {
            (Some(Value::Object(_)), None) => Self::Response(Response { id, error: None, json }),
            (Some(_), None) => Self::invalid(json, "result must be an object"),
            (None, Some(error)) => match RpcError::from_json(error) {
                Some(error) => Self::Response(Response { id, error: Some(error), json }),
                None => Self::invalid(json, "an error needs an integer code and a string message"),
            },
            (Some(_), Some(_)) => Self::invalid(json, "a response has result or error, never both"),
            (None, None) => Self::invalid(json, "a message needs a method, a result or an error"),
        }
    }

    pub(super) const fn invalid(json: Value, rule: &'static str) -> Self {
        Self::Invalid { reason: Malformed::NotJsonRpc(rule), json }
    }

    /// Builds a request. For no parameters, give `()`.
    pub fn request(id: RequestId, method: Method, params: impl Serialize) -> Self {
        let json = envelope([
            ("id", to_json(&id)),
            ("method", to_json(&method)),
            ("params", to_json(params)),
        ]);
        Self::Request(Request { id, method, json })
    }

    /// Builds a notification. For no parameters, give `()`.
    pub fn notification(method: Method, params: impl Serialize) -> Self {
        let json = envelope([("method", to_json(&method)), ("params", to_json(params))]);
        Self::Notification(Notification { method, json })
    }

    /// Builds the response to the request with this id.
    pub fn response(id: Option<RequestId>, outcome: Result<Value, RpcError>) -> Self {
        let (field, error) = match outcome {
            Ok(result) => (("result", result), None),
            Err(error) => (("error", to_json(&error)), Some(error)),
        };
        let json = envelope([("id", to_json(&id)), field]);
        Self::Response(Response { id, error, json })
    }

    /// The id of the request that it is meant to answer, even if it is not a valid response.
    pub fn answered_id(&self) -> Option<RequestId> {
        let json = self.json();
        // A logger's line of JSON may have an `id` too, so that alone is not enough.
        let is_rpc = ["jsonrpc", "result", "error"].iter().any(|field| json.get(field).is_some());
        if is_rpc && json.get("method").is_none() {
            RequestId::from_json(&json["id"])
        } else {
            None
        }
    }

    /// The whole message, as it came or as it will be sent.
    pub fn json(&self) -> &Value {
        match self {
            Self::Request(Request { json, .. })
            | Self::Notification(Notification { json, .. })
            | Self::Response(Response { json, .. })
            | Self::Invalid { json, .. } => json,
        }
    }

    /// Like [`Self::json`], but without copying it.
    pub fn into_json(self) -> Value {
        match self {
            Self::Request(Request { json, .. })
            | Self::Notification(Notification { json, .. })
            | Self::Response(Response { json, .. })
            | Self::Invalid { json, .. } => json,
        }
    }
}

/// An object with `"jsonrpc": "2.0"`, followed by those of `fields` that are not `null`.
fn envelope<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let mut json = json!({ "jsonrpc": "2.0" });
    for (name, value) in fields {
        if !value.is_null() {
            json[name] = value;
        }
    }
    json
}

impl Request {
    /// Its parameters. If it has none this is `null`, which can be indexed like an empty object.
    pub fn params(&self) -> &Value {
        &self.json["params"]
    }

    /// The tool, prompt or resource that it names.
    pub fn subject(&self) -> Option<&str> {
        self.params()["name"].as_str().or(self.params()["uri"].as_str())
    }
}

impl Notification {
    /// Its parameters, or `null`.
    pub fn params(&self) -> &Value {
        &self.json["params"]
    }
}

impl Response {
    /// The whole message.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// Its result, or the error that stands in place of one.
    pub fn outcome(&self) -> Result<&Value, &RpcError> {
        match &self.error {
            Some(error) => Err(error),
            None => Ok(&self.json["result"]),
        }
    }

    /// Like [`Self::outcome`], but without copying a result that may be large.
    pub fn into_outcome(mut self) -> Result<Value, RpcError> {
        match self.error {
            Some(error) => Err(error),
            None => Ok(self.json["result"].take()),
        }
    }
}

impl Malformed {
    /// The error with which a server answers such a line.
    pub fn to_error(&self) -> RpcError {
        match self {
            Self::NotJson(why) => RpcError::new(code::PARSE_ERROR, format!("Parse error: {why}")),
            Self::NotJsonRpc(why) => {
                RpcError::new(code::INVALID_REQUEST, format!("Invalid request: {why}"))
            }
        }
    }
}

impl RequestId {
    /// Reads an id, if `value` is an integer or a string.
    pub fn from_json(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => number.as_i64().map(Self::Number),
            Value::String(text) => Some(Self::Text(text.clone())),
            _ => None,
        }
    }
}

/// Written as JSON, so that `1` and `"1"` look different.
impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", to_json(self))
    }
}
