//! Checks a real server: connects, lists, calls a tool and shuts down. This records a trace, and
//! the rules in `diagnosis` find the faults in it.

mod calling;
mod edges;
mod failures;
mod files;
mod investigation;
mod layout;
mod lists;
mod oauth;
mod paths;
mod tries;
mod unreadable;
mod waiting;

use std::pin::pin;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::Target;
use super::configured::HostEntry;
use crate::base::system::Shared;
use crate::base::system::threads::Thread;
use crate::diagnosis::tokens::TokenEstimate;
use crate::diagnosis::{self, Finding, Severity};
use crate::mcp::client::{Client, Failure};
use crate::mcp::host::Delivery;
use crate::mcp::protocol::{Revision, schema};
use crate::mcp::trace::{Basis, Event, EventKind, Header, Masker, Recorder, Trace};
use failures::FailedStep;
pub use tries::{Cure, Try, TryOutcome, TryResults};
pub use unreadable::abort_if_replies_unreadable;

/// The timeout for a request that is only tried in case it helps, and may well get no answer.
const SHORT_WAIT: Duration = Duration::from_secs(3);
/// After this long with no reply, the checklist says that it is waiting.
const QUIET_WAIT: Duration = Duration::from_secs(2);

pub struct Plan {
    pub name: String,
    pub target: Target,
    pub timeout: Duration,
    pub revision: Revision,
    /// The one tool to call, with its arguments.
    pub call: Option<PlannedCall>,
    /// Whether to try the edge cases of the protocol too.
    pub thorough: bool,
    /// Whether to try other launches and addresses than the one that was given.
    pub may_vary: bool,
    /// The config entry that the target was made from, if there is one.
    pub entry: Option<HostEntry>,
    /// Secrets that the server is given, beyond those that its target shows.
    pub secrets: Masker,
}

pub struct PlannedCall {
    pub tool: String,
    pub arguments: Value,
}

/// One line of the checklist.
pub struct Check {
    pub step: &'static str,
    pub status: CheckStatus,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckStatus {
    Passed,
    Failed,
    NotApplicable,
}

impl CheckStatus {
    fn passed_if(condition: bool) -> Self {
        if condition { Self::Passed } else { Self::Failed }
    }
}

/// What a server offers. A list is `None` if it could not be fetched.
#[derive(Default)]
pub struct ServerLists {
    pub tools: Option<Vec<Value>>,
    pub resources: Option<Vec<Value>>,
    pub prompts: Option<Vec<Value>>,
    pub templates: Option<Vec<Value>>,
}

/// The result of [`examine`], with every secret masked.
#[derive(Default)]
pub struct DoctorReport {
    pub protocol: Option<Revision>,
    pub lists: ServerLists,
    /// What its instructions and tools add to the model's input, if its tools are known.
    pub size: Option<TokenEstimate>,
    pub call: Option<Delivery>,
    pub findings: Vec<Finding>,
    pub tried: TryResults,
    /// The trace, not yet masked. Masking a large one takes seconds, so it is done only when the
    /// trace is needed.
    trace: Trace,
    masker: Masker,
}

impl DoctorReport {
    pub fn has_cause(&self, id: &str) -> bool {
        self.findings.iter().filter_map(|finding| finding.cause.as_ref()).any(|it| it.id == id)
    }

    pub fn into_masked_trace(mut self) -> Trace {
        for event in &mut self.trace.events {
            self.masker.event(event);
        }
        self.trace
    }
}

/// The state of one run of `doctor`.
struct DoctorRun<'a> {
    plan: &'a Plan,
    recorder: Recorder,
    client: Client,
    masker: Masker,
    report: DoctorReport,
    failed: Vec<FailedStep>,
    /// The position of the first event that the edge cases caused.
    edges_start: usize,
    /// Whether a limit on requests kept the connection for the edge cases from opening.
    are_edges_refused: bool,
    /// The last text that the checklist has shown about signing in.
    last_sign_in_report: String,
    began: Instant,
    /// The id of the process that was started last.
    process_id: Shared<Option<u32>>,
    /// How long a reply took that came after the timeout.
    late_reply: Option<Duration>,
    progress: &'a dyn Fn(Check),
}

