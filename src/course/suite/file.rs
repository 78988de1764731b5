//! Reads a file of tests, and finds the mistakes in it that need no server to be seen.

use std::path::Path;

use anyhow::{Error, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;
use toml::value::Datetime;

use super::server::TestServer;
use crate::base::input::{self, MIB};
use crate::base::source::Source;
use crate::mcp::protocol::Revision;
use crate::sim::scenario::format::{ExpectedOutcome, ScriptStep, StepAction, Text};
use crate::sim::scenario::step::{self, MAX_STEPS};

/// The file that `mcplings test` reads if none is named.
pub const FILE: &str = "mcp-tests.toml";
/// The smallest file of tests, indented for an error message.
pub const EXAMPLE: &str = "    version = 1

    [[test]]
    name = \"it lists its tools\"

    [[test.step]]
    list = \"tools\"";

pub(super) const VERSION: u64 = 1;
pub(super) const MAX_BYTES: usize = 4 * MIB;
const MAX_TESTS: usize = 10_000;
const MAX_POINTS: f64 = 1_000_000.0;

const ACTIONS: &str = "call, read, prompt, list or restart";
/// The keys that a step of a test may have, besides its action.
const STEP_KEYS: [&str; 8] =
    ["arguments", "id", "literal", "expect", "contains", "lacks", "matches", "structured"];

/// The values of `expect` with which a test can pass.
const OUTCOMES: &str = "`ok`, `refused`, `tool-error` or `protocol-error`";

#[derive(Clone)]
pub struct Suite {
    pub source: Source,
    tests: Vec<Test>,
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SuiteFile {
    #[serde(rename = "version")]
    _version: u64,
    #[serde(default)]
    test: Vec<Test>,
    #[serde(default)]
    choice: Vec<Choice>,
}

/// Steps that are run on one fresh launch of the server.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    name: Text,
    points: Option<Spanned<f64>>,
    #[serde(default, rename = "step")]
    pub steps: Vec<Spanned<ScriptStep>>,
}

/// A question, and the tool that a model should pick for it.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub ask: Text,
    /// This is empty if no tool should be picked.
    pub picks: String,
    points: Option<Spanned<f64>>,
}

impl Test {
    pub fn name(&self) -> &str {
        self.name.get_ref()
    }

    pub fn points(&self) -> f64 {
        points_or_one(self.points.as_ref())
    }
}

impl Choice {
    pub fn points(&self) -> f64 {
        points_or_one(self.points.as_ref())
    }
}

fn points_or_one(points: Option<&Spanned<f64>>) -> f64 {
    points.map_or(1.0, |points| *points.get_ref())
}

impl Suite {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&Source::new(&input::name(path), &input::read_text(path, MAX_BYTES)?))
    }

    pub fn parse(source: &Source) -> Result<Self> {
        let no_test = format!("{} has no test\nhelp: write one like this\n{EXAMPLE}", source.name);
        ensure!(!source.text.trim().is_empty(), no_test);
        let file: SuiteFile = source
            .parse_versioned(VERSION)
            .map_err(|error| unknown_outcome(source).unwrap_or(error))?;
        let count = file.test.len() + file.choice.len();
        ensure!(count > 0, no_test);
        ensure!(count <= MAX_TESTS, "{} has more than the limit of {MAX_TESTS} tests", source.name);
        for test in &file.test {
            check_test(source, test)?;
        }
        for choice in &file.choice {
            check_heading(source, &choice.ask, choice.points.as_ref())?;
        }
        Ok(Self { source: source.clone(), tests: file.test, choices: file.choice })
    }

    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// The name of each test and then of each choice, without the server's secrets.
    pub fn shown_names(&self, server: &TestServer) -> Vec<String> {
        let questions = self.choices.iter().map(|choice| choice.ask.get_ref().as_str());
        let names = self.tests.iter().map(Test::name).chain(questions);
        names.map(|name| server.masker.prose(name)).collect()
    }

    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }
}

