//! Writes a diagram for a terminal: each host's box on the left, and a column of server boxes beside it.
//! The overview also has the user and the model, and fits six servers in 80x24:
//!
//! ```text
//!           ╭─ Claude Code (host) ─╮
//! ╭──────╮  │ ╭───────╮            │          ╭─ files ──────────────────╮
//! │ User ├┄┄┤ │ Model │  Client 1 ◀┿━ stdio ━▶│ read_file, write_file    │
//! ╰──────╯  │ ╰───────╯            │          ╰─ 2 tools ── ✔ connected ─╯
//!           ╰──────────────────────╯
//! ```

use super::card::{self, CardLayout, brief};
use super::model::{Client, Detail, Diagram, Host, LinkState};
use super::notes::{self, HOW_TO_ADD, LESSON};
use crate::base::system::own_command;
use crate::setup::SetupServer;
use crate::view::styled::{Line, Tone, paragraph, width};

/// The columns that a box's borders and padding take.
const BORDERS: usize = 4;
const TOP_CORNERS: [char; 2] = ['╭', '╮'];
const BOTTOM_CORNERS: [char; 2] = ['╰', '╯'];
const MIN_FULL_BOX_WIDTH: usize = 45;
const MAX_OVERVIEW_BOX_WIDTH: usize = 64;
/// A full box lists at most this many tools. Markdown, HTML and JSON list them all.
const MAX_TOOLS: usize = 30;
/// The overview's server boxes share this many rows, so that the rest fits on a screen of 24 rows.
const OVERVIEW_ROWS: usize = 18;
const USER_WIDTH: usize = 10;

/// The measures that all hosts share.
struct Layout<'a> {
    diagram: &'a Diagram<'a>,
    /// On a screen that is not wide, the host's box shrinks to leave room for the servers.
    is_wide: bool,
    host_width: usize,
    /// The columns between the host and the servers, which hold a link such as `━ stdio ━▶`.
    gap: usize,
    box_width: usize,
}

/// One row of a host's box, and the part of a server's box that is to the right of it.
#[derive(Default)]
struct Row<'a> {
    client: Option<&'a Client<'a>>,
    server_box: Line,
}

pub fn write(diagram: &Diagram<'_>, columns: usize) -> Vec<Line> {
    match diagram.detail {
        Detail::Full => full(&Layout::full(diagram, columns), columns),
        Detail::Overview => overview(&Layout::overview(diagram, columns), columns),
    }
}

fn full(layout: &Layout<'_>, columns: usize) -> Vec<Line> {
    let diagram = layout.diagram;
    let mut lines = layout.host(&diagram.hosts[0]);
    lines.push(Line::default());
    if diagram.drawn.is_empty() {
        let advice = "No MCP servers were found. Add one, and draw again:";
        lines.extend(paragraph(advice, Tone::Plain, columns));
        for command in [HOW_TO_ADD, &own_command::in_command("claude mcp list | mcplings diagram")]
        {
            lines.extend(Line::of(command, Tone::Code).hang(&Line::blank(2), columns));
        }
        return lines;
    }
    lines.extend(doctor_commands(diagram.drawn, columns));
    lines.extend(notes::summary(diagram.drawn, columns));
    lines.extend(layout.lesson(columns));
    if notes::can_be_probed(diagram.setup) {
        let hint = "To ask the servers for their tools: `mcplings diagram --probe`";
        lines.extend(paragraph(&own_command::in_prose(hint), Tone::Faint, columns));
    }
    lines
}

fn overview(layout: &Layout<'_>, columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut host_rows = Vec::new();
    for host in &layout.diagram.hosts {
        if !layout.is_wide {
            let user = Line::of("User", Tone::Strong).with(" ◀┄▶ ", Tone::Faint);
            lines.push(user.then(&host.title()));
        }
        let drawn = layout.host(host);
        host_rows.push(lines.len() + middle_row(drawn.len()));
        lines.extend(drawn);
    }
    if layout.is_wide {
        for (row, line) in lines.iter_mut().enumerate() {
            *line = user(row, &host_rows).then(line);
        }
    }
    lines.push(Line::default());
    lines.extend(layout.lesson(columns));
    lines.extend(notes::omissions(layout.diagram, columns));
    lines.into_iter().map(|line| line.trim_end().clip(columns)).collect()
}

