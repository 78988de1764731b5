//! Runs a scenario to its end on a paused clock, so that it is quick and the same every time.

mod call;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::caller_fault::{HostFault, drop_last_line};
use super::fork::model::History;
use super::format::{NarrationTable, ScriptStep, StepAction, Text};
use super::step::{EarlierResults, StepResult};
use super::{Change, Scenario, ServerConfig, narrate};
use crate::base::system::Shared;
use crate::diagnosis;
use crate::mcp::host::{Delivery, Host};
use crate::mcp::protocol::{Revision, as_text};
use crate::mcp::trace::{
    Basis, CallRecord, Event, EventKind, Header, Outcome, Phase, Recorder, ScriptRecord, Trace,
    Transport,
};

pub struct Run {
    pub trace: Trace,
    /// For each step, what came of it: a result, an answer, or nothing.
    pub results: Vec<Option<StepResult>>,
    /// The positions in the file of the narration keys that matched an event.
    pub narrated: Vec<Range<usize>>,
}

struct Runner<'a> {
    scenario: &'a Scenario,
    revision: Revision,
    recorder: Recorder,
    host: Host,
    configs: BTreeMap<&'a str, ServerConfig>,
    /// The step that is under way, which says how to answer if a server asks.
    current: Shared<ScriptStep>,
    /// The results of the steps that have an `id`.
    earlier: EarlierResults,
    /// The result that the next answer depends on.
    latest: Option<Delivery>,
    calls: Vec<CallRecord>,
    /// In a fork, the calls of the run that has no changes.
    original: &'a [CallRecord],
}

/// A part of the script that is narrated as one: start-up, a step, or shutdown.
struct ScriptPart<'a> {
    /// The position after its last event.
    end: usize,
    say: &'a NarrationTable,
    /// Whether its events are hidden unless they are narrated.
    fold: bool,
}

impl Scenario {
    pub fn run(&self, revision: Revision) -> Result<Run> {
        if self.changes.is_empty() {
            return self.run_beside(&[], revision);
        }
        let original = Self { changes: Vec::new(), ..self.clone() }.run(revision)?.trace;
        let mut fork = self.run_beside(&original.header.script.calls, revision)?;
        self.tell_fork(&mut fork.trace, &original);
        Ok(fork)
    }

    /// Runs the script. A fork needs the calls of its `original`, to see where it has left them.
    fn run_beside(&self, original: &[CallRecord], revision: Revision) -> Result<Run> {
        let backends = self.prepare()?;
        let mut configs = BTreeMap::new();
        for entry in &self.script.servers {
            let entry = entry.get_ref();
            let name = entry.name.get_ref().as_str();
            let is_over_http = self.has_change(name, &Change::Http);
            let config = ServerConfig {
                name: name.to_owned(),
                backend: backends[name].clone(),
                guarded: entry.guarded && !self.has_change(name, &Change::Unguarded),
                transport: if is_over_http { Transport::Http } else { entry.transport },
                speaks: vec![entry.speaks.unwrap_or(revision)],
                faults: entry.faults.clone(),
                client_fault: entry.client_fault,
                timeout: Duration::from_secs(entry.timeout_s.into()),
                hosting: entry.hosting.clone().unwrap_or_default(),
                oauth: entry.oauth.clone(),
                watch: Shared::default(),
            };
            configs.insert(name, config);
        }
        super::paused_runtime()?.block_on(async {
            let recorder = Recorder::new(Basis::Simulated);
            let host = Host::new(recorder.clone());
            Runner {
                scenario: self,
                revision,
                recorder,
                host,
                configs,
                current: Shared::default(),
                earlier: EarlierResults::default(),
                latest: None,
                calls: Vec::new(),
                original,
            }
            .run()
            .await
        })
    }
}

impl<'a> Runner<'a> {
    async fn run(mut self) -> Result<Run> {
        let script = &self.scenario.script;
        let mut parts = Vec::new();
        let mut results = Vec::new();

        let names: Vec<&str> =
            script.servers.iter().map(|server| server.get_ref().name.get_ref().as_str()).collect();
        self.start(&names).await;
        parts.push(ScriptPart {
            end: self.recorder.count(),
            say: &script.startup.say,
            fold: !script.startup.show,
        });
        for (index, step) in script.steps.iter().map(|step| step.get_ref()).enumerate() {
            let result = self.step(index, step).await?;
            if let Some(result) = &result {
                self.earlier.remember(step, result);
            }
            results.push(result);
            // Notifications that the step has set off belong to it, so they get a moment to arrive.
            tokio::time::sleep(Duration::from_millis(50)).await;
            if let Some(call) = self.calls.last_mut().filter(|call| call.step == index) {
                call.events.end = self.recorder.count();
            }
            let fold = step.fold || step.restart.is_some();
            parts.push(ScriptPart { end: self.recorder.count(), say: &step.say, fold });
        }
        self.host.stop(None).await;
        parts.push(ScriptPart {
            end: self.recorder.count(),
            say: &script.shutdown.say,
            fold: !script.shutdown.show,
        });

        let mut events = self.recorder.events();
        let analyses = diagnosis::analyze(&events, self.revision);
        let mut narrated = Vec::new();
        let mut start = 0;
        for ScriptPart { end, say, fold } in parts {
            let keys = narrate::narrate(
                &mut events[start..end],
                &analyses[start..end],
                say,
                self.revision,
                fold,
            );
            narrated.extend(keys.iter().map(|key| key.span()));
            start = end;
        }
        let header = Header {
            title: script.title.clone(),
            protocol: Some(self.revision),
            script: ScriptRecord { calls: self.calls, fork: None },
            ..Header::default()
        };
        Ok(Run { trace: Trace { header, events }, results, narrated })
    }

