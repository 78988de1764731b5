//! The stages of a server on the learner's own subject.
//!
//! They know nothing of that subject. What a tool is called with, and what it should answer, comes
//! from the learner's own tests, so no tool is ever called that those do not call.

mod arguments;
mod calls;
mod coverage;
mod listing;
mod package;
mod results;

use std::cell::OnceCell;

use serde_json::Value;

use super::conversation::Conversation;
use super::failure::Checked;
use super::judge;
use super::launch::{self, PlainServer};
use super::result::{Consent, StageResult, StageVerdict};
use super::sandbox::Sandbox;
use crate::base::system::own_command;
use crate::base::system::process::CommandLine;
use crate::course::failure::FailureReport;
use crate::course::suite::{self, RunOptions, Suite, TestResult, TestServer};
use crate::course::workshop::{OwnStage, WorkshopProject, WorkshopStage, host_config};
use crate::live::Target;
use calls::ToolCall;
use package::Package;

/// The error is the result of a stage that has stopped early.
type UnlessStopped<T> = Result<T, Box<StageResult>>;

struct OwnCheck<'a> {
    project: &'a WorkshopProject,
    stage: WorkshopStage,
    server: PlainServer,
    folder: &'a Sandbox,
    passed_tests: &'a OnceCell<Vec<TestResult>>,
}

pub async fn check(
    project: &WorkshopProject,
    own_stage: OwnStage,
    consent: Consent,
    folder: &Sandbox,
    passed_tests: &OnceCell<Vec<TestResult>>,
) -> StageResult {
    let stage = WorkshopStage::Own(own_stage);
    let mut command = match launch::command_of(project, stage) {
        Ok(command) => command,
        Err(problem) => return StageResult::failing(stage, &problem),
    };
    command.folder.get_or_insert(folder.elsewhere());
    let name = project.shown_name();
    let check =
        OwnCheck { project, stage, server: PlainServer { name, command }, folder, passed_tests };
    let outcome = match own_stage {
        OwnStage::Tools => check.talk(listing::own_tools).await,
        OwnStage::Descriptions => check.talk(listing::descriptions).await,
        OwnStage::Tests => check.tests().await,
        OwnStage::Arguments => check.arguments().await,
        OwnStage::Results => check.results().await,
        OwnStage::Config => check.config().await,
        OwnStage::Package => check.package(consent).await,
    };
    let mut result = outcome.unwrap_or_else(|stopped| *stopped);
    if let StageVerdict::Failed(failure) = &mut result.verdict {
        failure.fold_meta();
    }
    result
}

