//! One check's talk with the server: launching it, asking it things, and closing it.

use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::data::RandomData;
use super::failure::{self, Checked, LastExchange, StageFailure};
use super::launch::{LaunchOptions, StartServer};
use super::result::{StageResult, StageVerdict};
use super::sandbox::Sandbox;
use super::silence::until_known_to_be_silent;
use crate::course::workshop::WorkshopStage;
use crate::diagnosis::catalog::UNFLUSHED_STDOUT;
use crate::diagnosis::{self, Role};
use crate::live::strict::{ReplyTimeout, ResponseError, StrictClient, TimedResponse};
use crate::mcp::client::Client;
use crate::mcp::protocol::lifecycle::{ClientCapabilities, InitializeParams};
use crate::mcp::protocol::{Message, Method, RequestId, Response, Revision, meta, shape, to_json};
use crate::mcp::trace::{Basis, EventKind, Header, Recorder, Side, Trace};
use crate::mcp::transport::Link;

/// The revision that the stages are checked in.
pub const REVISION: Revision = Revision::V2025_11_25;
/// The first reply gets the most time, because an SDK or a compiler may take long to start.
pub const FIRST_REPLY: ReplyTimeout =
    ReplyTimeout { limit: Duration::from_secs(20), after_ping: None };
/// The timeout for a request that a server can answer from memory.
const QUICK_REPLY: ReplyTimeout = with_ping(Duration::from_secs(3));
/// The timeout for a request that runs a handler.
const SLOW_REPLY: ReplyTimeout = with_ping(Duration::from_secs(10));
/// How long a server gets to exit, in a stage that does not test its shutdown.
const USUAL_GRACE: Duration = Duration::from_secs(1);
/// A write that a server has begun before its reply gets this long to end before a kill.
const BEFORE_KILL: Duration = Duration::from_millis(200);

/// The ping only tells what kind of silence it was. It does not shorten the wait, since a server
/// may answer it while another thread is still at work on the request.
const fn with_ping(limit: Duration) -> ReplyTimeout {
    ReplyTimeout { limit, after_ping: Some(limit) }
}

pub struct Conversation<'a> {
    pub server: &'a dyn StartServer,
    pub folder: &'a Sandbox,
    pub data: RandomData,
    pub recorder: Recorder,
    /// Records a server process that speaks HTTP. Only its log is shown.
    pub process_recorder: Recorder,
    pub last: LastExchange,
    pub remarks: Vec<String>,
    /// How long the server gets to exit, from the next launch on.
    pub grace: Duration,
    pub revision: Revision,
    /// The capabilities that the server declared.
    pub capabilities: Value,
    client: Option<StrictClient>,
    /// The id of the process that was launched last, if it has one.
    process_id: Option<u32>,
    has_replied: bool,
    /// Whether the server has replied in any launch of this check.
    has_ever_replied: bool,
}

impl<'a> Conversation<'a> {
    pub fn new(server: &'a dyn StartServer, folder: &'a Sandbox) -> Self {
        Self {
            server,
            folder,
            data: RandomData::new(),
            recorder: Recorder::new(Basis::Observed),
            process_recorder: Recorder::new(Basis::Observed),
            last: LastExchange::default(),
            remarks: Vec::new(),
            grace: USUAL_GRACE,
            revision: REVISION,
            capabilities: Value::Null,
            client: None,
            process_id: None,
            has_replied: false,
            has_ever_replied: false,
        }
    }

    pub fn launch_options(&self) -> LaunchOptions {
        LaunchOptions {
            notes_dir: self.folder.notes(),
            elsewhere: self.folder.elsewhere(),
            port: None,
            grace: self.grace,
        }
    }

    /// Starts the server on stdio, and sends nothing yet.
    pub fn launch(&mut self) {
        let (link, process_id) =
            self.server.start_with_process_id(&self.recorder, &self.launch_options());
        self.client = Some(StrictClient::new(link));
        self.process_id = process_id;
        self.has_replied = false;
    }

    /// Talks over `link` from now on, to a server that is up already.
    pub fn attach(&mut self, link: Link) {
        self.client = Some(StrictClient::new(link));
        self.has_replied = true;
    }