    async fn start(&mut self, names: &[&str]) {
        let script = &self.scenario.script;
        let mut clients = Vec::new();
        for &name in names {
            let Some(mut client) = self.configs[name].client(&self.recorder, self.revision) else {
                continue;
            };
            if self.host_has(HostFault::ToolsDenied) {
                let entry = json!({ "permissions": { "deny": [format!("mcp__{name}__*")] } });
                let file = ".claude/settings.json".to_owned();
                let config = EventKind::Config { file, entry: Box::new(entry), loaded: true };
                self.recorder.record(Event::new(config, Some(name), None).in_phase(Phase::StartUp));
            }
            let mut entries = script.servers.iter().map(|server| server.get_ref());
            if let Some(entry) = entries.find(|entry| entry.name.get_ref() == name) {
                client = entry.client.apply(client, name, script, &self.current, &self.recorder);
            }
            clients.push((name.to_owned(), client));
        }
        self.host.start(clients).await;
    }

    fn host_has(&self, fault: HostFault) -> bool {
        self.scenario.script.servers.iter().any(|server| server.get_ref().host_fault == Some(fault))
    }

    async fn restart(&mut self, step: &ScriptStep, caption: &Text) -> Result<()> {
        let entry = self.scenario.server_for(step, caption)?;
        let name = entry.name.get_ref().as_str();
        self.recorder.record(Event::new(
            EventKind::Scene { title: caption.get_ref().clone() },
            Some(name),
            None,
        ));
        self.host.stop(Some(name)).await;
        if let Some(config) = self.configs.get_mut(name) {
            if !self.scenario.has_change(name, &Change::Unguarded) {
                config.guarded = step.guarded.unwrap_or(config.guarded);
            }
            if let Some(hosting) = &step.hosting {
                config.hosting = hosting.clone();
            }
            if step.repair {
                config.faults.clear();
            }
            if step.restore {
                config.backend = self.scenario.backend(entry)?;
            }
        }
        self.start(&[name]).await;
        Ok(())
    }

    async fn step(&mut self, index: usize, step: &'a ScriptStep) -> Result<Option<StepResult>> {
        if let Some(seconds) = step.wait {
            tokio::time::sleep(Duration::from_secs(seconds.into())).await;
        }
        match step.actions()[0] {
            StepAction::Ask(text) => {
                self.latest = None;
                self.host.ask(text.get_ref());
                Ok(None)
            }
            StepAction::Use(primitive, name) => {
                let mut delivery = self.call(index, primitive, name).await?;
                if self.host_has(HostFault::ResultWithheld) {
                    delivery.text.clear();
                } else if self.host_has(HostFault::ResultTrimmed) {
                    drop_last_line(&mut delivery.text);
                }
                self.latest = Some(delivery.clone());
                Ok(Some(StepResult::new(delivery, self.host.take_response().as_ref())))
            }
            StepAction::List(kind) => {
                let server = self.scenario.server_for(step, kind)?.name.get_ref();
                let Some(client) = self.host.client(server) else { return Ok(None) };
                Ok(Some(StepResult::of_list(client, kind.get_ref()).await))
            }
            // No later step uses suggestions or a subscription, and a failure is in the trace.
            StepAction::Complete(owner) => {
                let server = self.scenario.server_for(step, owner)?.name.get_ref();
                if let Some(client) = self.host.client(server) {
                    for (blank, typed) in step.arguments.iter().flat_map(|given| given.get_ref()) {
                        let _ = client.complete(owner.get_ref(), blank, &as_text(typed)).await;
                    }
                }
                Ok(None)
            }
            StepAction::Subscribe(_) if self.host_has(HostFault::NeverSubscribes) => Ok(None),
            StepAction::Subscribe(uri) => {
                let server = self.scenario.server_for(step, uri)?.name.get_ref();
                if let Some(client) = self.host.client(server) {
                    let _ = client.watch(uri.get_ref()).await;
                }
                Ok(None)
            }
            StepAction::Restart(caption) => {
                self.restart(step, caption).await?;
                Ok(None)
            }
            StepAction::Answer(text) => {
                let text = match self.history(index).answer() {
                    Some(from_results) => from_results,
                    None => self.answer_text(step, text)?,
                };
                self.host.answer(&text);
                Ok(Some(StepResult::new(Delivery { outcome: Outcome::Ok, text }, None)))
            }
        }
    }

    /// The scripted answer, or the step's `otherwise` if the latest result cannot be used.
    fn answer_text(&self, step: &ScriptStep, answer: &Text) -> Result<String> {
        let Some(latest) = &self.latest else { return self.fill(answer) };
        if latest.is_usable() {
            match self.fill(answer) {
                Err(_) if self.has_faults() => {}
                filled => return filled,
            }
        }
        match step.otherwise.as_ref().map(|otherwise| self.fill(otherwise)) {
            Some(Ok(text)) => Ok(text),
            Some(Err(error)) if !self.has_faults() => Err(error),
            _ => Ok(format!("That did not work: {}", latest.text)),
        }
    }

    /// A fault or a change can spoil a result so that a field or a cell is missing. That is then a
    /// symptom, and no mistake in the script.
    fn has_faults(&self) -> bool {
        !self.scenario.changes.is_empty()
            || self.configs.values().any(|config| !config.faults.is_empty())
    }

    fn history(&self, step: usize) -> History<'_> {
        History { scenario: self.scenario, calls: &self.calls, original: self.original, step }
    }

    fn fill(&self, text: &Text) -> Result<String> {
        self.earlier.fill(text.get_ref()).map_err(|why| self.scenario.error_at(text, &why))
    }
}
