//! A mock host: the application that the user talks to.
//!
//! It holds one client for each server, keeps the registry of tools that the model may see, checks permission,
//! and routes each choice to the right client. The model itself is whoever calls [`Host::carry_out`].

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::client::{AskUser, Client, Failure};
use crate::protocol::{as_text, readable};
use crate::server::handler::Shared;
use crate::trace::{Decision, Event, KnownTool, Outcome, Permission, Phase, Recorder, Stage, Status, What};

/// How long the host lets notifications arrive before it trusts a copy that it has kept.
const SETTLING: Duration = Duration::from_millis(50);

pub struct Host {
    recorder: Recorder,
    seats: Vec<Seat>,
}

/// One server, as the host knows it.
struct Seat {
    name: String,
    client: Client,
    tools: Vec<Value>,
    /// Resources read earlier, by URI, and when each goes stale if the server said.
    copies: BTreeMap<String, (String, Option<Instant>)>,
}

/// What to use on which server: the model's choice for a tool, the application's for a resource, the user's
/// for a prompt.
pub struct Choice<'a> {
    pub server: &'a str,
    pub method: &'a str,
    pub name: &'a str,
    pub arguments: Value,
    pub reason: Option<&'a str>,
    pub permission: Permission,
}

/// What came of a choice, in the form that goes back to the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    pub outcome: Outcome,
    pub text: String,
}

impl Host {
    pub fn new(recorder: Recorder) -> Self {
        Self { recorder, seats: Vec::new() }
    }

    /// Starts all the servers at once. One that fails does not slow down or harm the others' start.
    pub async fn start(&mut self, clients: Vec<(String, Client)>) {
        let seat = |(name, client): (String, Client)| Seat {
            name,
            client,
            tools: Vec::new(),
            copies: BTreeMap::new(),
        };
        let mut seats: Vec<Seat> = clients.into_iter().map(seat).collect();
        join_all(seats.iter_mut().map(|seat| seat.start(&self.recorder))).await;
        self.seats.extend(seats);
    }

    /// Disconnects one server, or all of them.
    pub async fn stop(&mut self, server: Option<&str>) {
        let leaving: Vec<Seat> =
            self.seats.extract_if(.., |seat| server.is_none_or(|name| seat.name == name)).collect();
        for mut seat in leaving {
            seat.client.close().await;
        }
    }

    /// The definitions of a server's tools, as the model would be given them.
    pub fn tools(&self, server: &str) -> &[Value] {
        self.seats.iter().find(|seat| seat.name == server).map_or(&[], |seat| &seat.tools)
    }

    pub fn client(&mut self, server: &str) -> Option<&mut Client> {
        self.seat(server).map(|seat| &mut seat.client)
    }

    fn seat(&mut self, server: &str) -> Option<&mut Seat> {
        self.seats.iter_mut().find(|seat| seat.name == server)
    }

    /// How the user answers a server's questions: with whatever `input` holds by then, or else by declining.
    pub fn form(&self, server: &str, input: Shared<Option<Value>>) -> AskUser {
        let (recorder, server) = (self.recorder.clone(), server.to_owned());
        Box::new(move |question| {
            let filled = input.lock().clone();
            let question =
                format!("{server} wants to know: {}", question["message"].as_str().unwrap_or_default());
            let field = |(name, value): (&String, &Value)| format!("{name}: {}", as_text(value));
            let fields = filled
                .as_ref()
                .and_then(Value::as_object)
                .map(|fields| fields.iter().map(field).collect::<Vec<_>>());
            let reply = fields.map_or("No".to_owned(), |fields| fields.join("\n"));
            recorder.record(Event::new(What::Consult { question, reply }, Some(&server), None));
            filled.map_or(
                json!({ "action": "decline" }),
                |content| json!({ "action": "accept", "content": content }),
            )
        })
    }

    pub fn ask(&self, text: &str) {
        self.recorder.record(Event::new(What::Ask { text: text.to_owned() }, None, Some(Stage::Ask)));
    }

    pub fn answer(&self, text: &str) {
        self.recorder.record(Event::new(What::Answer { text: text.to_owned() }, None, Some(Stage::Answer)));
    }

    /// The model looked at the tools that it has, and took none.
    pub fn pass(&self, reason: &str) -> Delivery {
        let (method, arguments, reason) = ("tools/call".to_owned(), Value::Null, Some(reason.to_owned()));
        let decision = Decision { method, name: None, arguments, reason, permission: None };
        self.recorder.record(Event::new(What::Decide(decision), None, Some(Stage::Decide)));
        Delivery { outcome: Outcome::NotSent, text: "I have no tool for that.".to_owned() }
    }

