//! Draws all parties of a flow in places that never change, and highlights one step.
//!
//! ```text
//! ╭──────╮    ╭─ Host ─────────────╮          ╭────────────╮
//! │ User │────│ Model ┄┄▶ Client 1 │━━━━━━━━━▶│ filesystem │
//! ╰──────╯    │                    │          ╰────────────╯
//!             │                    │          ╭────────────╮
//!             │           Client 2 │──────────│ github     │
//!             ╰────────────────────╯          ╰────────────╯
//! ```

use std::cmp::Ordering;
use std::ops::Range;

use super::lanes::bare_arrow;
use super::outcome_tone;
use crate::diagnosis::flow::{Flow, FlowStep, Lane, Stroke};
use crate::mcp::protocol::Method;
use crate::mcp::trace::{ConnectionStatus, EventKind, Permission};
use crate::view::styled::{Line, Tone, rule, width};

/// At least this many servers are drawn. If not all fit, the group with the current server is drawn.
const MIN_SERVERS_DRAWN: usize = 3;
/// Only this many earlier events are searched to learn whether a server is connected.
const MAX_EVENTS_SEARCHED: usize = 500;
/// The columns of the user's box.
const USER_COLUMNS: usize = 8;
/// The columns of the model's name, with a space on either side.
const MODEL_COLUMNS: usize = 7;

struct Map<'a> {
    flow: &'a Flow,
    at: usize,
    step: FlowStep,
    tone: Tone,
    travelled: Option<f32>,
    /// The positions of the servers that are drawn.
    servers: Range<usize>,
    /// Whether each server has a box of three rows. Otherwise it has one row.
    has_boxes: bool,
    /// The columns of the arrows on either side of the model.
    link_columns: usize,
    client_columns: usize,
    server_columns: usize,
}

/// The map at the event `at`. It takes more than `rows` only if it must.
pub fn lines(
    flow: &Flow,
    at: usize,
    columns: usize,
    rows: usize,
    travelled: Option<f32>,
) -> Vec<Line> {
    let step = flow.step(at);
    let count = flow.servers.len().max(1);
    let drawn = count.min(rows.saturating_sub(2).max(MIN_SERVERS_DRAWN));
    let current = match (step.from, step.to) {
        (Lane::Client(n) | Lane::Server(n), _) | (_, Lane::Client(n) | Lane::Server(n)) => n,
        _ => 0,
    };
    let first = (current / drawn * drawn).min(count - drawn);
    let longest_name = (0..count).map(|n| width(&flow.name(Lane::Server(n)))).max().unwrap_or(0);
    let map = Map {
        flow,
        at,
        tone: step_tone(&step),
        step,
        travelled,
        servers: first..first + drawn,
        has_boxes: drawn == count && 3 * count <= rows.max(3),
        link_columns: if columns < 72 { 3 } else { 6 },
        client_columns: width(&flow.name(Lane::Client(count - 1))) + 2,
        server_columns: longest_name.min(columns / 5) + 2,
    };
    map.draw(columns)
}

/// Names the highlighted step in a horizontal rule for below the map. A long label takes a second row.
pub fn caption(flow: &Flow, at: usize, columns: usize) -> Vec<Line> {
    let step = flow.step(at);
    let kind = match step.stroke {
        Stroke::Wire => " · MCP",
        Stroke::Inner => " · not MCP",
        Stroke::Alone | Stroke::Banner => "",
    };
    let mut label = Line::default();
    // The map has no arrow for most steps to and from an outside party.
    if step.from != step.to && (step.from.is_outside() || step.to.is_outside()) {
        label.push(format!("{} → {}: ", flow.name(step.from), flow.name(step.to)), Tone::Plain);
    }
    let label = label.with(step.signed_label(), step_tone(&step)).with(kind, Tone::Plain);
    let mut lines = Vec::new();
    for (n, words) in label.wrap(columns - 4).iter().take(2).enumerate() {
        lines.push(if n == 0 { rule(words, columns) } else { words.indent(3) });
    }
    lines
}

fn step_tone(step: &FlowStep) -> Tone {
    let usual = if step.stroke == Stroke::Wire { Tone::Wire } else { Tone::Strong };
    outcome_tone(step.outcome).unwrap_or(usual)
}

