//! The parts of the viewer: where the flow stands, its drawing, and the narration or a question.

use super::Viewer;
use super::motion::Motion;
use crate::app::tui::part::{Drawing, FlowCursor, OVERVIEW_STEPS, Part, StepView, Title};
use crate::base::words::counted;
use crate::mcp::protocol::Revision;
use crate::view::styled::{Line, Tone};

impl Viewer {
    pub(super) fn all_parts(&self) -> Vec<Part<'_>> {
        let flow = &*self.flow;
        if self.shows_overview {
            let which = if self.steps.len() > OVERVIEW_STEPS { "the last" } else { "all" };
            let count = counted(self.steps.len().min(OVERVIEW_STEPS), "step");
            let count = Line::of(format!("{which} {count}"), Tone::Strong);
            let drawing = Drawing::AllSteps { flow, steps: &self.steps, selected: None };
            return vec![Part::title(self.name(), count), Part::Drawing(drawing)];
        }
        let view = match (self.knowledge, self.raw) {
            (true, _) => StepView::Knowledge,
            (false, true) => StepView::Raw,
            (false, false) => StepView::Formatted,
        };
        let drawing = Drawing::Flow(FlowCursor {
            flow,
            steps: &self.steps,
            cursor: self.cursor.get(),
            travelled: self.autoplay.travelled().or(self.motion.and_then(Motion::travelled)),
            view,
            shows_lanes: !self.zoomed,
        });
        let mut parts = vec![self.title(), Part::Tabs(self.stage_bar())];
        if !self.presenting {
            parts.push(Part::Space);
        }
        parts.push(Part::Drawing(drawing));
        if let Some(prediction) = &self.prediction {
            parts.push(Part::rule(Line::of(prediction.ask(), Tone::Heading)));
            parts.push(Part::Caption(prediction.parts(!self.presenting)));
        } else {
            let tone = if self.presenting { Tone::Strong } else { Tone::Plain };
            parts.push(Part::Caption(Part::prose(flow.narration(self.at()), tone)));
        }
        if !self.presenting {
            parts.push(Part::Space);
        }
        parts
    }

    fn title(&self) -> Part<'_> {
        let (step, steps) = (self.cursor.get() + 1, self.steps.len());
        let speed = self.autoplay.label();
        let mut title = Title { text: self.name(), ..Title::default() };
        if let Some(label) = self.reading.label() {
            title.status = Line::of(format!("{speed}{label}   "), Tone::Faint)
                .with(format!("step {step}"), Tone::Strong);
        } else if self.presenting {
            // The default revision is named only if there is room for it.
            let revision = self.flow.revision();
            let named =
                if revision == Revision::default() { &mut title.remark } else { &mut title.status };
            named.push(format!("{revision}  "), Tone::Plain);
            title.status.push(format!("{speed}{step}/{steps}"), Tone::Strong);
        } else {
            let is_message = self.flow.event(self.at()).wire().is_some();
            let revision = if is_message {
                self.flow.analyses[self.at()].revision
            } else {
                self.flow.revision()
            };
            title.status = Line::of(format!("{speed}MCP {revision}   "), Tone::Faint)
                .with(format!("step {step} of {steps}"), Tone::Strong);
        }
        Part::Title(title)
    }
}

pub fn legend() -> Vec<Line> {
    let signs = [
        ("━━━━━━━━━━▶", Tone::Wire, "An MCP message between a client and its server"),
        ("┄┄┄┄┄┄┄┄┄┄▶", Tone::Plain, "Not MCP: inside a program, or with the user"),
        ("◀━ ! ━━━━━━", Tone::Warn, "A tool error: a result with isError"),
        ("◀━ ✘ ━━━━━━", Tone::Refusal, "A protocol error: no usable result"),
        ("✕╌╌╌╌╌╌╌╌╌╌", Tone::Bad, "A broken connection or a timeout: no reply at all"),
    ];
    signs
        .into_iter()
        .map(|(sign, tone, meaning)| Line::of(sign, tone).fit(21).with(meaning, Tone::Plain))
        .collect()
}
