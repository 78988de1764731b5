//! Messages, findings, setups and timelines.

use super::command::has_command;
use super::svg::Steps;
use super::writer::Writer;
use crate::app::tui::part::Data;
use crate::diagnosis::{Finding, Traceback};
use crate::setup::Setup;
use crate::view::diagram::{self, document};
use crate::view::document::Block;
use crate::view::drawing::Shape;
use crate::view::findings;
use crate::view::flow::svg::inline::TITLE_HEIGHT;
use crate::view::styled::{Line, Tone};

/// Data is laid out in each of these widths, in columns. The style sheet shows the widest that fits.
const WIDTHS: [(&str, usize); 3] = [("narrow", 32), ("medium", 52), ("wide", 78)];

impl Writer {
    pub fn data(&mut self, data: &Data<'_>) {
        match data {
            Data::Finding(finding) => self.finding(finding),
            Data::ShortFinding(finding) => {
                self.html.open("div", "finding").element("p", "", &findings::headline(finding));
                self.html.element("p", "", &Line::prose(&finding.fix(), Tone::Plain)).close();
            }
            Data::Setup(setup) => self.setup(setup),
            // The drawing of the bars has its own axis.
            Data::TimeAxis(_) => {}
            Data::TimeBars { timeline, marked } => {
                self.html.open("figure", "picture");
                let rows = Steps { current: *marked, are_clickable: false };
                self.svg(&timeline.drawing(*marked), TITLE_HEIGHT, "The timeline", Some(rows));
                self.description(&timeline.sentences(*marked));
                self.html.close();
                // The drawing has the legend and the summary too.
                self.contents.hides_caption = true;
            }
            _ => self.in_each_width(|columns| data.lines(columns)),
        }
    }

    /// `lay_out` gives the lines for a number of columns.
    pub fn in_each_width(&mut self, lay_out: impl Fn(usize) -> Vec<Line>) {
        self.html.open("div", "data");
        for (class, columns) in WIDTHS {
            self.html.open("pre", class).lines(&lay_out(columns)).close();
        }
        self.html.close();
    }

    fn finding(&mut self, finding: &Finding) {
        self.html.open("div", "finding").element("p", "", &findings::headline(finding));
        let label = |text| Line::of(text, Tone::Faint);
        for (name, row) in finding.traceback.as_ref().map(Traceback::place).unwrap_or_default() {
            self.labelled(&label(name), &Line::of(row, Tone::Code));
        }
        self.labelled(&label("rule"), &Line::of(finding.rule.id, Tone::Code));
        if let Some(cause) = &finding.cause {
            self.labelled(&label("cause"), &Line::of(cause.id, Tone::Code));
        }
        self.labelled(&label("layer"), &Line::plain(finding.layer().name()));
        self.labelled(&label("fix"), &Line::prose(&finding.fix(), Tone::Plain));
        let evidence: Vec<Line> = finding.evidence.lines().map(Line::plain).collect();
        self.html.open("pre", "").lines(&evidence).close();
        self.html.open("a", "").attribute("href", format!("#lesson/{}", finding.lesson()));
        self.html.text("Read the lesson about this").close().close();
    }

    fn setup(&mut self, setup: &Setup) {
        self.html.open("figure", "picture");
        let drawing = diagram::svg(setup);
        self.svg(&drawing, 0, "The host, its clients and their servers", None);
        for shape in drawing.groups.iter().flat_map(|group| &group.shapes) {
            if let Shape::Text { line, .. } = shape
                && has_command(line)
            {
                self.remark_on_commands();
                break;
            }
        }
        let mut sentences = Vec::new();
        for (n, server) in setup.servers.iter().enumerate() {
            let mut text = format!("Client {} talks to {}.", n + 1, server.name);
            for block in document::details(server) {
                if let Block::List(facts) = block {
                    text.extend(
                        facts.iter().map(|fact| format!(" {}.", fact.text().trim_end_matches('.'))),
                    );
                }
            }
            sentences.push(text);
        }
        self.description(&sentences);
        self.html.close();
    }
}
