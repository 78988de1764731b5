//! The workshop: one stage of the learner's server with its verdict, checked again at each save.

mod attempts;
mod checking;
mod opening;
mod page;
mod place;
mod steps;
mod view;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::address::Address;
use super::code::CodeEditor;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::Part;
use super::playground::Playground;
use super::screen::{Context, Screen, Transition};
use crate::course::workshop::check::{StageResult, StageVerdict};
use crate::course::workshop::{self, FolderWatch, Series, WorkshopProject, WorkshopStage};
use crate::live::Target;
use attempts::Attempt;
use checking::{CheckReason, RunningCheck};

pub struct WorkshopScreen {
    project: WorkshopProject,
    stage: WorkshopStage,
    /// The latest result of each stage that has been checked.
    results: BTreeMap<WorkshopStage, StageResult>,
    /// The stages that the saved progress let us pass over when the workshop was opened.
    passed_over: Vec<WorkshopStage>,
    /// The learner has asked for their server to be started.
    is_started: bool,
    watch: Option<FolderWatch>,
    /// In a web page, this takes the place of the learner's own editor and of the watch.
    code: Option<CodeEditor>,
    check: Option<RunningCheck>,
    pane: WorkshopPane,
    /// As last drawn, the whole result did not fit below the pane.
    result_needs_pane: bool,
    /// The command that the stage starts, as of its last check.
    command: String,
    attempt: Attempt,
    /// In a web page, the code has been edited since the learner last asked for a check.
    has_untried_edit: bool,
    /// Whether the project is the learner's own. It is looked up at the first result.
    is_own: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum WorkshopPane {
    Task,
    Result,
    Hints,
    Solution,
}

impl WorkshopScreen {
    /// For `mcplings workshop`, which is the learner's own command to start their server.
    pub fn running(project: WorkshopProject, context: &Context) -> Result<Self> {
        let (passed_over, stage) = place::saved_place(&project, context);
        let mut screen = Self { passed_over, ..Self::waiting(project, stage) };
        screen.start_check(CheckReason::FindingPlace)?;
        Ok(screen)
    }

    /// For a lesson or a menu. It shows the command, and starts nothing until Enter is pressed.
    pub fn waiting(project: WorkshopProject, stage: WorkshopStage) -> Self {
        Self {
            command: project.shown_command(stage),
            project,
            stage,
            results: BTreeMap::new(),
            passed_over: Vec::new(),
            is_started: false,
            watch: None,
            code: None,
            check: None,
            pane: WorkshopPane::Task,
            result_needs_pane: false,
            attempt: Attempt::Opening,
            has_untried_edit: false,
            is_own: None,
        }
    }

    fn show(&mut self, pane: WorkshopPane) {
        self.pane = pane;
    }

    fn shows_help(&self) -> bool {
        matches!(self.pane, WorkshopPane::Hints | WorkshopPane::Solution)
    }

    fn go_to(&mut self, stage: Option<WorkshopStage>) -> Result<()> {
        let Some(stage) = stage else { return Ok(()) };
        self.set_stage(stage);
        self.show(WorkshopPane::Task);
        if self.is_started {
            // To look at another stage is not to try it.
            self.attempt = Attempt::Repeated;
            self.start_check(CheckReason::Arrived)?;
        }
        Ok(())
    }

    /// The result of the stage on screen, unless a newer one is on its way.
    fn result(&self) -> Option<&StageResult> {
        if self.check.as_ref().is_some_and(|check| check.is_awaited) {
            return None;
        }
        self.results.get(&self.stage)
    }

    fn has_passed(&self) -> bool {
        self.result().is_some_and(StageResult::passed)
    }

    /// Whether the stage on screen waits for a yes to its commands.
    fn needs_consent(&self) -> bool {
        self.result().is_some_and(|result| matches!(result.verdict, StageVerdict::NeedsConsent(_)))
    }

    /// Whether the stage on screen has shown that the server works from its entry.
    fn is_connected(&self) -> bool {
        let works = |result: &StageResult| {
            result.is_ready_to_use || result.passed() && self.stage.uses_config()
        };
        let is_server = self.project.series != Series::Host;
        is_server && self.project.repair().is_none() && self.result().is_some_and(works)
    }

    fn can_write_report(&self) -> bool {
        self.project.series == Series::Own && self.is_connected()
    }

    fn hints_seen(&self, context: &Context) -> usize {
        let seen = context.store.get().workshop_step(&self.project.progress_id(self.stage)).hints;
        seen.min(workshop::view::hints(&self.project, self.stage).len())
    }

    /// Shows the hints that have been seen. If they are on screen already, or there are none, one more.
    fn show_hint(&mut self, context: &mut Context) {
        let seen = self.hints_seen(context);
        if seen == 0 || self.pane == WorkshopPane::Hints {
            let id = self.project.progress_id(self.stage);
            let seen = (seen + 1).min(workshop::view::hints(&self.project, self.stage).len());
            context
                .store
                .change(|progress| progress.workshop.entry(id.clone()).or_default().hints = seen);
        }
        self.show(WorkshopPane::Hints);
    }

