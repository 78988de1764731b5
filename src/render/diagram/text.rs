//! The diagram for a terminal: the host's box on the left, and a column of server boxes beside it.

use std::collections::BTreeMap;

use super::{Badge, HOST, Link, badge, scope_label, transport_label};
use crate::render::ink::{Line, Tone, paragraph, width};
use crate::setup::{Server, Setup, Transport};

/// The columns between the host and the servers: room for `━ stdio ━━▶`.
const GAP: usize = 11;
/// Below this width the host shrinks, to leave the servers room.
const ROOMY: usize = 68;
/// The columns that a box's walls and padding take.
const WALLS: usize = 4;
const NARROWEST_BOX: usize = 45;
/// The most lines that one target or reason takes. The JSON has all of it.
const LONGEST_TEXT: usize = 8;

/// The whole page, at most `columns` wide.
pub fn text(setup: &Setup, columns: usize) -> Vec<Line> {
    let servers = setup.servers();
    if servers.is_empty() {
        return host_alone(columns);
    }
    let host = Host::new(columns >= ROOMY, servers.len());
    let wanted = servers.iter().map(natural_width).fold(NARROWEST_BOX, usize::max);
    let box_width = wanted.min(columns.saturating_sub(host.width() + GAP)).max(2 * WALLS);

    let mut lines = vec![host.top()];
    for (n, server) in servers.iter().enumerate() {
        for (row, line) in server_box(server, box_width).iter().enumerate() {
            let left =
                if row == 1 { host.client(n + 1, server) } else { host.wall("").then(&Line::blank(GAP)) };
            lines.push(left.then(line));
        }
    }
    lines.extend([host.bottom(), Line::default()]);
    lines.extend(tally(servers, columns));
    let lesson = "The host runs one client for each server. The link between the two is MCP.";
    let lesson = if host.is_roomy { lesson } else { "Each number is a client inside the host." };
    lines.extend(paragraph(lesson, Tone::Faint, columns));
    lines
}

fn host_alone(columns: usize) -> Vec<Line> {
    let host = Host::new(true, 0);
    let mut lines = vec![host.top(), host.wall(""), host.wall("    no clients yet"), host.wall("")];
    lines.extend([host.bottom(), Line::default()]);
    let advice = "No MCP servers are configured. Add one, and draw again:";
    lines.extend(paragraph(advice, Tone::Plain, columns));
    for command in [
        "claude mcp add files -- npx -y @modelcontextprotocol/server-filesystem .",
        "claude mcp list | mcplings diagram",
    ] {
        lines.extend(Line::of(command, Tone::Code).hang(&Line::blank(2), columns));
    }
    lines
}

struct Host {
    is_roomy: bool,
    digits: usize,
}

impl Host {
    fn new(is_roomy: bool, clients: usize) -> Self {
        Self { is_roomy, digits: clients.to_string().len() }
    }

    fn title(&self) -> &'static str {
        if self.is_roomy { HOST } else { "host" }
    }

    fn width(&self) -> usize {
        self.title().len() + 6
    }

    fn top(&self) -> Line {
        Line::of("╭─ ", Tone::Faint).with(self.title(), Tone::Strong).with(" ─╮", Tone::Faint)
    }

    fn wall(&self, text: &str) -> Line {
        Line::of(format!("│{text:0$}│", self.width() - 2), Tone::Faint)
    }

    fn bottom(&self) -> Line {
        bottom(self.width())
    }

    /// A client and its link, which goes through the host's wall up to the server's.
    fn client(&self, number: usize, server: &Server) -> Line {
        let Badge { tone, link, .. } = badge(server.status);
        let (near, stroke, crossing, far, stroke_tone, far_tone) = match link {
            Link::Open => ("◀", "━", "┿", "▶", Tone::Wire, Tone::Wire),
            Link::Broken => ("┄", "┄", "┼", "✕ ", Tone::Faint, tone),
            Link::Idle => ("┄", "┄", "┼", "○ ", Tone::Faint, tone),
            Link::Unknown => ("◀", "─", "┼", "▶", Tone::Faint, Tone::Faint),
        };
        let name = format!("{} {number:>1$} ", if self.is_roomy { "   Client" } else { "" }, self.digits);
        let label = format!(" {} ", transport_label(server.transport));
        let inside = stroke.repeat(self.width().saturating_sub(name.len() + 3));
        let outside = stroke.repeat(GAP - 1 - label.len() - width(far));
        Line::of("│", Tone::Faint)
            .with(name, Tone::Plain)
            .with(format!("{near}{inside}{crossing}{stroke}"), stroke_tone)
            .with(label, if matches!(link, Link::Open) { Tone::Wire } else { Tone::Plain })
            .with(outside, stroke_tone)
            .with(far, far_tone)
    }
}

fn bottom(columns: usize) -> Line {
    Line::of(format!("╰{}╯", "─".repeat(columns - 2)), Tone::Faint)
}

fn status(server: &Server) -> Line {
    let Badge { glyph, words, tone, .. } = badge(server.status);
    Line::of(format!("{glyph} {words}"), tone)
}

/// The width at which nothing in the server's box would wrap.
fn natural_width(server: &Server) -> usize {
    let title = width(&server.name) + status(server).width() + 9;
    title.max(WALLS + width(&server.target).max(server.reason.as_deref().map_or(0, width)))
}