    /// Launches the server and does the whole handshake.
    pub async fn open(&mut self) -> Checked {
        self.launch();
        self.initialize().await?;
        self.notify(Method::Initialized);
        Ok(())
    }

    /// Opens the server, and then lists the tools as a host does. The diagnosis rules compare each
    /// call with that list.
    pub async fn open_for_calls(&mut self) -> Checked<Vec<Value>> {
        self.open().await?;
        self.list(Method::ListTools).await
    }

    /// Sends `initialize`, and keeps what its result says.
    pub async fn initialize(&mut self) -> Checked {
        let result = self.result_of(Method::Initialize, initialize_params()).await?;
        let answer = &result["protocolVersion"];
        match Revision::named_by(answer) {
            Some(revision) if revision.has().handshake => self.revision = revision,
            _ => {
                let problem = format!(
                    "`protocolVersion` is {answer}, which is not a revision of MCP with a \
                     handshake. This field names the protocol's revision, not your server's own \
                     version."
                );
                return Err(StageFailure::new(problem)
                    .expecting(format!("\"protocolVersion\":\"{REVISION}\"")));
            }
        }
        self.capabilities = result["capabilities"].clone();
        Ok(())
    }

    pub fn notify(&mut self, method: Method) {
        self.send_notification(Message::notification(method, ()));
    }

    pub fn send_notification(&mut self, message: Message) {
        self.last = LastExchange::sending(&message);
        self.client().send(message);
    }

