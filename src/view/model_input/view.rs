//! Draws the model's input: first what it is made of, and then all of it, in the model's order.

use serde_json::Value;

use super::servers::{ServerInput, ToolListState};
use super::{ConversationItem, InputMoment, ItemKind, ModelInput};
use crate::base::words::counted;
use crate::diagnosis::tokens::TokenEstimate;
use crate::mcp::trace::ModelExchange;
use crate::view::flow::model_exchange;
use crate::view::styled::{Line, Tone, hang_all, paragraph, rule};

/// What goes past these limits is counted, but not drawn.
const MAX_TEXT_BYTES: usize = 8000;
const MAX_TOOLS: usize = 200;
const MAX_ITEMS: usize = 100;
/// The columns for the speaker's name, before each item of the conversation.
const SPEAKER_COLUMNS: usize = 10;

const INTRODUCTION: &str = "The model never talks to a server. It reads what is below, and writes \
                            words or a tool call. The host gives it all of this again each time.";
const SIMPLIFIED: &str = "Only what the trace holds is here. A real host may cut results, leave \
                          out instructions, or load tools on demand.";
const RECORDED: &str = "A recording has only the wire: not the user's or the model's words, the \
                        host's other tools, or what the host left out. It is read as one conversation.";

pub fn title(input: &ModelInput) -> &'static str {
    match input.moment {
        InputMoment::Deciding => "What the model sees as it decides",
        InputMoment::Answering => "What the model sees as it answers",
        InputMoment::Idle => "What the model would see now",
    }
}

/// The tokens of the whole input: as the model has counted them, or else an estimate.
pub fn size(input: &ModelInput) -> String {
    match &input.sent {
        Some(ModelExchange { tokens: Some(tokens), .. }) => {
            format!("{}, counted", counted(tokens.input, "token"))
        }
        Some(exchange) => TokenEstimate::of_text(&exchange.request).to_string(),
        None => input.size().to_string(),
    }
}

/// The summary, each server's instructions, each server's tools, and the conversation.
pub fn sections(input: &ModelInput, columns: usize) -> Vec<Vec<Line>> {
    if let Some(exchange) = &input.sent {
        return sent_request(exchange, columns);
    }
    let mut sections = vec![summary(input, columns)];
    for server in &input.servers {
        if let Some(instructions) = &server.instructions {
            let caption = format!("Instructions from {}", server.name);
            let body = text(instructions, Tone::Plain, &Line::default(), columns);
            sections.push(section(&caption, TokenEstimate::of_text(instructions), body, columns));
        }
    }
    for server in input.servers.iter().filter(|server| !server.tools.is_empty()) {
        let caption = format!("{} from {}", counted(server.tools.len(), "tool"), server.name);
        let size = TokenEstimate::of_server(None, &server.tools);
        sections.push(section(&caption, size, tools(&server.tools, columns), columns));
    }
    if !input.conversation.is_empty() {
        let body = conversation(&input.conversation, columns);
        sections.push(section("The conversation", input.conversation_size(), body, columns));
    }
    sections
}

fn section(caption: &str, size: TokenEstimate, body: Vec<Line>, columns: usize) -> Vec<Line> {
    let caption = Line::of(caption, Tone::Strong).with(format!(" · {size}"), Tone::Faint);
    let mut lines = vec![rule(&caption, columns)];
    lines.extend(body);
    lines.push(Line::default());
    lines
}

fn sent_request(exchange: &ModelExchange, columns: usize) -> Vec<Vec<Line>> {
    let mut summary = introduction(columns);
    let note = format!(
        "This is the request as it was sent. The model {}.",
        model_exchange::summary(exchange)
    );
    summary.extend(paragraph(&note, Tone::Strong, columns));
    summary.push(Line::default());
    let mut request = vec![rule(&model_exchange::request_caption(exchange), columns)];
    request.extend(model_exchange::formatted(&exchange.request, columns));
    vec![summary, request]
}

fn introduction(columns: usize) -> Vec<Line> {
    let path = Line::of("model ", Tone::Strong)
        .with("◀┄┄ text ┄┄▶", Tone::Plain)
        .with(" host ", Tone::Strong)
        .with("◀━━ MCP ━━▶", Tone::Wire)
        .with(" servers", Tone::Strong);
    let mut lines = vec![path.indent(2), Line::default()];
    lines.extend(paragraph(INTRODUCTION, Tone::Plain, columns));
    lines.push(Line::default());
    lines
}

