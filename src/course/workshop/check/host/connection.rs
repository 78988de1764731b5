//! One launch of a server by the host: the real server, with what the stage has planned around it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::calls::Calls;
use super::mistake::{Checked, Mistake, NO_RESULT};
use super::plan::{Behaviour, PlannedServer, PlannedTool, ServerKind};
use super::relay::{self, Launch, Order};
use super::server;
use super::wire::Handshake;
use crate::course::workshop::check::failure::sample;
use crate::mcp::protocol::{Message, Method, Packet, Request, RequestId, Response, RpcError, code};
use crate::mcp::server::faulty::FaultyServer;
use crate::mcp::server::{Effect, Responder, Session};
use crate::mcp::trace::{EventKind, Recorder, Side, Transport};
use crate::mcp::transport::fault::FaultKind;
use crate::mcp::transport::frame::{Frame, FrameEnd, Framer};
use crate::mcp::transport::{Payload, Tap};

/// A host that asks for the first page this often in a row is going round in a circle.
const MAX_FIRST_PAGES: usize = 30;
const SLOW_EXIT_MS: u64 = 30;

pub struct Connection {
    pub planned: PlannedServer,
    pub launch: Launch,
    pub handshake: Handshake,
    /// Whether it has been asked for its tools.
    pub has_listed: bool,
    /// Whether the last page that it has sent had a `nextCursor`.
    pub is_on_early_page: bool,
    pub has_input_ended: bool,
    /// The server is writing its long log, and can do nothing else until that is done.
    pub is_logging: bool,
    /// Whether it has ended, or is about to end, by itself.
    pub has_exited: bool,
    pub is_gone: bool,
    pub has_reused_id: bool,
    server: FaultyServer,
    session: Session,
    tap: Tap,
    lines: Framer,
    has_got_bytes: bool,
    used_ids: BTreeSet<RequestId>,
    first_pages: usize,
    /// The latest request, if it has a method that MCP does not know.
    unknown_method: Option<Method>,
    holds_opening: bool,
    /// The reply to `initialize`, or that to a call whose `ping` has no answer yet.
    held: Vec<Effect>,
    open_ping: Option<RequestId>,
    exit_status: i32,
    /// What the relay has yet to be told.
    orders: Vec<Order>,
}

impl Connection {
    /// Checks how the host has started one of `servers`.
    pub fn open(
        launch: Launch,
        servers: &[PlannedServer],
        holds_opening: bool,
        recorder: &Recorder,
    ) -> Checked<Self> {
        let planned = server::started(&launch, servers)?.clone();
        let target = format!("mcplings {}", relay::SUBCOMMAND);
        let mut connection = Self {
            server: server::build(&planned),
            tap: Tap::launch(recorder, &planned.name, Transport::Stdio, &target),
            planned,
            launch,
            handshake: Handshake::NotBegun,
            has_listed: false,
            is_on_early_page: false,
            has_input_ended: false,
            is_logging: false,
            has_exited: false,
            is_gone: false,
            has_reused_id: false,
            session: Session::default(),
            lines: Framer::default(),
            has_got_bytes: false,
            used_ids: BTreeSet::new(),
            first_pages: 0,
            unknown_method: None,
            holds_opening,
            held: Vec::new(),
            open_ping: None,
            exit_status: 0,
            orders: Vec::new(),
        };
        let effects = connection.server.start();
        connection.carry_out(effects);
        Ok(connection)
    }