    /// Adds a piece of advice, unless it has been given already.
    pub fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }

    pub fn send_bad_line(&mut self, text: &str) {
        self.client().send_bad_line(text);
    }

    /// Waits for `time`. The server must neither answer nor end meanwhile.
    pub async fn expect_silence(&mut self, time: Duration) -> Checked {
        let outcome = self.client().expect_silence(time).await;
        outcome.map_err(|error| self.last.failure(error))
    }

    /// The result of a request that must work, checked against what its method promises.
    pub async fn result_of(&mut self, method: Method, params: Value) -> Checked<Value> {
        match self.ask(method.clone(), params).await?.into_outcome() {
            Ok(result) => Ok(result),
            Err(error) => Err(failure::refused(&method, &error)),
        }
    }

    /// The response to a request, whether it has a well-formed result or an error.
    pub async fn ask(&mut self, method: Method, params: Value) -> Checked<Response> {
        let id = RequestId::Number(self.data.number().into());
        let response = self.ask_with_id(id, method.clone(), params).await?;
        if let Ok(result) = response.outcome() {
            shape::check(&method, result, self.revision)
                .map_err(|flaw| failure::wrong_shape(&method, result, &flaw))?;
        }
        Ok(response)
    }

    /// The response to a request with this id, whatever it holds.
    pub async fn ask_with_id(
        &mut self,
        id: RequestId,
        method: Method,
        mut params: Value,
    ) -> Checked<Response> {
        if self.revision.has().request_meta && params.get("_meta").is_none() {
            params["_meta"] =
                meta::for_request(self.revision, ClientCapabilities::default(), &Client::info());
        }
        let first = self.exchange(id, &method, &params).await?;
        // One late reply may be chance. If a reply twice comes only with the next one, it was held
        // in a buffer.
        if first.came_with_ping {
            let id = RequestId::Number(self.data.number().into());
            let last = self.last.clone();
            self.client().delay_pings();
            if self.exchange(id, &method, &params).await?.came_with_ping {
                let seen = format!(
                    "The reply to `{method}` arrived only when the next reply was written."
                );
                return Err(StageFailure::under(&UNFLUSHED_STDOUT, seen));
            }
            self.last = last;
        }
        Ok(first.response)
    }

    async fn exchange(
        &mut self,
        id: RequestId,
        method: &Method,
        params: &Value,
    ) -> Checked<TimedResponse> {
        let request = Message::request(id.clone(), method.clone(), params);
        self.last = LastExchange::sending(&request);
        self.client().send(request.clone());
        let start = Instant::now();
        let outcome = if self.has_replied {
            let reply_timeout = if method.uses().is_some() { SLOW_REPLY } else { QUICK_REPLY };
            self.client().response_to(&id, reply_timeout).await
        } else if self.has_ever_replied {
            // This server is known to flush, and test copies of it would only slow its start.
            self.client().response_to(&id, FIRST_REPLY).await
        } else {
            let options = LaunchOptions {
                notes_dir: self.folder.spare(),
                grace: FIRST_REPLY.limit,
                ..self.launch_options()
            };
            let known_to_be_silent = until_known_to_be_silent(
                self.server,
                self.process_id,
                options,
                request,
                id.clone(),
                QUICK_REPLY.limit,
            );
            tokio::select! {
                biased;
                outcome = self.client().response_to(&id, FIRST_REPLY) => outcome,
                () = known_to_be_silent => Err(ResponseError::Silence),
            }
        };
        match outcome {
            Ok(timed) => {
                self.has_replied = true;
                self.has_ever_replied = true;
                self.last.got = Some(timed.response.json().to_string());
                Ok(timed)
            }
            Err(error) => {
                if matches!(error, ResponseError::Silence | ResponseError::Skipped) {
                    self.client().note_timeout(method, start.elapsed());
                }
                Err(self.last.failure(error))
            }
        }
    }

    /// Closes the server's stdin and waits for it to end. What it says on the way is judged too.
    pub async fn close(&mut self) -> Checked {
        let Some(client) = self.client.take() else { return Ok(()) };
        let closed_at = self.recorder.count();
        client.close().await;
        self.recorder.inspect(|events| {
            let analyses = diagnosis::analyze(events, REVISION);
            for (at, (event, analysis)) in events.iter().zip(analyses).enumerate() {
                let Some(wire) = event.wire().filter(|wire| wire.from == Side::Server) else {
                    continue;
                };
                let is_wrong = match analysis.role {
                    Role::Stray(_) => true,
                    // An error that pairs with nothing may be the answer to a bad line of ours.
                    Role::Response { request: None, code, .. } => code.is_none() || at >= closed_at,
                    _ => false,
                };
                if is_wrong && let Some(failure) = self.last.late_line(wire) {
                    return Err(failure);
                }
            }
            Ok(())
        })
    }

    /// Ends the server with no warning, as a host that crashes does.
    pub async fn kill(&mut self) -> Checked {
        self.expect_silence(BEFORE_KILL).await?;
        if let Some(client) = self.client.take() {
            client.kill().await;
        }
        Ok(())
    }

    /// Whether the server had to be sent a signal when it was closed.
    pub fn was_killed(&self) -> bool {
        self.recorder.inspect(|events| {
            events.iter().any(|event| matches!(event.kind, EventKind::Signal { .. }))
        })
    }

    /// Ends the server if it still runs, and gives the stage's result.
    pub async fn finish(
        mut self,
        stage: WorkshopStage,
        failure: Option<StageFailure>,
    ) -> StageResult {
        // This brings out what the server held in a buffer, and the end of its traceback.
        if let Some(client) = self.client.take() {
            client.close().await;
        }
        let mut masker = self.server.masker();
        let mut events = self.recorder.events();
        let verdict = failure.map_or(StageVerdict::Passed, |failure| {
            let log = self.process_recorder.events();
            let report = failure::report(failure, self.last, &events, &log, self.server, REVISION);
            StageVerdict::Failed(Box::new(report))
        });
        for event in &mut events {
            masker.event(event);
        }
        let title = format!("Stage {}: {}", stage.number(), stage.title());
        let header = Header { title, protocol: Some(self.revision), ..Header::default() };
        let remarks = self.remarks.iter().map(|remark| masker.prose(remark)).collect();
        StageResult { remarks, trace: Trace { header, events }, ..StageResult::new(stage, verdict) }
    }

    fn client(&mut self) -> &mut StrictClient {
        self.client.as_mut().expect("a stage launches the server before it talks to it")
    }
}

pub fn initialize_params() -> Value {
    to_json(InitializeParams {
        protocol_version: REVISION,
        capabilities: ClientCapabilities::default(),
        client_info: Client::info(),
    })
}
