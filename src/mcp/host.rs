//! A mock host: the application that the user talks to.
//!
//! It holds one client for each server, keeps the registry of tools that the model may see, checks
//! permission, and routes each choice to the right client. The model itself is whoever calls
//! [`Host::carry_out`].

pub mod questions;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;
use tokio::time::Instant;

use crate::mcp::client::{Client, Failure};
use crate::mcp::protocol::{Method, Primitive, readable};
use crate::mcp::trace::{
    ConnectionStatus, Decision, Event, EventKind, KnownTool, ModelExchange, Outcome, Permission,
    Phase, Recorder, Stage, UserReply,
};

/// How long the host lets notifications arrive before it trusts a copy that it has kept.
const NOTIFICATION_WAIT: Duration = Duration::from_millis(50);

pub struct Host {
    recorder: Recorder,
    servers: Vec<HostedServer>,
    /// What the latest request that was carried out has brought back.
    response: Option<Result<Value, Failure>>,
}

/// One server, as the host knows it.
struct HostedServer {
    name: String,
    client: Client,
    tools: Vec<Value>,
    /// Resources that were read earlier, by URI.
    cache: BTreeMap<String, CachedResource>,
}

struct CachedResource {
    text: String,
    /// When the copy goes stale, if the server gave a `ttlMs`.
    expires: Option<Instant>,
}

/// A choice of what to use on which server. The model chooses a tool, the application a resource,
/// and the user a prompt.
pub struct Invocation<'a> {
    pub server: &'a str,
    pub primitive: Primitive,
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
        Self { recorder, servers: Vec::new(), response: None }
    }

    /// Starts all the servers at once. One that fails does not slow down or harm the others' start.
    pub async fn start(&mut self, clients: Vec<(String, Client)>) {
        let mut servers = Vec::new();
        for (name, client) in clients {
            servers.push(HostedServer { name, client, tools: Vec::new(), cache: BTreeMap::new() });
        }
        join_all(servers.iter_mut().map(|hosted| hosted.start(&self.recorder))).await;
        self.servers.extend(servers);
    }

    /// Disconnects one server, or all of them.
    pub async fn stop(&mut self, server: Option<&str>) {
        let leaving: Vec<HostedServer> = self
            .servers
            .extract_if(.., |hosted| server.is_none_or(|name| hosted.name == name))
            .collect();
        for mut hosted in leaving {
            hosted.client.close().await;
        }
    }

    /// The definitions of a server's tools, as the model would be given them.
    pub fn tools(&self, server: &str) -> &[Value] {
        self.servers.iter().find(|hosted| hosted.name == server).map_or(&[], |hosted| &hosted.tools)
    }

    pub fn client(&mut self, server: &str) -> Option<&mut Client> {
        self.find_server(server).map(|hosted| &mut hosted.client)
    }

    fn find_server(&mut self, server: &str) -> Option<&mut HostedServer> {
        self.servers.iter_mut().find(|hosted| hosted.name == server)
    }

    /// Gives the lists that a server has announced as changed. If its tools are among them, the
    /// registry has been brought up to date.
    pub async fn refresh(&mut self, server: &str) -> BTreeSet<Primitive> {
        let recorder = self.recorder.clone();
        let Some(hosted) = self.find_server(server) else { return BTreeSet::new() };
        let changed = hosted.client.changed_lists(NOTIFICATION_WAIT).await;
        if changed.contains(&Primitive::Tool) {
            let detail = hosted.list_tools().await;
            recorder.record(hosted.status(ConnectionStatus::Connected, detail));
        }
        changed
    }

    /// Stage 1: records what the user asked.
    pub fn ask(&self, text: &str) {
        self.recorder.record(Event::new(
            EventKind::Ask { text: text.to_owned() },
            None,
            Some(Stage::Ask),
        ));
    }

    /// Stage 7: records the model's answer.
    pub fn answer(&self, text: &str) {
        self.recorder.record(Event::new(
            EventKind::Answer { text: text.to_owned() },
            None,
            Some(Stage::Answer),
        ));
    }

    /// Records that the model looked at its tools and chose none.
    pub fn choose_no_tool(&self, reason: &str) -> Delivery {
        let decision = Decision {
            method: Method::CallTool,
            name: None,
            arguments: Value::Null,
            reason: Some(reason.to_owned()),
            permission: None,
        };
        self.recorder.record(Event::new(
            EventKind::Decide(Box::new(decision)),
            None,
            Some(Stage::Decide),
        ));
        Delivery { outcome: Outcome::NotSent, text: "I have no tool for that.".to_owned() }
    }

    /// Stages 2 to 6: check permission, send, and deliver what comes back.
    pub async fn carry_out(&mut self, invocation: &Invocation<'_>) -> Delivery {
        self.carry_out_for_model(invocation, None).await
    }

    /// Does the same, and keeps the exchange with a real model in which it made this choice.
    pub async fn carry_out_for_model(
        &mut self,
        invocation: &Invocation<'_>,
        exchange: Option<ModelExchange>,
    ) -> Delivery {
        self.decide(invocation, exchange);
        if invocation.permission == Permission::Refused {
            return self.refuse(invocation);
        }
        self.send(invocation).await
    }

    /// Stages 3 to 6: send, and deliver what comes back.
    pub async fn send(&mut self, invocation: &Invocation<'_>) -> Delivery {
        let Some(hosted) = self.find_server(invocation.server) else {
            return Delivery {
                outcome: Outcome::NotSent,
                text: format!("There is no server named {}.", invocation.server),
            };
        };
        let response = hosted
            .client
            .invoke(invocation.primitive, invocation.name, &invocation.arguments)
            .await;
        let delivery = Delivery::of(&response);
        if invocation.primitive == Primitive::Resource
            && delivery.outcome == Outcome::Ok
            && let Ok(result) = &response
        {
            hosted
                .cache
                .insert(invocation.name.to_owned(), CachedResource::new(&delivery.text, result));
        }
        self.record(
            invocation,
            Stage::Deliver,
            EventKind::Deliver { outcome: delivery.outcome, text: delivery.text.clone() },
        );
        self.response = Some(response);
        delivery
    }

    /// The whole response behind the latest delivery, if a request was sent for it.
    pub fn take_response(&mut self) -> Option<Result<Value, Failure>> {
        self.response.take()
    }

    /// Records that the user was asked for permission and said no.
    fn refuse(&self, invocation: &Invocation<'_>) -> Delivery {
        let Invocation { server, name, arguments, .. } = invocation;
        let question = format!("Allow {server} to run {name} with {arguments}?");
        self.record(
            invocation,
            Stage::Decide,
            EventKind::Consult { question, reply: UserReply::Refused },
        );
        Delivery { outcome: Outcome::NotSent, text: format!("The user did not allow {name}.") }
    }

    /// Uses the copy of a resource that was read before. There is none if the server has said that
    /// it changed.
    pub async fn reuse(&mut self, invocation: &Invocation<'_>) -> Option<Delivery> {
        let text = self.find_server(invocation.server)?.fresh_copy(invocation.name).await?;
        let reason =
            Some("No change was announced, so the host uses the copy it has and sends nothing.");
        self.decide(&Invocation { reason, arguments: Value::Null, ..*invocation }, None);
        Some(Delivery { outcome: Outcome::Ok, text })
    }

    fn decide(&self, invocation: &Invocation<'_>, exchange: Option<ModelExchange>) {
        // Only a tool needs the user's permission.
        let permission = if invocation.primitive == Primitive::Tool {
            Some(invocation.permission)
        } else {
            None
        };
        let decision = Decision {
            method: invocation.primitive.use_method(),
            name: Some(invocation.name.to_owned()),
            arguments: invocation.arguments.clone(),
            reason: invocation.reason.map(str::to_owned),
            permission,
        };
        let event = Event::new(
            EventKind::Decide(Box::new(decision)),
            Some(invocation.server),
            Some(Stage::Decide),
        );
        self.recorder.record(event.with_model(exchange));
    }

    fn record(&self, invocation: &Invocation<'_>, stage: Stage, kind: EventKind) {
        self.recorder.record(Event::new(kind, Some(invocation.server), Some(stage)));
    }
}

