//! Results on their way from the Worker to the page, as JSON.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::course::failure::FailureReport;
use crate::course::suite::TestResult;
use crate::course::workshop::check::{StageResult, StageVerdict};
use crate::diagnosis::Traceback;
use crate::diagnosis::catalog::{self, *};
use crate::mcp::trace::file;

const NO_PACKAGES: &str = "This page has Python's standard library, and no other package. Correct \
    the module's name, or download the project and go on with the installed program.";

/// What `web/page/worker/launcher.py` says of code that has passed a limit.
const STOPPED: &str = "this page stopped your code";

#[derive(Serialize, Deserialize)]
struct SentStage {
    stage: String,
    /// A stage that a page can check has either passed or failed.
    failure: Option<SentFailure>,
    excerpt: Vec<String>,
    remarks: Vec<String>,
    trace: String,
}

#[derive(Serialize, Deserialize)]
struct SentTest {
    /// Its own form has neither its failure nor its trace.
    result: TestResult,
    failure: Option<SentFailure>,
    trace: String,
}

#[derive(Serialize, Deserialize)]
struct SentFailure {
    problem: String,
    rule: Option<String>,
    traceback: Option<Traceback>,
    sent: Option<String>,
    got: Option<String>,
    expected: Option<String>,
    stderr: Vec<String>,
    likely: Option<String>,
}

pub fn write_stage(result: Result<StageResult>) -> String {
    let sent = result.map_err(|error| format!("{error:#}")).map(|result| SentStage {
        stage: result.stage.id().to_owned(),
        failure: result.failure().cloned().map(SentFailure::of),
        trace: file::write(&result.trace),
        excerpt: result.excerpt,
        remarks: result.remarks,
    });
    file::line(&sent)
}

pub fn read_stage(text: &str) -> Result<Result<StageResult>> {
    let sent: Result<SentStage, String> = serde_json::from_str(text)?;
    let sent = sent.map_err(anyhow::Error::msg)?;
    Ok(Ok(StageResult {
        stage: sent.stage.parse().map_err(anyhow::Error::msg)?,
        verdict: match sent.failure {
            Some(failure) => StageVerdict::Failed(Box::new(failure.into_report())),
            None => StageVerdict::Passed,
        },
        excerpt: sent.excerpt,
        remarks: sent.remarks,
        trace: file::read(&sent.trace)?,
        is_ready_to_use: false,
    }))
}

pub fn write_test(mut result: TestResult) -> String {
    let failure = result.failure.take().map(SentFailure::of);
    file::line(&SentTest { failure, trace: file::write(&result.trace), result })
}

pub fn read_test(text: &str) -> Result<TestResult> {
    let SentTest { result, failure, trace } = serde_json::from_str(text)?;
    let failure = failure.map(SentFailure::into_report);
    Ok(TestResult { failure, trace: file::read(&trace)?, ..result })
}

/// The advice of these rules is about commands and hosts, of which a page has none.
fn is_about_launch(rule: &Rule) -> bool {
    let rules = [&EXITS_AT_LAUNCH, &MISSING_DEPENDENCY, &MISSING_ENV_VAR, &WRONG_WORKING_DIRECTORY];
    rule.layer == Layer::Host || rules.contains(&rule) || *rule == STEP_FAILED
}

impl SentFailure {
    fn of(report: FailureReport) -> Self {
        let mut problem = report.problem.as_str();
        if let Some(rule) = report.rule.filter(|rule| is_about_launch(rule)) {
            problem = problem.trim_end_matches(rule.fix).trim_end();
        }
        let likely = match report.cause.as_ref().map(|finding| finding.rule) {
            Some(rule) if *rule == MISSING_DEPENDENCY => Some(NO_PACKAGES.to_owned()),
            Some(rule) if is_about_launch(rule) => None,
            _ => report.likely(),
        };
        // No rule looks for the traceback with which the page stops an endless loop.
        let log: Vec<&str> = report.stderr.iter().map(String::as_str).collect();
        let stopped = Traceback::read(&log).filter(|it| it.exception.contains(STOPPED));
        Self {
            likely,
            problem: problem.to_owned(),
            rule: report.rule.map(|rule| rule.id.to_owned()),
            traceback: stopped.or(report.traceback),
            sent: report.sent,
            got: report.got,
            expected: report.expected,
            stderr: report.stderr,
        }
    }

    fn into_report(self) -> FailureReport {
        FailureReport {
            problem: self.problem,
            rule: catalog::ALL.iter().copied().find(|rule| Some(rule.id) == self.rule.as_deref()),
            traceback: self.traceback,
            sent: self.sent,
            got: self.got,
            expected: self.expected,
            stderr: self.stderr,
            cause: None,
            advice: self.likely,
        }
    }
}
