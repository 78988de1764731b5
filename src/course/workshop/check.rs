//! Checks one stage: starts the learner's server, talks to it, and says how that went.
//!
//! Each stage of the notes server is a function in [`stages`], written against a [`Conversation`].
//! It ends at its first failure, which [`failure`] then puts into words. If it has none, [`judge`]
//! asks the diagnosis rules. The stages in [`own`] do the same, and also run the learner's tests. In
//! [`host`] the roles are turned round.

mod conversation;
mod data;
mod failure;
mod host;
mod judge;
mod launch;
mod notes;
mod own;
mod result;
mod sandbox;
mod silence;
mod stages;

use std::cell::OnceCell;
use std::io;

use anyhow::Result;

use super::{NotesStage, WorkshopProject, WorkshopStage};
use crate::base::system::job::Job;
use crate::course::suite::TestResult;
use conversation::Conversation;
pub use host::relay;
pub use launch::command_in_folder;
use launch::{ProjectServer, StartServer};
pub use result::{Consent, StageResult, StageVerdict};
use sandbox::Sandbox;

/// Checks the stages of a project, for as long as its files stay the same.
pub struct Checker<'a> {
    project: &'a WorkshopProject,
    /// The learner's own tests, once they have all passed. Several stages read the same run.
    passed_tests: OnceCell<Vec<TestResult>>,
}

impl<'a> Checker<'a> {
    pub fn new(project: &'a WorkshopProject) -> Self {
        Self { project, passed_tests: OnceCell::new() }
    }

    /// Checks one stage. An error means that the check itself could not be made.
    pub async fn stage(&self, stage: WorkshopStage, consent: Consent) -> Result<StageResult> {
        let mut result = self.run_stage(stage, consent).await?;
        // An entry in `.mcp.json` may name another interpreter, which has other packages.
        if let StageVerdict::Failed(failure) = &mut result.verdict
            && self.project.unchanged_track().is_some()
            && !self.project.starts_from_config(stage)
        {
            failure.assume_pinned_versions();
        }
        Ok(result)
    }

    #[cfg_attr(target_os = "wasi", expect(unused_variables))]
    async fn run_stage(&self, stage: WorkshopStage, consent: Consent) -> Result<StageResult> {
        match stage {
            WorkshopStage::Notes(notes_stage) => match ProjectServer::of(self.project, stage) {
                #[cfg(not(target_os = "wasi"))]
                Ok(server) if notes_stage == NotesStage::Connect => connect(server).await,
                Ok(server) => with_server(&server, notes_stage).await,
                Err(problem) => Ok(StageResult::failing(stage, &problem)),
            },
            #[cfg(target_os = "wasi")]
            _ => Err(crate::base::system::not_in_a_web_page().into()),
            #[cfg(not(target_os = "wasi"))]
            WorkshopStage::Own(stage) => {
                let folder = Sandbox::new()?;
                Ok(own::check(self.project, stage, consent, &folder, &self.passed_tests).await)
            }
            #[cfg(not(target_os = "wasi"))]
            WorkshopStage::Host(stage) => host::check(self.project, stage).await,
        }
    }
}

/// Checks `connect`, and then `safe`. In a host a model chooses the titles, so only a safe server
/// should be installed.
async fn connect(server: ProjectServer) -> Result<StageResult> {
    let mut result = with_server(&server, NotesStage::Connect).await?;
    if !result.passed() {
        return Ok(result);
    }
    match with_server(&server.in_our_notes_dir(), NotesStage::Safe).await?.failure() {
        None => result.is_ready_to_use = true,
        Some(failure) => result.remarks.push(format!(
            "Do not add it to a host yet, because it fails the stage `safe`. {}",
            failure.problem
        )),
    }
    Ok(result)
}

async fn with_server(server: &dyn StartServer, stage: NotesStage) -> Result<StageResult> {
    let steps = async |server: &mut Conversation<'_>| stages::run(stage, server).await;
    Ok(judge::talk(server, WorkshopStage::Notes(stage), &Sandbox::new()?, steps).await)
}

/// Does what [`run_each`] does, beside the screen.
pub fn start(
    project: WorkshopProject,
    stages: Vec<WorkshopStage>,
    consent: Consent,
) -> io::Result<Job<Result<StageResult>>> {
    Job::start(async move |send| run_each(&project, stages, consent, send).await)
}

/// Goes through `stages` up to the first that does not pass, and hands over each result.
pub async fn run_each(
    project: &WorkshopProject,
    stages: Vec<WorkshopStage>,
    consent: Consent,
    report: impl Fn(Result<StageResult>),
) {
    let checker = Checker::new(project);
    for next in stages {
        let result = checker.stage(next, consent).await;
        let passed = result.as_ref().is_ok_and(StageResult::passed);
        report(result);
        if !passed {
            break;
        }
    }
}

#[cfg(test)]
mod tests;