impl CachedResource {
    fn new(text: &str, result: &Value) -> Self {
        let ttl = result["ttlMs"].as_u64().map(Duration::from_millis);
        let expires = ttl.and_then(|ttl| Instant::now().checked_add(ttl));
        Self { text: text.to_owned(), expires }
    }
}

impl HostedServer {
    /// The cached text of a resource, unless it has expired or the server has announced a change.
    async fn fresh_copy(&mut self, uri: &str) -> Option<String> {
        for changed in self.client.changed_resources(NOTIFICATION_WAIT).await {
            self.cache.remove(&changed);
        }
        let copy = self.cache.get(uri)?;
        if copy.expires.is_some_and(|expires| Instant::now() >= expires) {
            return None;
        }
        Some(copy.text.clone())
    }

    /// Connects, asks for the server's tools, and records how that went.
    async fn start(&mut self, recorder: &Recorder) {
        let (status, detail) = match self.client.connect().await {
            Ok(()) if !self.client.offers(Primitive::Tool) => {
                (ConnectionStatus::Connected, "it declares no tools".to_owned())
            }
            Ok(()) => (ConnectionStatus::Connected, self.list_tools().await),
            Err(failure @ Failure::Http(401 | 403)) => {
                (ConnectionStatus::NeedsAuth, failure.to_string())
            }
            Err(failure) => (ConnectionStatus::Failed, failure.to_string()),
        };
        recorder.record(self.status(status, detail).in_phase(Phase::Ready));
        if status != ConnectionStatus::Connected {
            self.client.close().await;
        }
    }

    /// Asks the server for its tools and keeps them. Returns what went wrong, or an empty text.
    async fn list_tools(&mut self) -> String {
        match self.client.list(Primitive::Tool).await {
            Ok(tools) => {
                self.tools = tools;
                String::new()
            }
            Err(failure) => format!("tools/list failed: {failure}"),
        }
    }

    /// The event that says what the host now knows of this server.
    fn status(&self, status: ConnectionStatus, detail: String) -> Event {
        let tools = self.tools.iter().map(KnownTool::of).collect();
        Event::new(EventKind::Status { status, detail, tools }, Some(&self.name), None)
    }
}

impl Delivery {
    pub fn of(response: &Result<Value, Failure>) -> Self {
        let (outcome, text) = match response {
            Ok(result) if result["isError"] == true => (Outcome::ToolError, readable(result)),
            Ok(result) => (Outcome::Ok, readable(result)),
            Err(
                failure @ (Failure::Timeout { .. }
                | Failure::Flooded(_)
                | Failure::Lost(_)
                | Failure::Unreachable(_)
                | Failure::Http(_)),
            ) => (Outcome::Broken, failure.to_string()),
            Err(failure) => (Outcome::ProtocolError, failure.to_string()),
        };
        Self { outcome, text }
    }

    /// Whether it succeeded and has text that the model can use.
    pub fn is_usable(&self) -> bool {
        self.outcome == Outcome::Ok && !self.text.trim().is_empty()
    }
}

#[cfg(test)]
mod http_tests;
#[cfg(test)]
mod tests;