fn check_heading(source: &Source, name: &Text, points: Option<&Spanned<f64>>) -> Result<()> {
    if name.get_ref().trim().is_empty() {
        return Err(source.error(name.span(), "this must not be empty"));
    }
    if let Some(points) = points
        && !(0.0..=MAX_POINTS).contains(points.get_ref())
    {
        let message = format!("expected a number from 0 to {MAX_POINTS}");
        return Err(source.error(points.span(), &message));
    }
    Ok(())
}

fn check_test(source: &Source, test: &Test) -> Result<()> {
    check_heading(source, &test.name, test.points.as_ref())?;
    if test.steps.is_empty() {
        let message = "this test has no step; add a `[[test.step]]` below it";
        return Err(source.error(test.name.span(), message));
    }
    if let Some(step) = test.steps.get(MAX_STEPS) {
        return Err(source.error(step.span(), &format!("a test has at most {MAX_STEPS} steps")));
    }
    let mut ids = Vec::new();
    for spanned in &test.steps {
        check_fits_a_test(source, spanned)?;
        step::check(source, spanned, ACTIONS, &mut ids)?;
    }
    Ok(())
}

/// A test has one real server, and no user, model or narrator.
fn check_fits_a_test(source: &Source, spanned: &Spanned<ScriptStep>) -> Result<()> {
    let step = spanned.get_ref();
    for action in step.actions() {
        if !matches!(action, StepAction::Use(..) | StepAction::List(_) | StepAction::Restart(_)) {
            let message = format!("only a scenario has such a step; a test's step is {ACTIONS}");
            return Err(source.error(action.text().span(), &message));
        }
    }
    if let Some(key) = step::keys(step).iter().find(|key| !STEP_KEYS.contains(&key.name)) {
        let known = STEP_KEYS.join(", ");
        let message = format!("`{}` means nothing in a test; a step may have {known}", key.name);
        return Err(source.error(spanned.span(), &message));
    }
    for table in step.arguments.iter().chain(&step.structured) {
        if table.get_ref().values().any(has_date) {
            return Err(source.error(table.span(), "JSON has no dates or times; put it in quotes"));
        }
    }
    for revision in Revision::ALL {
        let why = match step.expected_outcome(revision) {
            ExpectedOutcome::NotSent => "a test sends every step, so none is `not-sent`",
            ExpectedOutcome::Broken => "a test fails if no reply comes, so no step is `broken`",
            _ => continue,
        };
        return Err(source.error(spanned.span(), &format!("{why}; `expect` is {OUTCOMES}")));
    }
    Ok(())
}

/// The error for an `expect` that is no outcome. The reader's own would offer a scenario's as well.
fn unknown_outcome(source: &Source) -> Option<Error> {
    #[derive(Deserialize)]
    struct File {
        version: Option<u64>,
        test: Vec<Steps>,
    }
    #[derive(Deserialize)]
    struct Steps {
        #[serde(default)]
        step: Vec<Step>,
    }
    #[derive(Deserialize)]
    struct Step {
        expect: Option<Spanned<Value>>,
    }

    let file = source.parse::<File>().ok().filter(|file| file.version <= Some(VERSION))?;
    let steps = file.test.iter().flat_map(|test| &test.step);
    for expect in steps.filter_map(|step| step.expect.as_ref()) {
        if let Some(word) = expect.get_ref().as_str()
            && ExpectedOutcome::deserialize(expect.get_ref()).is_err()
        {
            let message = format!("`{word}` is not an outcome; `expect` is {OUTCOMES}");
            return Some(source.error(expect.span(), &message));
        }
    }
    None
}

/// Whether a value holds one of TOML's own dates, which reach us as objects.
fn has_date(value: &Value) -> bool {
    match value {
        Value::Object(fields) => {
            Datetime::deserialize(value).is_ok() || fields.values().any(has_date)
        }
        Value::Array(items) => items.iter().any(has_date),
        _ => false,
    }
}
