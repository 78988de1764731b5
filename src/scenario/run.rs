//! Runs a scenario to its end on a paused clock, so that it is quick and the same every time.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::format::{Action, Say, ServerEntry, Step, Text};
use super::{Scenario, narrate, template};
use crate::client::Client;
use crate::demo::Backend;
use crate::diagnosis;
use crate::host::{Choice, Delivery, Host};
use crate::protocol::Revision;
use crate::server::stdio;
use crate::trace::{Basis, Event, Header, Outcome, Phase, Recorder, Trace, Transport, What};
use crate::transport::Tap;

pub struct Run {
    pub trace: Trace,
    /// For each step, what came of it: a result, an answer, or nothing.
    pub results: Vec<Option<Delivery>>,
    /// Where in the file the narration keys stand that found their moment.
    pub narrated: Vec<Range<usize>>,
}

struct Runner<'a> {
    scenario: &'a Scenario,
    revision: Revision,
    recorder: Recorder,
    host: Host,
    backends: BTreeMap<&'a str, Backend>,
    by_id: BTreeMap<&'a str, Delivery>,
    /// The result that the next answer depends on.
    latest: Option<Delivery>,
}

impl Scenario {
    pub fn run(&self, revision: Revision) -> Result<Run> {
        let backends = self.prepare()?;
        // A paused clock jumps ahead whenever everything waits, so nothing real may be awaited on this runtime.
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()?;
        runtime.block_on(async {
            let recorder = Recorder::new(Basis::Simulated);
            let host = Host::new(recorder.clone());
            Runner {
                scenario: self,
                revision,
                recorder,
                host,
                backends,
                by_id: BTreeMap::new(),
                latest: None,
            }
            .run()
            .await
        })
    }
}

impl<'a> Runner<'a> {
    async fn run(mut self) -> Result<Run> {
        let script = &self.scenario.script;
        // Each part of the script: where its events end, its narration, and whether it is folded.
        let mut parts: Vec<(usize, &Say, bool)> = Vec::new();
        let mut results = Vec::new();

        self.start(script.servers.iter().map(|server| server.get_ref())).await;
        parts.push((self.recorder.count(), &script.startup.say, !script.startup.show));
        for step in script.steps.iter().map(|step| step.get_ref()) {
            results.push(self.step(step).await?);
            parts.push((self.recorder.count(), &step.say, step.fold));
        }
        self.host.stop(None).await;
        parts.push((self.recorder.count(), &script.shutdown.say, !script.shutdown.show));

        let mut events = self.recorder.events();
        let readings = diagnosis::read(&events, self.revision);
        let (mut start, mut narrated) = (0, Vec::new());
        for (end, say, fold) in parts {
            let keys =
                narrate::narrate(&mut events[start..end], &readings[start..end], say, self.revision, fold);
            narrated.extend(keys.iter().map(|key| key.span()));
            start = end;
        }
        let header = Header { title: script.title.clone(), protocol: Some(self.revision), started_ms: None };
        Ok(Run { trace: Trace { header, events }, results, narrated })
    }

    async fn start(&mut self, servers: impl Iterator<Item = &ServerEntry>) {
        let clients = servers.map(|server| (server.name.get_ref().clone(), self.client(server))).collect();
        self.host.start(clients).await;
    }

    fn client(&self, entry: &ServerEntry) -> Client {
        let (name, recorder) = (entry.name.get_ref().clone(), self.recorder.clone());
        let (backend, guarded, speaks) =
            (self.backends[name.as_str()].clone(), entry.guarded, [self.revision]);
        let command = format!("{}-server", backend.kind.name());
        let config = json!({ "mcpServers": { &name: { "command": command } } });
        let config = What::Config { file: ".mcp.json".to_owned(), entry: config, loaded: true };
        recorder.record(Event::new(config, Some(&name), None).in_phase(Phase::StartUp));
        let launcher = move || {
            let tap = Tap::launch(&recorder, &name, Transport::Stdio, &command);
            stdio::simulate(backend.server(guarded, &speaks), backend.kind.boot_time(), tap)
        };
        Client::new(Box::new(launcher), self.revision, Duration::from_secs(entry.timeout_s.into()))
    }

    async fn step(&mut self, step: &'a Step) -> Result<Option<Delivery>> {
        match step.actions()[0] {
            Action::Ask(text) => {
                self.latest = None;
                self.host.ask(text.get_ref());
                Ok(None)
            }
            Action::Use(method, name) => {
                let delivery = self.make_use(step, method, name).await?;
                self.by_id.extend(step.id.iter().map(|id| (id.get_ref().as_str(), delivery.clone())));
                self.latest = Some(delivery.clone());
                Ok(Some(delivery))
            }
            Action::Answer(text) => {
                let text = match (self.latest.as_ref().filter(|latest| !latest.is_usable()), &step.otherwise)
                {
                    (None, _) => self.fill(text)?,
                    (Some(_), Some(otherwise)) => self.fill(otherwise)?,
                    (Some(failed), None) => format!("That did not work. {}", failed.text),
                };
                self.host.answer(&text);
                Ok(Some(Delivery { outcome: Outcome::Ok, text }))
            }
        }
    }

    /// The scripted model. It can pick only a tool that the host has shown it, and builds only on what worked.
    async fn make_use(&mut self, step: &Step, method: &str, name: &Text) -> Result<Delivery> {
        let server = self.scenario.server_for(step, name)?.name.get_ref();
        let name = name.get_ref();
        if method == "tools/call" && !self.host.tools(server).iter().any(|tool| tool["name"] == **name) {
            return Ok(self.host.pass("None of the tools it was given can do this."));
        }
        let mut arguments = json!({});
        if let Some(scripted) = &step.arguments {
            arguments = Value::Object(scripted.get_ref().clone());
            let failed = std::cell::Cell::new(None);
            let result = |id: &str| {
                failed.set(failed.get().or(self.by_id.get(id).filter(|result| !result.is_usable())));
                self.text_of(id)
            };
            let filled = template::fill_json(&mut arguments, &mut |text| template::fill(text, &result));
            if let Some(failed) = failed.get() {
                return Ok(Delivery { outcome: Outcome::NotSent, text: failed.text.clone() });
            }
            filled.map_err(|why| self.scenario.wrong(scripted, &why))?;
        }
        let (reason, permission) = (step.why.as_deref(), step.permission.unwrap_or_default());
        Ok(self.host.carry_out(&Choice { server, method, name, arguments, reason, permission }).await)
    }

    fn text_of(&self, id: &str) -> Result<&str, String> {
        self.by_id.get(id).map(|result| result.text.as_str()).ok_or_else(|| format!("`{id}` has no result"))
    }

    fn fill(&self, text: &Text) -> Result<String> {
        template::fill(text.get_ref(), &|id| self.text_of(id)).map_err(|why| self.scenario.wrong(text, &why))
    }
}
