//! Starts a check at each save, and takes its results as they come.

use std::time::Duration;

use anyhow::{Context as _, Result};

use super::{WorkshopPane, WorkshopScreen};
use crate::app::tui::code::CodeEditor;
use crate::app::tui::screen::Context;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::job::Job;
use crate::course::workshop::check::StageResult;
use crate::course::workshop::{FolderWatch, Save, WorkshopStage};

const POLL_CHECK_EVERY: Duration = Duration::from_millis(25);
const POLL_FILES_EVERY: Duration = Duration::from_millis(150);

pub struct RunningCheck {
    job: Job<Result<StageResult>>,
    pub reason: CheckReason,
    /// The first of these that fails gives the verdict, or else the last.
    pub deciding: Vec<WorkshopStage>,
    /// The stage on screen has no fresh result yet.
    pub is_awaited: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckReason {
    /// The workshop has just been opened, and looks for the first stage that fails, from where the
    /// learner was.
    FindingPlace,
    /// The place has been found, and the stages that were passed over may no longer pass.
    LookingBack,
    /// The learner has gone to this stage.
    Arrived,
    /// The learner has saved a file.
    Saved,
    /// The learner has agreed to the commands that this stage runs.
    Agreed,
}

impl WorkshopScreen {
    pub(super) fn start_check(&mut self, reason: CheckReason) -> Result<()> {
        let (deciding, others) = self.stages_to_check(reason);
        let stages = [deciding.as_slice(), &others].concat();
        self.check = None;
        self.command = self.project.shown_command(self.stage);
        if let Some(code) = &mut self.code {
            code.prepare_check()?;
        } else if self.watch.is_none() && !IS_WEB_PAGE {
            let watch = FolderWatch::new(&self.project);
            self.watch = Some(watch.context("cannot watch the project's folder")?);
        }
        self.is_started = true;
        #[cfg(target_os = "wasi")]
        let job = crate::course::worker::start_check(&self.project, &stages)?;
        #[cfg(not(target_os = "wasi"))]
        let job = {
            use crate::course::workshop::check::{self, Consent};
            let consent =
                if reason == CheckReason::Agreed { Consent::Given } else { Consent::NotGiven };
            check::start(self.project.clone(), stages, consent)?
        };
        let is_awaited = !deciding.is_empty();
        self.check = Some(RunningCheck { job, reason, deciding, is_awaited });
        Ok(())
    }

    fn take_result(&mut self, result: StageResult, context: &mut Context) {
        self.follow(&result);
        let Some(check) = &self.check else { return };
        let is_news = result.stage == self.stage && !check.is_awaited;
        let has_more_to_say = match self.project.repair() {
            Some(_) => result.passed(),
            None if result.passed() => {
                self.stage.uses_config() || result.is_ready_to_use || !result.remarks.is_empty()
            }
            // The commands to agree to must be on screen.
            None if !result.failed() => true,
            None => matches!(check.reason, CheckReason::Saved | CheckReason::Agreed),
        };
        // Hints and a solution stay on screen while the learner works from them.
        if is_news && has_more_to_say && (self.pane == WorkshopPane::Task || result.passed()) {
            self.show(WorkshopPane::Result);
        }
        let stage = result.stage;
        self.results.insert(stage, result);
        self.record(stage, context);
    }

    pub(super) fn next_poll_in(&self) -> Option<Duration> {
        if let Some(code) = &self.code {
            return code.wake_in(self.check.is_some());
        }
        self.watch.as_ref()?;
        Some(if self.check.is_some() { POLL_CHECK_EVERY } else { POLL_FILES_EVERY })
    }

    /// Takes the results that have come, and starts a check after a save or a pause in typing.
    pub(super) fn poll(&mut self, context: &mut Context) -> Result<()> {
        let server_has_run = self.check.is_some();
        if let Some(check) = &self.check {
            let news = check.job.news();
            for result in news.results {
                self.take_result(result?, context);
            }
            if let Some(failure) = news.failure {
                self.note_failure(&failure);
            }
            if news.has_ended
                && self.check.take().is_some_and(|check| check.reason == CheckReason::FindingPlace)
                && !self.passed_over.is_empty()
            {
                self.start_check(CheckReason::LookingBack)?;
            }
        }
        if self.code.as_ref().is_some_and(CodeEditor::has_paused) {
            self.check_at_pause()?;
        }
        let Some(watch) = self.watch.as_mut().filter(|_| !IS_WEB_PAGE) else {
            return Ok(());
        };
        let save = watch.save(server_has_run, context.store.folder());
        if server_has_run && self.check.is_none() && save.is_none() {
            watch.note_finished_check();
        }
        if save == Some(Save::Edit) {
            self.note_edit();
        }
        if save.is_some() {
            self.project.reload()?;
            let is_finding_place = self
                .check
                .as_ref()
                .is_some_and(|check| check.reason == CheckReason::FindingPlace && check.is_awaited);
            self.start_check(if is_finding_place {
                CheckReason::FindingPlace
            } else {
                CheckReason::Saved
            })?;
        }
        Ok(())
    }
}
