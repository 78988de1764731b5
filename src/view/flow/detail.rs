//! Draws the data of one step.

use std::sync::Arc;

use serde_json::Value;

use super::section::{self, Section, Weight};
use super::{model_exchange, outcome_tone};
use crate::base::words::seconds;
use crate::diagnosis::flow::{Flow, Stroke};
use crate::diagnosis::{Role, notes};
use crate::mcp::protocol::Method;
use crate::mcp::trace::{
    Basis, ConnectionStatus, Decision, EventKind, HttpHead, KnownTool, Outcome, Permission,
    Transport, UserReply, Wire,
};
use crate::view::json;
use crate::view::styled::{Line, Tone};

/// Longer text is cut, because nobody reads it on a screen and it would slow every key press.
const MAX_TEXT_BYTES: usize = 4000;
/// The columns taken by the label before a field.
const LABEL_COLUMNS: usize = 12;

/// Says who acts at a step and what the data is, as in `Client 1 → filesystem · request · stdio`.
pub fn caption(flow: &Flow, at: usize) -> Line {
    let event = flow.event(at);
    let step = flow.step(at);
    let who = match step.stroke {
        Stroke::Banner => return Line::of("The narrator", Tone::Strong),
        Stroke::Alone => flow.name(step.from),
        Stroke::Wire | Stroke::Inner => {
            format!("{} → {}", flow.name(step.from), flow.name(step.to))
        }
    };
    let mut line =
        Line::of(who, Tone::Strong).with(format!(" · {}", data_form(flow, at)), Tone::Plain);
    let is_http = matches!(event.kind, EventKind::Http { .. });
    if is_http || matches!(event.kind, EventKind::Message(_)) {
        line.push(format!(" · {}", flow.analyses[at].transport.name()), Tone::Plain);
    } else if let EventKind::Exchange(http) = &event.kind
        && crate::diagnosis::flow::mcp_message(http).is_some()
    {
        line.push(" · MCP, but not the host's", Tone::Emphasis);
    } else if event.basis == Basis::Inferred {
        line.push(" · inferred, not seen", Tone::Emphasis);
    } else if event.stage.is_some()
        || matches!(
            event.kind,
            EventKind::Consult { .. } | EventKind::Exchange(_) | EventKind::Aside(_)
        )
    {
        line.push(" · not MCP", Tone::Faint);
    }
    if step.stroke != Stroke::Alone
        && !is_http
        && !matches!(event.kind, EventKind::Exchange(_))
        && let Some(tone) = outcome_tone(step.outcome)
    {
        line.push(" · ", Tone::Plain);
        line.push(step.outcome.name(), tone);
    }
    line
}

/// The form that the data has at this step, in a few words.
fn data_form(flow: &Flow, at: usize) -> &'static str {
    let analysis = &flow.analyses[at];
    match &flow.event(at).kind {
        EventKind::Message(_) => match analysis.role {
            Role::Request { .. } => "request",
            Role::Notification { .. } => "notification",
            Role::Batch(_) => "batch",
            Role::Response { .. } => "response",
            _ => "not JSON-RPC",
        },
        EventKind::Ask { .. } | EventKind::Answer { .. } => "natural language",
        EventKind::Decide(_) => "an internal structure",
        EventKind::Consult { .. } => "a question on the screen",
        EventKind::Run(_) => "a native operation",
        EventKind::Deliver { .. } => "parsed data",
        EventKind::Config { .. } => "configuration",
        EventKind::Status { .. } => "the tool registry",
        EventKind::Stderr { .. } => "its log",
        EventKind::Http { .. } => "no MCP message",
        EventKind::Exchange(exchange) if exchange.http.status.is_some() => "HTTP response",
        EventKind::Exchange(_) => "HTTP request",
        EventKind::Aside(_) => "by itself",
        EventKind::Timeout { .. } | EventKind::Unreachable { .. } => "silence",
        EventKind::Discard { .. } => "inside the client",
        _ if analysis.transport == Transport::Http => "the connection",
        _ => "the process",
    }
}

pub fn body(flow: &Flow, at: usize, columns: usize) -> Vec<Line> {
    section::lines(sections(flow, at, columns))
}

