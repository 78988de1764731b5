//! A whole flow as a page of text: the sequence diagram, then every step.

use super::lanes::Lanes;
use super::{Flow, counted, detail};
use crate::render::findings;
use crate::render::ink::{Line, Tone, paragraph, rule};

pub fn page(flow: &Flow, steps: &[usize], columns: usize) -> Vec<Line> {
    let about = Line::of(format!("MCP {} · {}", flow.revision(), counted(steps.len(), "step")), Tone::Faint);
    let mut lines =
        vec![Line::of(&flow.trace.header.title, Tone::Heading).against(&about, columns), Line::default()];

    let gutter = steps.len().to_string().len() + 1;
    let lanes = Lanes::new(flow, columns.saturating_sub(gutter));
    lines.extend([lanes.brace().indent(gutter), lanes.names(None).indent(gutter)]);
    for (number, at) in (1..).zip(steps) {
        let row = lanes.row(flow, &flow.step(*at), false, None);
        lines.push(Line::of(format!("{number:>0$} ", gutter - 1), Tone::Faint).then(&row));
    }

    for (number, at) in (1..).zip(steps) {
        let heading = Line::of(format!("Step {number}"), Tone::Heading)
            .with(format!(" · {}", flow.place(*at)), Tone::Plain);
        lines.extend([Line::default(), rule(&heading, columns)]);
        lines.extend(detail::caption(flow, *at).wrap(columns).into_iter().filter(|line| line.width() > 0));
        lines.push(Line::default());
        lines.extend(detail::body(flow, *at, columns - 2).iter().map(|line| line.indent(2)));
        lines.push(Line::default());
        lines.extend(paragraph(flow.narration(*at), Tone::Plain, columns));
        for finding in flow.findings_at(*at) {
            lines.push(Line::default());
            lines.extend(findings::card(finding, columns));
        }
    }
    lines
}