fn summary(input: &ModelInput, columns: usize) -> Vec<Line> {
    let mut lines = introduction(columns);
    let total = input.size();
    let row = |name: &str, what: Line, size: TokenEstimate| {
        let label =
            Line::of(name, Tone::Strong).fit(14).with("  ", Tone::Plain).then(&what).indent(2);
        if size.0 == 0 {
            return label.clip(columns);
        }
        let room = columns.min(78);
        let cells = room / 4;
        let share = Line::of("■".repeat((size.0 * cells).div_ceil(total.0)), Tone::Code).pad(cells);
        label.against(&Line::plain(format!("{:>7} ", size.rounded())).then(&share), room)
    };
    lines.push(row(
        "the host",
        Line::of("its own prompt: not known", Tone::Faint),
        TokenEstimate(0),
    ));
    for server in &input.servers {
        lines.push(row(&server.name, contribution(server), server.size()));
    }
    let messages = Line::plain(counted(input.conversation.len(), "message"));
    lines.push(row("conversation", messages, input.conversation_size()));
    lines.push(Line::default());

    let limits = if input.is_recording { RECORDED } else { SIMPLIFIED };
    let note = format!("Tokens are an estimate, from the length of the text. {limits}");
    lines.extend(paragraph(&note, Tone::Faint, columns));
    lines.push(Line::default());
    lines
}

/// What a server adds, in a few words.
fn contribution(server: &ServerInput) -> Line {
    let count = Line::plain(counted(server.tools.len(), "tool"));
    let tools = match server.list_state {
        ToolListState::Current => count,
        ToolListState::Partial => count.with(" so far", Tone::Warn),
        ToolListState::Outdated => count.with(", outdated", Tone::Warn),
        ToolListState::Unlisted => Line::of("no tool list seen", Tone::Faint),
        ToolListState::Denied => Line::of("tools denied by a setting", Tone::Warn),
        ToolListState::Disconnected => Line::of("nothing: not connected", Tone::Faint),
    };
    if server.instructions.is_some() { tools.with(", instructions", Tone::Plain) } else { tools }
}

fn tools(tools: &[Value], columns: usize) -> Vec<Line> {
    let indent = Line::blank(2);
    let mut lines = Vec::new();
    for tool in tools.iter().take(MAX_TOOLS) {
        let name = Line::of(tool["name"].as_str().unwrap_or("?"), Tone::Code);
        let size = Line::of(TokenEstimate::of_tool(tool).rounded(), Tone::Faint);
        lines.push(name.against(&size, columns));
        lines.extend(text(
            tool["description"].as_str().unwrap_or_default(),
            Tone::Plain,
            &indent,
            columns,
        ));
        let schema = match tool.get("inputSchema") {
            Some(schema) => schema.to_string(),
            None => "The trace has no schema for it.".to_owned(),
        };
        let (shown, rest) = cut(&schema);
        for line in Line::of(shown, Tone::Faint).wrap_code(&[',', ' '], columns - 2) {
            lines.push(line.indent(2));
        }
        lines.extend(rest.map(|line| line.indent(2)));
    }
    if tools.len() > MAX_TOOLS {
        lines.push(left_out(&counted(tools.len() - MAX_TOOLS, "more tool")));
    }
    lines
}

fn conversation(items: &[ConversationItem], columns: usize) -> Vec<Line> {
    let (earlier, shown) = items.split_at(items.len().saturating_sub(MAX_ITEMS));
    let mut lines = Vec::new();
    if !earlier.is_empty() {
        lines.push(left_out(&counted(earlier.len(), "earlier message")));
    }
    for item in shown {
        let (speaker, tone) = match item.kind {
            ItemKind::UserText => ("user", Tone::Strong),
            ItemKind::ModelText => ("model", Tone::Plain),
            ItemKind::ToolCall => ("tool call", Tone::Code),
            ItemKind::ToolResult => ("result", Tone::Plain),
            ItemKind::Failure => ("failure", Tone::Warn),
            ItemKind::Resource(_) => ("resource", Tone::Plain),
            ItemKind::Prompt => ("prompt", Tone::Plain),
        };
        let lead = Line::of(speaker, Tone::Faint).fit(SPEAKER_COLUMNS);
        match item.text.as_deref() {
            None => lines.push(lead.with("Not on the wire, so not known.", Tone::Faint)),
            Some("") => lines.push(lead.with("(empty)", Tone::Faint)),
            Some(words) => lines.extend(text(words, tone, &lead, columns)),
        }
    }
    lines
}

/// Wraps text from a user, model or server after `lead`, and reads no markup in it.
fn text(text: &str, tone: Tone, lead: &Line, columns: usize) -> Vec<Line> {
    let (shown, rest) = cut(text);
    hang_all(shown.lines().map(|line| Line::of(line, tone)).chain(rest), lead, columns)
}

/// As much of a text as is drawn, and a line about the rest if there is any.
fn cut(text: &str) -> (&str, Option<Line>) {
    let (shown, rest) = text.split_at(text.floor_char_boundary(MAX_TEXT_BYTES));
    if rest.is_empty() {
        (shown, None)
    } else {
        (shown, Some(left_out(&counted(rest.len(), "more byte"))))
    }
}

fn left_out(what: &str) -> Line {
    Line::of(format!("… {what}, counted but not shown"), Tone::Emphasis)
}
