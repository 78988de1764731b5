//! Mistakes in a scenario that can be found before it runs.

use std::collections::BTreeMap;

use anyhow::Result;
use toml::Spanned;

use super::Scenario;
use super::format::{ScriptStep, ServerEntry, StepAction, Text};
use super::step::{self, MAX_STEPS};
use crate::base::source::expected;
use crate::mcp::protocol::Primitive;
use crate::mcp::trace::Transport;
use crate::sim::demo::{Backend, SeedData};

const MAX_SERVERS: usize = 20;

impl Scenario {
    /// Checks the whole script, and gives each server's starting data by its name.
    pub(super) fn prepare(&self) -> Result<BTreeMap<&str, Backend>> {
        let script = &self.script;
        if let Some(step) = script.steps.get(MAX_STEPS) {
            return Err(self
                .source
                .error(step.span(), &format!("a scenario has at most {MAX_STEPS} steps")));
        }
        if let Some(server) = script.servers.get(MAX_SERVERS) {
            return Err(self
                .source
                .error(server.span(), &format!("a scenario has at most {MAX_SERVERS} servers")));
        }
        let mut backends = BTreeMap::new();
        for server in script.servers.iter().map(Spanned::get_ref) {
            if backends.insert(server.name.get_ref().as_str(), self.backend(server)?).is_some() {
                return Err(self.error_at(&server.name, "two servers have this name"));
            }
        }
        let mut ids = Vec::new();
        for step in &script.steps {
            let action = step::check(&self.source, step, ScriptStep::ACTIONS, &mut ids)?;
            self.check_target(step.get_ref(), action, &backends)?;
        }
        Ok(backends)
    }

    pub(super) fn backend(&self, server: &ServerEntry) -> Result<Backend> {
        let name = server.kind.as_ref().unwrap_or(&server.name);
        let kind = self.catalog.find(name.get_ref()).map_err(|advice| {
            let no_kind = if server.kind.is_none() { ", and has no `kind`" } else { "" };
            self.error_at(name, &format!("`{name}` is not a teaching server{no_kind}; {advice}"))
        })?;
        for fault in &server.faults {
            if let Some(needed) = fault.kind.needs()
                && needed != server.transport
            {
                let message = format!("one of its faults can happen only over {}", needed.name());
                return Err(self.error_at(&server.name, &message));
            }
        }
        if (server.hosting.is_some() || server.oauth.is_some())
            && server.transport != Transport::Http
        {
            return Err(
                self.error_at(&server.name, "`hosting` and `oauth` need `transport = \"http\"`")
            );
        }
        let seed = SeedData {
            files: server.files.clone(),
            sql: server.sql.clone(),
            memories: server.memories.clone(),
        };
        Backend::new(kind, &seed).map_err(|why| self.error_at(&server.name, &why))
    }

    /// Checks that the step's server exists, and offers what the step uses.
    fn check_target(
        &self,
        step: &ScriptStep,
        action: StepAction<'_>,
        backends: &BTreeMap<&str, Backend>,
    ) -> Result<()> {
        let (primitive, name) = match action {
            StepAction::Use(primitive, name) => (primitive, name),
            StepAction::Subscribe(uri) => (Primitive::Resource, uri),
            StepAction::Complete(owner) if step.arguments.is_none() => {
                let advice = "say what is typed so far, as in `arguments = { id = \"10\" }`";
                return Err(self.error_at(owner, advice));
            }
            StepAction::Complete(owner) => (Primitive::Prompt, owner),
            StepAction::List(text) | StepAction::Restart(text) => {
                self.server_for(step, text)?;
                return Ok(());
            }
            StepAction::Ask(_) | StepAction::Answer(_) => return Ok(()),
        };
        let server = self.server_for(step, name)?.name.get_ref();
        let registry = backends[server.as_str()].registry(true);
        let mut known = registry.names(primitive);
        if step.complete.is_some() {
            known.extend(registry.uri_templates());
        }
        let asked = name.get_ref().as_str();
        let fits_template = primitive == Primitive::Resource && registry.knows_uri(asked);
        if !known.contains(&asked) && !fits_template {
            return Err(self.error_at(
                name,
                &format!("{server} does not offer `{asked}`; {}", expected(asked, known)),
            ));
        }
        Ok(())
    }

    pub(super) fn server_for(&self, step: &ScriptStep, action: &Text) -> Result<&ServerEntry> {
        self.script.server_of(step).ok_or_else(|| {
            let names =
                self.script.servers.iter().map(|server| server.get_ref().name.get_ref().as_str());
            match &step.server {
                Some(name) => self.error_at(
                    name,
                    &format!("no server has this name; {}", expected(name.get_ref(), names)),
                ),
                None => self.error_at(action, "say which server, with `server = \"NAME\"`"),
            }
        })
    }

    /// An error that points at a value in the file.
    pub(super) fn error_at<T>(&self, at: &Spanned<T>, message: &str) -> anyhow::Error {
        self.source.error(at.span(), message)
    }
}