impl<'a> Layout<'a> {
    fn full(diagram: &'a Diagram<'a>, columns: usize) -> Self {
        let is_wide = columns >= 68 || diagram.drawn.is_empty();
        let host_width = if is_wide { (diagram.hosts[0].title().width() + 6).max(22) } else { 10 };
        let gap = 11;
        let mut wanted = MIN_FULL_BOX_WIDTH;
        for server in diagram.drawn {
            let for_body = card::natural_width(server) + BORDERS;
            let for_top_edge = width(&server.name) + card::status(server).width() + 9;
            wanted = wanted.max(for_body).max(for_top_edge);
        }
        let box_width = wanted.min(columns.saturating_sub(host_width + gap)).max(2 * BORDERS);
        Self { diagram, is_wide, host_width, gap, box_width }
    }

    fn overview(diagram: &'a Diagram<'a>, columns: usize) -> Self {
        let is_wide = columns >= 72;
        let longest_title =
            diagram.hosts.iter().map(|host| host.title().width()).max().unwrap_or(0);
        let host_width = if is_wide { (longest_title + 6).max(23 + digits(diagram)) } else { 9 };
        let gap = 10;
        let taken = host_width + gap + if is_wide { USER_WIDTH } else { 0 };
        let box_width = columns.saturating_sub(taken).clamp(2 * BORDERS, MAX_OVERVIEW_BOX_WIDTH);
        Self { diagram, is_wide, host_width, gap, box_width }
    }

    fn lesson(&self, columns: usize) -> Vec<Line> {
        let lesson = if self.is_wide { LESSON } else { "Each number is a client inside the host." };
        paragraph(lesson, Tone::Faint, columns)
    }

    /// A host's box, with its servers beside it.
    fn host(&self, host: &Host<'_>) -> Vec<Line> {
        let is_full = self.diagram.detail == Detail::Full;
        let mut rows = Vec::new();
        for client in &host.clients {
            let lines = if is_full {
                full_box(client.server, self.box_width)
            } else {
                let body_rows = (OVERVIEW_ROWS / self.diagram.drawn.len()).max(3) - 2;
                brief_box(client.server, self.box_width, body_rows)
            };
            let link_row = if is_full { 1 } else { middle_row(lines.len()) };
            for (n, server_box) in lines.into_iter().enumerate() {
                rows.push(Row {
                    client: if n == link_row { Some(client) } else { None },
                    server_box,
                });
            }
        }
        if rows.is_empty() {
            rows.resize_with(3, Row::default);
        }
        // The host's box reaches a row above and below its servers, unless several hosts need the room.
        if self.diagram.hosts.len() == 1 || !self.is_wide {
            rows.insert(0, Row::default());
            rows.push(Row::default());
        }
        let mut lines = Vec::new();
        for (n, row) in rows.iter().enumerate() {
            let mut line = if n == 0 {
                self.top_edge(host)
            } else if n + 1 == rows.len() {
                bottom_edge(self.host_width)
            } else if is_full {
                self.full_row(n, row.client)
            } else {
                self.overview_row(self.model(n, rows.len()), row.client)
            };
            if row.server_box.width() > 0 {
                line = line.pad(self.host_width + self.gap).then(&row.server_box);
            }
            lines.push(line);
        }
        lines
    }

    fn top_edge(&self, host: &Host<'_>) -> Line {
        let nothing = Line::default();
        if self.diagram.detail == Detail::Overview {
            let title = if self.is_wide { host.title() } else { Line::default() };
            return edge(TOP_CORNERS, &title, &nothing, self.host_width);
        }
        let title = if self.is_wide { host.title() } else { Line::of("host", Tone::Strong) };
        let rest = format!(" {}╮", "─".repeat(self.host_width - title.width() - 5));
        Line::of("╭─ ", Tone::Faint).then(&title).with(rest, Tone::Faint)
    }

    fn client_name(&self, client: &Client<'_>) -> String {
        let word = if self.is_wide { "Client " } else { "" };
        format!("{word}{:>1$} ", client.number, digits(self.diagram))
    }

