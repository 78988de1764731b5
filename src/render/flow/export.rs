//! A whole flow in each of the forms that it can be taken away in.

use askama::Template;

use super::mermaid::mermaid;
use super::svg::svg;
use super::{Flow, counted, detail, text};
use crate::diagnosis::Finding;
use crate::render::document::{Block, Document};
use crate::render::drawing::Drawing;
use crate::render::findings;
use crate::render::ink::{Line, Tone};
use crate::render::look::Look;
use crate::trace;

/// The columns that the data is laid out in, on paper or a wide screen and on a phone.
const WIDTHS: [usize; 2] = [78, 42];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Jsonl,
    Markdown,
    Mermaid,
    Svg,
    Html,
}

#[derive(Template)]
#[template(path = "flow.html")]
struct Page {
    title: String,
    about: String,
    drawing: Drawing,
    steps: Vec<Told>,
}

/// One step, in words.
struct Told {
    place: String,
    caption: Line,
    data: [Vec<Line>; 2],
    narration: Line,
    findings: Vec<Line>,
}

/// `look` and `columns` matter only to text.
pub fn export(flow: &Flow, steps: &[usize], format: Format, look: Look, columns: usize) -> String {
    let about = format!("MCP {} · {}", flow.revision(), counted(steps.len(), "step"));
    match format {
        Format::Text => look.page(&text::page(flow, steps, columns)),
        Format::Jsonl => trace::file::write(&flow.trace),
        Format::Markdown => handout(flow, steps, &about).markdown(),
        Format::Mermaid => mermaid(flow, steps),
        Format::Svg => format!("{}\n", svg(flow, steps)),
        Format::Html => {
            let (drawing, steps) = (svg(flow, steps), steps.iter().map(|at| told(flow, *at)).collect());
            format!(
                "{}\n",
                Page { title: Line::plain(&flow.trace.header.title).text(), about, drawing, steps }
            )
        }
    }
}

fn told(flow: &Flow, at: usize) -> Told {
    let finding = |finding: &Finding| {
        let rule = finding.rule;
        findings::headline(finding).with(". ", Tone::Plain).then(&Line::prose(
            &format!("Layer: {}. Rule: `{}`. {}", rule.layer.name(), rule.id, rule.fix),
            Tone::Plain,
        ))
    };
    Told {
        place: flow.place(at),
        caption: detail::caption(flow, at),
        data: WIDTHS.map(|columns| detail::body(flow, at, columns)),
        narration: Line::prose(&flow.narration(at).replace('\n', " "), Tone::Plain),
        findings: flow.findings_at(at).map(finding).collect(),
    }
}

fn handout(flow: &Flow, steps: &[usize], about: &str) -> Document {
    let legend = format!("{about}. Solid arrows are MCP messages; dotted ones are not.");
    let mut blocks = vec![
        Block::prose(&legend),
        Block::Figure { mermaid: mermaid(flow, steps), drawing: Drawing::default() },
    ];
    for (number, at) in (1..).zip(steps) {
        let Told { place, caption, data: [data, _], narration, findings } = told(flow, *at);
        blocks.extend([
            Block::heading(2, &format!("Step {number} · {place}")),
            Block::Paragraph(caption),
            Block::Code(data),
            Block::Paragraph(narration),
        ]);
        blocks.extend(findings.into_iter().map(Block::Paragraph));
    }
    Document::new(&flow.trace.header.title, blocks)
}