    pub fn take_orders(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.orders)
    }

    /// Deals with bytes from the host, and gives the method of the last message that has one.
    pub fn receive(&mut self, bytes: &[u8], calls: &mut Calls) -> Checked<Option<Method>> {
        let mut method = None;
        self.has_got_bytes = true;
        self.lines.push(bytes);
        while let Some(Frame { bytes, end }) = self.lines.pop() {
            let payload = Payload::decode(bytes);
            self.tap.line(Side::Client, &payload, end);
            // A server that has crashed reads nothing more.
            if self.exit_status != 0 {
                continue;
            }
            let line = String::from_utf8_lossy(&payload.bytes);
            self.handle(&payload.packet, &line, calls).map_err(|mistake| mistake.got(&line))?;
            method = payload.packet.json()["method"].as_str().map(Method::from).or(method);
        }
        Ok(method)
    }

    fn handle(&mut self, packet: &Packet, line: &str, calls: &mut Calls) -> Checked {
        let message = &packet.messages(false)[0];
        if let (Message::Invalid { json, .. }, Some(id)) = (message, &self.open_ping)
            && json.get("id").is_some()
        {
            return Err(wrong_answer("Your host's answer to `ping` is not a valid reply.", id));
        }
        self.handshake = self.handshake.after(message, line)?;
        let request = match message {
            Message::Request(request) => request,
            Message::Response(response) => return self.take_answer(response),
            Message::Notification(_) | Message::Invalid { .. } => return Ok(()),
        };
        self.has_reused_id |= !self.used_ids.insert(request.id.clone());
        self.unknown_method =
            Some(request.method.clone()).filter(|it| matches!(it, Method::Unknown(_)));
        if request.method == Method::CallTool {
            calls.receive(&self.planned.name, request.params())?;
        }
        let effects = self.server.receive(&mut self.session, packet);
        match request.method {
            Method::Initialize => {
                self.held = effects;
                if !self.holds_opening {
                    self.answer_opening();
                }
            }
            Method::CallTool => self.answer_call(request, effects),
            Method::ListTools => {
                self.check_listing(request, &effects)?;
                self.carry_out(effects);
            }
            _ => self.carry_out(effects),
        }
        Ok(())
    }

    /// Sends the reply to `initialize`, now or as soon as that comes.
    pub fn answer_opening(&mut self) {
        self.holds_opening = false;
        if self.handshake == Handshake::Asked {
            self.handshake = Handshake::Answered;
            let reply = std::mem::take(&mut self.held);
            self.carry_out(reply);
        }
    }

    fn check_listing(&mut self, request: &Request, effects: &[Effect]) -> Checked {
        self.has_listed = true;
        let Some(reply) = effects.iter().find_map(Effect::packet).map(Packet::json) else {
            return Ok(());
        };
        let advice = "Send the last reply's `nextCursor` as `cursor` in `params`, just as it came. \
                      Leave `cursor` out for the first page.";
        if let Some(error) = reply["error"]["message"].as_str() {
            let seen = format!("The server refused `tools/list`: {}.", sample(error));
            return Err(Mistake::new(seen, advice));
        }
        let is_first = request.params()["cursor"].is_null();
        self.is_on_early_page = reply["result"]["nextCursor"].is_string();
        self.first_pages = if is_first && self.is_on_early_page { self.first_pages + 1 } else { 0 };
        if self.first_pages >= MAX_FIRST_PAGES {
            return Err(Mistake::new("Your host asks for the first page again and again.", advice));
        }
        Ok(())
    }

    fn answer_call(&mut self, request: &Request, mut effects: Vec<Effect>) {
        let is_called = |tool: &&PlannedTool| request.subject() == Some(&tool.name);
        let Some(tool) = self.planned.tools.iter().find(is_called) else { return };
        // Where there is no handshake, a server sends no requests, and no log unless asked to.
        let may_speak_first = self.handshake == Handshake::Done;
        match tool.behaviour {
            Behaviour::RpcError => {
                let text = tool.texts(&request.params()["arguments"]).concat();
                let error = RpcError::new(code::INTERNAL_ERROR, text);
                effects =
                    vec![Effect::send(Message::response(Some(request.id.clone()), Err(error)))];
            }
            Behaviour::NotifiesFirst if may_speak_first => {
                for text in ["Opening the shop", "Looking at the shelves"] {
                    let params = json!({ "level": "info", "data": text });
                    self.carry_out(vec![Effect::send(Message::notification(Method::Log, params))]);
                }
            }
            Behaviour::PingsFirst | Behaviour::PingsWithSameId if may_speak_first => {
                let id = if tool.behaviour == Behaviour::PingsFirst {
                    RequestId::Text(format!("ping-{}", fastrand::u16(..)))
                } else {
                    request.id.clone()
                };
                self.open_ping = Some(id.clone());
                self.held = effects;
                effects = vec![Effect::send(Message::request(id, Method::Ping, ()))];
            }
            Behaviour::LogsFirst => {
                self.is_logging = true;
                self.tap.note(EventKind::Stderr { text: "(about 1 MiB of log)".to_owned() });
                self.orders.push(Order::LogALot);
            }
            _ => {}
        }
        self.carry_out(effects);
    }

    /// The only thing that a host has to answer here is a `ping`.
    fn take_answer(&mut self, response: &Response) -> Checked {
        let Some(id) = self.open_ping.take() else {
            return Err(Mistake::new(
                "Your host sent a reply, but the server had not asked anything.",
                "Only a message with both a `method` and an `id` gets a reply. A notification has \
                 no `id`, so skip it.",
            ));
        };
        let seen = if response.id.as_ref() != Some(&id) {
            "Your host answered `ping` under another `id`."
        } else if response.outcome().is_err() {
            "Your host answered `ping` with an error."
        } else {
            let reply = std::mem::take(&mut self.held);
            self.carry_out(reply);
            return Ok(());
        };
        Err(wrong_answer(seen, &id))
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            match effect {
                Effect::Send(packet) => {
                    let line = packet.encode();
                    let payload = Payload::decode(line.clone().into_bytes());
                    self.tap.line(Side::Server, &payload, FrameEnd::LineFeed);
                    self.orders.push(Order::Write(line));
                }
                Effect::Work(operation, _) => self.tap.note(EventKind::Run(Box::new(operation))),
                Effect::Log(text) => {
                    self.orders.push(Order::Log(format!("{} {text}", relay::LOG_MARK)));
                    self.tap.note(EventKind::Stderr { text });
                }
                Effect::Exit(status) => {
                    self.exit_status = status;
                    self.orders.push(Order::Exit { status: status as u8, after_ms: 0 });
                }
                _ => {}
            }
        }
    }

    pub fn end_input(&mut self) {
        self.has_input_ended = true;
        self.tap.note(EventKind::Close);
        match self.planned.kind {
            ServerKind::Staying => {}
            ServerKind::SlowToExit => {
                self.orders.push(Order::Exit { status: 0, after_ms: SLOW_EXIT_MS });
            }
            _ => self.orders.push(Order::Exit { status: 0, after_ms: 0 }),
        }
    }

    /// Notes that its process has ended. Only its parent can tell which signal has done that.
    pub fn note_gone(&mut self) {
        self.is_gone = true;
        let code = if self.has_exited { Some(self.exit_status) } else { None };
        self.tap.note(EventKind::Exit { code, signal: None });
    }

    /// Why the host has stopped, if that can be seen from here.
    pub fn cause_of_silence(&mut self) -> Option<Mistake> {
        self.lines.finish();
        if let Some(unfinished) = self.lines.pop() {
            let mistake = Mistake::new(
                "A message reached the server with no line feed after it, so the server waits for \
                 the rest.",
                "End each message with `\\n`.",
            );
            return Some(mistake.got(String::from_utf8_lossy(&unfinished.bytes)));
        }
        if self.is_logging && !self.is_gone {
            return Some(Mistake::new(
                "The server is stuck, because the pipe for its stderr is full and nobody reads it.",
                "Let it inherit your stderr, or keep reading that pipe while you wait for a reply.",
            ).got("nothing, while the server waits to write its log"));
        }
        if let Some(id) = self.open_ping.clone() {
            return Some(self.unanswered_ping(id));
        }
        if let Some(method) = &self.unknown_method {
            return Some(
                Mistake::new(
                    format!(
                        "The server refused `{}`, because MCP has no such method.",
                        sample(method.name())
                    ),
                    "The two methods for tools are `tools/list` and `tools/call`.",
                )
                .explaining(NO_RESULT)
                .explaining(["not found", "nknown method", "'tools'"]),
            );
        }
        None
    }

    /// Whether it has started, and still waits for its first byte.
    pub fn has_got_nothing(&self) -> bool {
        !self.has_got_bytes && self.planned.kind != ServerKind::Faulty(FaultKind::MissingDependency)
    }

    fn unanswered_ping(&self, id: RequestId) -> Mistake {
        let mistake = if self.used_ids.contains(&id) {
            Mistake::new(
                "The server's `ping` had the same `id` as your request, and got no answer.",
                "Each side chooses its own ids. Look for a `method` first: a reply has none.",
            )
        } else {
            Mistake::new(
                "The server sent `ping` before its reply, and got no answer.",
                "Answer it with an empty result under its own `id`, flush, and read on.",
            )
        };
        mistake.expecting(answer_to_ping(&id)).explaining(NO_RESULT)
    }
}

fn answer_to_ping(id: &RequestId) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "result": {} })
}

fn wrong_answer(seen: &str, id: &RequestId) -> Mistake {
    Mistake::new(seen, "Send an empty object as the `result`, under the ping's own `id`.")
        .expecting(answer_to_ping(id))
}