/// The data of a step, part by part.
pub(super) fn sections(flow: &Flow, at: usize, columns: usize) -> Vec<Section> {
    let event = flow.event(at);
    let server = event.server.as_deref().unwrap_or_default();
    let mut page = Writer { sections: Vec::new(), columns };
    match &event.kind {
        EventKind::Ask { .. } | EventKind::Answer { .. } | EventKind::Run(_)
            if event.basis == Basis::Inferred =>
        {
            page.text(&Line::default(), "Not on the wire, so not known.", Tone::Faint);
        }
        EventKind::Ask { text } | EventKind::Answer { text } => {
            page.text(&Line::of("▌ ", Tone::Faint), text, Tone::Strong)
        }
        EventKind::Decide(decision) => page.decision(decision, server),
        EventKind::Consult { question, reply } => {
            page.field("host asks", question, Tone::Plain);
            if *reply != UserReply::Awaited {
                page.field("user says", reply.text(), Tone::Strong);
            }
        }
        EventKind::Message(wire) => page.message(flow, at, wire),
        EventKind::Http { http, body, .. } => page.sections = http_text(http, body, columns),
        EventKind::Exchange(http) => page.sections = super::exchange::sections(http, columns),
        EventKind::Aside(aside) => {
            page.text(
                &Line::default(),
                &aside.action,
                if aside.failed { Tone::Bad } else { Tone::Strong },
            );
            for (name, value) in &aside.details {
                page.field(name, value, Tone::Plain);
            }
        }
        EventKind::Run(work) => {
            page.field("works on", &work.backend, Tone::Plain);
            page.operation(&work.operation);
            page.field("gets", &work.result, Tone::Plain);
        }
        EventKind::Deliver { outcome, text } => {
            page.field("outcome", outcome.name(), outcome_tone(*outcome).unwrap_or(Tone::Good));
            let label =
                if matches!(outcome, Outcome::Ok | Outcome::ToolError) { "text" } else { "reason" };
            page.field(label, if text.is_empty() { "(none)" } else { text }, Tone::Plain);
        }
        EventKind::Config { file, entry, .. } => {
            page.sections.push(Section::text(file, vec![Line::of(file, Tone::Strong)]));
            page.json(entry);
        }
        EventKind::Launch { transport: Transport::Http, target } => {
            page.field("URL", target, Tone::Strong)
        }
        EventKind::Launch { target, .. } => {
            page.field("command", target, Tone::Strong);
            page.field("stdin", "messages to the server", Tone::Plain);
            page.field("stdout", "messages from the server, and nothing else", Tone::Plain);
            page.field("stderr", "the server's log", Tone::Plain);
        }
        EventKind::Unreachable { reason } => page.field("reason", &reason.to_string(), Tone::Plain),
        EventKind::Discard { reason } => page.field("reason", &reason.to_string(), Tone::Plain),
        EventKind::Stderr { text } => page.text(&Line::default(), text, Tone::Plain),
        EventKind::Timeout { method, after_ms } => {
            page.field("request", method.name(), Tone::Plain);
            page.field("waited", &seconds(*after_ms), Tone::Bad);
        }
        EventKind::Close => page.field("message", "none: the connection just ends", Tone::Plain),
        EventKind::Signal { name } => page.field("signal", name, Tone::Strong),
        EventKind::Exit { code: Some(code), .. } => {
            page.field("exit status", &code.to_string(), Tone::Strong)
        }
        EventKind::Exit { signal, .. } => page.field(
            "signal",
            &signal.map_or("unknown".to_owned(), |n| n.to_string()),
            Tone::Strong,
        ),
        EventKind::Status { status, detail, tools } => {
            let lead = Line::of(format!("{server}  "), Tone::Strong);
            page.sections
                .push(Section::text(detail, status_line(*status, detail).hang(&lead, columns)));
            for (tool, row) in tools.iter().zip(tool_rows(tools, columns)) {
                page.sections.push(Section::text(&tool.name, vec![row]).named(&tool.name));
            }
        }
        EventKind::State { state } => page.json(state),
        EventKind::Scene { title } => page.text(&Line::of("▌ ", Tone::Faint), title, Tone::Strong),
    }
    if let Some(exchange) = &event.model {
        page.field("the model", &model_exchange::summary(exchange), Tone::Plain);
        page.sections.extend(model_exchange::sections(exchange, columns));
    } else if flow.model_exchange(at).is_some() {
        page.field("the model", "wrote this call in the same reply as the one before", Tone::Plain);
    }
    page.sections
}

