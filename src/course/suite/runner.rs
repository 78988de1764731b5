//! Runs the tests one after the other, each on a fresh launch of the server.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::choice::{ChoiceOptions, ChoiceRunner};
use super::failure::{self, Stop, StopReason};
use super::file::{Choice, Suite, Test};
use super::result::{SuiteResult, TestResult, TestStatus};
use super::server::{ServerInstance, TestServer};
use crate::base::input::MIB;
use crate::base::redact::printable;
use crate::base::system::job::Job;
use crate::course::failure::{FailureReport, part_to_mask};
use crate::diagnosis::{self, Severity};
use crate::live::doctor::abort_if_replies_unreadable;
use crate::live::model::OfferedTool;
use crate::mcp::host::{Host, Invocation};
use crate::mcp::protocol::{Primitive, Revision};
use crate::mcp::trace::{
    ConnectionStatus, Event, EventKind, Header, Outcome, Permission, Recorder, Seq, Trace,
};
use crate::sim::demo::template;
use crate::sim::scenario::expectation::FinishedStep;
use crate::sim::scenario::format::{ExpectedOutcome, ScriptStep, StepAction};
use crate::sim::scenario::step::{EarlierResults, StepResult};

/// About what an event takes in memory, besides the text of its message.
const BYTES_PER_EVENT: usize = 1024;

#[derive(Clone)]
pub struct RunOptions {
    /// The revision to offer. By default the server's era is found out.
    pub protocol: Option<Revision>,
    /// How long to wait for each reply.
    pub timeout: Duration,
    /// About how much memory the kept traces may take. Tests that pass get only half of it.
    pub trace_bytes: usize,
    /// Without a model, each choice is skipped.
    pub choices: Option<ChoiceOptions>,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            protocol: None,
            timeout: Duration::from_secs(30),
            trace_bytes: 64 * MIB,
            choices: None,
        }
    }
}

/// Runs every test, whatever failed before it.
pub async fn run(suite: &Suite, server: &TestServer, options: RunOptions) -> SuiteResult {
    let mut tests = Vec::new();
    run_each(suite, server, options, |result| tests.push(result)).await;
    SuiteResult { tests }
}

/// Does what [`run`] does, beside a screen or a watch on files.
pub fn start(suite: Suite, server: TestServer, options: RunOptions) -> io::Result<Job<TestResult>> {
    Job::start(async move |send| run_each(&suite, &server, options, send).await)
}

/// Does what [`run`] does, and hands over each result as soon as it is known.
pub async fn run_each(
    suite: &Suite,
    server: &TestServer,
    options: RunOptions,
    mut report: impl FnMut(TestResult),
) {
    let offered = options.protocol.unwrap_or(Revision::NEWEST);
    let mut runner = SuiteRunner { suite, server, options: &options, offered, kept_bytes: 0 };
    for test in suite.tests() {
        report(runner.run(test).await);
    }
    let Some(choices) = options.choices.as_ref().filter(|_| !suite.choices().is_empty()) else {
        return suite.choices().iter().for_each(|choice| report(runner.skip(choice)));
    };
    let tools = runner.list_tools().await;
    let masker = server.masker.clone();
    let mut asker = ChoiceRunner { options: choices, tools, masker, lasting_failure: None };
    for choice in suite.choices() {
        report(runner.run_choice(choice, &mut asker).await);
    }
}

struct SuiteRunner<'a> {
    suite: &'a Suite,
    server: &'a TestServer,
    options: &'a RunOptions,
    /// The revision that the next test offers.
    offered: Revision,
    /// The size of the traces that have been kept so far.
    kept_bytes: usize,
}