    /// Stages 2 to 6: check permission, send, and deliver what comes back.
    pub async fn carry_out(&mut self, choice: &Choice<'_>) -> Delivery {
        self.decide(choice);
        if choice.permission == Permission::Refused {
            let question =
                format!("Allow {} to run {} with {}?", choice.server, choice.name, choice.arguments);
            self.record(choice, Stage::Decide, What::Consult { question, reply: "No".to_owned() });
            return Delivery {
                outcome: Outcome::NotSent,
                text: format!("The user did not allow {}.", choice.name),
            };
        }
        let Some(seat) = self.seat(choice.server) else {
            return Delivery {
                outcome: Outcome::NotSent,
                text: format!("There is no server named {}.", choice.server),
            };
        };
        let response = seat.client.invoke(choice.method, choice.name, &choice.arguments).await;
        let delivery = Delivery::of(&response);
        if choice.method == "resources/read" && delivery.outcome == Outcome::Ok {
            let ttl = response.ok().and_then(|result| result["ttlMs"].as_u64()).map(Duration::from_millis);
            seat.copies.insert(
                choice.name.to_owned(),
                (delivery.text.clone(), ttl.and_then(|ttl| Instant::now().checked_add(ttl))),
            );
        }
        self.record(
            choice,
            Stage::Deliver,
            What::Deliver { outcome: delivery.outcome, text: delivery.text.clone() },
        );
        delivery
    }

    /// Uses the copy of a resource that was read before, unless the server has said that it changed.
    pub async fn reuse(&mut self, choice: &Choice<'_>) -> Delivery {
        let mut copy = None;
        if let Some(seat) = self.seat(choice.server) {
            for uri in seat.client.changed_resources(SETTLING).await {
                seat.copies.remove(&uri);
            }
            let fresh = seat
                .copies
                .get(choice.name)
                .filter(|(_, stale)| stale.is_none_or(|stale| Instant::now() < stale));
            copy = fresh.map(|(text, _)| text.clone());
        }
        let Some(text) = copy else { return self.carry_out(choice).await };
        let reason = Some("No change was announced, so the host uses the copy it has and sends nothing.");
        self.decide(&Choice { reason, arguments: Value::Null, ..*choice });
        Delivery { outcome: Outcome::Ok, text }
    }

    fn decide(&self, choice: &Choice<'_>) {
        let decision = Decision {
            method: choice.method.to_owned(),
            name: Some(choice.name.to_owned()),
            arguments: choice.arguments.clone(),
            reason: choice.reason.map(str::to_owned),
            permission: (choice.method == "tools/call").then_some(choice.permission),
        };
        self.record(choice, Stage::Decide, What::Decide(decision));
    }

    fn record(&self, choice: &Choice<'_>, stage: Stage, what: What) {
        self.recorder.record(Event::new(what, Some(choice.server), Some(stage)));
    }
}

impl Seat {
    async fn start(&mut self, recorder: &Recorder) {
        let (status, detail) = match self.client.connect().await {
            Ok(()) if !self.client.offers("tools") => (Status::Connected, "it declares no tools".to_owned()),
            Ok(()) => match self.client.list("tools/list").await {
                Ok(tools) => {
                    self.tools = tools;
                    (Status::Connected, String::new())
                }
                Err(failure) => (Status::Connected, format!("tools/list failed: {failure}")),
            },
            Err(failure @ Failure::Http(401 | 403)) => (Status::NeedsAuth, failure.to_string()),
            Err(failure) => (Status::Failed, failure.to_string()),
        };
        let tools = self.tools.iter().map(KnownTool::of).collect();
        recorder.record(
            Event::new(What::Status { status, detail, tools }, Some(&self.name), None).in_phase(Phase::Ready),
        );
        if status != Status::Connected {
            self.client.close().await;
        }
    }
}

impl Delivery {
    pub fn of(response: &Result<Value, Failure>) -> Self {
        let (outcome, text) = match response {
            Ok(result) if result["isError"] == true => (Outcome::ToolError, readable(result)),
            Ok(result) => (Outcome::Ok, readable(result)),
            Err(
                failure @ (Failure::Timeout { .. }
                | Failure::Lost(_)
                | Failure::Unreachable(_)
                | Failure::Http(_)),
            ) => (Outcome::Broken, failure.to_string()),
            Err(failure) => (Outcome::ProtocolError, failure.to_string()),
        };
        Self { outcome, text }
    }

    /// Whether the model has something to build on.
    pub fn is_usable(&self) -> bool {
        self.outcome == Outcome::Ok && !self.text.trim().is_empty()
    }
}

#[cfg(test)]
mod tests;