/// Checks a server. `progress` is called with each line of the checklist as soon as it is known.
pub async fn examine(plan: &Plan, progress: &dyn Fn(Check)) -> DoctorReport {
    // Schema checks are prepared while the server starts. If no thread can be made, they are
    // prepared on first use.
    let _ = Thread::spawn(schema::prepare_checks);
    let started_ms = super::now_ms();
    let mut run = DoctorRun::new(plan, progress);
    match run.connect().await {
        Ok(()) => {
            run.list_all().await;
            run.call().await;
            run.list_templates().await;
            run.measure();
            run.report_sign_in(true);
            run.try_second_client().await;
            run.shut_down().await;
            run.investigate_crash().await;
            run.try_edges().await;
        }
        Err(failure) => run.investigate(failure).await,
    }
    let tries_began = Instant::now();
    run.gather_facts(plan.may_vary).await;
    run.look_for_cure(tries_began).await;
    run.try_as_desktop_host().await;
    run.finish(started_ms)
}

impl<'a> DoctorRun<'a> {
    fn new(plan: &'a Plan, progress: &'a dyn Fn(Check)) -> Self {
        let recorder = Recorder::new(Basis::Observed);
        let process_id = Shared::new(None);
        let launcher = plan.target.watched_launcher(&plan.name, &recorder, process_id.clone());
        Self {
            plan,
            recorder,
            client: plan.target.client_with(launcher, plan.revision, plan.timeout),
            masker: plan.target.masker().and(&plan.secrets),
            report: DoctorReport::default(),
            failed: Vec::new(),
            edges_start: usize::MAX,
            are_edges_refused: false,
            last_sign_in_report: String::new(),
            began: Instant::now(),
            process_id,
            late_reply: None,
            progress,
        }
    }

    fn tell(&self, step: &'static str, status: CheckStatus, detail: &str) {
        (self.progress)(Check { step, status, detail: self.masker.text(detail) });
    }

    /// Records how a connection, a list or a call ended. Every step comes here, so that no failure
    /// goes without a finding.
    fn note_outcome<T>(&mut self, step: &'static str, outcome: &Result<T, Failure>) {
        if let Err(failure) = outcome {
            let events_before = self.recorder.count();
            self.failed.push(FailedStep { step, failure: failure.clone(), events_before });
        }
    }

    /// Reports what has changed in the sign-in. A server may ask for one at any request, and may
    /// ask again for more scope.
    fn report_sign_in(&mut self, is_last_chance: bool) {
        let Some(sign_in) = self.plan.target.sign_in() else { return };
        let (status, detail) = match sign_in.outcome() {
            Some(Ok((issuer, scopes))) if scopes.is_empty() => {
                (CheckStatus::Passed, format!("at {issuer}"))
            }
            Some(Ok((issuer, scopes))) => {
                (CheckStatus::Passed, format!("at {issuer}, for {}", scopes.join(" ")))
            }
            Some(Err(error)) => (
                CheckStatus::Failed,
                format!("fails at {}; look at {}", error.step(), error.responsible_party()),
            ),
            None if is_last_chance => {
                (CheckStatus::NotApplicable, "the server has not asked for it".to_owned())
            }
            None => return,
        };
        if detail != self.last_sign_in_report {
            self.tell("sign in", status, &detail);
            self.last_sign_in_report = detail;
        }
    }

    fn is_process(&self) -> bool {
        self.plan.target.process().is_some()
    }

    async fn connect(&mut self) -> Result<(), Failure> {
        let mut outcome = self.connect_with_progress().await;
        if self.is_process()
            && matches!(outcome, Err(Failure::Lost(_)))
            && self.recorder.inspect(failures::has_ended_after_late_probe)
        {
            let Plan { target, name, timeout, .. } = self.plan;
            self.client.close().await;
            let launcher = target.watched_launcher(name, &self.recorder, self.process_id.clone());
            self.client = target.client_with(launcher, Revision::NEWEST_WITH_HANDSHAKE, *timeout);
            outcome = abort_if_replies_unreadable(&self.recorder, self.client.connect()).await;
        }
        self.note_outcome("connect", &outcome);
        let started = !matches!(outcome, Err(Failure::Unreachable(_)));
        let step = if self.is_process() { "launch" } else { "reach" };
        self.tell(step, CheckStatus::passed_if(started), &self.plan.target.shown());
        self.report_sign_in(false);
        if started && let Err(failure) = &outcome {
            self.tell("connect", CheckStatus::Failed, &failure.to_string());
        }
        outcome?;

        let revision = self.client.revision();
        self.report.protocol = Some(revision);
        let era = if revision.has().handshake { "with the handshake" } else { "stateless" };
        self.tell("connect", CheckStatus::Passed, &format!("MCP {revision}, {era}"));
        Ok(())
    }

