//! Narrates a fork from what happened in it.
//!
//! Nothing can check an author's sentence against a run that the author never saw. So none is kept
//! after the first mark, nor anywhere in a run that differs from its start. A step that gets no
//! sentence here has the general one for its kind.

use super::{Change, ChangeKind};
use crate::base::words::seconds;
use crate::diagnosis::{self, Analysis, Role};
use crate::mcp::protocol::{Method, Primitive};
use crate::mcp::trace::{
    CallRecord, Decision, Event, EventKind, Narration, Outcome, Party, Permission, Phase, Route,
    Side, Stage, Trace, Transport, UnreachableReason, UserReply,
};
use crate::sim::scenario::Scenario;
use crate::sim::scenario::format::ScriptStep;

pub fn rewrite(scenario: &Scenario, trace: &mut Trace, first_mark: usize) {
    let differs_from_start = scenario.changes.iter().any(|a| a.change.holds_for_whole_run());
    let start = if differs_from_start { 0 } else { first_mark };
    let analyses = diagnosis::analyze(&trace.events, trace.header.protocol.unwrap_or_default());
    let calls = &trace.header.script.calls;
    let steps = scenario.script.steps.iter().map(|step| step.get_ref());
    let mut restarts = steps.filter(|step| step.restart.is_some());
    for (at, analysis) in analyses.iter().enumerate() {
        let call = calls.iter().find(|call| call.events.contains(&at));
        let (earlier, later) = trace.events.split_at_mut(at);
        let event = &mut later[0];
        if let (EventKind::Scene { title }, Some(server)) = (&mut event.kind, &event.server) {
            if let Some(step) = restarts.next().filter(|_| at >= start) {
                let words;
                (*title, words) = restart(scenario, step, server);
                event.narration = Some(words.into());
            }
            continue;
        }
        if at < start || call.is_some_and(|call| is_mark(event, call)) {
            continue;
        }
        let words = match (call, &event.kind) {
            (Some(call), _) => {
                let earlier = &earlier[call.events.start..];
                let analyses_so_far = &analyses[call.events.start..at];
                CallStep { scenario, call, earlier, analyses_so_far, event, analysis }.narration()
            }
            (None, EventKind::Answer { .. }) => answer(calls, earlier),
            (None, _) => None,
        };
        event.narration = words.map(Narration::from);
        // The wire alone cannot tell that a text which is no message was meant as a call.
        if event.phase == Phase::Discover && call.is_some_and(|call| scenario.edits(call)) {
            event.phase = Phase::Operation;
        }
        if at >= first_mark && call.is_some() {
            event.folded = is_repeated_get(event, earlier);
        }
    }
}

/// Whether [`super::marks`] has put this event among those of a call, with its own narration.
fn is_mark(event: &Event, call: &CallRecord) -> bool {
    match &event.kind {
        EventKind::Scene { .. } => true,
        EventKind::Aside(aside) => {
            call.route == Route::Client
                && aside.party == Party::Server
                && event.connection.is_none()
        }
        _ => false,
    }
}

/// The caption and the narration of a restart. The author's own may speak of what came before, or
/// of guards that are now off.
fn restart(scenario: &Scenario, step: &ScriptStep, server: &str) -> (String, String) {
    let guards = match step.guarded {
        Some(true) if !scenario.has_change(server, &Change::Unguarded) => ", with its guards on",
        Some(_) => ", with its guards off",
        None => "",
    };
    let mut words = format!("The host drops its old connection to {server}, and opens a new one.");
    if step.restore {
        words += " The server's data is put back as it was at the start.";
    }
    if let Some(hosting) = &step.hosting {
        words += if hosting.sticky {
            " The load balancer now keeps each session with the worker that opened it."
        } else {
            " The server is now hosted in another way."
        };
    }
    if let Some(tool) = needs_consent_after(scenario, step) {
        words += &format!(" From now on, the host asks before `{tool}`.");
    }
    if step.repair {
        words += " The faults that the scenario gave it are gone.";
    }
    (format!("{server} starts afresh{guards}"), words)
}

/// A tool that a rule allowed before this restart, and that needs the user's consent after it.
fn needs_consent_after<'a>(scenario: &'a Scenario, restart: &ScriptStep) -> Option<&'a str> {
    let mut allowed = Vec::new();
    let mut is_after = false;
    for step in scenario.script.steps.iter().map(|step| step.get_ref()) {
        is_after |= std::ptr::eq(step, restart);
        let Some(tool) = &step.call else { continue };
        let is_by_rule = step.permission.unwrap_or_default() == Permission::Rule;
        if is_by_rule && !is_after {
            allowed.push(tool);
        } else if !is_by_rule && is_after && allowed.contains(&tool) {
            return Some(tool.get_ref());
        }
    }
    None
}

fn is_http_refusal(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Http { http, .. } if matches!(http.status, Some(400..500)))
}

/// Whether a client asks again for a stream that has just brought nothing.
fn is_repeated_get(event: &Event, earlier: &[Event]) -> bool {
    let is_get = |event: &Event| matches!(event.kind, EventKind::Http { from: Side::Client, .. });
    is_get(event) && earlier.last().is_some_and(is_get)
}