impl OwnCheck<'_> {
    async fn tests(&self) -> UnlessStopped<StageResult> {
        let tools = self.listed_tools().await?;
        coverage::no_test_of_a_removed_sample(&tools, &self.suite()?)
            .map_err(|problem| self.stop(&problem))?;
        let tests = self.tests_in_folder().await?;
        let calls = ToolCall::all_of(tests);
        coverage::check(&tools, &calls).map_err(|problem| self.stop(&problem))?;
        let mut remarks = Vec::new();
        for test in tests {
            remarks
                .extend(test.remark().map(|it| format!("The test \"{}\" passes. {it}", test.name)));
        }
        Ok(StageResult { remarks, ..self.pass(&calls) })
    }

    async fn arguments(&self) -> UnlessStopped<StageResult> {
        let tests = self.tests_in_folder().await?;
        let calls = self.calls_of(tests)?;
        self.talk(async |server| arguments::check(server, &calls).await).await
    }

    async fn results(&self) -> UnlessStopped<StageResult> {
        let tests = self.tests_in_folder().await?;
        let calls = self.calls_of(tests)?;
        if let Some((call, failure)) = results::first_unusable(&calls) {
            return Err(self.stop_at(call.test, failure));
        }
        Ok(StageResult { remarks: results::remarks(&calls), ..self.pass(&calls) })
    }

    async fn config(&self) -> UnlessStopped<StageResult> {
        self.listed_tools().await?;
        let advice =
            "A host starts your server in another folder, and without your shell's variables.";
        let tests = self.passing_tests(advice).await?;
        Ok(StageResult { is_ready_to_use: true, ..self.pass(&self.calls_of(&tests)?) })
    }

    async fn package(mut self, consent: Consent) -> UnlessStopped<StageResult> {
        let Some(package) = Package::of(self.project).map_err(|problem| self.stop(&problem))?
        else {
            let why = "This stage can only pack a project that has a `pyproject.toml` or a \
                `package.json`. Install yours in an empty folder by hand, and run `mcplings test -- \
                CMD` on what was installed.";
            return Ok(StageResult::new(
                self.stage,
                StageVerdict::NotApplicable(own_command::in_prose(why)),
            ));
        };
        self.suite()?;
        if consent == Consent::NotGiven {
            return Ok(StageResult::new(
                self.stage,
                StageVerdict::NeedsConsent(package.commands()),
            ));
        }
        let program = package.install(self.folder.path()).await.map_err(|failure| {
            Box::new(StageResult::new(self.stage, StageVerdict::Failed(failure)))
        })?;

        // The installed server gets the same settings as the one in the project's folder.
        let entry = self.project.host_command();
        let is_ready_to_use = entry.is_some();
        let settings = entry.unwrap_or(self.server.command);
        self.server.command = CommandLine {
            words: [&[program], package::arguments_in(&settings.words)].concat(),
            env: settings.env,
            inherits: package::WITHOUT_SEARCH_PATHS,
            folder: Some(self.folder.elsewhere()),
            ..CommandLine::default()
        };
        let advice = package.advice();
        if let Err(mut stopped) = self.listed_tools().await {
            if let StageVerdict::Failed(failure) = &mut stopped.verdict {
                failure.problem =
                    format!("The installed server does not work. {} {advice}", failure.problem);
            }
            return Err(stopped);
        }
        let tests = self.passing_tests(&advice).await?;
        Ok(StageResult { is_ready_to_use, ..self.pass(&self.calls_of(&tests)?) })
    }

    /// Talks to a new launch of the server.
    async fn talk(
        &self,
        steps: impl AsyncFnOnce(&mut Conversation<'_>) -> Checked,
    ) -> UnlessStopped<StageResult> {
        let result = judge::talk(&self.server, self.stage, self.folder, steps).await;
        if result.passed() { Ok(result) } else { Err(Box::new(result)) }
    }

    /// A server that does not start is better explained here than by its first test.
    async fn listed_tools(&self) -> UnlessStopped<Vec<Value>> {
        let mut tools = Vec::new();
        self.talk(async |server| {
            tools = listing::tools(server).await?;
            Ok(())
        })
        .await?;
        Ok(tools)
    }

    fn suite(&self) -> UnlessStopped<Suite> {
        let path = self.project.folder.join(suite::FILE);
        if !path.exists() {
            return Err(
                self.stop(&format!("There is no `{}` in the project's folder yet.", suite::FILE))
            );
        }
        Suite::read(&path).map_err(|error| {
            // The error quotes the line at fault, so its rows must stay as they are.
            let error = crate::base::redact::mask(&format!("{error:#}")).into_owned();
            let (first, rest) = error.split_once('\n').unwrap_or((&error, ""));
            let problem = format!("`{}` has a mistake: {first}", suite::FILE);
            let excerpt = rest.lines().map(str::to_owned).collect();
            Box::new(StageResult { excerpt, ..StageResult::failing(self.stage, &problem) })
        })
    }

    /// The learner's tests on the server in the project's folder. They are run only once.
    async fn tests_in_folder(&self) -> UnlessStopped<&[TestResult]> {
        if let Some(tests) = self.passed_tests.get() {
            return Ok(tests);
        }
        let tests = self.passing_tests("").await?;
        Ok(self.passed_tests.get_or_init(|| tests))
    }

    /// Runs the learner's tests. If one fails, `advice` is added to what is said of it.
    async fn passing_tests(&self, advice: &str) -> UnlessStopped<Vec<TestResult>> {
        let server =
            TestServer::real(&self.server.name, Target::Command(self.server.command.clone()));
        let tests = suite::run(&self.suite()?, &server, RunOptions::default()).await.tests;
        for test in &tests {
            if let Some(failure) = &test.failure {
                let place = if self.stage.uses_config() {
                    format!(" when the server is started from `{}`", host_config::FILE)
                } else {
                    String::new()
                };
                let problem = format!(
                    "The test \"{}\" fails{place}. {} {advice}",
                    test.name, failure.problem
                );
                let problem = problem.trim_end().to_owned();
                return Err(self.stop_at(test, FailureReport { problem, ..failure.clone() }));
            }
        }
        Ok(tests)
    }

    /// The calls that the tests have made. Without one that works, a stage would check nothing.
    fn calls_of<'t>(&self, tests: &'t [TestResult]) -> UnlessStopped<Vec<ToolCall<'t>>> {
        let calls = ToolCall::all_of(tests);
        if !calls.iter().any(|call| call.worked) {
            return Err(
                self.stop("No test has a call that works, so there is nothing to check yet.")
            );
        }
        Ok(calls)
    }

    /// A pass, with the run of a test in which a call has worked. That is the report's traced request.
    fn pass(&self, calls: &[ToolCall<'_>]) -> StageResult {
        let working = calls.iter().filter(|call| call.worked);
        let shown = working.min_by_key(|call| call.name == listing::SAMPLE_NAME);
        let trace = shown.map(|call| call.test.trace.clone()).unwrap_or_default();
        StageResult { trace, ..StageResult::new(self.stage, StageVerdict::Passed) }
    }

    fn stop(&self, problem: &str) -> Box<StageResult> {
        Box::new(StageResult::failing(self.stage, problem))
    }

    fn stop_at(&self, test: &TestResult, failure: FailureReport) -> Box<StageResult> {
        let result = StageResult::new(self.stage, StageVerdict::Failed(Box::new(failure)));
        Box::new(StageResult { trace: test.trace.clone(), ..result })
    }
}
