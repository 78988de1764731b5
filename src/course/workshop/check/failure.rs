//! What went wrong in a stage, and the sentence that says so.
//!
//! Some sentences can only be chosen once the server has ended, because only then has its traceback
//! or its buffered output arrived. So a [`StageFailure`] keeps what was seen, and [`report`] words it.

mod exit;
mod problem;
mod shapes;
mod wire;

use serde_json::Value;

use super::launch::StartServer;
use crate::base::words::shorten;
use crate::course::failure::{FailureReport, log_lines, shown_log, shown_message};
use crate::diagnosis::catalog::{
    EXITS_ON_UNKNOWN_METHOD, HANDLER_EXCEPTION, NEEDS_AUTH, NO_REPLY, STDOUT_POLLUTION,
};
use crate::diagnosis::{self, Finding, Layer, Rule, Severity, Traceback, main_error};
use crate::live::strict::ResponseError;
use crate::mcp::protocol::{Message, Method, RequestId, Revision};
use crate::mcp::trace::{Event, Wire};
pub use problem::Problem;
pub use shapes::{refused, wrong_shape};

/// A sentence quotes this much of a server's text.
const MAX_SAMPLE_CHARS: usize = 120;

pub type Checked<T = ()> = Result<T, StageFailure>;

/// Why a stage has stopped.
#[derive(Debug)]
pub struct StageFailure {
    kind: FailureKind,
    expected: Option<String>,
}

#[derive(Debug)]
enum FailureKind {
    /// The reply is valid, but it is not the right one. The problem says why.
    Wrong(Problem),
    /// The server ended, and this sentence says when. The error in its log is added to it.
    Crash(String),
    /// No valid reply came.
    ResponseError(Box<ResponseError>),
}

impl StageFailure {
    pub fn new(problem: impl Into<Problem>) -> Self {
        Self { kind: FailureKind::Wrong(problem.into()), expected: None }
    }

    /// Makes a failure whose advice comes from a diagnosis rule.
    pub fn under(rule: &'static Rule, seen: impl Into<String>) -> Self {
        Self::new(Problem::under(rule, seen))
    }

    /// Makes a failure for a server that has ended. `problem` says what led to that.
    pub fn crash(problem: impl Into<String>) -> Self {
        Self { kind: FailureKind::Crash(problem.into()), expected: None }
    }

    /// Adds what should have come.
    pub fn expecting(self, expected: impl Into<String>) -> Self {
        Self { expected: Some(expected.into()), ..self }
    }

    /// Whether the server ended, or answered with the status for an error of its own.
    fn may_be_from_exception(&self) -> bool {
        match &self.kind {
            FailureKind::Wrong(_) => false,
            FailureKind::Crash(_) => true,
            FailureKind::ResponseError(error) => {
                matches!(**error, ResponseError::Ended | ResponseError::Status(500))
            }
        }
    }

    /// Whether the server ended, or never started.
    pub fn is_exit(&self) -> bool {
        matches!(&self.kind, FailureKind::ResponseError(error) if matches!(**error, ResponseError::Ended))
    }
}

/// The last thing that was sent, and what came of it.
#[derive(Clone, Default)]
pub struct LastExchange {
    pub sent: Option<String>,
    pub got: Option<String>,
    pub method: Option<Method>,
    /// The tool that was called, if one was.
    pub tool: Option<String>,
    /// This is `None` if a notification was sent.
    pub id: Option<RequestId>,
}

impl LastExchange {
    pub fn sending(message: &Message) -> Self {
        let json = message.json();
        let mut tool = None;
        if json["method"] == "tools/call" {
            tool = json["params"]["name"].as_str().map(str::to_owned);
        }
        Self {
            tool,
            sent: Some(json.to_string()),
            got: None,
            method: json["method"].as_str().map(Method::from),
            id: RequestId::from_json(&json["id"]),
        }
    }

