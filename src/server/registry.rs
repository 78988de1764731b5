//! What a server offers: each definition beside the handler that carries it out.
//!
//! A list request shows the definitions. A call, read or get finds one by name and runs its handler.

use serde_json::{Value, json};

use super::handler::Handler;
use crate::protocol::{Prompt, Resource, Tool, ToolResult};

#[derive(Default)]
pub struct Registry {
    pub(super) tools: Vec<(Tool, Handler<ToolResult>)>,
    pub(super) resources: Vec<(Resource, Handler<String>)>,
    pub(super) prompts: Vec<(Prompt, Handler<String>)>,
    pub(super) state: Option<Box<dyn Fn() -> Value + Send>>,
}

impl Registry {
    pub fn tool(mut self, tool: Tool, handler: Handler<ToolResult>) -> Self {
        self.tools.push((tool, handler));
        self
    }

    /// The handler gives the resource's text.
    pub fn resource(mut self, resource: Resource, handler: Handler<String>) -> Self {
        self.resources.push((resource, handler));
        self
    }

    /// The handler gives the text of the user's message.
    pub fn prompt(mut self, prompt: Prompt, handler: Handler<String>) -> Self {
        self.prompts.push((prompt, handler));
        self
    }

    /// Lets a simulation look at what the server holds. No client ever can.
    pub fn showing(self, state: impl Fn() -> Value + Send + 'static) -> Self {
        Self { state: Some(Box::new(state)), ..self }
    }

    /// The names that `method` can be used with.
    pub fn names(&self, method: &str) -> Vec<&str> {
        match method {
            "tools/call" => self.tools.iter().map(|(tool, _)| tool.name.as_str()).collect(),
            "prompts/get" => self.prompts.iter().map(|(prompt, _)| prompt.name.as_str()).collect(),
            _ => self.resources.iter().map(|(resource, _)| resource.uri.as_str()).collect(),
        }
    }

    /// Derived from what is registered, so the two cannot disagree. An empty object means "supported".
    pub(super) fn capabilities(&self) -> Value {
        let mut capabilities = json!({});
        if !self.tools.is_empty() {
            capabilities["tools"] = json!({});
        }
        if !self.resources.is_empty() {
            capabilities["resources"] = json!({ "subscribe": true });
        }
        if !self.prompts.is_empty() {
            capabilities["prompts"] = json!({});
        }
        capabilities
    }
}
