//! Extra connections that try the edge cases of the protocol. None of them calls a tool that the
//! server lists.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::{CheckStatus, DoctorRun, Plan, findings};
use crate::diagnosis::{Finding, Layer, Severity};
use crate::live::Target;
use crate::live::strict::{ReplyTimeout, ResponseError, StrictClient};
use crate::mcp::client::Client;
use crate::mcp::protocol::lifecycle::{ClientCapabilities, InitializeParams};
use crate::mcp::protocol::tools::CallToolParams;
use crate::mcp::protocol::{Message, Method, Primitive, RequestId, Revision, meta, to_json};
use crate::mcp::trace::{Basis, Fact, Facts, Recorder};

/// This origin is only sent as a header to the server that is being checked. It is never contacted.
const FOREIGN_ORIGIN: &str = "https://attacker.example";
const QUICK_REPLY: ReplyTimeout =
    ReplyTimeout { limit: Duration::from_secs(3), after_ping: Some(Duration::from_millis(500)) };
/// This is long enough for a server to read a line and crash on it.
const CRASH_WAIT: Duration = Duration::from_millis(400);

impl DoctorRun<'_> {
    pub(super) async fn try_edges(&mut self) {
        if !self.plan.thorough {
            return;
        }
        if self.has_error() {
            return self.tell(
                "edges",
                CheckStatus::NotApplicable,
                "not tried, until the rest works",
            );
        }
        let revision = self.client.revision();
        self.edges_start = self.recorder.count();
        try_all(self.plan, revision, self.client.offers(Primitive::Tool), &self.recorder).await;
        self.are_edges_refused = self.recorder.inspect(|events| {
            let mut statuses =
                events.iter().skip(self.edges_start).filter_map(|event| event.kind.http_status());
            statuses.find(|status| !(300..400).contains(status)) == Some(429)
        });
        if self.are_edges_refused {
            let detail = "not tried, since the server limits requests (HTTP 429)";
            return self.tell("edges", CheckStatus::NotApplicable, detail);
        }
        if accepts_foreign_origin(self.plan, revision).await {
            let mut facts = Facts::default();
            facts.add(Fact::OriginAccepted, FOREIGN_ORIGIN);
            self.recorder.add_facts(&facts);
        }
        let findings = self.recorder.inspect(findings);
        let is_sound = !findings
            .iter()
            .any(|finding| finding.at >= self.edges_start && !self.is_caused_by_edge_case(finding));
        let last = if self.is_process() { "a bad line" } else { "a foreign Origin" };
        self.tell(
            "edges",
            CheckStatus::passed_if(is_sound),
            &format!("ping, odd ids, an unknown method and tool, {last}"),
        );
    }

    /// Whether a finding only shows that we tried an edge case, and that the server rightly refused
    /// it.
    pub(super) fn is_caused_by_edge_case(&self, finding: &Finding) -> bool {
        finding.at >= self.edges_start
            && (self.are_edges_refused
                || finding.rule.layer == Layer::Client
                || finding.rule.severity == Severity::Note)
    }
}

/// A connection of the strict client, in the revision that the server is known to speak.
struct EdgeConnection {
    client: StrictClient,
    revision: Revision,
    last_id: i64,
    /// How much longer than usual to wait, because the server is slow at an ordinary request too.
    extra_wait: Duration,
}

impl EdgeConnection {
    /// Launches the server, and sends its first request. The handshake is not finished yet.
    async fn open(plan: &Plan, revision: Revision, recorder: &Recorder) -> Result<Self, Self> {
        let client = StrictClient::new(plan.target.launcher(&plan.name, recorder)());
        let mut connection = Self { client, revision, last_id: 1, extra_wait: Duration::ZERO };
        let reply_timeout = ReplyTimeout { limit: plan.timeout, after_ping: None };
        let (method, params) = if revision.has().handshake {
            let params = InitializeParams {
                protocol_version: revision,
                capabilities: ClientCapabilities::default(),
                client_info: Client::info(),
            };
            (Method::Initialize, to_json(params))
        } else {
            (Method::Discover, Value::Null)
        };
        match connection.ask_within(reply_timeout, RequestId::Number(1), method, params).await {
            Ok(()) => Ok(connection),
            Err(_) => Err(connection),
        }
    }

    async fn ask_within(
        &mut self,
        reply_timeout: ReplyTimeout,
        id: RequestId,
        method: Method,
        mut params: Value,
    ) -> Result<(), ResponseError> {
        if self.revision.has().request_meta {
            params["_meta"] =
                meta::for_request(self.revision, ClientCapabilities::default(), &Client::info());
        }
        self.client.send(Message::request(id.clone(), method.clone(), params));
        let start = Instant::now();
        let outcome = self.client.response_to(&id, reply_timeout).await;
        if matches!(outcome, Err(ResponseError::Silence | ResponseError::Skipped)) {
            self.client.note_timeout(&method, start.elapsed());
        }
        outcome.map(drop)
    }