impl Map<'_> {
    fn draw(&self, columns: usize) -> Vec<Line> {
        let count = self.servers.len();
        let rows = if self.has_boxes { 3 * count } else { count + 2 };
        let mut lines = Vec::new();
        for row in 0..rows {
            let line = self.user(row).then(&self.host(row, rows));
            let wire_columns = columns.saturating_sub(line.width() + self.server_columns + 2);
            let wire = match self.server_in(row) {
                Some(n) => self.wire(n, wire_columns),
                None => Line::blank(wire_columns),
            };
            lines.push(line.then(&wire).then(&self.server(row, rows)));
        }
        if !self.flow.outside_lanes.is_empty() {
            lines.push(self.outside_parties(columns));
        }
        lines
    }

    /// Draws the last row, with the browser under the user and the other outside parties under the servers.
    fn outside_parties(&self, columns: usize) -> Line {
        let mut left = Line::default();
        let mut right = Line::default();
        for lane in &self.flow.outside_lanes {
            let side = if *lane == Lane::Browser { &mut left } else { &mut right };
            let tone = self.border_tone(*lane);
            let name = padded_name(&self.flow.name(*lane), self.takes_part(*lane));
            side.append(&Line::of("[", tone).then(&name).with("]", tone));
        }
        let between = columns.saturating_sub(left.width() + right.width());
        let arrow = self.arrow(Lane::Browser, Lane::AuthServer, between);
        left.then(&arrow.unwrap_or_else(|| Line::blank(between))).then(&right)
    }

    /// The server that is named in this row, beside its client.
    fn server_in(&self, row: usize) -> Option<usize> {
        self.servers.clone().find(|n| self.row_of(*n) == row)
    }

    fn row_of(&self, server: usize) -> usize {
        let rows_per_server = if self.has_boxes { 3 } else { 1 };
        (server - self.servers.start) * rows_per_server + 1
    }

    fn takes_part(&self, lane: Lane) -> bool {
        if lane == Lane::User && self.decision_link().is_some() {
            return true;
        }
        self.step.stroke != Stroke::Banner && [self.step.from, self.step.to].contains(&lane)
    }

    /// The two ends of the link to the user, if the user has a part in the host's decision.
    fn decision_link(&self) -> Option<[char; 2]> {
        let EventKind::Decide(decision) = &self.flow.event(self.at).kind else { return None };
        match decision.permission {
            Some(Permission::Approved) => Some(['◀', '▶']),
            // The user's answer is the next step.
            Some(Permission::Refused) => Some(['◀', '┄']),
            _ if decision.method == Method::GetPrompt => Some(['┄', '▶']),
            _ => None,
        }
    }

    fn border_tone(&self, lane: Lane) -> Tone {
        if self.takes_part(lane) { self.tone } else { Tone::Faint }
    }

    fn name(&self, lane: Lane, columns: usize) -> Line {
        let name = Line::plain(self.flow.name(lane)).centred(columns - 2).text();
        padded_name(&name, self.takes_part(lane))
    }

    /// The step's arrow, if it runs between these two.
    fn arrow(&self, left: Lane, right: Lane, columns: usize) -> Option<Line> {
        if !self.takes_part(left) || !self.takes_part(right) {
            return None;
        }
        Some(bare_arrow(&self.step, columns, self.tone, self.travelled))
    }

    /// The user's box, and the link from there to the host.
    fn user(&self, row: usize) -> Line {
        let columns = self.link_columns + 1;
        let tone = self.border_tone(Lane::User);
        let line = match row {
            0 => edge('╭', '╮', USER_COLUMNS - 2, tone),
            1 => {
                let idle = Line::of("─".repeat(columns), Tone::Faint);
                let link = match self.decision_link() {
                    Some([left, right]) => {
                        Line::of(format!("{left}{}{right}", "┄".repeat(columns - 2)), self.tone)
                    }
                    None => self.arrow(Lane::User, Lane::Host, columns).unwrap_or(idle),
                };
                with_borders(&self.name(Lane::User, USER_COLUMNS - 2), tone).then(&link)
            }
            2 => edge('╰', '╯', USER_COLUMNS - 2, tone),
            _ => Line::default(),
        };
        line.pad(USER_COLUMNS + columns)
    }

    fn host(&self, row: usize, rows: usize) -> Line {
        let inside = MODEL_COLUMNS + self.link_columns + self.client_columns;
        let tone = self.border_tone(Lane::Host);
        if row == 0 {
            let name = padded_name("Host", self.takes_part(Lane::Host));
            let rest = "─".repeat(inside - name.width() - 1);
            return Line::of("╭─", tone).then(&name).with(rest, tone).with("╮", tone);
        }
        if row + 1 == rows {
            return edge('╰', '╯', inside, tone);
        }
        let mut line = match row {
            1 => padded_name("Model", self.is_model_active()),
            _ => self.below_model(row),
        };
        if let Some(n) = self.server_in(row) {
            if row == 1 {
                line.append(&self.host_to_client(n, self.link_columns).unwrap_or_default());
            }
            line = line.pad(MODEL_COLUMNS + self.link_columns);
            line.append(&self.name(Lane::Client(n), self.client_columns));
        }
        with_borders(&line.pad(inside), tone)
    }

    /// The arrow between the host and one of its clients, if this step has one.
    fn host_to_client(&self, n: usize, columns: usize) -> Option<Line> {
        if self.step.via_host && self.step.from == Lane::Client(n) {
            return Some(Line::plain("┄".repeat(columns - 1)).with("▶", Tone::Plain));
        }
        self.arrow(Lane::Host, Lane::Client(n), columns)
    }

    /// A row of the arrow that bends between the model and a client in a lower row.
    fn below_model(&self, row: usize) -> Line {
        let middle = MODEL_COLUMNS / 2;
        let columns = middle + self.link_columns;
        let is_linked = |n: &usize| self.host_to_client(*n, columns).is_some();
        let Some(n) = self.servers.clone().find(is_linked) else { return Line::default() };
        let is_upwards = self.step.to == Lane::Host;
        let tone = if is_upwards { self.tone } else { Tone::Plain };
        let upright = match row.cmp(&self.row_of(n)) {
            Ordering::Greater => return Line::default(),
            _ if is_upwards && row == 2 => "▲",
            Ordering::Less => "┊",
            Ordering::Equal => "╰",
        };
        let line = Line::of(upright, tone).indent(middle);
        if row < self.row_of(n) {
            line
        } else if is_upwards && self.travelled.is_none() {
            line.with("┄".repeat(columns), tone)
        } else {
            line.then(&self.host_to_client(n, columns).unwrap_or_default())
        }
    }

    /// The model picks tools and writes the answer. The application does everything else in the host.
    fn is_model_active(&self) -> bool {
        match &self.flow.event(self.at).kind {
            EventKind::Decide(decision) => decision.method == Method::CallTool,
            EventKind::Answer { .. } => true,
            _ => false,
        }
    }

    fn wire(&self, n: usize, columns: usize) -> Line {
        if let Some(arrow) = self.arrow(Lane::Client(n), Lane::Server(n), columns) {
            return arrow;
        }
        let piece = if self.is_connected(n) { "─" } else { " " };
        Line::of(piece.repeat(columns), Tone::Faint)
    }

    fn is_connected(&self, n: usize) -> bool {
        let first = self.at.saturating_sub(MAX_EVENTS_SEARCHED);
        for event in self.flow.trace.events[first..=self.at].iter().rev() {
            if event.server.as_deref() != self.flow.servers.get(n).map(String::as_str) {
                continue;
            }
            match event.kind {
                EventKind::Launch { .. } | EventKind::Message(_) => return true,
                EventKind::Status { status, .. } => return status == ConnectionStatus::Connected,
                EventKind::Close | EventKind::Exit { .. } | EventKind::Unreachable { .. } => {
                    return false;
                }
                _ => {}
            }
        }
        first > 0
    }

    fn server(&self, row: usize, rows: usize) -> Line {
        let columns = self.server_columns;
        if let Some(n) = self.server_in(row) {
            let lane = Lane::Server(n);
            let name = self.name(lane, columns);
            let tone = self.border_tone(lane);
            if self.has_boxes {
                return with_borders(&name, tone);
            }
            return Line::of("[", tone).then(&name).with("]", tone);
        }
        if self.has_boxes {
            let tone = self.border_tone(Lane::Server(row / 3));
            let (left, right) = if row.is_multiple_of(3) { ('╭', '╮') } else { ('╰', '╯') };
            return edge(left, right, columns, tone);
        }
        let others = self.flow.servers.len().saturating_sub(self.servers.len());
        if others > 0 && row + 1 == rows {
            return Line::plain(format!("+{others} more")).clip(columns + 2);
        }
        Line::default()
    }
}

/// A name with a space on either side. A highlighted name is in reverse video, which needs no colour.
fn padded_name(name: &str, is_highlighted: bool) -> Line {
    Line::of(format!(" {name} "), if is_highlighted { Tone::Selected } else { Tone::Plain })
}

fn edge(left: char, right: char, inside: usize, tone: Tone) -> Line {
    Line::of(format!("{left}{}{right}", "─".repeat(inside)), tone)
}

fn with_borders(inside: &Line, tone: Tone) -> Line {
    Line::of("│", tone).then(inside).with("│", tone)
}