/// Like [`body`], but lays out a message in fewer lines if that makes it fit in `rows`.
pub fn body_within(flow: &Flow, at: usize, columns: usize, rows: usize) -> Vec<Line> {
    let analysis = &flow.analyses[at];
    let Some(wire) = flow.event(at).wire() else { return body(flow, at, columns) };
    let packet = wire.packet();
    if !packet.is_json() || matches!(analysis.role, Role::Stray(_)) {
        return body(flow, at, columns);
    }
    let mut lines = http_head(wire, columns);
    let rows_left = rows.saturating_sub(lines.len());
    lines.extend(json::fitted(
        &packet.json(),
        columns,
        rows_left,
        &|path, value| notes::note(analysis, path, value),
        &[],
    ));
    lines
}

pub fn status_line(status: ConnectionStatus, detail: &str) -> Line {
    let line = match status {
        ConnectionStatus::Connected => Line::of("✔ connected", Tone::Good),
        ConnectionStatus::Failed => Line::of("✘ failed", Tone::Bad),
        ConnectionStatus::NeedsAuth => Line::of("! needs sign-in", Tone::Warn),
    };
    if detail.is_empty() { line } else { line.with(format!(": {detail}"), Tone::Plain) }
}

/// A server's tools as the branches of a tree, each with the first line of its description.
pub fn tool_rows(tools: &[KnownTool], columns: usize) -> Vec<Line> {
    let longest_name = tools.iter().map(|tool| Line::plain(&tool.name).width()).max();
    let name_columns = longest_name.unwrap_or(0).min(columns / 2);
    let mut rows = Vec::new();
    for (n, tool) in tools.iter().enumerate() {
        let mut row = Line::of(if n + 1 < tools.len() { "├ " } else { "└ " }, Tone::Faint);
        row.append(&Line::of(&tool.name, Tone::Code).fit(name_columns));
        let about = tool.description.lines().next().unwrap_or_default();
        row.push(format!("  {about}"), Tone::Plain);
        rows.push(row.clip(columns));
    }
    rows
}

pub fn http_head(wire: &Wire, columns: usize) -> Vec<Line> {
    let mut page = Writer { sections: Vec::new(), columns };
    if let Some(http) = &wire.http {
        page.http(http);
    }
    section::lines(page.sections)
}

/// An HTTP head, and a body as plain text.
pub(super) fn http_text(http: &HttpHead, body: &str, columns: usize) -> Vec<Section> {
    let mut page = Writer { sections: Vec::new(), columns };
    page.http(http);
    page.text(&Line::default(), body, Tone::Plain);
    page.sections
}

/// Shows a message exactly as it was sent. It is one line, which wraps at the edge of the pane.
pub fn raw(wire: &Wire, columns: usize) -> Vec<Line> {
    let mut lines = http_head(wire, columns);
    let (ending, remark) = match wire {
        Wire { http: Some(_), .. } => ("", "in the HTTP body"),
        Wire { truncated: true, .. } => ("", "kept of a line that passed the size limit"),
        Wire { partial: true, .. } => ("", "and no line feed: the stream ended inside this line"),
        _ => ("\\n", "on one line, then a line feed"),
    };
    lines
        .extend(Line::plain(shortened(&wire.raw)).with(ending, Tone::Wire).wrap_code(&[], columns));
    let size = wire.bytes().len();
    lines.push(Line::default());
    lines.extend(wrapped(&format!("{size} bytes {remark}"), Tone::Faint, columns));
    lines
}

/// The text, or only its start if it is very long.
fn shortened(text: &str) -> String {
    match text.len() {
        ..=MAX_TEXT_BYTES => text.to_owned(),
        size => {
            format!("{}… {size} bytes in all", &text[..text.floor_char_boundary(MAX_TEXT_BYTES)])
        }
    }
}

fn wrapped(text: &str, tone: Tone, columns: usize) -> Vec<Line> {
    shortened(text).lines().flat_map(|line| Line::of(line, tone).wrap(columns)).collect()
}

struct Writer {
    sections: Vec<Section>,
    columns: usize,
}