    /// Sends a request, and leaves its reply to the rules. `None` for an id takes the next number.
    /// An error means that the server has ended.
    async fn ask(
        &mut self,
        id: Option<RequestId>,
        method: Method,
        params: Value,
    ) -> Result<(), ResponseError> {
        self.last_id += 1;
        let id = id.unwrap_or(RequestId::Number(self.last_id));
        // A stateless server has no `ping` by which to show that it is alive.
        let after_ping = QUICK_REPLY.after_ping.filter(|_| self.revision.has().ping);
        let reply_timeout = ReplyTimeout {
            limit: QUICK_REPLY.limit + self.extra_wait,
            after_ping: after_ping.map(|wait| wait + self.extra_wait),
        };
        match self.ask_within(reply_timeout, id, method, params).await {
            Err(ResponseError::Ended) => Err(ResponseError::Ended),
            _ => Ok(()),
        }
    }

    async fn try_edges(&mut self, plan: &Plan, has_tools: bool) -> Result<(), ResponseError> {
        if self.revision.has().handshake {
            self.client.send(Message::notification(Method::Initialized, ()));
        }
        // The unusual ids are sent with a request that any server of this revision answers at once.
        let plain = match (has_tools, self.revision.has().ping) {
            (true, _) => Method::ListTools,
            (false, true) => Method::Ping,
            (false, false) => Method::Discover,
        };
        if has_tools {
            self.extra_wait = plan.timeout;
            let start = Instant::now();
            self.ask(None, plain.clone(), Value::Null).await?;
            self.extra_wait = plan.timeout.min(start.elapsed() * 3);
        }
        if self.revision.has().ping {
            self.ask(None, Method::Ping, Value::Null).await?;
        }
        for id in [
            RequestId::Number(0),
            RequestId::Text("seven".to_owned()),
            RequestId::Text("77".to_owned()),
        ] {
            self.ask(Some(id), plain.clone(), Value::Null).await?;
        }
        self.ask(None, Method::from("mcplings/no-such-method"), Value::Null).await?;
        self.ask(None, plain.clone(), Value::Null).await?;
        if has_tools {
            let name = format!("mcplings_no_such_tool_{}", fastrand::u32(100_000..));
            self.ask(
                None,
                Method::CallTool,
                to_json(CallToolParams { name: &name, arguments: &json!({}) }),
            )
            .await?;
        }
        // Over HTTP a bad body fails only its own request, and cannot end a connection.
        if plan.target.process().is_some() {
            self.client.send_bad_line("this line is not JSON");
            self.ask(None, plain, Value::Null).await?;
        }
        Ok(())
    }
}

/// Tries ping, id 0 and string ids, an unknown method, an unknown tool and a bad line.
async fn try_all(plan: &Plan, revision: Revision, has_tools: bool, recorder: &Recorder) {
    let connection = match EdgeConnection::open(plan, revision, recorder).await {
        Ok(mut connection) => {
            let _ = connection.try_edges(plan, has_tools).await;
            connection
        }
        Err(connection) => connection,
    };
    connection.client.close().await;
}

/// Whether the server lets in a client that says it is a web page from elsewhere.
async fn accepts_foreign_origin(plan: &Plan, revision: Revision) -> bool {
    let Target::Url { url, .. } = &plan.target else { return false };
    let mut headers = plan.target.head().headers;
    headers.retain(|(name, _)| !name.eq_ignore_ascii_case("origin"));
    headers.push(("Origin".to_owned(), FOREIGN_ORIGIN.to_owned()));
    let target = Target::Url { url: url.clone(), headers, sign_in: None };
    let mut client =
        target.client(&plan.name, &Recorder::new(Basis::Observed), revision, QUICK_REPLY.limit);
    let is_open = client.connect().await.is_ok();
    client.close().await;
    is_open
}

/// Whether the server survives a pause, and then ends on `notifications/initialized` alone. In an
/// ordinary connection a request follows at once, and would get the blame.
pub async fn exits_on_notification(plan: &Plan, revision: Revision, recorder: &Recorder) -> bool {
    let Ok(EdgeConnection { mut client, .. }) =
        EdgeConnection::open(plan, revision, recorder).await
    else {
        return false;
    };
    let mut has_ended = false;
    if client.expect_silence(CRASH_WAIT).await.is_ok() {
        client.send(Message::notification(Method::Initialized, ()));
        has_ended = matches!(client.expect_silence(CRASH_WAIT).await, Err(ResponseError::Ended));
    }
    client.close().await;
    has_ended
}
