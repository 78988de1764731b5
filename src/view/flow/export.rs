//! Writes a whole flow in any of the formats that can hold one.

use std::io::{self, Write};

use super::batches::write_steps;
use super::mermaid::mermaid;
use super::page::{FlowPage, WIDTHS};
use super::step_text::step_text;
use super::svg::svg;
use super::{detail, text};
use crate::diagnosis::flow::Flow;
use crate::mcp::trace;
use crate::view::document::{Block, Document};
use crate::view::drawing::Drawing;
use crate::view::format::Format;
use crate::view::look::Look;

/// Writes piece by piece, so that a long trace is never held in memory as text.
/// `look` and `columns` are used only for [`Format::Text`].
pub fn export(
    flow: &Flow,
    steps: &[usize],
    format: Format,
    (look, columns): (Look, usize),
    out: &mut dyn Write,
) -> io::Result<()> {
    match format {
        Format::Text => text::write(flow, steps, (look, columns), out)?,
        // The trace is the only JSON form of a flow.
        Format::Jsonl | Format::Json => {
            for line in trace::file::lines(&flow.trace) {
                out.write_all(line.as_bytes())?;
            }
        }
        Format::Markdown => write_handout(flow, steps, out)?,
        Format::Mermaid => write!(out, "{}", mermaid(flow, steps))?,
        Format::Svg => writeln!(out, "{}", svg(flow, steps))?,
        Format::Html => writeln!(out, "{}", FlowPage::new(&[(flow, steps)]))?,
    }
    Ok(())
}

fn write_handout(flow: &Flow, steps: &[usize], out: &mut dyn Write) -> io::Result<()> {
    let legend = Block::prose(&format!(
        "{}. Solid arrows are MCP messages; dotted ones are not.",
        flow.about(steps)
    ));
    let figure = Block::Figure { mermaid: mermaid(flow, steps), drawing: Drawing::default() };
    write!(out, "{}", Document::new(&flow.trace.header.title, [legend, figure]).markdown())?;
    write_steps(steps, out, |some| {
        let mut page = String::new();
        for &(number, at) in some {
            let text = step_text(flow, at);
            let mut blocks = vec![
                Block::heading(2, &format!("Step {number} · {}", text.place)),
                Block::Paragraph(text.caption),
                Block::Code(detail::body(flow, at, WIDTHS[0])),
                Block::Paragraph(text.narration),
            ];
            blocks.extend(text.findings.into_iter().map(Block::Paragraph));
            for block in blocks {
                page += &format!("\n{}\n", block.markdown());
            }
        }
        page
    })
}
