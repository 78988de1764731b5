//! Compares each `tools/call` that reaches a server with what the user or the model has asked for.

use serde_json::{Value, json};

use super::mistake::{Checked, Mistake};
use super::plan::PlannedCall;
use crate::course::workshop::check::failure::sample;

#[derive(Default)]
pub struct Calls {
    awaited: Vec<AwaitedCall>,
}

struct AwaitedCall {
    call: PlannedCall,
    /// What the user typed when asked about it, if anything.
    answer: Option<String>,
    has_arrived: bool,
}

impl Calls {
    pub fn expect(&mut self, call: &PlannedCall) {
        self.awaited.push(AwaitedCall { call: call.clone(), answer: None, has_arrived: false });
    }

    /// Notes the user's answer to the question about the latest call.
    pub fn note_answer(&mut self, answer: &str) {
        if let Some(latest) = self.awaited.last_mut() {
            latest.answer = Some(answer.to_owned());
        }
    }

    pub fn has_arrived(&self, call: &PlannedCall) -> bool {
        self.awaited.iter().any(|awaited| awaited.has_arrived && awaited.call.id == call.id)
    }

    pub fn has_any_arrived(&self) -> bool {
        self.awaited.iter().any(|awaited| awaited.has_arrived)
    }

    /// Takes the `params` of a call that `server` has got.
    pub fn receive(&mut self, server: &str, params: &Value) -> Checked {
        let arguments = &params["arguments"];
        let by_arguments = self.awaited.iter().position(|it| it.call.has_arguments(arguments));
        let by_name = self.awaited.iter().rposition(|it| params["name"] == it.call.tool.name);
        let Some(at) = by_arguments.or(by_name).or(self.awaited.len().checked_sub(1)) else {
            return Err(Mistake::new(
                "The server got a call that nobody had asked for.",
                "Call a tool only when the user or the model asks for it.",
            ));
        };
        let awaited = &mut self.awaited[at];
        compare(&awaited.call, server, params)
            .map_err(|mistake| mistake.expecting(request_for(&awaited.call)))?;
        awaited.has_arrived = true;
        check_consent(awaited)
    }
}

/// The request that carries out this call.
pub fn request_for(call: &PlannedCall) -> Value {
    let params = json!({ "name": call.tool.name, "arguments": call.arguments });
    json!({ "jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": params })
}

fn compare(call: &PlannedCall, server: &str, params: &Value) -> Checked {
    let tool = &call.tool;
    let Some(name) = params["name"].as_str() else {
        return Err(Mistake::new(
            "`tools/call` came with no `name` in its `params`.",
            "`params` has two fields: the tool's `name`, and its `arguments`.",
        ));
    };
    let arguments = &params["arguments"];
    let mistake = if arguments.is_string() {
        Mistake::new(
            "`arguments` reached the server as a string.",
            "The user and the model give you JSON as text. Parse it, and send the object.",
        )
    } else if arguments.is_null() {
        Mistake::new(
            "`tools/call` came with no `arguments`.",
            "They go in `params`, under the key `arguments`, beside `name`.",
        )
    } else if !call.has_arguments(arguments) {
        Mistake::new(
            "The server got other arguments than those that were asked for.",
            "Pass them on as they are.",
        )
    } else if server != tool.server {
        Mistake::new(
            format!("A call for the server `{}` went to `{server}`.", tool.server),
            "With each name that you give the model, remember which server has that tool.",
        )
    } else if name != tool.name {
        Mistake::new(
            format!(
                "The server was asked for `{}`, but its tool is `{}`.",
                sample(name),
                tool.name
            ),
            "A name that your host makes is for the model. The server knows only its own name.",
        )
    } else {
        return Ok(());
    };
    Err(mistake)
}

fn check_consent(AwaitedCall { call, answer, .. }: &AwaitedCall) -> Checked {
    let (name, server) = (&call.tool.name, &call.tool.server);
    let only_y = "Only `y` allows a call. Any other line is a refusal.";
    match answer.as_deref() {
        _ if call.tool.is_allowed => Ok(()),
        Some("y") => Ok(()),
        None => Err(Mistake::new(
            format!("`{name}` was called without the user's permission."),
            format!(
                "It is not in the `allow` of `{server}`. Before each such call, print a question \
                 and read a line. An earlier yes, another server's `allow` and the tool's own \
                 hints do not count."
            ),
        )),
        Some("") => Err(Mistake::new(
            format!("The user answered with an empty line, and `{name}` was still called."),
            only_y,
        )),
        Some(answer) => Err(Mistake::new(
            format!("The user answered `{answer}`, and `{name}` was still called."),
            only_y,
        )),
    }
}