    fn show_solution(&mut self, context: &mut Context) {
        // With no starter, the pane only says where solutions are.
        if self.project.track().is_some() || self.project.repair().is_some() {
            let id = self.project.progress_id(self.stage);
            context.store.change(|progress| progress.note_workshop_solution(&id));
        }
        self.show(WorkshopPane::Solution);
    }
}

impl Screen for WorkshopScreen {
    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        match &self.code {
            Some(code) => self.page_parts(code, context),
            None => self.all_parts(context),
        }
    }

    fn address(&self) -> Option<Address> {
        self.code.as_ref().map(|_| Address::Stage(self.stage.id().to_owned()))
    }

    fn refresh(&mut self, context: &Context) {
        if self.code.as_mut().is_some_and(|code| code.refresh(context)) {
            self.forget_checks();
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> Result<()> {
        if let Some(code) = &mut self.code
            && code.input(input, context)?
        {
            self.note_typing();
        }
        Ok(())
    }

    fn note_fit(&mut self, is_whole: bool) -> bool {
        self.result_needs_pane = !is_whole && self.has_long_result();
        false
    }

    fn is_busy(&self) -> bool {
        self.check.is_some()
    }

    fn actions(&self, context: &Context) -> ActionList {
        let is_build = self.project.repair().is_none();
        let hints = workshop::view::hints(&self.project, self.stage).len();
        let more_hints =
            self.pane != WorkshopPane::Hints && hints > 0 || self.hints_seen(context) < hints;
        let has_run = self.result().is_some_and(|result| !result.trace.events.is_empty());
        let is_connected = self.is_connected();
        let other_pane = if self.pane == WorkshopPane::Task { "result" } else { "task" };
        let shows_help = self.shows_help();
        let is_in_page = self.code.is_some();
        let actions = ActionList::default()
            .when(
                !self.is_started && !is_in_page,
                Action::Choose,
                "start",
                "Start your program, and check it at each save",
            )
            .when(
                self.has_passed() && self.stage_to_do().is_some(),
                Action::Choose,
                "go on",
                "Go to the next stage to do",
            )
            .when(is_in_page, Action::Submit, "check", "Check your code now")
            .when(
                self.needs_consent() && !self.hides_result(),
                Action::Agree,
                "run them",
                "Run the commands that are shown",
            )
            .when(
                self.can_write_report(),
                Action::Export,
                "report",
                "Put your server in your report",
            )
            .when(
                !is_in_page && (shows_help || self.result_needs_pane),
                Action::Cycle,
                other_pane,
                "Switch between the task and the result",
            )
            .when(shows_help, Action::Leave, "", "Back to the task")
            .when(is_connected, Action::Try, "playground", "Be the model for your server")
            .when(is_connected, Action::Diagram, "diagram", "Draw your server in a host")
            .when(
                more_hints,
                Action::Hint,
                if self.has_passed() { "" } else { "hint" },
                "Show a hint",
            )
            .when(has_run, Action::Watch, "watch", "Step through this run in the viewer")
            .when(
                self.pane != WorkshopPane::Solution,
                Action::Solution,
                "solution",
                "Show a solution",
            );
        let actions = match &self.code {
            Some(code) => code.add_actions(actions),
            None => actions,
        };
        actions
            .when(
                is_build && self.previous_stage().is_some(),
                Action::EarlierStage,
                if is_in_page { "stage before" } else { "stage" },
                "The stage before",
            )
            .when(
                is_build && self.next_stage().is_some(),
                Action::LaterStage,
                if is_in_page { "next stage" } else { "stage" },
                "The stage after",
            )
            .when(self.watch.is_some(), Action::CheckAgain, "", "Check again, without a save")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match action {
            Action::Choose if !self.is_started => self.start_check(CheckReason::Arrived)?,
            Action::Choose => self.go_to(self.stage_to_do())?,
            Action::EarlierStage => self.go_to(self.previous_stage())?,
            Action::LaterStage => self.go_to(self.next_stage())?,
            Action::CheckAgain => self.start_check(CheckReason::Saved)?,
            Action::Submit => self.check_now()?,
            Action::Download | Action::Original if let Some(code) = &mut self.code => {
                code.act(action, context)?;
            }
            Action::Cycle if self.pane == WorkshopPane::Task => self.show(WorkshopPane::Result),
            Action::Cycle | Action::Leave => self.show(WorkshopPane::Task),
            Action::Hint => self.show_hint(context),
            Action::Solution => self.show_solution(context),
            Action::Watch => return self.open_run(),
            Action::Diagram => return self.open_diagram(),
            Action::Export => return self.open_report(context),
            Action::Agree => {
                self.attempt = Attempt::New;
                self.start_check(CheckReason::Agreed)?;
            }
            Action::Try => {
                let command = self.project.host_command().context("`.mcp.json` has changed")?;
                let playground = Playground::new(Some(Target::Command(command)))?;
                return Ok(Transition::open(playground.in_project(&self.project.folder)));
            }
            Action::Step(position) => self.go_to(self.stage_of_step(position))?,
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn wake_in(&self) -> Option<Duration> {
        self.next_poll_in()
    }

    fn tick(&mut self, context: &mut Context) -> Result<Transition> {
        self.poll(context)?;
        Ok(Transition::Stay)
    }
}