fn answer(calls: &[CallRecord], earlier: &[Event]) -> Option<String> {
    let ask = earlier.iter().rposition(|event| matches!(event.kind, EventKind::Ask { .. }));
    let is_in_turn = |call: &&CallRecord| {
        call.events.start >= ask.unwrap_or(0) && call.events.end <= earlier.len()
    };
    let mut turn = calls.iter().filter(is_in_turn);
    let last = turn.rfind(|call| !matches!(call.route, Route::Skipped | Route::Page))?;
    let words = match (last.route, last.outcome) {
        (Route::Refused, _) => {
            "The model was told of the refusal, and the server was not. A refused call sends no MCP message."
        }
        (Route::NoTool, _) => "A model can use only the tools that the host has shown it.",
        (Route::Copy, _) => {
            "The model answers from the host's copy, so its answer is wrong if the data has changed since."
        }
        (_, Outcome::Ok) => {
            "The model answers from the results that it was given. It cannot see what a server really did."
        }
        (_, Outcome::Broken) => {
            "The model is told that the request gave no result. It cannot see what the server did."
        }
        _ => "For its last call the model was given an error in place of the data.",
    };
    Some(words.to_owned())
}

/// One event of a call.
struct CallStep<'a> {
    scenario: &'a Scenario,
    call: &'a CallRecord,
    /// The call's events before this one.
    earlier: &'a [Event],
    /// One analysis for each of `earlier`.
    analyses_so_far: &'a [Analysis],
    event: &'a Event,
    analysis: &'a Analysis,
}