impl Writer {
    /// Adds text with `lead` before each of its lines.
    fn text(&mut self, lead: &Line, text: &str, tone: Tone) {
        let lines = wrapped(text, tone, self.columns.saturating_sub(lead.width()));
        let lines = lines.iter().map(|line| lead.clone().then(line)).collect();
        self.sections.push(Section::text(text, lines));
    }

    fn json(&mut self, value: &Value) {
        self.sections.push(Section::json(value.clone(), json::plain(value, self.columns)));
    }

    fn field(&mut self, label: &str, text: &str, tone: Tone) {
        let lines = wrapped(text, tone, self.columns.saturating_sub(LABEL_COLUMNS));
        self.labelled(label, Section::text(text, lines));
    }

    fn labelled(&mut self, name: &str, section: Section) {
        let label = Line::of(name, Tone::Faint).fit(LABEL_COLUMNS);
        self.sections.push(Section { label, ..section.named(name) });
    }

    /// Adds what a server does. Below its first line there may be the JSON body of a request.
    fn operation(&mut self, operation: &str) {
        let (first, rest) = operation.split_once('\n').unwrap_or((operation, ""));
        let Ok(body) = serde_json::from_str(rest) else {
            return self.field("does", operation, Tone::Strong);
        };
        self.field("does", first, Tone::Strong);
        let lines = wrapped(rest, Tone::Strong, self.columns.saturating_sub(LABEL_COLUMNS));
        self.labelled("", Section::json(body, lines));
    }

    fn decision(&mut self, decision: &Decision, server: &str) {
        let noun = match decision.method {
            Method::ReadResource => "resource",
            Method::GetPrompt => "prompt",
            _ => "tool",
        };
        self.field("server", server, Tone::Plain);
        self.field(noun, decision.name.as_deref().unwrap_or("none"), Tone::Strong);
        if decision.arguments.as_object().is_some_and(|arguments| !arguments.is_empty()) {
            let room = self.columns.saturating_sub(LABEL_COLUMNS);
            let lines = match json::inline(&decision.arguments, room) {
                Some(line) => vec![line],
                None => json::plain(&decision.arguments, room),
            };
            self.labelled("arguments", Section::json(decision.arguments.clone(), lines));
        }
        self.field("because", decision.reason.as_deref().unwrap_or_default(), Tone::Plain);
        match decision.permission {
            Some(Permission::Rule) => {
                self.field("permission", "✔ allowed by one of the host's rules", Tone::Good)
            }
            Some(Permission::Approved) => {
                self.field("permission", "✔ the host asks, and the user approves", Tone::Good)
            }
            Some(Permission::Refused) => {
                self.field("permission", "? no rule allows it: ask the user", Tone::Warn)
            }
            None => {}
        }
        if decision.permission.is_some_and(|permission| permission != Permission::Rule)
            && let Some(permission) = self.sections.last_mut()
        {
            permission.weight = Weight::Essential;
        }
    }

    fn message(&mut self, flow: &Flow, at: usize, wire: &Wire) {
        let analysis = &flow.analyses[at];
        let packet = wire.packet();
        if !packet.is_json() {
            self.sections.push(Section::text(&wire.raw, raw(wire, self.columns)));
            return;
        }
        if let Some(http) = &wire.http {
            self.http(http);
        }
        let message = Arc::unwrap_or_clone(packet).into_json();
        let lines = json::annotated(&message, self.columns, &|path, value| {
            notes::note(analysis, path, value)
        });
        self.sections.push(Section::json(message, lines));
        if let Role::Stray(malformed) = &analysis.role {
            self.text(&Line::default(), &format!("✘ {malformed}"), Tone::Refusal);
        }
    }

    fn http(&mut self, http: &HttpHead) {
        let head = match http.status {
            Some(status) => format!("HTTP {status}"),
            None => {
                [&http.method, &http.url].map(|part| part.as_deref().unwrap_or_default()).join(" ")
            }
        };
        self.text(&Line::default(), &head, Tone::Strong);
        for (name, value) in &http.headers {
            let line = Line::of(format!("{name}: "), Tone::Faint).with(value, Tone::Plain);
            let header = Section::text(value, line.wrap(self.columns)).named(name);
            self.sections.push(Section { weight: Weight::Header, ..header });
        }
    }
}