fn server_box(server: &Server, columns: usize) -> Vec<Line> {
    let room = columns - WALLS;
    let (name, status) = (Line::of(&server.name, Tone::Strong), status(server));
    let mut body = Vec::new();
    // What the top edge cannot hold moves inside: first the status, then the name.
    let (left, right) = if name.width() + status.width() + 9 <= columns {
        (Some(name), Some(status))
    } else if name.width() + 6 <= columns {
        body.extend(status.wrap(room));
        (Some(name), None)
    } else {
        body.extend(folded(&server.name, Tone::Strong, room));
        (None, Some(status.clip(columns - 6)))
    };
    body.extend(match server.target.as_str() {
        "" if server.transport == Transport::Stdio => folded("command not shown", Tone::Faint, room),
        "" => folded("no URL", Tone::Faint, room),
        target => folded(target, Tone::Plain, room),
    });
    body.extend(scope_label(server.scope).into_iter().flat_map(|scope| folded(scope, Tone::Faint, room)));
    if let Some(reason) = &server.reason {
        let lines = folded(reason, Tone::Faint, room - 2).into_iter().enumerate();
        let lead = |n| Line::of(if n == 0 { "› " } else { "  " }, badge(server.status).tone);
        body.extend(lines.map(|(n, line)| lead(n).then(&line)));
    }

    let caption =
        |line: Option<Line>| line.map(|line| line.indent(1).with(" ", Tone::Plain)).unwrap_or_default();
    let (left, right) = (caption(left), caption(right));
    let edge = "─".repeat(columns.saturating_sub(left.width() + right.width() + 4));
    let top =
        Line::of("╭─", Tone::Faint).then(&left).with(edge, Tone::Faint).then(&right).with("─╮", Tone::Faint);
    let walled = |line: Line| Line::of("│ ", Tone::Faint).then(&line.fit(room)).with(" │", Tone::Faint);
    std::iter::once(top).chain(body.into_iter().map(walled)).chain([bottom(columns)]).collect()
}

/// Wrapped at spaces, and inside a path or URL where that avoids a cut word or a nearly empty line.
fn folded(text: &str, tone: Tone, columns: usize) -> Vec<Line> {
    let text = Line::plain(text).clip(columns * (LONGEST_TEXT + 1)).text();
    let (mut lines, mut line) = (Vec::new(), String::new());
    for word in text.split_inclusive(' ') {
        let may_break = width(word.trim_end()) > columns || width(&line) < columns / 4;
        let separator = if word.contains(['/', '\\']) { ['/', '\\', '?', '&'] } else { [':', ',', '=', ';'] };
        for piece in word.split_inclusive(|c| may_break && separator.contains(&c)) {
            if !line.is_empty() && width(&line) + width(piece.trim_end()) > columns {
                lines.push(std::mem::take(&mut line));
            }
            line.push_str(piece);
        }
    }
    lines.push(line);
    let mut lines: Vec<Line> =
        lines.iter().flat_map(|line| Line::of(line.trim_end(), tone).wrap(columns)).collect();
    if lines.len() > LONGEST_TEXT {
        lines.truncate(LONGEST_TEXT);
        lines[LONGEST_TEXT - 1] = lines[LONGEST_TEXT - 1].clone().with("…", tone).clip(columns);
    }
    lines
}

/// How many servers have each status. It comes last, where a long diagram leaves the reader.
fn tally(servers: &[Server], columns: usize) -> Vec<Line> {
    let mut counts = BTreeMap::new();
    for server in servers {
        *counts.entry(server.status).or_insert(0_usize) += 1;
    }
    let total = format!("{} server{}", servers.len(), if servers.len() == 1 { "" } else { "s" });
    let (mut lines, mut line) = (Vec::new(), Line::of(&total, Tone::Strong));
    for (status, count) in counts {
        let Badge { glyph, words, tone, .. } = badge(status);
        let words = if count == 1 { words.to_owned() } else { words.replace("needs", "need") };
        let item = Line::of(format!("   {glyph} "), tone).with(format!("{count} {words}"), Tone::Plain);
        if line.width() + item.width() > columns {
            lines.push(std::mem::replace(&mut line, Line::blank(total.len())));
        }
        line = line.then(&item);
    }
    lines.push(line);
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_line_up_at_every_width() {
        let long = "/very/long/path".repeat(60);
        let list = format!(
            "日本語のサーバー: node /srv/資料/サーバー/とても長いフォルダーの名前がここに入ります.js - ✔ Connected\n\
             🚀 launch 👩‍💻: npx rocket ❤️ \x07 - ✘ Failed to connect — 接続できません\n\
             plugin:a-plugin-with-a-long-name:and-a-server-with-a-longer-one: node {long} - ! Needs authentication"
        );
        let mut setup = Setup::default();
        setup.read("the list", &list).unwrap();
        for columns in 40..=120 {
            let lines: Vec<String> = text(&setup, columns).iter().map(Line::text).collect();
            assert!(lines.iter().all(|line| width(line) <= columns), "{}", lines.join("\n"));
            let boxed: Vec<_> = lines.iter().filter(|line| line.starts_with('│')).collect();
            assert!(
                boxed.len() >= 9 && boxed.iter().all(|line| width(line) == columns),
                "{}",
                lines.join("\n")
            );
        }
    }
}