impl CallStep<'_> {
    fn narration(&self) -> Option<String> {
        let server = &self.call.server;
        let words = match &self.event.kind {
            EventKind::Decide(decision) => return self.decision(decision),
            EventKind::Message(wire) if wire.from == Side::Client => return self.sent(),
            EventKind::Message(_) => return self.received(),
            EventKind::Consult { reply: UserReply::Refused, .. }
                if self.call.route == Route::Refused =>
            {
                format!(
                    "The host shows the tool and its arguments, and the user says no. Consent comes before any \
                     message, so {server} hears nothing of this call."
                )
            }
            EventKind::Run(_) => format!(
                "{server} works on the request, with ordinary code that is not part of MCP. You \
                 can see this step, but the caller knows only what the server tells it."
            ),
            EventKind::Stderr { .. } if self.has(ChangeKind::Crash) => format!(
                "{server} writes to stderr as it fails. That is its log and not the wire, so the model \
                 never reads it."
            ),
            EventKind::Exit { .. } => format!(
                "The process of {server} ends, and it has not replied. Its stdout closes, so the client \
                 notices at once and needs no timeout."
            ),
            EventKind::Timeout { after_ms, .. }
                if self.has(ChangeKind::Late) && self.analysis.transport == Transport::Http =>
            {
                format!(
                    "The client has waited {}, and gives up. It closes the HTTP response, so it will not read \
                 the late reply.",
                    seconds(*after_ms)
                )
            }
            EventKind::Timeout { after_ms, .. } if self.has_had_progress() => format!(
                "The client has waited {} in all, and gives up. Each progress report started its timer \
                 again, but no reply with its id came.",
                seconds(*after_ms)
            ),
            EventKind::Timeout { after_ms, .. } => format!(
                "The client has waited {} for a reply with its id, and gives up. It does not learn \
                 why that reply did not come.",
                seconds(*after_ms)
            ),
            EventKind::Unreachable { reason: UnreachableReason::StreamCut } => {
                "The HTTP response ends, and no reply with the request's id was in it.".to_owned()
            }
            EventKind::Http { from: Side::Client, http, .. }
                if http.method.as_deref() == Some("GET") =>
            {
                "With a GET, the client asks for a stream from the server. With `Last-Event-ID`, it asks to \
                 go on with one that was cut."
                    .to_owned()
            }
            EventKind::Discard { .. } if self.has_given_up() => {
                "The client has stopped waiting for that reply, so it throws it away.".to_owned()
            }
            EventKind::Deliver { outcome, .. } => return self.delivery(*outcome),
            _ => return None,
        };
        Some(words)
    }

    fn has(&self, kind: ChangeKind) -> bool {
        self.scenario.has_kind(self.call, kind)
    }

    fn has_given_up(&self) -> bool {
        self.earlier.iter().any(|event| matches!(event.kind, EventKind::Timeout { .. }))
    }

    /// Whether the request at this position of the trace came before a timeout of this call.
    fn has_given_up_on(&self, request: usize) -> bool {
        let Some(sent) = request.checked_sub(self.call.events.start) else { return false };
        self.earlier[sent..].iter().any(|event| matches!(event.kind, EventKind::Timeout { .. }))
    }

    fn has_had_progress(&self) -> bool {
        self.analyses_so_far.iter().any(|earlier| earlier.role.has_method(&Method::Progress))
    }

    /// Whether the latest event is an HTTP response that turns the request away unread.
    fn is_turned_away(&self) -> bool {
        self.earlier.last().is_some_and(is_http_refusal) && !self.has_given_up()
    }

    fn has_sent(&self) -> bool {
        self.earlier.iter().any(|event| event.wire().is_some_and(|wire| wire.from == Side::Client))
    }

    fn decision(&self, decision: &Decision) -> Option<String> {
        let name = decision.name.as_ref()?;
        if self.call.route == Route::Copy {
            return Some(
                "The host has a copy, and has heard of no change. So it sends nothing.".into(),
            );
        }
        let choice = if self.has(ChangeKind::Tool) {
            format!("This time the model picks `{name}`.")
        } else if self.has(ChangeKind::Arguments) {
            format!("The model picks `{name}`, with the arguments that you gave it.")
        } else {
            format!("The model picks `{name}`, and writes its arguments.")
        };
        let consent = match decision.permission? {
            Permission::Rule => "A rule of the host allows the call, so the user is not asked.",
            Permission::Approved => "The host asks the user first, and the user agrees.",
            Permission::Refused => "It can only propose: the host asks the user before it sends.",
        };
        Some(format!("{choice} {consent}"))
    }

    fn sent(&self) -> Option<String> {
        let server = &self.call.server;
        let is_http = self.analysis.transport == Transport::Http;
        let words = match &self.analysis.role {
            _ if self.scenario.edits(self.call) && !self.has_sent() => {
                "The edited text goes out in place of the request. The client still waits for a reply with \
                 the id that it chose itself."
                    .to_owned()
            }
            Role::Request { .. } if self.event.stage != Some(Stage::Send) => return None,
            Role::Request { .. } if self.has_sent() && self.scenario.edits(self.call) => {
                "The client has no result yet, so it sends a new request. This request is not \
                 edited."
                    .to_owned()
            }
            Role::Request { .. } if self.earlier.iter().any(is_http_refusal) => {
                "The server refused the first request in HTTP, before any work. So it is safe to \
                 send it again."
                    .to_owned()
            }
            Role::Request { .. } if self.has_sent() => {
                "The client has no result yet, so it sends a request for the same thing again."
                    .to_owned()
            }
            Role::Request { .. } if is_http => format!(
                "The client sends the request to {server} as the body of an HTTP POST, and starts a timer. \
                 The JSON-RPC is the same as on stdio."
            ),
            Role::Request { .. } => format!(
                "The client writes the request to the stdin of {server}, as one line. It starts a timer, \
                 and waits for a reply with the same id."
            ),
            Role::Notification { method: Method::Cancelled } => {
                "The client says that it no longer waits for the request with this id. That undoes \
                 nothing that the server has already done."
                    .to_owned()
            }
            _ => return None,
        };
        Some(words)
    }

    fn received(&self) -> Option<String> {
        let server = &self.call.server;

        let words = match &self.analysis.role {
            Role::Stray(_) if self.has(ChangeKind::StrayPrint) => {
                "The printed line lands on stdout, and on stdio that is the wire. The client has to read it \
                 as if it were a message. A log belongs on stderr."
                    .to_owned()
            }
            Role::Response { request: Some(request), .. } if self.has_given_up_on(*request) => {
                "Here is the reply, too late. Nothing waits for its id any more, so the model never sees it."
                    .to_owned()
            }
            Role::Response { id: None, .. } => format!(
                "{server} could not read an id in what it got, so its error names none. The client cannot \
                 match it to the request that is waiting."
            ),
            Role::Response { request: None, .. } => format!(
                "{server} replies, but under an id that the client is not waiting for. The client \
                 matches a reply to its request by the id."
            ),
            Role::Response { code: Some(code), .. } => format!(
                "{server} answers with error `{code}` in place of a result. This is a protocol error, which \
                 is not the same as a tool that fails."
            ),
            Role::Response { outcome: Outcome::Ok, .. } if self.asks_for_input() => format!(
                "{server} cannot finish yet. It ends this request with a question, and the client must ask \
                 again with the answer."
            ),
            _ => return None,
        };
        Some(words)
    }

    fn asks_for_input(&self) -> bool {
        let Some(wire) = self.event.wire() else { return false };
        wire.packet().json()["result"].get("inputRequests").is_some()
    }

    fn delivery(&self, outcome: Outcome) -> Option<String> {
        let server = &self.call.server;
        let words = match outcome {
            Outcome::Broken if !self.has_sent() => format!(
                "The connection to {server} is gone, so nothing can be sent. This host does not start a \
                 server again by itself."
            ),
            Outcome::Broken if self.is_turned_away() => {
                "The server refused the request in HTTP, so the client has no MCP reply for the \
                 host."
                    .to_owned()
            }
            Outcome::Broken if self.call.primitive == Primitive::Tool => format!(
                "The client tells the host that it has no reply to use. That does not say whether {server} \
                 finished the work."
            ),
            Outcome::Broken => "The client tells the host that it has no reply to use.".to_owned(),
            Outcome::ToolError => {
                "The reply is a valid one, and says that the tool failed. The host passes that on to the model."
                    .to_owned()
            }
            _ => return None,
        };
        Some(words)
    }
}
