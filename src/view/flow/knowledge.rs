//! What the host knows at one step: each server's status and tools, and what a stateful server
//! holds.

use serde_json::Value;

use super::detail;
use crate::diagnosis::flow::Flow;
use crate::mcp::trace::{ConnectionStatus, EventKind, KnownTool};
use crate::view::json;
use crate::view::styled::{Line, Tone, hang_all};

/// Only this many of the latest events that changed a server are replayed, so that a long trace stays quick.
const MAX_MILESTONES: usize = 64;
const MAX_TOOLS: usize = 200;
const LABEL_COLUMNS: usize = 20;

#[derive(Default)]
struct ServerKnowledge<'a> {
    /// `None` until the host has heard of the server.
    status: Option<KnownStatus<'a>>,
    tools: &'a [KnownTool],
    state: Option<&'a Value>,
}

#[derive(Clone, Copy)]
enum KnownStatus<'a> {
    Configured,
    Connecting,
    /// The attempt to connect has ended with this status.
    Reported {
        status: ConnectionStatus,
        detail: &'a str,
    },
    Disconnected,
}

pub fn lines(flow: &Flow, at: usize, columns: usize) -> Vec<Line> {
    // A change of state is recorded just after the work that made it, and belongs to that step.
    let later = flow.trace.events.iter().skip(at + 1);
    let until =
        at + later.take_while(|event| matches!(event.kind, EventKind::State { .. })).count();
    let mut lines = Vec::new();
    for (name, status_changes) in flow.servers.iter().zip(&flow.status_changes) {
        let past = &status_changes[..status_changes.partition_point(|position| *position <= until)];
        let mut known = ServerKnowledge::default();
        for position in &past[past.len().saturating_sub(MAX_MILESTONES)..] {
            known.update(&flow.event(*position).kind);
        }
        lines.extend(known.lines(name, columns));
    }
    if lines.is_empty() {
        lines.push(Line::of("It knows of no server.", Tone::Faint));
    }
    lines
}

impl<'a> ServerKnowledge<'a> {
    fn update(&mut self, kind: &'a EventKind) {
        match kind {
            EventKind::Config { loaded: true, .. } => self.reset(KnownStatus::Configured),
            EventKind::Launch { .. } => self.reset(KnownStatus::Connecting),
            EventKind::Status { status, detail, tools } => {
                self.set_status(*status, detail);
                self.tools = tools;
            }
            EventKind::State { state } => {
                if self.status.is_none() {
                    self.set_status(ConnectionStatus::Connected, "");
                }
                self.state = Some(state);
            }
            // A failure is still shown after the connection ends, since it says why it ended.
            EventKind::Close | EventKind::Exit { .. } if self.has_failed() => self.state = None,
            EventKind::Close | EventKind::Exit { .. } => self.reset(KnownStatus::Disconnected),
            _ if kind.wants_sign_in() => self.set_status(ConnectionStatus::NeedsAuth, ""),
            _ if kind.brings_token() && self.tools.is_empty() => {
                self.status = Some(KnownStatus::Connecting)
            }
            _ if kind.brings_token() => self.set_status(ConnectionStatus::Connected, ""),
            _ => {}
        }
    }

    /// Forgets the tools and the state.
    fn reset(&mut self, status: KnownStatus<'a>) {
        *self = Self { status: Some(status), ..Self::default() };
    }

    fn set_status(&mut self, status: ConnectionStatus, detail: &'a str) {
        self.status = Some(KnownStatus::Reported { status, detail });
    }

    fn has_failed(&self) -> bool {
        use ConnectionStatus::{Failed, NeedsAuth};
        matches!(self.status, Some(KnownStatus::Reported { status: Failed | NeedsAuth, .. }))
    }

    fn lines(&self, name: &str, columns: usize) -> Vec<Line> {
        let Some(status) = self.status else { return Vec::new() };
        let mut lines = status.line().hang(&Line::of(format!("{name}  "), Tone::Strong), columns);
        let names: Vec<&str> =
            self.tools.iter().take(MAX_TOOLS).map(|tool| tool.name.as_str()).collect();
        let tools = if names.is_empty() {
            Line::plain("no tools")
        } else {
            Line::of(names.join(", "), Tone::Code)
        };
        lines.extend(labelled("the model sees", vec![tools], columns));
        if let Some(Value::Object(state)) = self.state
            && !state.is_empty()
        {
            let mut hidden = Vec::new();
            for (key, value) in state {
                let value =
                    json::inline(value, 500).unwrap_or_else(|| Line::plain("too much to show"));
                hidden.push(Line::plain(format!("{key}: ")).then(&value));
            }
            lines.extend(labelled("the server hides", hidden, columns));
        }
        lines
    }
}

impl KnownStatus<'_> {
    fn line(self) -> Line {
        match self {
            Self::Configured => Line::of("○ configured", Tone::Faint),
            Self::Connecting => Line::of("○ connecting", Tone::Faint),
            Self::Reported { status, detail } => detail::status_line(status, detail),
            Self::Disconnected => Line::of("○ disconnected", Tone::Faint),
        }
    }
}

/// The label stands beside its values, or above them if they would get less room than it takes.
fn labelled(label: &str, values: Vec<Line>, columns: usize) -> Vec<Line> {
    let label = Line::of(format!("  {label}"), Tone::Faint);
    if columns >= 2 * LABEL_COLUMNS {
        return hang_all(values.into_iter(), &label.fit(LABEL_COLUMNS), columns);
    }
    let mut lines = vec![label];
    lines.extend(hang_all(values.into_iter(), &Line::blank(4), columns));
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_a_phone_the_names_stand_whole_below_their_label() {
        let rows = |columns| {
            let lines = labelled("the model sees", vec![Line::plain("list_directory")], columns);
            Vec::from_iter(lines.iter().map(Line::text))
        };
        assert_eq!(rows(32), ["  the model sees", "    list_directory"]);
        assert_eq!(rows(52), ["  the model sees    list_directory"]);
    }
}
