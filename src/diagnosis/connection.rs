//! The events of one connection, with the questions that rules keep asking of them.

use std::cell::OnceCell;
use std::ops::Deref;
use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::{Analysis, Role};
use crate::mcp::protocol::{Method, Packet, RequestId};
use crate::mcp::trace::{Event, EventKind, Fact, Facts, Outcome, Side, Transport, Wire};

/// One launch of one server. A position is an index into the whole trace.
pub struct ConnectionEvents<'a> {
    pub events: &'a [Event],
    pub analyses: &'a [Analysis],
    /// The positions of this connection's events.
    own: Vec<usize>,
    /// The positions of each side's messages. Most rules read only one side.
    from_client: Vec<usize>,
    from_server: Vec<usize>,
    /// The exchange that opened the connection. It is cached, because many rules need it and
    /// finding it reads all events.
    opening: OnceCell<Option<Exchange<'a>>>,
}

/// One message on the wire. The messages of a batch share their position.
#[derive(Clone, Copy)]
pub struct WireMessage<'a> {
    pub at: usize,
    pub wire: &'a Wire,
    pub role: &'a Role,
    /// Where it stands in its batch.
    index: usize,
}

impl WireMessage<'_> {
    /// The message as JSON, or `null` if it is not JSON.
    pub fn json(&self) -> MessageJson {
        MessageJson { packet: self.wire.packet(), index: self.index }
    }

    pub fn is_request(&self) -> bool {
        matches!(self.role, Role::Request { .. })
    }

    pub fn is_response(&self) -> bool {
        matches!(self.role, Role::Response { .. })
    }
}

/// The JSON of one message in a decoded packet. It is used like a `Value`.
pub struct MessageJson {
    packet: Arc<Packet>,
    index: usize,
}

impl Deref for MessageJson {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.packet.messages(true)[self.index].json()
    }
}

/// A request of the client's that the server has answered.
#[derive(Clone, Copy)]
pub struct Exchange<'a> {
    pub method: &'a Method,
    pub request: WireMessage<'a>,
    pub reply: WireMessage<'a>,
    pub outcome: Outcome,
    /// The code of the error, if the reply is one.
    pub error_code: Option<i64>,
}

impl<'a> ConnectionEvents<'a> {
    pub fn new(events: &'a [Event], analyses: &'a [Analysis], own: Vec<usize>) -> Self {
        let mut from_client = Vec::new();
        let mut from_server = Vec::new();
        for &at in &own {
            match events[at].wire().map(|wire| wire.from) {
                Some(Side::Client) => from_client.push(at),
                Some(Side::Server) => from_server.push(at),
                None => {}
            }
        }
        Self { events, analyses, own, from_client, from_server, opening: OnceCell::new() }
    }

    /// Whether the event at this position is one of its own.
    pub fn contains(&self, at: usize) -> bool {
        self.own.binary_search(&at).is_ok()
    }