    /// A row inside the full diagram's host, with the client and its link if the row has one.
    fn full_row(&self, row: usize, client: Option<&Client<'_>>) -> Line {
        let Some(client) = client else {
            let text =
                if self.diagram.drawn.is_empty() && row == 2 { "    no clients yet" } else { "" };
            return Line::of(format!("│{text:0$}│", self.host_width - 2), Tone::Faint);
        };
        let name = " ".repeat(if self.is_wide { 3 } else { 1 }) + &self.client_name(client);
        let inside = self.host_width.saturating_sub(name.len() + 3);
        Line::of("│", Tone::Faint).with(name, Tone::Plain).then(&link(client, inside, self.gap))
    }

    /// A row inside the overview's host: `start`, and then the client and its link or the right border.
    fn overview_row(&self, start: Line, client: Option<&Client<'_>>) -> Line {
        let Some(client) = client else {
            return start.pad(self.host_width - 1).with("│", Tone::Faint);
        };
        let name = self.client_name(client);
        let start = start.pad(self.host_width - 2 - name.len());
        start.with(name, Tone::Plain).then(&link(client, 0, self.gap))
    }

    /// The host's left border, and one row of the model. In a low host, the model has no box.
    fn model(&self, row: usize, height: usize) -> Line {
        if !self.is_wide {
            return Line::of("│", Tone::Faint)
                .with(if row == 1 { " Model" } else { "" }, Tone::Strong);
        }
        let middle = middle_row(height);
        let has_box = height >= 5;
        if row == middle {
            let [before, after] = if has_box { ["┤ │ ", " │"] } else { ["┤ [ ", " ]"] };
            return Line::of(before, Tone::Faint)
                .with("Model", Tone::Strong)
                .with(after, Tone::Faint);
        }
        let drawn = match row {
            _ if has_box && row + 1 == middle => "│ ╭───────╮",
            _ if has_box && row == middle + 1 => "│ ╰───────╯",
            _ => "│",
        };
        Line::of(drawn, Tone::Faint)
    }
}

/// The number of digits in the highest client number.
fn digits(diagram: &Diagram<'_>) -> usize {
    diagram.drawn.len().to_string().len()
}

fn middle_row(height: usize) -> usize {
    (height - 1) / 2
}

/// One row of the user's box, and of the lines that meet the hosts in `host_rows`.
fn user(row: usize, host_rows: &[usize]) -> Line {
    let first = host_rows[0];
    let last = host_rows[host_rows.len() - 1];
    if row == first {
        return Line::of("│ ", Tone::Faint).with("User", Tone::Strong).with(" ├┄┄", Tone::Faint);
    }
    let drawn = match row {
        _ if row + 1 == first => "╭──────╮",
        _ if row == first + 1 && last == first => "╰──────╯",
        _ if row == first + 1 => "╰──┬───╯",
        _ if row == last => "   ╰┄┄┄┄┄┄",
        _ if host_rows.contains(&row) => "   ├┄┄┄┄┄┄",
        _ if (first..last).contains(&row) => "   │",
        _ => "",
    };
    Line::of(drawn, Tone::Faint).pad(USER_WIDTH)
}

/// The link from a client to its server: a tip, `inside` columns, the host's border, and `gap` more.
fn link(client: &Client<'_>, inside: usize, gap: usize) -> Line {
    let Client { transport, link, tone, .. } = *client;
    let (near, stroke, crossing, far, stroke_tone, far_tone) = match link {
        LinkState::Open => ("◀", "━", "┿", "▶", Tone::Wire, Tone::Wire),
        LinkState::Broken => ("┄", "┄", "┼", "✕ ", Tone::Faint, tone),
        LinkState::Idle => ("┄", "┄", "┼", "○ ", Tone::Faint, tone),
        LinkState::Unknown => ("◀", "─", "┼", "▶", Tone::Faint, Tone::Faint),
    };
    let label = format!(" {transport} ");
    let outside = stroke.repeat(gap - 1 - label.len() - width(far));
    Line::of(format!("{near}{}{crossing}{stroke}", stroke.repeat(inside)), stroke_tone)
        .with(label, if matches!(link, LinkState::Open) { Tone::Wire } else { Tone::Plain })
        .with(outside, stroke_tone)
        .with(far, far_tone)
}

