//! Makes one try: connects and lists. It never calls a tool.

use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::Search;
use super::change::Variant;
use crate::diagnosis::{self, Finding, Severity, causes};
use crate::live::doctor::{CheckStatus, DoctorRun, Plan, waiting};
use crate::mcp::client::Failure;
use crate::mcp::trace::{Event, EventKind, Facts, Side};

/// How long a server that was tried gets to leave, before it is killed.
const TIME_TO_LEAVE: Duration = Duration::from_millis(500);
/// Only this many lines at the end of a server's output are read.
const MAX_LINES: usize = 400;

pub enum Attempt {
    Works,
    Fails(Box<Symptoms>),
    NoAnswer,
    NotAllowed,
}

/// How a launch has failed. Only the finding is masked.
pub struct Symptoms {
    pub finding: Finding,
    /// What the server printed that is no message, or the bodies of its HTTP errors.
    pub output: String,
    /// The error that says best what went wrong. If there is none, all that was said.
    pub error: String,
    pub facts: Facts,
    /// The status of the last HTTP response.
    pub status: Option<u16>,
    pub has_timed_out: bool,
    /// How long a reply took that came after the timeout.
    pub late_reply: Option<Duration>,
}

impl Symptoms {
    /// Whether both are the same failure, apart from the folders and numbers in its text.
    pub fn is_like(&self, other: &Self) -> bool {
        self.finding.rule == other.finding.rule
            && self.status == other.status
            && essence(&self.error) == essence(&other.error)
    }
}

/// The words of `line`, without digits, and with only the last part of each path.
fn essence(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    for word in line.split_whitespace() {
        let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
        words.push(name.chars().filter(|c| c.is_alphabetic()).collect());
    }
    words
}

/// Tries `variant` until `deadline`. With `may_wait_longer`, a process that is still busy by then
/// gets the whole of its timeout.
pub async fn make(
    search: &Search<'_>,
    variant: &Variant,
    deadline: Instant,
    may_wait_longer: bool,
) -> Attempt {
    let plan = Plan {
        name: search.plan.name.clone(),
        target: variant.target.clone(),
        timeout: variant.timeout,
        revision: variant.revision,
        call: None,
        thorough: false,
        may_vary: false,
        entry: None,
        secrets: search.masker.clone(),
    };
    let mut run = DoctorRun::new(&plan, &|_| {});
    let recorder = run.recorder.clone();
    let process_id = run.process_id.clone();
    let mut has_ended;
    {
        let mut work = pin!(async {
            if run.connect().await.is_ok() {
                run.list_all().await;
            }
        });
        has_ended = timeout_at(deadline, &mut work).await.is_ok();
        if !has_ended
            && may_wait_longer
            && waiting::may_be_busy(&process_id)
            && !recorder.inspect(output).lines().any(diagnosis::announces_address)
        {
            search.tell("try", CheckStatus::NotApplicable, "a longer wait, since it still runs");
            has_ended = timeout(variant.timeout, work).await.is_ok();
        }
    }
    let mut attempt = Attempt::NoAnswer;
    if has_ended {
        let _ = timeout_at(deadline, run.gather_facts(true)).await;
        attempt = run.symptoms().map_or(Attempt::Works, |found| Attempt::Fails(Box::new(found)));
    }
    // If it does not leave in time, its connection is dropped, which kills it on the next turn.
    let _ = timeout(TIME_TO_LEAVE, run.client.close()).await;
    tokio::task::yield_now().await;
    attempt
}

impl DoctorRun<'_> {
    /// `None` if there is no error.
    pub(super) fn symptoms(&self) -> Option<Symptoms> {
        self.recorder.inspect(|events| {
            let mut findings = self.masked_findings(events).into_iter();
            let finding = findings.find(|finding| finding.severity() == Severity::Error)?;
            let mut facts = Facts::default();
            for event in events {
                facts.add_all(&event.facts);
            }
            let failure = self.failed.first().map(|failed| &failed.failure);
            let output = output(events);
            let said = if output.trim().is_empty() { &finding.evidence } else { &output };
            let lines: Vec<&str> = output.lines().collect();
            let error = diagnosis::main_error(&lines).unwrap_or_else(|| said.clone());
            Some(Symptoms {
                finding,
                output,
                error,
                facts,
                status: events.iter().rev().find_map(|event| event.kind.http_status()),
                has_timed_out: matches!(failure, Some(Failure::Timeout { .. })),
                late_reply: self.late_reply,
            })
        })
    }
}

/// What the server has said since its last launch, apart from its results.
fn output(events: &[Event]) -> String {
    let mut lines = Vec::new();
    for event in events.iter().rev() {
        match &event.kind {
            EventKind::Launch { .. } if !lines.is_empty() => break,
            EventKind::Stderr { text } => lines.push(text.as_str()),
            EventKind::Http { from: Side::Server, body, .. } => lines.push(body),
            EventKind::Message(wire)
                if wire.from == Side::Server && !wire.raw.contains("\"result\"") =>
            {
                lines.push(&wire.raw);
            }
            _ => {}
        }
        if lines.len() == MAX_LINES {
            break;
        }
    }
    lines.reverse();
    causes::without_colour(&lines.join("\n"))
}