impl SuiteRunner<'_> {
    async fn run(&mut self, test: &Test) -> TestResult {
        let start = Instant::now();
        let name = self.server.masker.prose(test.name());
        let mut result = match self.server.instance() {
            Ok(instance) => self.run_on(&instance, test, name).await,
            Err(error) => {
                let problem = format!("The test could not be run: {error:#}.");
                let failure = FailureReport { problem, ..FailureReport::default() };
                TestResult::judged(name, test.points(), Some(failure))
            }
        };
        result.seconds = start.elapsed().as_secs_f64();
        result
    }

    async fn run_on(&mut self, instance: &ServerInstance, test: &Test, name: String) -> TestResult {
        let recorder = Recorder::new(self.server.basis());
        let mut run = TestRun {
            server: self.server,
            instance,
            recorder: &recorder,
            host: Host::new(recorder.clone()),
            offered: self.offered,
            revision: self.offered,
            timeout: self.options.timeout,
            earlier: EarlierResults::default(),
        };
        // If this gives up, the rules have found the error that the test fails with.
        let steps = abort_if_replies_unreadable(&recorder, async { Ok(run.steps(test).await) });
        let stop = steps.await.ok().and_then(Result::err);
        // This brings out what the server held in a buffer, and the end of its traceback.
        run.host.stop(None).await;

        let (revision, events) = (run.revision, recorder.events());
        let masker = self.server.masker.having_read(&events);
        let analyses = diagnosis::analyze(&events, self.offered);
        let findings = diagnosis::findings_masked(&events, &analyses, &masker);
        // The probe for the newer era can take seconds, so it is left out once it has proved both
        // needless and harmless.
        if self.options.protocol.is_none()
            && revision.has().handshake
            && findings.iter().all(|finding| finding.rule.severity != Severity::Error)
        {
            self.offered = Revision::NEWEST_WITH_HANDSHAKE;
        }
        let run = failure::FinishedTest {
            source: &self.suite.source,
            test,
            events: &events,
            analyses: &analyses,
            findings: &findings,
            masker: &masker,
        };
        let title = format!("Test: {name}");
        let mut result = run.result(name, stop);
        let header = Header { title, protocol: Some(revision), ..Header::default() };
        result.trace = self.keep(Trace { header, events }, result.failure.is_none());
        result
    }

    /// The trace with its secrets masked, or an empty one if there is no room left for it.
    fn keep(&mut self, mut trace: Trace, passed: bool) -> Trace {
        let size = |event: &Event| {
            let exchange = event.model.as_ref().map_or(0, |it| it.request.len() + it.reply.len());
            BYTES_PER_EVENT + event.wire().map_or(0, |wire| wire.raw.len()) + exchange
        };
        let total = self.kept_bytes + trace.events.iter().map(size).sum::<usize>();
        let room = if passed { self.options.trace_bytes / 2 } else { self.options.trace_bytes };
        if total > room {
            return Trace::default();
        }
        self.kept_bytes = total;
        let mut masker = self.server.masker.clone();
        for event in &mut trace.events {
            masker.event(event);
        }
        trace
    }

    /// Starts the server once, for all the choices. The error says why there are no tools.
    async fn list_tools(&self) -> Result<Vec<OfferedTool>, String> {
        let failed = |why: String| format!("The server's tools could not be listed: {why}");
        let instance = self.server.instance().map_err(|error| failed(format!("{error:#}")))?;
        let name = &self.server.name;
        let recorder = Recorder::new(self.server.basis());
        let mut host = Host::new(recorder.clone());
        let client = instance.client(&recorder, self.offered, self.options.timeout);
        host.start(vec![(name.clone(), client)]).await;
        let masked = host.tools(name).iter().map(|tool| self.server.masker.json(tool));
        let tools = Vec::from_iter(masked.map(|tool| OfferedTool::of(name, &tool)));
        host.stop(None).await;
        match recorder.inspect(why_not_connected) {
            Some(why) => Err(failed(why)),
            None if tools.is_empty() => Err("The server lists no tool to choose from.".to_owned()),
            None => Ok(tools),
        }
    }

    async fn run_choice(&mut self, choice: &Choice, asker: &mut ChoiceRunner<'_>) -> TestResult {
        let start = Instant::now();
        let name = self.server.masker.prose(choice.ask.get_ref());
        let mut outcome = asker.run(choice).await;
        let mut time_ms = 0;
        for (position, event) in outcome.events.iter_mut().enumerate() {
            time_ms += event.model.as_ref().map_or(0, |exchange| exchange.took_ms);
            (event.seq, event.time_ms) = (Seq(position + 1), time_ms);
        }
        let header = Header { title: format!("Choice: {name}"), ..Header::default() };
        let trace = Trace { header, events: outcome.events };
        TestResult {
            rate: outcome.rate,
            seconds: start.elapsed().as_secs_f64(),
            trace: self.keep(trace, outcome.failure.is_none()),
            ..TestResult::judged(name, choice.points(), outcome.failure)
        }
    }

    fn skip(&self, choice: &Choice) -> TestResult {
        let masker = &self.server.masker;
        let feedback = match choice.picks.as_str() {
            "" => "A model is needed to check that no tool is picked.".to_owned(),
            tool => format!("A model is needed to check that `{tool}` is picked."),
        };
        TestResult {
            name: masker.prose(choice.ask.get_ref()),
            status: TestStatus::Skipped,
            feedback: printable(&masker.prose(&feedback)).into_owned(),
            ..TestResult::default()
        }
    }
}

/// One test that is under way.
struct TestRun<'a> {
    server: &'a TestServer,
    instance: &'a ServerInstance,
    recorder: &'a Recorder,
    host: Host,
    offered: Revision,
    /// The revision that the connection has settled on.
    revision: Revision,
    timeout: Duration,
    earlier: EarlierResults,
}

