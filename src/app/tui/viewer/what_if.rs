//! The menu of what could happen instead, at one step of a flow.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::{Context as _, Result, ensure};

use super::fork::Fork;
use crate::app::tui::editor::Editor;
use crate::app::tui::input::Input;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::{Item, List, ListKind, NoteKind, Part, Role};
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::course::what_if::{Change, Offer, WhatIf, offers};
use crate::diagnosis::flow::Flow;
use crate::mcp::trace::CallRecord;
use crate::sim::scenario::Scenario;
use crate::view::flow::words;
use crate::view::styled::{Line, Tone};

pub struct WhatIfMenu {
    scenario: Scenario,
    flow: Rc<Flow>,
    /// The step that is changed, counted from 1.
    step: usize,
    /// Nothing can be changed at the viewer's own step, so `step` is the nearest one where something can.
    is_other_step: bool,
    offers: Vec<Offer>,
    selected: usize,
    mode: Mode,
    /// Why the last try could not be run.
    problem: Option<String>,
    /// Where the viewer finds the result.
    new_fork: Rc<Cell<Option<Fork>>>,
    is_slide: bool,
}

enum Mode {
    PickChange,
    /// It has the position of the selected tool.
    PickTool(usize),
    /// The user changes the arguments or the message. `tool` is the one that they have picked instead.
    Edit {
        editor: Box<Editor>,
        tool: Option<String>,
    },
}

impl WhatIfMenu {
    /// `event` is the position of the event that the viewer shows.
    pub fn new(
        scenario: &Scenario,
        flow: Rc<Flow>,
        event: usize,
        new_fork: Rc<Cell<Option<Fork>>>,
    ) -> Result<Self> {
        let steps = flow.steps(false);
        let here = steps.partition_point(|step| *step < event);
        let mut nearest_first = (here..steps.len()).chain((0..here).rev());
        let (position, offers) = nearest_first
            .find_map(|position| {
                let offers = offers(scenario, &flow, position + 1);
                (!offers.is_empty()).then_some((position, offers))
            })
            .context("Nothing can be changed in this flow, because the model calls no tool.")?;
        Ok(Self {
            scenario: scenario.clone(),
            step: position + 1,
            is_other_step: steps[position] != event,
            flow,
            offers,
            selected: 0,
            mode: Mode::PickChange,
            problem: None,
            new_fork,
            is_slide: false,
        })
    }

    fn event(&self) -> usize {
        self.flow.steps(false)[self.step - 1]
    }

    /// The call that the step belongs to.
    fn call(&self) -> Option<&CallRecord> {
        let event = self.event();
        self.flow.trace.header.script.calls.iter().find(|call| call.events.contains(&event))
    }

    fn choose(&mut self) -> Result<Transition> {
        let change = &self.offers[self.selected].change;
        let call = self.call().context("this step is not part of a call")?;
        let arguments = serde_json::to_string_pretty(&call.arguments)?;
        let edit = |text: &str, tool| Mode::Edit { editor: Editor::new(text, "json").into(), tool };
        self.mode = match (&self.mode, change) {
            (Mode::PickTool(at), _) => edit(&arguments, Some(call.other_tools[*at].1.clone())),
            (_, Change::Tool(_)) => Mode::PickTool(0),
            (_, Change::Arguments(_)) => edit(&arguments, None),
            (_, Change::Edit(message)) => edit(message, None),
            _ => return self.run(change.clone()),
        };
        Ok(Transition::Stay)
    }

    /// The selected change, with the text that the user has typed.
    fn edited_change(&self, text: &str, tool: Option<&str>) -> Result<Change> {
        let offered = &self.offers[self.selected].change;
        let value = tool.map_or(text.to_owned(), |tool| format!("{tool} {text}"));
        let change: Change = format!("{}={value}", offered.name()).parse()?;
        ensure!(
            tool.is_some() || change != *offered,
            "The flow already does this. Change something first."
        );
        Ok(change)
    }

    fn run(&self, change: Change) -> Result<Transition> {
        let fork = Fork::run(&self.scenario, &self.flow, WhatIf { step: self.step, change })?;
        self.new_fork.set(Some(fork));
        Ok(Transition::Leave)
    }
}

impl Screen for WhatIfMenu {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        let offer = &self.offers[self.selected];
        let mut caption = Part::prose(&offer.about, Tone::Plain);
        let (subject, lead, body) = match &self.mode {
            Mode::PickChange => {
                let mut lead = words::sentence(&self.flow, self.event());
                if self.is_other_step {
                    lead = format!("The nearest step that can change is {}. {lead}", self.step);
                }
                let items = self
                    .offers
                    .iter()
                    .map(|offer| Item::named(&offer.title).with_about(&offer.about))
                    .collect();
                ("changes", lead, Part::List(List::new(ListKind::Menu, items, self.selected)))
            }
            Mode::PickTool(selected) => {
                let tools = self.call().map_or(&[][..], |call| &call.other_tools);
                let items =
                    tools.iter().map(|(server, tool)| Item::named(tool).with_remark(server));
                let list = List::new(ListKind::Menu, items.collect(), *selected);
                ("tools", "Which tool does the model pick instead?".to_owned(), Part::List(list))
            }
            Mode::Edit { editor, tool } => {
                if let Some(problem) = &self.problem {
                    caption = vec![Part::note(NoteKind::Wrong, problem)];
                }
                let lead = match (tool, &offer.change) {
                    (Some(tool), _) => format!("Write the arguments for `{tool}`."),
                    (None, Change::Edit(_)) => "Change the message.".to_owned(),
                    (None, _) => "Change the arguments.".to_owned(),
                };
                ("editor", lead, editor.part())
            }
        };
        let place = Line::of(format!("at step {}", self.step), Tone::Strong);
        vec![
            Part::title(Line::of("What if…", Tone::Heading), place),
            Part::line(Line::prose(&lead, Tone::Plain)),
            Part::Space,
            Part::pane(Role::Main, subject, vec![body]),
            Part::Caption(caption),
        ]
    }

    fn is_slide(&self) -> bool {
        self.is_slide
    }

    fn become_slide(&mut self) {
        self.is_slide = true;
    }

    fn actions(&self, _: &Context) -> ActionList {
        let actions = ActionList::default();
        let actions = match self.mode {
            Mode::PickChange => {
                return actions.add(
                    Action::Choose,
                    "try it",
                    "Run the flow again with this change",
                );
            }
            Mode::PickTool(_) => {
                actions.add(Action::Choose, "pick", "Let the model pick this tool")
            }
            Mode::Edit { .. } => {
                actions.add(Action::Submit, "run it", "Run the flow again with this text")
            }
        };
        actions.add(Action::Leave, "back", "Back to the list of changes")
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Result<Transition> {
        self.problem = None;
        match (action, &self.mode) {
            (Action::Select(position), Mode::PickChange) => self.selected = position,
            (Action::Select(position), Mode::PickTool(_)) => self.mode = Mode::PickTool(position),
            (Action::Choose, _) => return self.choose(),
            (Action::Submit, Mode::Edit { editor, tool }) => {
                let change = self.edited_change(&editor.text(), tool.as_deref());
                match change.and_then(|change| self.run(change)) {
                    Ok(transition) => return Ok(transition),
                    Err(error) => self.problem = Some(format!("{error:#}")),
                }
            }
            (Action::Leave, _) => self.mode = Mode::PickChange,
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn is_typing(&self) -> bool {
        matches!(self.mode, Mode::Edit { .. })
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        if let Mode::Edit { editor, .. } = &mut self.mode {
            editor.input(input);
        }
        Ok(())
    }
}