    /// Each event of the connection, with its position.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (usize, &'a EventKind)> {
        self.own.iter().map(|at| (*at, &self.events[*at].kind))
    }

    /// The position of the first event of a kind.
    pub fn first(&self, wanted: impl Fn(&EventKind) -> bool) -> Option<usize> {
        let (at, _) = self.all().find(|(_, kind)| wanted(kind))?;
        Some(at)
    }

    /// The position of the first time that the client gave up waiting.
    pub fn first_timeout(&self) -> Option<usize> {
        self.first(|kind| matches!(kind, EventKind::Timeout { .. }))
    }

    /// When the client, or whoever else, began to end the connection.
    pub fn closing(&self) -> Option<usize> {
        self.first(|kind| matches!(kind, EventKind::Close | EventKind::Signal { .. }))
    }

    /// The messages of the event at a position: none, one, or those of a batch.
    fn messages_at(&self, at: usize) -> impl Iterator<Item = WireMessage<'a>> + use<'a> {
        let wire = self.events[at].wire();
        let roles = self.analyses[at].role.members().iter().enumerate();
        roles.filter_map(move |(index, role)| Some(WireMessage { at, wire: wire?, role, index }))
    }

    /// Everything that one side has put on the wire, in order.
    pub fn sent_by(&self, side: Side) -> impl Iterator<Item = WireMessage<'a>> {
        let positions = if side == Side::Client { &self.from_client } else { &self.from_server };
        positions.iter().flat_map(|at| self.messages_at(*at))
    }

    /// Each request of the client's that got a response, in the order of the responses.
    pub fn exchanges(&self) -> impl Iterator<Item = Exchange<'a>> {
        self.sent_by(Side::Server).filter_map(|reply| match reply.role {
            Role::Response {
                id: Some(id),
                request: Some(at),
                method: Some(method),
                outcome,
                code,
                ..
            } => {
                let request = self.request_at(*at, id)?;
                Some(Exchange { method, request, reply, outcome: *outcome, error_code: *code })
            }
            _ => None,
        })
    }

    fn request_at(&self, at: usize, wanted: &RequestId) -> Option<WireMessage<'a>> {
        self.messages_at(at)
            .find(|message| matches!(message.role, Role::Request { id, .. } if id == wanted))
    }

    /// Whether the server has answered any request.
    pub fn has_answered(&self) -> bool {
        self.exchanges().next().is_some()
    }

    /// The client's requests that never got a response.
    pub fn unanswered(&self) -> impl Iterator<Item = WireMessage<'a>> {
        self.sent_by(Side::Client)
            .filter(|message| matches!(message.role, Role::Request { reply: None, .. }))
    }

    /// The last `initialize` or `server/discover` that got a result.
    pub fn opening(&self) -> Option<Exchange<'a>> {
        let opens =
            |exchange: &Exchange<'_>| exchange.method.is_opening() && exchange.error_code.is_none();
        *self.opening.get_or_init(|| self.exchanges().filter(opens).last())
    }

    /// The position at which a sign-in last got a token. It is `None` if the latest token cannot be
    /// used.
    pub fn last_token(&self) -> Option<usize> {
        let is_refusal = |at: usize| self.events[at].facts.get(Fact::TokenRefused).is_some();
        let (at, _) = self.all().rfind(|(at, kind)| kind.brings_token() || is_refusal(*at))?;
        if is_refusal(at) { None } else { Some(at) }
    }

    /// The facts that `doctor` has found out about this server by other means than its messages.
    pub fn facts(&self) -> Facts {
        let mut facts = Facts::default();
        for at in &self.own {
            facts.add_all(&self.events[*at].facts);
        }
        facts
    }

    /// The first response that was redirected, or is a redirect, and the URL that it leads to.
    pub fn redirect(&self) -> Option<(usize, String)> {
        for (at, kind) in self.all() {
            let Some(head) = kind.http_head() else { continue };
            let Some(status) = head.status else { continue };
            if (300..400).contains(&status)
                && let Some(location) = head.header("location")
            {
                let joined = Url::parse(self.target()).and_then(|url| url.join(location));
                return Some((at, joined.map_or(location.to_owned(), String::from)));
            }
            if let Some(url) = &head.url {
                return Some((at, url.clone()));
            }
        }
        None
    }

    /// Whether this asks for a list that the server has not declared, and so owes no answer to.
    pub fn is_undeclared(&self, role: &Role) -> bool {
        let (Some(method), Some(opening)) = (role.method(), self.opening()) else { return false };
        method.list_field().is_some()
            && opening.reply.json()["result"]["capabilities"].get(method.namespace()).is_none()
    }

    pub fn is_stdio(&self) -> bool {
        self.own.last().is_none_or(|at| self.analyses[*at].transport == Transport::Stdio)
    }

    /// The server's command or URL.
    pub fn target(&self) -> &'a str {
        for (_, kind) in self.all() {
            if let EventKind::Launch { target, .. } = kind {
                return target;
            }
        }
        ""
    }

    /// The lines on stderr between two positions, without the blank ones.
    pub fn stderr(&self, from: usize, to: usize) -> Vec<&'a str> {
        let start = self.own.partition_point(|at| *at < from);
        let end = self.own.partition_point(|at| *at <= to.max(from));
        let mut lines = Vec::new();
        for at in &self.own[start..end] {
            if let EventKind::Stderr { text } = &self.events[*at].kind {
                lines.extend(text.lines().filter(|line| !line.trim().is_empty()));
            }
        }
        lines
    }

    /// Every line on stderr, and then every line on stdout that is no message.
    pub fn output(&self) -> Vec<&'a str> {
        let mut lines = self.stderr(0, usize::MAX);
        for message in
            self.sent_by(Side::Server).filter(|message| matches!(message.role, Role::Stray(_)))
        {
            lines.push(&message.wire.raw);
        }
        lines
    }

    pub fn ms_between(&self, earlier: usize, later: usize) -> u64 {
        self.events[later].time_ms.saturating_sub(self.events[earlier].time_ms)
    }
}
