//! The extra steps that `doctor` takes to find the cause of a failure.

use std::time::Duration;

use tokio::time::timeout;

use super::{CheckStatus, DoctorRun, SHORT_WAIT, edges, files, findings, oauth, paths};
use crate::diagnosis::Severity;
use crate::diagnosis::catalog::{NO_REPLY, NOTHING_OFFERED};
use crate::live::target::{Target, holds_no_token};
use crate::mcp::client::{Client, Failure};
use crate::mcp::protocol::lifecycle::{ClientCapabilities, InitializeParams};
use crate::mcp::protocol::{Message, Method, RequestId, Revision};
use crate::mcp::trace::{Basis, EventKind, Fact, Facts, Recorder};
use crate::mcp::transport::Payload;

const PING_WAIT: Duration = Duration::from_millis(500);

impl DoctorRun<'_> {
    /// After a failed connection, gathers more evidence of its cause for the rules.
    pub(super) async fn investigate(&mut self, failure: Failure) {
        // A server that answers a ping does read its stdin, so it has ignored the opening request.
        let mut answers_ping = false;
        if matches!(failure, Failure::Timeout { .. })
            && self.is_process()
            && self.client.revision().has().ping
            && self.is_unexplained()
        {
            let ping = self.client.request(Method::Ping, ());
            answers_ping = matches!(timeout(PING_WAIT, ping).await, Ok(Ok(_)));
        }
        if !answers_ping {
            self.wait_longer(&failure).await;
        }
        // A server that forgot to flush its output writes it when its stdin is closed and it exits.
        self.client.close().await;
        if matches!(failure, Failure::Timeout { .. } | Failure::Lost(_))
            && self.is_process()
            && !answers_ping
            && self.late_reply.is_none()
            && self.is_unexplained()
        {
            self.try_length_headers().await;
        }
    }

    /// Whether the rules know no more than that the server did not reply.
    fn is_unexplained(&self) -> bool {
        self.recorder
            .inspect(|events| findings(events).iter().all(|finding| *finding.rule == NO_REPLY))
    }

    /// A server built on the language server protocol's framing waits for a header that MCP never
    /// sends.
    async fn try_length_headers(&self) {
        let params = InitializeParams {
            protocol_version: Revision::NEWEST_WITH_HANDSHAKE,
            capabilities: ClientCapabilities::default(),
            client_info: Client::info(),
        };
        let body =
            Message::request(RequestId::Number(1), Method::Initialize, params).json().to_string();
        let mut link = self.plan.target.launcher(&self.plan.name, &self.recorder)();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        link.send(Payload::decode(framed.into_bytes()));
        let _ = timeout(SHORT_WAIT.min(self.plan.timeout), link.receive()).await;
        link.close().await;
    }

    /// A server that has answered only `initialize`, and then ended, may have died of the
    /// notification that follows it.
    pub(super) async fn investigate_crash(&self) {
        let revision = self.client.revision();
        let has_crashed = self.recorder.inspect(|events| {
            events
                .iter()
                .rfind(|event| matches!(event.kind, EventKind::Close | EventKind::Launch { .. }))
                .is_some_and(|event| event.kind != EventKind::Close)
        });
        let lists = &self.report.lists;
        let has_listed = [&lists.tools, &lists.resources, &lists.prompts]
            .iter()
            .any(|list| list.as_ref().is_some_and(|items| !items.is_empty()));
        if !has_crashed || has_listed || !revision.has().handshake {
            return;
        }
        let recorder = Recorder::new(Basis::Observed);
        if edges::exits_on_notification(self.plan, revision, &recorder).await {
            self.recorder.adopt(&recorder);
        }
    }

    /// A server that shares one transport among its clients works for the first of them only.
    pub(super) async fn try_second_client(&self) {
        let revision = self.client.revision();
        if self.is_process() || !revision.has().sessions || self.has_error() {
            return;
        }
        let recorder = Recorder::new(Basis::Observed);
        let mut second = self.plan.target.client(&self.plan.name, &recorder, revision, SHORT_WAIT);
        let outcome = second.connect().await;
        second.close().await;
        // A limit on the rate, or a slow answer, would say nothing of the transport.
        if let Err(failure @ (Failure::Rpc(_) | Failure::Http(400 | 404 | 409 | 500))) = outcome {
            self.tell("2nd client", CheckStatus::Failed, &failure.to_string());
            self.recorder.adopt(&recorder);
            let mut facts = Facts::default();
            facts.add(Fact::SecondClientRefused, "");
            self.recorder.add_facts(&facts);
        }
    }

    /// If something has failed, looks for the reason among the command's files or at its URL. With
    /// `may_vary`, it looks at other paths of the URL too.
    pub(super) async fn gather_facts(&self, may_vary: bool) {
        let findings = self.recorder.inspect(findings);
        if let Some(command) = self.plan.target.process()
            && findings.iter().any(|finding| *finding.rule == NOTHING_OFFERED)
        {
            self.recorder.add_facts(&files::facts_of_imports(command));
        }
        let Some(failure) =
            findings.iter().find(|finding| finding.rule.severity == Severity::Error)
        else {
            return;
        };
        let (url, headers) = match &self.plan.target {
            Target::Command(command) => return self.recorder.add_facts(&files::facts(command)),
            // A failed sign-in has already reported its reason.
            Target::Url { sign_in: Some(sign_in), .. } if sign_in.outcome().is_some() => return,
            Target::Url { url, headers, .. } => (url, headers),
        };
        let head = self.recorder.inspect(|events| events[failure.at].kind.http_head().cloned());
        let head = head.unwrap_or_default();
        let look_at_paths = async {
            if may_vary {
                self.tell("try", CheckStatus::NotApplicable, "the usual paths, on the same origin");
            }
            paths::facts(url, headers, may_vary).await
        };
        let mut facts = match head.status {
            Some(401) => oauth::facts(url, &head).await,
            Some(200..=400 | 404..=406 | 501) if self.report.protocol.is_none() => {
                look_at_paths.await
            }
            // A server of the old transport may take the POST for a GET, and leave it open.
            None if self.report.protocol.is_none() && *failure.rule == NO_REPLY => {
                look_at_paths.await
            }
            _ => Facts::default(),
        };
        if let Some((name, _)) = headers.first() {
            facts.add(Fact::SentCredentials, name);
        }
        if let Some((name, _)) = headers.iter().find(|(_, value)| holds_no_token(value)) {
            facts.add(Fact::EmptyCredentials, name);
        }
        self.recorder.add_facts(&facts);
    }
}
