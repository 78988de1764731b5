//! Two runs of one scenario: their steps paired up, with what differs marked.

mod difference;
mod narration;
pub mod page;
mod stacked;

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::flow::detail;
use super::json;
use super::styled::{Line, Tone, paragraph, rule};
use crate::diagnosis::flow::{Flow, Lane, Stroke};
use crate::mcp::trace::EventKind;

/// The keys under `_meta` begin with this. It is shortened in a narrow column, to leave room for the rest.
const PREFIX: &str = "io.modelcontextprotocol/";
/// The lines kept at each end when a long run of equal lines is folded.
const CONTEXT: usize = 4;

pub struct Comparison {
    pub flows: [Rc<Flow>; 2],
    pub pairs: Vec<Pair>,
    names: [String; 2],
    /// For the key of each difference, the position of the first pair that has it.
    first_shown: BTreeMap<String, usize>,
}

/// The position of an event in each flow that has this step.
#[derive(Clone, Copy)]
pub struct Pair {
    pub events: [Option<usize>; 2],
    pub differs: bool,
    /// The position of an earlier pair, if all that differs here has been shown by then.
    pub repeats: Option<usize>,
}

impl Pair {
    pub fn has_new_difference(&self) -> bool {
        self.differs && self.repeats.is_none()
    }
}

/// One row of two lists that have been lined up.
#[derive(Clone, Copy)]
struct AlignedRow {
    /// The position of an item in the left list, in the right one, or in both.
    positions: [Option<usize>; 2],
    equal: bool,
}

/// Lines up two lists as a diff does. Unequal items share a row only where `may_pair` allows it.
fn align(
    left: &[String],
    right: &[String],
    may_pair: impl Fn(usize, usize) -> bool,
) -> Vec<AlignedRow> {
    // The workshop compares `&str` too, so that the program holds the algorithm once.
    let left: Vec<&str> = left.iter().map(String::as_str).collect();
    let right: Vec<&str> = right.iter().map(String::as_str).collect();
    let mut rows = Vec::new();
    for change in capture_diff_slices(Algorithm::Patience, &left, &right) {
        let (tag, mut old, mut new) = change.as_tag_tuple();
        let equal = tag == DiffTag::Equal;
        while !old.is_empty() && !new.is_empty() && (equal || may_pair(old.start, new.start)) {
            rows.push(AlignedRow { positions: [old.next(), new.next()], equal });
        }
        for n in old {
            rows.push(AlignedRow { positions: [Some(n), None], equal: false });
        }
        for n in new {
            rows.push(AlignedRow { positions: [None, Some(n)], equal: false });
        }
    }
    rows
}

/// What two events must have in common to count as the same step.
fn step_kind(flow: &Flow, at: usize) -> String {
    let event = flow.event(at);
    let sender = event.wire().map(|wire| wire.from as u8);
    format!("{:?}", (event.phase, event.stage, event.kind.name(), sender, &event.server))
}

/// The keys by which steps are lined up: the kind of step, and the method of its message.
fn step_keys(flow: &Flow, steps: &[usize]) -> Vec<String> {
    let mut keys = Vec::new();
    for at in steps {
        keys.push(format!("{} {}", step_kind(flow, *at), flow.analyses[*at].role.method_name()));
    }
    keys
}

/// The keys by which lines are lined up. A comma at the end is not a difference.
fn line_keys(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| line.text().trim_end_matches(',').to_owned()).collect()
}

/// The data of one step on both sides.
pub struct ComparedData {
    pub lines: Vec<Line>,
    /// The first of those lines in which the sides differ.
    pub first_difference: Option<usize>,
}

