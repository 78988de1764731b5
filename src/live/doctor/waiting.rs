//! Goes on waiting for a process that is alive, and has not answered in time.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{CheckStatus, DoctorRun, Try, TryOutcome, findings};
use crate::base::system::Shared;
use crate::base::system::process::is_idle;
use crate::diagnosis::causes::CureKind;
use crate::diagnosis::{self, Finding, Role, Severity, catalog};
use crate::mcp::client::Failure;
use crate::mcp::protocol::{Method, Revision};
use crate::mcp::trace::{Event, EventKind};

const POLL: Duration = Duration::from_millis(250);
/// A line in the log shows that the server is at work, and earns it this much more time.
const TIME_PER_LOG_LINE: Duration = Duration::from_secs(15);
/// The most time that a log can earn in all.
const MOST_EARNED: Duration = Duration::from_secs(60);
/// A process that waits for input this many times in a row will not answer by itself.
const IDLE_POLLS: usize = 4;

/// How long a server that prints nothing gets in all, if the user allows it `timeout`.
pub fn limit_for_silence(timeout: Duration) -> Duration {
    (timeout * 2).max(Duration::from_secs(30).min(timeout * 10))
}

/// Whether the finding is a silence, with no known cause that time would not cure.
pub fn may_help(finding: &Finding) -> bool {
    *finding.rule == catalog::NO_REPLY
        && (finding.cause.is_none() || finding.expected_cures().contains(&CureKind::LongerWait))
}

/// Whether there is a process, and it is not known to wait for input.
pub fn may_be_busy(process_id: &Shared<Option<u32>>) -> bool {
    process_id.lock().is_some_and(|id| !is_idle(id, Duration::MAX))
}

impl DoctorRun<'_> {
    /// After a timeout, waits on with stdin still open. Only this tells a slow server from one that
    /// does not flush its output.
    pub(super) async fn wait_longer(&mut self, failure: &Failure) {
        let Failure::Timeout { method, after } = failure else { return };
        if !self.plan.may_vary || !self.is_process() || self.failed.len() > 1 {
            return;
        }
        let mut errors = self.recorder.inspect(findings);
        errors.retain(|finding| finding.rule.severity == Severity::Error);
        if !errors.iter().all(may_help) {
            return;
        }
        let began = Instant::now();
        // The client's probe has had its own time before the handshake.
        let waited_before = if method.is_opening() { self.began.elapsed() } else { *after };
        let mut deadline = began + limit_for_silence(*after).saturating_sub(waited_before);
        let last_deadline = deadline + MOST_EARNED;
        let mut seen = 0;
        let mut idle_polls = 0;
        self.tell("try", CheckStatus::NotApplicable, "a longer wait, since it still runs");
        loop {
            let count = self.recorder.count();
            if count != seen {
                if self.recorder.inspect(|events| has_replied(events, method)) {
                    self.late_reply = Some(waited_before + began.elapsed());
                    return;
                }
                let last =
                    self.recorder.inspect(|events| events.last().map(|event| event.kind.clone()));
                match last {
                    Some(EventKind::Exit { .. }) => return,
                    Some(EventKind::Stderr { .. }) => {
                        deadline =
                            deadline.max(last_deadline.min(Instant::now() + TIME_PER_LOG_LINE));
                    }
                    _ => {}
                }
                seen = count;
            }
            idle_polls = if may_be_busy(&self.process_id) { 0 } else { idle_polls + 1 };
            if idle_polls == IDLE_POLLS || Instant::now() >= deadline {
                let waited = (waited_before + began.elapsed()).as_secs_f64();
                self.report.tried.tries.push(Try {
                    kind: CureKind::LongerWait,
                    description: format!("with a longer wait, {waited:.0} s in all"),
                    outcome: TryOutcome::NoAnswer,
                });
                return;
            }
            sleep(POLL).await;
        }
    }
}

fn has_replied(events: &[Event], asked: &Method) -> bool {
    diagnosis::analyze(events, Revision::default()).iter().any(|analysis| {
        matches!(&analysis.role, Role::Response { method: Some(method), .. } if method == asked)
    })
}
