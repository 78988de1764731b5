//! The mini-project, step by step: the servers, their diagram, two requests, four questions, and
//! the file.

mod built;
mod calling;
mod flows;
mod probing;
mod recorder;
mod resuming;
mod saving;
mod servers;
mod steps;
mod view;

use std::time::Duration;

use anyhow::{Result, ensure};

use super::address::Address;
use super::editor::{Editor, PAUSE, PROSE};
use super::input::{Input, Key};
use super::keys::{Action, ActionList};
use super::part::Part;
use super::saver::{FormatOption, Saver};
use super::screen::{Context, Screen, Transition};
use crate::base::system::IS_WEB_PAGE;
use crate::course::exercise::{Exercise, ReportTask};
use crate::course::lesson::Activity;
use crate::setup::TEXT_LIMIT;
use crate::view::format::Format;
pub use built::BuiltServer;
use calling::OpenCall;
use flows::{FlowOption, FlowSource};
use servers::{OwnServers, SourceMenu};
use steps::ProjectStep;

/// How often the screen looks for the probe's results, and for a new recording.
const PROBE_POLL: Duration = Duration::from_millis(100);
const RECORDING_POLL: Duration = Duration::from_millis(500);

const FORMATS: [FormatOption; 2] = [
    FormatOption { format: Format::Markdown, about: "Markdown, to edit and hand in" },
    FormatOption { format: Format::Html, about: "One page with its pictures, to fill in or print" },
];

pub struct ProjectScreen {
    id: String,
    task: ReportTask,
    step: ProjectStep,
    /// The position of the selected item, in a step that has a list.
    selected: usize,
    /// Counts the steps that were taken. Each is shown from its top.
    steps_taken: usize,
    /// Never drawn, since it may hold secrets.
    pasted: String,
    /// The text came as a paste and not key by key, so Enter can mean "go on".
    came_as_paste: bool,
    sources: SourceMenu,
    servers: OwnServers,
    /// The flows on offer at this step.
    flows: Vec<FlowOption>,
    /// The flow that was picked for each of the two requests. Without one, it is left as a form.
    traced: Option<FlowSource>,
    cross_server: Option<FlowSource>,
    /// The call that the learner is making, on the screen above this one.
    open_call: Option<OpenCall>,
    /// The latest call that was finished. It stays on offer.
    own_call: Option<FlowOption>,
    /// The learner has come from the workshop, with a server that they have built.
    is_from_workshop: bool,
    answers: [Editor; 4],
    /// The drafts of the answers, as this screen last loaded or saved them.
    seen_drafts: [String; 4],
    /// Which answers have been typed in since the screen was opened, or the report saved.
    was_edited: [bool; 4],
    unsaved: bool,
    saver: Saver,
}

impl ProjectScreen {
    pub fn new(exercise: &Exercise, task: &ReportTask, context: &Context) -> Self {
        let drafts = context.store.get().exercise(&exercise.id).drafts;
        let seen_drafts: [String; 4] =
            std::array::from_fn(|n| drafts.get(&draft_key(n)).cloned().unwrap_or_default());
        Self {
            id: exercise.id.clone(),
            task: task.clone(),
            step: ProjectStep::Source,
            selected: 0,
            steps_taken: 0,
            pasted: String::new(),
            came_as_paste: false,
            sources: SourceMenu::new(context),
            servers: OwnServers::default(),
            flows: Vec::new(),
            traced: None,
            cross_server: None,
            open_call: None,
            own_call: None,
            is_from_workshop: false,
            answers: seen_drafts.each_ref().map(|draft| Editor::new(draft, PROSE)),
            seen_drafts,
            was_edited: [false; 4],
            unsaved: false,
            saver: Saver::new("mcp-setup", &FORMATS),
        }
    }

    fn clear_paste(&mut self) {
        self.pasted = String::new();
        self.came_as_paste = false;
    }

    fn save_drafts(&mut self, context: &mut Context) {
        if !self.unsaved {
            return;
        }
        self.unsaved = false;
        for (n, seen) in self.seen_drafts.iter_mut().enumerate() {
            let text = self.answers[n].text();
            if text != *seen {
                context.store.save_draft(&self.id, &draft_key(n), Some(seen), &text);
                *seen = text;
            }
        }
    }
}

/// The progress file keeps a draft under its question's number, counted from 1.
fn draft_key(question: usize) -> String {
    (question + 1).to_string()
}

impl Screen for ProjectScreen {
    fn address(&self) -> Option<Address> {
        Some(Address::Exercise { id: self.id.clone(), step: self.step.link_name() })
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        self.all_parts(context)
    }

    fn refresh(&mut self, context: &Context) {
        self.take_finished_call(context);
    }

    fn is_busy(&self) -> bool {
        matches!(self.step, ProjectStep::Probing(_))
    }

