//! What the model is given at one step, worked out from the trace alone.
//!
//! No message carries this input. A host puts it together from what its servers have said, which
//! [`servers`] collects, and from the conversation, which this file collects. [`view`] draws both.

mod servers;
pub mod view;

use crate::diagnosis::flow::Flow;
use crate::diagnosis::tokens::TokenEstimate;
use crate::mcp::protocol::Method;
use crate::mcp::trace::{Basis, Decision, Event, EventKind, ModelExchange, Outcome, Permission};
use servers::ServerInput;

pub struct ModelInput {
    moment: InputMoment,
    servers: Vec<ServerInput>,
    conversation: Vec<ConversationItem>,
    /// A recording holds only MCP messages, so the user's and the model's words are not in it.
    is_recording: bool,
    /// The request that a model was really sent at this step. Nothing need be worked out then.
    sent: Option<ModelExchange>,
}

/// What the model is doing at a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InputMoment {
    Deciding,
    Answering,
    /// The model is not running at this step.
    Idle,
}

#[derive(Clone, Debug, PartialEq)]
struct ConversationItem {
    kind: ItemKind,
    /// The text is `None` if the trace does not have it.
    text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum ItemKind {
    UserText,
    ModelText,
    ToolCall,
    ToolResult,
    Failure,
    /// A resource that the host has attached, with its URI.
    Resource(String),
    Prompt,
}

impl InputMoment {
    pub fn of(event: &Event) -> Self {
        match &event.kind {
            EventKind::Decide(decision) if decision.method == Method::CallTool => Self::Deciding,
            EventKind::Answer { .. } => Self::Answering,
            _ if event.model.is_some() => Self::Deciding,
            _ => Self::Idle,
        }
    }
}

impl ModelInput {
    pub fn at(flow: &Flow, at: usize) -> Self {
        let moment = InputMoment::of(flow.event(at));
        // What the model writes at this step is its output, and only later part of its input.
        let end = if moment == InputMoment::Idle { at + 1 } else { at };
        Self {
            moment,
            servers: servers::replay(flow, end),
            conversation: conversation(&flow.trace.events[..end]),
            is_recording: flow.trace.header.recorded,
            sent: flow.model_exchange(at).cloned(),
        }
    }

    fn conversation_size(&self) -> TokenEstimate {
        let texts = self.conversation.iter().filter_map(|item| item.text.as_deref());
        texts.map(TokenEstimate::of_text).sum()
    }

    pub fn size(&self) -> TokenEstimate {
        self.conversation_size() + self.servers.iter().map(ServerInput::size).sum()
    }
}

fn conversation(events: &[Event]) -> Vec<ConversationItem> {
    let mut items: Vec<ConversationItem> = Vec::new();
    // The latest decision says what kind of item the next delivered result is.
    let mut next_result = ItemKind::ToolResult;
    for event in events {
        let if_seen = |text: &String| (event.basis != Basis::Inferred).then(|| text.clone());
        match &event.kind {
            EventKind::Ask { text } => {
                items.push(ConversationItem { kind: ItemKind::UserText, text: if_seen(text) });
            }
            EventKind::Answer { text } => {
                items.push(ConversationItem { kind: ItemKind::ModelText, text: if_seen(text) });
            }
            EventKind::Decide(decision) => next_result = add_decision(&mut items, decision),
            EventKind::Deliver { outcome, text } => {
                let kind =
                    if *outcome == Outcome::Ok { next_result.clone() } else { ItemKind::Failure };
                items.push(ConversationItem { kind, text: Some(text.clone()) });
            }
            _ => {}
        }
    }
    items
}

/// Adds what a decision puts into the conversation, and returns the kind of item that its result will be.
fn add_decision(items: &mut Vec<ConversationItem>, decision: &Decision) -> ItemKind {
    let Some(name) = &decision.name else { return ItemKind::ToolResult };
    match decision.method {
        Method::GetPrompt => ItemKind::Prompt,
        Method::ReadResource => {
            let kind = ItemKind::Resource(name.clone());
            // With no arguments the host sends nothing, and attaches its earlier copy again.
            if decision.arguments.is_null()
                && let Some(copy) = items.iter().rfind(|item| item.kind == kind)
            {
                items.push(copy.clone());
            }
            kind
        }
        _ => {
            let text = Some(format!("{name} {}", decision.arguments));
            items.push(ConversationItem { kind: ItemKind::ToolCall, text });
            if decision.permission == Some(Permission::Refused) {
                let text = Some(format!("The user did not allow {name}."));
                items.push(ConversationItem { kind: ItemKind::Failure, text });
            }
            ItemKind::ToolResult
        }
    }
}

#[cfg(test)]
mod tests;
