//! A file of tests with its verdicts, and the text of its task if it has one.

mod page;
mod view;

use std::time::Duration;

use anyhow::Result;

use super::address::Address;
use super::code::CodeEditor;
use super::input::Input;
use super::keys::{Action, ActionList};
use super::part::Part;
use super::screen::{Context, Screen, Transition};
use super::viewer::Viewer;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::job::{Job, JobNews};
use crate::course::suite::{self, SuiteResult, TestResult, TestStatus};
use crate::course::testing::{SaveWatch, TestSetup};
use crate::view::styled::Line;

const POLL_RUN_EVERY: Duration = Duration::from_millis(50);
const POLL_FILES_EVERY: Duration = Duration::from_millis(150);

type ResultListener = Box<dyn FnMut(&SuiteResult, &mut Context)>;

pub struct SuiteScreen {
    setup: TestSetup,
    title: String,
    /// What the student is to build, in Markdown.
    task: Option<String>,
    /// The link to that task.
    address: Option<Address>,
    /// The server's command or URL, masked.
    command: String,
    /// Where the choices are going, if they are going to a model.
    destination: Option<Line>,
    /// The name of each test and choice, in the order of their results.
    names: Vec<String>,
    /// The results of the latest run, so far.
    result: SuiteResult,
    state: RunState,
    watches: bool,
    watch: Option<SaveWatch>,
    /// In a web page, this takes the place of the student's own editor and of the watch.
    code: Option<CodeEditor>,
    pane: SuitePane,
    selected: usize,
    /// The user has moved the pointer during this run, so it does not jump to the first failure.
    has_moved: bool,
    on_result: Option<ResultListener>,
    on_close: Option<Box<dyn FnOnce(SuiteResult)>>,
}