impl Comparison {
    pub fn new(flows: [Rc<Flow>; 2], unfolded: bool) -> Self {
        let [left, right] = &flows;
        let left_steps = left.steps(unfolded);
        let right_steps = right.steps(unfolded);
        let rows = align(&step_keys(left, &left_steps), &step_keys(right, &right_steps), |l, r| {
            step_kind(left, left_steps[l]) == step_kind(right, right_steps[r])
        });
        let mut pairs = Vec::new();
        for row in rows {
            let left_at = row.positions[0].map(|n| left_steps[n]);
            let right_at = row.positions[1].map(|n| right_steps[n]);
            let differs =
                left_at.map(|at| &left.event(at).kind) != right_at.map(|at| &right.event(at).kind);
            pairs.push(Pair { events: [left_at, right_at], differs, repeats: None });
        }
        let names = flows.each_ref().map(|flow| flow.revision().name().to_owned());
        let mut comparison = Self { flows, pairs, names, first_shown: BTreeMap::new() };
        comparison.mark_repeats();
        comparison
    }

    /// Gives the sides these names in place of their revisions.
    pub fn named(self, names: [&str; 2]) -> Self {
        Self { names: names.map(str::to_owned), ..self }
    }

    /// The name of the left side (0) or the right side (1).
    pub fn side_name(&self, side: usize) -> &str {
        &self.names[side]
    }

    /// The event on the right that is in the same row as the event `left`, or else the nearest
    /// event before that row.
    pub fn counterpart(&self, left: usize) -> usize {
        let row = self.pairs.iter().position(|pair| pair.events[0] >= Some(left)).unwrap_or(0);
        self.pairs.iter().take(row + 1).rev().find_map(|pair| pair.events[1]).unwrap_or(0)
    }

    pub fn summary(&self) -> String {
        let differing = self.pairs.iter().filter(|pair| pair.differs).count();
        format!("{differing} of {} steps differ", self.pairs.len())
    }

    /// The two names, each above its side.
    pub fn head(&self, columns: usize) -> Line {
        let [left, right] = self.names.each_ref().map(|name| Line::of(name, Tone::Heading));
        beside(left, Line::blank(1), right, columns)
    }

    /// Draws a step in one line after `lead`: its label on each side, and its place in the flow.
    pub fn row(&self, lead: Line, pair: Pair, columns: usize) -> Line {
        let (flow, at) = self.either(pair);
        let place = match pair.repeats {
            Some(first) => Line::of(format!("as step {}", first + 1), Tone::Faint),
            None => Line::of(flow.short_place(at), Tone::Faint),
        };
        let left = lead.then(&self.label(pair, 0));
        let right = self.label(pair, 1).against(&place, (columns - 3) / 2);
        beside(left, mark(pair.events, !pair.differs), right, columns)
    }

    pub fn label(&self, pair: Pair, side: usize) -> Line {
        let Some(at) = pair.events[side] else { return Line::of("(no such step)", Tone::Faint) };
        let step = self.flows[side].step(at);
        let arrow = match (step.stroke, step.from) {
            (Stroke::Wire, Lane::Client(_)) => "━▶ ",
            (Stroke::Wire, _) => "◀━ ",
            _ => "",
        };
        let tone = if pair.differs { Tone::Plain } else { Tone::Faint };
        Line::of(arrow, Tone::Code).with(step.signed_label(), tone)
    }

    /// The pair's event on the right, or else the one on the left.
    pub fn either(&self, pair: Pair) -> (&Flow, usize) {
        let side = usize::from(pair.events[1].is_some());
        (&self.flows[side], pair.events[side].unwrap_or(0))
    }