    /// The failure for what came in place of a reply.
    pub fn failure(&mut self, error: ResponseError) -> StageFailure {
        self.got = Some(match &error {
            ResponseError::NotAMessage { text, .. } | ResponseError::Echo(text) => text.clone(),
            ResponseError::UnpairedResponse(response) => response.json().to_string(),
            ResponseError::Status(status) => format!("HTTP {status}"),
            ResponseError::Flood => "notifications, and no response".to_owned(),
            ResponseError::Silence | ResponseError::Skipped | ResponseError::Ended => {
                "nothing".to_owned()
            }
        });
        let expected = match (&self.id, &self.method) {
            (Some(id), Some(method)) => {
                format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},{}}}", shapes::example(method))
            }
            _ => "no reply, and a server that goes on reading".to_owned(),
        };
        StageFailure { kind: FailureKind::ResponseError(Box::new(error)), expected: Some(expected) }
    }

    /// The failure for a line that came when no reply was awaited any more.
    pub fn late_line(&mut self, wire: &Wire) -> Option<StageFailure> {
        let error = match &wire.packet().messages(false)[0] {
            Message::Invalid { reason, json } => ResponseError::NotAMessage {
                reason: reason.clone(),
                json: json.clone(),
                text: wire.raw.clone(),
            },
            Message::Response(response) => {
                ResponseError::UnpairedResponse(Box::new(response.clone()))
            }
            Message::Request(_) | Message::Notification(_) => return None,
        };
        // The line belongs to no request, so no request is shown beside it.
        *self = Self::default();
        Some(self.failure(error).expecting("only one reply for each request on stdout"))
    }

    /// What was sent, as the subject of a sentence.
    fn described(&self) -> String {
        match (&self.method, &self.tool) {
            (Some(method), Some(tool)) => format!("`{method}` of `{tool}`"),
            (Some(method), None) => format!("`{method}`"),
            (None, _) => "its input".to_owned(),
        }
    }
}

/// Puts a failure into words. `events` are the whole run, and `log` those of a process that serves
/// HTTP.
pub fn report(
    failure: StageFailure,
    last: LastExchange,
    events: &[Event],
    log: &[Event],
    server: &dyn StartServer,
    revision: Revision,
) -> FailureReport {
    let masker = server.masker();
    let findings =
        diagnosis::findings_masked(events, &diagnosis::analyze(events, revision), &masker);
    let mut cause = findings.into_iter().find(is_likely_cause);
    if cause.as_ref().is_some_and(|cause| is_misleading(cause, &last)) {
        cause = None;
    }
    let all_events = || events.iter().chain(log);
    let stderr = log_lines(all_events());
    let mut traceback = cause.as_ref().and_then(|cause| cause.traceback.clone());
    // The rules do not see the log of a process that serves HTTP.
    if traceback.is_none() && failure.may_be_from_exception() {
        traceback = Traceback::of_run(&stderr, &masker);
    }
    let problem = match failure.kind {
        FailureKind::Wrong(problem) => problem,
        FailureKind::Crash(problem) => match main_error(&stderr) {
            Some(error) => format!("{problem} It ended with {}", sample(&error)).into(),
            None => problem.into(),
        },
        FailureKind::ResponseError(error) => match *error {
            ResponseError::Ended => {
                exit::sentence(&last, all_events(), &stderr, cause.as_ref(), server.host_entry())
            }
            other => wire::sentence(&other, &last, events, cause.as_ref()),
        },
    };
    let shown = |text: String| shown_message(&text, &masker);
    FailureReport {
        problem: masker.prose(&problem.text()),
        rule: problem.rule,
        traceback,
        sent: last.sent.map(shown),
        got: last.got.map(shown),
        expected: failure.expected.map(shown),
        stderr: shown_log(&stderr, &masker),
        cause,
        advice: None,
    }
}

/// The checks make mistakes on purpose, so a fault of the client is not the learner's. A missing
/// reply is the failure itself, and not its cause.
fn is_likely_cause(finding: &Finding) -> bool {
    let rule = finding.rule;
    *rule == HANDLER_EXCEPTION
        || rule.severity == Severity::Error && rule.layer != Layer::Client && *rule != NO_REPLY
}

/// Whether a rule, which knows nothing of the stage, would send the learner the wrong way.
fn is_misleading(cause: &Finding, last: &LastExchange) -> bool {
    if *cause.rule == EXITS_ON_UNKNOWN_METHOD {
        return !matches!(last.method, Some(Method::Unknown(_)));
    }
    if *cause.rule == STDOUT_POLLUTION {
        return last.got.as_deref().is_some_and(wire::is_malformed_reply);
    }
    // The notes server has no credentials, so a 403 from it is about `Origin` and not about signing in.
    *cause.rule == NEEDS_AUTH
}

/// The start of a server's text, for a sentence to quote.
pub fn sample(text: &str) -> String {
    shorten(&crate::base::redact::one_line(&crate::base::redact::mask(text)), MAX_SAMPLE_CHARS)
}

/// The key of `object` that was probably meant to be `wanted`: the same but for its case and
/// underscores, or one of `mixups`.
pub fn misnamed<'a>(object: &'a Value, wanted: &str, mixups: &[&str]) -> Option<&'a str> {
    let keys = object.as_object()?.keys().map(String::as_str);
    keys.into_iter().find(|key| {
        *key != wanted
            && (key.replace('_', "").eq_ignore_ascii_case(wanted) || mixups.contains(key))
    })
}