impl TestRun<'_> {
    /// Goes through the steps, up to the first that fails.
    async fn steps(&mut self, test: &Test) -> Result<(), Stop> {
        if let Err(reason) = self.start().await {
            return Err(Stop { step: None, events: 0..self.recorder.count(), reason });
        }
        for (index, step) in test.steps.iter().enumerate() {
            let first = self.recorder.count();
            if let Err(reason) = self.step(step.get_ref()).await {
                let events = first..self.recorder.count();
                return Err(Stop { step: Some(index), events, reason });
            }
        }
        Ok(())
    }

    async fn start(&mut self) -> Result<(), StopReason> {
        let name = &self.server.name;
        let client = self.instance.client(self.recorder, self.offered, self.timeout);
        self.host.start(vec![(name.clone(), client)]).await;
        if let Some(why) = self.recorder.inspect(why_not_connected) {
            return Err(StopReason::NotConnected(why));
        }
        if let Some(client) = self.host.client(name) {
            self.revision = client.revision();
        }
        Ok(())
    }

    async fn step(&mut self, step: &ScriptStep) -> Result<(), StopReason> {
        let server = self.server.name.as_str();
        let result = match (step.actions()[0], self.host.client(server)) {
            (StepAction::Use(primitive, name), _) => {
                self.invoke(step, primitive, name.get_ref()).await.map_err(StopReason::Reference)?
            }
            (StepAction::List(kind), Some(client)) => {
                StepResult::of_list(client, kind.get_ref()).await
            }
            // A test has no other kind of step than `restart`.
            (restart, _) => {
                let scene = EventKind::Scene { title: restart.text().get_ref().clone() };
                self.recorder.record(Event::new(scene, Some(server), None));
                self.host.stop(None).await;
                return self.start().await;
            }
        };
        let masker = || self.recorder.inspect(|events| self.server.masker.having_read(events));
        let finished = FinishedStep {
            step,
            result: &result,
            earlier: &self.earlier,
            revision: self.revision,
            mask: &|text| masker().prose(part_to_mask(text)),
        };
        if let Err(mismatch) = finished.check() {
            let is_unwanted_refusal =
                result.is_refusal && step.expected_outcome(self.revision) == ExpectedOutcome::Ok;
            let no_reply = Some(result.text).filter(|_| result.outcome == Outcome::Broken);
            let tools = self.host.tools(server).to_vec();
            return Err(StopReason::Mismatch { mismatch, no_reply, is_unwanted_refusal, tools });
        }
        self.earlier.remember(step, &result);
        Ok(())
    }

    /// The error says why a reference could not be filled in.
    async fn invoke(
        &mut self,
        step: &ScriptStep,
        primitive: Primitive,
        name: &str,
    ) -> Result<StepResult, String> {
        let server = self.server.name.as_str();
        let mut name = name.to_owned();
        let mut arguments = step.arguments.as_ref().map_or(json!({}), |it| json!(it.get_ref()));
        if !step.literal {
            if primitive == Primitive::Resource {
                name = self.earlier.fill(&name)?;
            }
            let written = arguments.clone();
            template::fill_json(&mut arguments, &mut |text| self.earlier.fill(text))?;
            if primitive == Primitive::Tool
                && let Some(tool) = self.host.tools(server).iter().find(|it| it["name"] == name)
            {
                restore_types(&mut arguments, &written, &tool["inputSchema"]);
            }
        }
        // A host would never make this call. The list lets the rules see that the tools are hidden.
        if primitive == Primitive::Tool
            && let Some(client) = self.host.client(server).filter(|it| !it.offers(primitive))
        {
            let _ = client.list(primitive).await;
        }
        let permission = Permission::default();
        let invocation =
            Invocation { server, primitive, name: &name, arguments, reason: None, permission };
        // No model has chosen this call, so the trace has no decision.
        let delivery = self.host.send(&invocation).await;
        Ok(StepResult::new(delivery, self.host.take_response().as_ref()))
    }
}

/// Why the latest start of the server gave no connection.
fn why_not_connected(events: &[Event]) -> Option<String> {
    for event in events.iter().rev() {
        if let EventKind::Status { status, detail, .. } = &event.kind {
            return Some(detail.clone()).filter(|_| *status != ConnectionStatus::Connected);
        }
    }
    None
}

/// A reference is filled in as text. Where the tool's schema wants another type, such as a number,
/// that text is read as JSON, as a model would do. An argument with no reference is left as written.
fn restore_types(filled: &mut Value, written: &Value, schema: &Value) {
    for (name, value) in filled.as_object_mut().into_iter().flatten() {
        let wanted = schema["properties"][name]["type"].as_str();
        if *value != written[name]
            && wanted.is_some_and(|kind| kind != "string")
            && let Some(Ok(typed)) = value.as_str().map(serde_json::from_str)
        {
            *value = typed;
        }
    }
}