    /// The data of both sides, with matching lines in the same row.
    pub fn data(&self, pair: Pair, columns: usize) -> ComparedData {
        let half = (columns - 3) / 2;
        let bodies = [0, 1].map(|side| match pair.events[side] {
            Some(at) => body(&self.flows[side], at, half),
            None => Vec::new(),
        });
        let rows = align(&line_keys(&bodies[0]), &line_keys(&bodies[1]), |_, _| true);
        let mut lines = Vec::new();
        let mut first_difference = None;
        for run in rows.chunk_by(|a, b| a.equal == b.equal) {
            if !run[0].equal && first_difference.is_none() {
                first_difference = Some(lines.len());
            }
            let mut run_lines: Vec<Line> =
                run.iter().map(|row| data_row(&bodies, *row, columns)).collect();
            if pair.differs && run[0].equal && run.len() > 3 * CONTEXT {
                let folded = CONTEXT..run.len() - CONTEXT;
                let note =
                    Line::of(format!("… {} equal lines", folded.len()), Tone::Faint).indent(2);
                run_lines.drain(folded);
                run_lines.insert(
                    CONTEXT,
                    beside(note.clone(), Line::of("│", Tone::Faint), note, columns),
                );
            }
            lines.extend(run_lines);
        }
        // The footnote is needed only if an abbreviated key is still to be seen after the layout.
        if bodies.iter().flatten().any(|line| line.text().contains("\"…/")) {
            lines.push(Line::of(format!("…/ stands for {PREFIX}"), Tone::Faint));
        }
        ComparedData { lines, first_difference }
    }

    /// The whole comparison: every step in brief, then each new difference in full.
    pub fn page(&self, columns: usize) -> Vec<Line> {
        let title = Line::of(&self.flows[0].trace.header.title, Tone::Heading);
        let digits = self.pairs.len().to_string().len();
        let mut lines = vec![
            title.against(&Line::of(self.summary(), Tone::Faint), columns),
            Line::default(),
            self.head(columns),
        ];
        for (n, pair) in self.pairs.iter().enumerate() {
            let number = Line::of(format!("{:>digits$} ", n + 1), Tone::Faint);
            lines.push(self.row(number, *pair, columns));
        }
        lines.extend([Line::default(), legend().clip(columns)]);
        for (n, pair) in self.pairs.iter().copied().enumerate() {
            if !pair.has_new_difference() {
                continue;
            }
            lines.extend([
                Line::default(),
                rule(&Line::of(format!("Step {}", n + 1), Tone::Strong), columns),
                self.head(columns),
            ]);
            lines.extend(self.data(pair, columns).lines);
            lines.push(Line::default());
            lines.extend(paragraph(&self.narration(n), Tone::Plain, columns));
        }
        lines
    }
}

pub fn legend() -> Line {
    let signs = [
        ([Some(0), Some(0)], " differs   "),
        ([Some(0), None], " only on the left   "),
        ([None, Some(0)], " only on the right"),
    ];
    let mut line = Line::default();
    for (sides, meaning) in signs {
        line.append(&mark(sides, false));
        line.push(meaning, Tone::Faint);
    }
    line
}

fn data_row(bodies: &[Vec<Line>; 2], row: AlignedRow, columns: usize) -> Line {
    let [left, right] = [0, 1].map(|side| match row.positions[side] {
        Some(n) if row.equal => bodies[side][n].toned(Tone::Faint),
        Some(n) => bodies[side][n].clone(),
        None => Line::default(),
    });
    beside(left, mark(row.positions, row.equal), right, columns)
}

fn mark(sides: [Option<usize>; 2], same: bool) -> Line {
    match sides {
        _ if same => Line::of("│", Tone::Faint),
        [_, None] => Line::of("-", Tone::Bad),
        [None, _] => Line::of("+", Tone::Good),
        _ => Line::of("≠", Tone::Warn),
    }
}

fn beside(left: Line, mark: Line, right: Line, columns: usize) -> Line {
    let half = (columns - 3) / 2;
    left.fit(half).then(&mark.indent(1)).then(&right.clip(half).indent(1))
}

/// The data of one side. A message is shown without its notes, for lack of room.
fn body(flow: &Flow, at: usize, columns: usize) -> Vec<Line> {
    let EventKind::Message(wire) = &flow.event(at).kind else {
        return detail::body(flow, at, columns);
    };
    let raw = if columns < 70 {
        wire.raw.replace(&format!("\"{PREFIX}"), "\"…/")
    } else {
        wire.raw.clone()
    };
    match crate::mcp::protocol::read_json::<Value>(raw.as_bytes()) {
        Ok(value) => [detail::http_head(wire, columns), json::plain(&value, columns)].concat(),
        Err(_) => detail::raw(wire, columns),
    }
}
