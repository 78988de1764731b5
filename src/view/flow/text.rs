//! A whole flow as a page of text: the sequence diagram, then every step.

use std::collections::BTreeMap;
use std::io::{self, Write};

use super::batches::{NumberedStep, write_steps};
use super::detail;
use super::lanes::Lanes;
use crate::diagnosis::flow::Flow;
use crate::view::findings;
use crate::view::look::Look;
use crate::view::styled::{Line, Tone, paragraph, rule};
use crate::view::timeline::time::gap_before;

pub fn write(
    flow: &Flow,
    steps: &[usize],
    (look, columns): (Look, usize),
    out: &mut dyn Write,
) -> io::Result<()> {
    let title = Line::of(&flow.trace.header.title, Tone::Heading)
        .against(&Line::of(flow.about(steps), Tone::Faint), columns);
    let digits = steps.len().to_string().len();
    let gutter = digits + 1;
    let lanes = Lanes::new(flow, columns.saturating_sub(gutter));
    let head =
        [title, Line::default(), lanes.brace().indent(gutter), lanes.names(None).indent(gutter)];
    out.write_all(look.page(&head).as_bytes())?;
    write_steps(steps, out, |some| {
        let mut page = String::new();
        // Most rows of a long flow are like an earlier one.
        let mut rows = BTreeMap::new();
        for &(number, at) in some {
            if let Some(gap) = gap_before(flow, steps, number - 1) {
                look.add_to_page(&lanes.gap_row(&gap).indent(gutter), &mut page);
            }
            let row = rows
                .entry(flow.step(at))
                .or_insert_with_key(|step| lanes.row(flow, step, false, None));
            look.add_to_page(
                &Line::of(format!("{number:>digits$} "), Tone::Faint).then(row),
                &mut page,
            );
        }
        page
    })?;
    write_steps(steps, out, |some| details(flow, some, look, columns))
}

/// Each step with its data, its narration and its findings.
fn details(flow: &Flow, steps: &[NumberedStep], look: Look, columns: usize) -> String {
    let mut page = String::new();
    // A long flow has few narrations, and each is wrapped once.
    let mut narrations = BTreeMap::new();
    for &(number, at) in steps {
        let heading = Line::of(format!("Step {number}"), Tone::Heading)
            .with(" · ", Tone::Plain)
            .with(flow.place(at), Tone::Plain);
        page.push('\n');
        look.add_to_page(&rule(&heading, columns), &mut page);
        for line in detail::caption(flow, at).wrap(columns) {
            look.add_to_page(&line, &mut page);
        }
        page.push('\n');
        for line in detail::body(flow, at, columns - 2) {
            page.push_str("  ");
            look.add_to_page(&line, &mut page);
        }
        page.push('\n');
        let narration = narrations
            .entry(flow.narration_elsewhere(at))
            .or_insert_with_key(|text| look.page(&paragraph(text, Tone::Plain, columns)));
        page.push_str(narration);
        for finding in flow.findings_at(at) {
            page.push('\n');
            page.push_str(&look.page(&findings::card(finding, columns)));
        }
    }
    page
}