    /// A silent server may use up the whole timeout, so the user is told what is going on.
    async fn connect_with_progress(&mut self) -> Result<(), Failure> {
        let mut connecting =
            pin!(abort_if_replies_unreadable(&self.recorder, self.client.connect()));
        if let Ok(outcome) = timeout(QUIET_WAIT, &mut connecting).await {
            return outcome;
        }
        // A sign-in prints its own message about what it waits for.
        if self.plan.target.sign_in().is_none() {
            let limit = self.plan.timeout.as_secs_f64();
            let detail = format!("no reply yet; each may take {limit} s (--timeout)");
            (self.progress)(Check { step: "wait", status: CheckStatus::NotApplicable, detail });
        }
        connecting.await
    }

    fn has_error(&self) -> bool {
        self.recorder
            .inspect(findings)
            .iter()
            .any(|finding| finding.rule.severity == Severity::Error)
    }

    fn measure(&mut self) {
        if let Some(tools) = &self.report.lists.tools {
            self.report.size = Some(TokenEstimate::of_server(self.client.instructions(), tools));
        }
    }

    async fn shut_down(&mut self) {
        self.client.close().await;
        let (status, detail) = match self.recorder.inspect(last_attempt_to_stop) {
            Some(EventKind::Signal { name }) => {
                (CheckStatus::Failed, format!("it had to be sent {name}"))
            }
            Some(_) if self.is_process() => {
                (CheckStatus::Passed, "it exited when its stdin was closed".to_owned())
            }
            Some(_) => (CheckStatus::Passed, "disconnected".to_owned()),
            None => (CheckStatus::NotApplicable, "it had ended already".to_owned()),
        };
        self.tell("shut down", status, &detail);
    }

    fn masked_findings(&self, events: &[Event]) -> Vec<Finding> {
        let analyses = diagnosis::analyze(events, self.plan.revision);
        let evidence_masker = self.masker.having_read(events);
        let mut findings = diagnosis::findings_masked(events, &analyses, &evidence_masker);
        findings.retain(|finding| !self.is_caused_by_edge_case(finding));
        failures::ensure_error(&mut findings, &self.failed, events, &self.masker);
        findings
    }

    /// Runs the rules, and then masks the report. Masking first could make a valid result invalid.
    fn finish(self, started_ms: u64) -> DoctorReport {
        if self.recorder.is_full() {
            let detail = "at its limit of 96 MiB, so later messages were not examined";
            self.tell("trace", CheckStatus::NotApplicable, detail);
        }
        let events = self.recorder.events();
        let mut findings = self.masked_findings(&events);
        let Self { plan, masker, mut report, .. } = self;
        report.tried.add_to(&mut findings);
        report.findings = findings;

        let ServerLists { tools, resources, prompts, templates } = &mut report.lists;
        for list in [tools, resources, prompts, templates] {
            for item in list.iter_mut().flatten() {
                *item = masker.json(item);
            }
        }
        if let Some(call) = &mut report.call {
            call.text = masker.prose(&call.text);
        }
        let header = Header {
            title: format!("A check-up of {}", plan.name),
            protocol: report.protocol,
            started_ms: Some(started_ms),
            ..Header::default()
        };
        DoctorReport { trace: Trace { header, events }, masker, ..report }
    }
}

/// The last close or signal since the latest launch.
fn last_attempt_to_stop(events: &[Event]) -> Option<EventKind> {
    for event in events.iter().rev() {
        match event.kind {
            EventKind::Close | EventKind::Signal { .. } => return Some(event.kind.clone()),
            EventKind::Launch { .. } => return None,
            _ => {}
        }
    }
    None
}

fn findings(events: &[Event]) -> Vec<Finding> {
    diagnosis::findings(events, &diagnosis::analyze(events, Revision::default()))
}
