//! Saves a flow as a file.

use std::rc::Rc;

use anyhow::Result;

use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::{GAP, Part};
use super::saver::{FormatOption, Saver, where_saved};
use super::screen::{Context, Screen, Transition};
use crate::diagnosis::flow::Flow;
use crate::view::flow::export::export;
use crate::view::format::Format;
use crate::view::look::Look;
use crate::view::styled::{Line, Tone};

const FORMATS: [FormatOption; 6] = [
    FormatOption { format: Format::Html, about: "A page to step through in any browser" },
    FormatOption { format: Format::Markdown, about: "A handout: diagram, messages and narration" },
    FormatOption { format: Format::Svg, about: "The sequence diagram, as a picture" },
    FormatOption { format: Format::Mermaid, about: "The sequence diagram, as Mermaid text" },
    FormatOption { format: Format::Text, about: "Everything, as plain text" },
    FormatOption { format: Format::Jsonl, about: "The trace, to open again with `mcplings play`" },
];

pub struct Export {
    flow: Rc<Flow>,
    steps: Rc<[usize]>,
    saver: Saver,
}

impl Export {
    pub fn new(flow: Rc<Flow>, steps: Rc<[usize]>) -> Self {
        Self { saver: Saver::new(&flow.trace.header.title, &FORMATS), flow, steps }
    }

    /// Opens with the trace, which is the last format in the menu, selected.
    pub fn of_trace(flow: Flow) -> Self {
        let steps = flow.steps(false).into();
        let mut export = Self::new(Rc::new(flow), steps);
        export.saver.select(FORMATS.len() - 1);
        export
    }
}

impl Screen for Export {
    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let title =
            Line::of("Export  ", Tone::Faint).with(&self.flow.trace.header.title, Tone::Heading);
        let mut parts = vec![Part::title(title, Line::default()), GAP];
        parts.extend(self.saver.parts(context));
        parts
    }

    fn actions(&self, _: &Context) -> ActionList {
        self.saver.add_actions(ActionList::default()).add(Action::Leave, "cancel", "Save nothing")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match action {
            Action::Leave => return Ok(Transition::Leave),
            Action::Choose => {
                let look = Look { color: false, ..context.look };
                let saved = self.saver.save_with(context, |format, out| {
                    export(&self.flow, &self.steps, format, (look, 80), out)
                })?;
                if let Some(path) = saved {
                    let (verb, place) = where_saved(&path);
                    context.notice =
                        Some(Line::of(format!("✔ {verb} "), Tone::Good).with(place, Tone::Plain));
                    return Ok(Transition::Leave);
                }
            }
            Action::Select(format) => self.saver.select(format),
            _ => {}
        }
        Ok(Transition::Stay)
    }

    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    #[cfg(any(target_os = "wasi", test))]
    fn writes_file(&self, action: Action) -> bool {
        action == Action::Choose
    }

    fn is_typing(&self) -> bool {
        true
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        self.saver.input(input);
        Ok(())
    }
}