fn full_box(server: &SetupServer, columns: usize) -> Vec<Line> {
    let room = columns - BORDERS;
    let name = Line::of(&server.name, Tone::Strong);
    let status = card::status(server);
    let mut body = Vec::new();
    // The top edge holds the name and the status. If only one fits, the other moves inside.
    let top = if name.width() + status.width() + 9 <= columns {
        edge(TOP_CORNERS, &name, &status, columns)
    } else if name.width() + 6 <= columns {
        body.extend(status.wrap(room));
        edge(TOP_CORNERS, &name, &Line::default(), columns)
    } else {
        body.extend(card::wrap_path(&server.name, Tone::Strong, room));
        edge(TOP_CORNERS, &Line::default(), &status.clip(columns - 6), columns)
    };
    body.extend(card::body(
        server,
        CardLayout { columns: room, tools: MAX_TOOLS, bullets: card::BRANCHES },
    ));
    boxed(top, body, bottom_edge(columns))
}

fn brief_box(server: &SetupServer, columns: usize, body_rows: usize) -> Vec<Line> {
    let name = brief::short_name(&server.name, Tone::Strong, columns - 6);
    let status = card::status(server).clip(columns - 6);
    let mut count = brief::tool_count(server);
    if count.width() + status.width() + 8 > columns {
        count = Line::default();
    }
    let top = edge(TOP_CORNERS, &name, &Line::default(), columns);
    let bottom = edge(BOTTOM_CORNERS, &count, &status, columns);
    boxed(top, brief::body(server, columns - BORDERS, body_rows), bottom)
}

/// Puts `body` between two edges, in a box that is as wide as the bottom one.
fn boxed(top: Line, body: Vec<Line>, bottom: Line) -> Vec<Line> {
    let room = bottom.width() - BORDERS;
    let mut lines = vec![top];
    for line in body {
        lines.push(Line::of("│ ", Tone::Faint).then(&line.fit(room)).with(" │", Tone::Faint));
    }
    lines.push(bottom);
    lines
}

fn bottom_edge(columns: usize) -> Line {
    edge(BOTTOM_CORNERS, &Line::default(), &Line::default(), columns)
}

/// A box's top or bottom edge, with a caption at each end. An empty caption takes no room.
fn edge([first, last]: [char; 2], left: &Line, right: &Line, columns: usize) -> Line {
    let [left, right] = [left, right].map(spaced);
    let rule = "─".repeat(columns.saturating_sub(left.width() + right.width() + 4));
    Line::of(format!("{first}─"), Tone::Faint)
        .then(&left)
        .with(rule, Tone::Faint)
        .then(&right)
        .with(format!("─{last}"), Tone::Faint)
}

fn spaced(caption: &Line) -> Line {
    if caption.width() == 0 { Line::default() } else { caption.indent(1).with(" ", Tone::Plain) }
}

/// The commands stand outside the boxes and are never wrapped, so that each can be copied whole.
fn doctor_commands(servers: &[SetupServer], columns: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for server in servers {
        if let Some(command) = server.doctor_command() {
            let name = Line::of(&server.name, Tone::Strong).clip(columns.saturating_sub(13));
            lines.push(Line::plain("To examine ").then(&name).with(":", Tone::Plain));
            lines.push(Line::command(own_command::in_command(&command)));
        }
    }
    if !lines.is_empty() {
        lines.push(Line::default());
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::diagram::text;

    #[test]
    fn boxes_line_up_at_every_width() {
        let long = "/very/long/path".repeat(60);
        let list = format!(
            "日本語のサーバー: node /srv/資料/サーバー/とても長いフォルダーの名前がここに入ります.js - ✔ Connected\n\
             🚀 launch 👩‍💻: npx rocket ❤️ \x07 - ✘ Failed to connect — 接続できません\n\
             plugin:a-plugin-with-a-long-name:and-a-server-with-a-longer-one: node {long} - ! Needs authentication"
        );
        let mut reader = crate::setup::Reader::default();
        reader.read("the list".as_ref(), &list).unwrap();
        let setup = reader.finish();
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