enum RunState {
    NotStarted,
    Running(Job<TestResult>),
    Finished,
    /// The tests cannot be run, for this reason.
    Blocked(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SuitePane {
    Task,
    Tests,
    /// All that is known of the selected test's failure.
    Failure,
}

impl SuiteScreen {
    /// It shows the command, and starts nothing until Enter is pressed or [`Self::start`] is called.
    /// If it `watches`, each save after that runs the tests again.
    pub fn new(setup: TestSetup, watches: bool) -> Self {
        Self {
            title: setup.file.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            command: setup.server.get().map(|server| server.shown()).unwrap_or_default(),
            setup,
            task: None,
            address: None,
            destination: None,
            names: Vec::new(),
            result: SuiteResult::default(),
            state: RunState::NotStarted,
            watches,
            watch: None,
            code: None,
            pane: SuitePane::Tests,
            selected: 0,
            has_moved: false,
            on_result: None,
            on_close: None,
        }
    }

    pub fn with_task(self, title: &str, text: &str) -> Self {
        Self { title: title.to_owned(), task: Some(text.to_owned()), pane: SuitePane::Task, ..self }
    }

    /// `listener` is called at the end of each whole run.
    pub fn on_result(self, listener: impl FnMut(&SuiteResult, &mut Context) + 'static) -> Self {
        Self { on_result: Some(Box::new(listener)), ..self }
    }

    /// `listener` is called when the screen is left, if the latest run has come to its end.
    pub fn on_close(self, listener: impl FnOnce(SuiteResult) + 'static) -> Self {
        Self { on_close: Some(Box::new(listener)), ..self }
    }

    /// Reads the files, and runs the tests from the first.
    pub fn start(&mut self) -> Result<()> {
        self.state = RunState::NotStarted;
        self.result.tests.clear();
        self.has_moved = false;
        let (suite, server) = self.setup.load()?;
        if let Some(code) = &mut self.code {
            code.prepare_check()?;
        } else if self.watches && self.watch.is_none() && !IS_WEB_PAGE {
            self.watch = Some(SaveWatch::new(&self.setup)?);
        }
        self.command = server.shown();
        self.destination = suite::view::destination(&suite, &self.setup.options);
        self.names = suite.shown_names(&server);
        self.selected = self.selected.min(self.names.len() - 1);
        #[cfg(target_os = "wasi")]
        let run = crate::course::worker::start_tests(&self.setup)?;
        #[cfg(not(target_os = "wasi"))]
        let run = suite::start(suite, server, self.setup.options.clone())?;
        self.state = RunState::Running(run);
        Ok(())
    }

    /// A mistake in a file stays on the screen until the next run.
    fn start_again(&mut self) {
        if let Err(error) = self.start() {
            self.state = RunState::Blocked(format!("{error:#}"));
        }
        self.pane = SuitePane::Tests;
    }

    fn selected_result(&self) -> Option<&TestResult> {
        self.result.tests.get(self.selected)
    }

    fn take_results(&mut self, context: &mut Context) {
        let RunState::Running(run) = &self.state else { return };
        let JobNews { results, has_ended, failure } = run.news();
        self.result.tests.extend(results);
        let has_failed = |test: &TestResult| test.status == TestStatus::Failed;
        if !self.has_moved
            && let Some(first_failed) = self.result.tests.iter().position(has_failed)
        {
            self.selected = first_failed;
        }
        if let Some(failure) = failure {
            self.state = RunState::Blocked(failure);
        } else if has_ended {
            self.state = RunState::Finished;
            if let Some(listener) = &mut self.on_result {
                listener(&self.result, context);
            }
        }
    }

    fn open_run(&self) -> Result<Transition> {
        let Some(test) = self.selected_result() else { return Ok(Transition::Stay) };
        let mut viewer = Viewer::of_trace(test.trace.clone())?;
        if test.failure.is_some() {
            viewer.go_to_last_message();
        }
        Ok(Transition::open(viewer))
    }
}

impl Screen for SuiteScreen {
    fn address(&self) -> Option<Address> {
        self.address.clone()
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        match &self.code {
            Some(code) => self.page_parts(code, context),
            None => self.all_parts(context.is_plain),
        }
    }

    fn refresh(&mut self, context: &Context) {
        if self.code.as_mut().is_some_and(|code| code.refresh(context)) {
            self.state = RunState::NotStarted;
            self.result.tests.clear();
        }
    }

    fn input(&mut self, input: &Input, context: &mut Context) -> Result<()> {
        if let Some(code) = &mut self.code
            && code.input(input, context)?
            && self.is_busy()
        {
            self.state = RunState::NotStarted;
        }
        Ok(())
    }

    fn is_busy(&self) -> bool {
        matches!(self.state, RunState::Running(_))
    }

    fn actions(&self, _: &Context) -> ActionList {
        if let Some(code) = &self.code {
            return self.page_actions(code);
        }
        let is_waiting = matches!(self.state, RunState::NotStarted);
        let selected = self.selected_result().filter(|_| self.pane != SuitePane::Task);
        let has_failed = selected.is_some_and(|test| test.failure.is_some());
        let has_run = selected.is_some_and(|test| !test.trace.events.is_empty());
        let other_pane = if self.pane == SuitePane::Task { "tests" } else { "task" };
        let shows_failure = self.pane == SuitePane::Failure;
        ActionList::default()
            .when(is_waiting, Action::Choose, "start", "Start your server, and run the tests")
            .when(has_failed && !shows_failure, Action::Choose, "details", "Show the whole failure")
            .when(shows_failure, Action::Leave, "tests", "Back to the list of tests")
            .when(has_run, Action::Watch, "watch", "Step through this test in the viewer")
            .when(
                self.task.is_some() && !is_waiting,
                Action::Cycle,
                other_pane,
                "Switch between the task and the tests",
            )
            .when(!is_waiting, Action::CheckAgain, "run again", "Run all the tests again")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match action {
            Action::Choose if matches!(self.state, RunState::NotStarted) => self.start_again(),
            Action::Choose => self.pane = SuitePane::Failure,
            Action::CheckAgain | Action::Submit => self.start_again(),
            Action::Download | Action::Original if let Some(code) = &mut self.code => {
                code.act(action, context)?;
            }
            Action::Cycle if self.pane != SuitePane::Task => self.pane = SuitePane::Task,
            Action::Cycle | Action::Leave => self.pane = SuitePane::Tests,
            Action::Select(position) => {
                self.selected = position;
                self.has_moved = true;
            }
            Action::Watch => return self.open_run(),
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn close(&mut self, _: &mut Context) {
        if let (RunState::Finished, Some(listener)) = (&self.state, self.on_close.take()) {
            listener(std::mem::take(&mut self.result));
        }
    }

    fn wake_in(&self) -> Option<Duration> {
        if let Some(code) = &self.code {
            return code.wake_in(self.is_busy());
        }
        if self.is_busy() {
            return Some(POLL_RUN_EVERY);
        }
        self.watch.as_ref().map(|_| POLL_FILES_EVERY)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Transition> {
        self.take_results(context);
        let is_running = self.is_busy();
        let has_paused = self.code.as_ref().is_some_and(CodeEditor::has_paused);
        let watch = self.watch.as_mut().filter(|_| !IS_WEB_PAGE);
        if has_paused || watch.is_some_and(|it| it.has_save(is_running, context.store.folder())) {
            self.start_again();
        }
        Ok(Transition::Stay)
    }
}