    fn actions(&self, context: &Context) -> ActionList {
        let actions = match &self.step {
            ProjectStep::Source => return ActionList::go_on("choose"),
            ProjectStep::Paste => ActionList::default()
                .when(self.came_as_paste, Action::Choose, "read it", "Read what was pasted")
                .when(
                    !self.pasted.is_empty(),
                    Action::Submit,
                    if self.came_as_paste { "" } else { "read it" },
                    "Read what was pasted",
                ),
            ProjectStep::Diagram => ActionList::go_on("go on"),
            ProjectStep::LookUp | ProjectStep::Request(_) | ProjectStep::PickServer(_) => {
                ActionList::go_on("choose")
            }
            ProjectStep::Consent(_, plan) => {
                let can_start = plan.positions().len() > 0;
                let help = "Start or contact these servers";
                ActionList::default().when(can_start, Action::Agree, "go ahead", help)
            }
            ProjectStep::PickServerToCall(call) if call.plan.servers.is_empty() => {
                ActionList::default()
            }
            ProjectStep::PickServerToCall(_) => ActionList::go_on("choose"),
            ProjectStep::CallConsent(_) => {
                ActionList::default().add(Action::Agree, "go ahead", "Start or contact this server")
            }
            ProjectStep::Probing(_) => {
                let stop =
                    ActionList::default().add(Action::Leave, "stop", "Stop, and end the servers");
                return stop;
            }
            ProjectStep::Record(_, guide) => {
                let has_arrived = guide.arrived.is_some();
                let help = "Use the recording";
                ActionList::default().when(has_arrived, Action::Choose, "use it", help)
            }
            ProjectStep::Question(_) => ActionList::default()
                .add(Action::Submit, "go on", "Go on")
                .add(Action::Outside, "$EDITOR", "Edit in your own editor"),
            ProjectStep::Save => self.saver.add_actions(ActionList::default()),
            ProjectStep::Saved(..) => {
                let can_build = self.stage_to_build(context).is_some() && !IS_WEB_PAGE;
                let help = "Build a server of your own";
                ActionList::go_on("done").when(can_build, Action::Try, "build it", help)
            }
        };
        actions.add(Action::Leave, "back", "Go back one step")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        self.save_drafts(context);
        match (action, &self.step) {
            (Action::Choose | Action::Submit | Action::Agree, _) => {
                let transition = self.go_on(context)?;
                if IS_WEB_PAGE {
                    self.keep_for_resuming()?;
                }
                return Ok(transition);
            }
            (Action::Leave, _) => self.go_back(context),
            (Action::Try, _) if let Some(stage) = self.stage_to_build(context) => {
                return Ok(Transition::Visit(Activity::Workshop(stage.id().to_owned())));
            }
            (Action::Outside, ProjectStep::Question(n)) => {
                self.answers[*n].edit_outside(context)?;
                self.was_edited[*n] = true;
                self.unsaved = true;
            }
            (Action::Select(format), ProjectStep::Save) => self.saver.select(format),
            (Action::Select(item), _) => self.selected = item,
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn is_typing(&self) -> bool {
        matches!(self.step, ProjectStep::Paste | ProjectStep::Question(_) | ProjectStep::Save)
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        match (&self.step, input) {
            (
                ProjectStep::Source | ProjectStep::Paste,
                Input::Paste(text) | Input::Replace(text),
            ) => {
                if matches!(input, Input::Replace(_)) {
                    self.clear_paste();
                }
                ensure!(
                    self.pasted.len() + text.len() < TEXT_LIMIT,
                    "that is past the limit of 64 MiB"
                );
                self.pasted += &(crate::base::input::with_line_feeds(text) + "\n");
                self.step = ProjectStep::Paste;
                self.came_as_paste = true;
            }
            // A terminal without bracketed paste types the text instead.
            (ProjectStep::Paste, Input::Key(press)) => match press.key {
                Key::Char(c) => self.pasted.push(c),
                Key::Enter => self.pasted.push('\n'),
                Key::Backspace => self.clear_paste(),
                _ => {}
            },
            (ProjectStep::Question(n), _) => {
                let changed = self.answers[*n].input(input);
                self.was_edited[*n] |= changed;
                self.unsaved |= changed;
            }
            (ProjectStep::Save, _) => {
                self.saver.input(input);
                if IS_WEB_PAGE {
                    self.keep_for_resuming()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn wake_in(&self) -> Option<Duration> {
        match self.step {
            ProjectStep::Probing(_) => Some(PROBE_POLL),
            ProjectStep::Record(..) => Some(RECORDING_POLL),
            _ => self.unsaved.then_some(PAUSE),
        }
    }

    fn tick(&mut self, context: &mut Context) -> Result<Transition> {
        self.save_drafts(context);
        match &mut self.step {
            ProjectStep::Record(_, guide) => guide.poll(context),
            ProjectStep::Probing(probe) => {
                let has_ended = probe.poll();
                if has_ended {
                    self.go_back(context);
                }
            }
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn close(&mut self, context: &mut Context) {
        self.save_drafts(context);
    }
}
