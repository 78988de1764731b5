//! An exercise file, as `docs/courses.md` describes it.

mod change_list;
mod kind;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use crate::base::source::Source;
use crate::mcp::protocol::{Method, Revision};
use crate::mcp::trace::Outcome;
use crate::mcp::transport::fault::{Fault, FaultKind};
use crate::sim::demo::{ServerCatalog, TeachingServer};
pub use change_list::ChangeList;
pub use kind::{ExerciseKind, JsonTask, Quiz};

const VERSION: u64 = 1;

#[derive(Clone)]
pub struct Exercise {
    pub id: String,
    pub spec: Spec,
    pub kind: ExerciseKind,
    pub source: Source,
}

/// The keys of the file.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    #[serde(rename = "version")]
    _version: u64,
    pub title: String,
    pub lesson: Spanned<String>,
    pub order: Option<u32>,
    #[serde(default)]
    pub level: Level,
    /// Its lesson can be finished without it.
    #[serde(default)]
    pub optional: bool,
    pub task: String,
    #[serde(default)]
    pub hints: Vec<String>,
    pub explanation: String,

    // These keys, and the tables from `schema` on, are read into an `ExerciseKind`.
    #[serde(default, rename = "question")]
    questions: Vec<QuestionSpec>,
    flow: Option<String>,
    lab: Option<Lab>,
    #[serde(default, rename = "fix")]
    fixes: Vec<Fix>,

    #[serde(default)]
    pub starter: String,
    #[serde(default)]
    pub solution: String,
    #[serde(default, rename = "mistake")]
    pub mistakes: Vec<Mistake>,
    schema: Option<SchemaTask>,
    response: Option<ResponseTask>,
    pub(super) request: Option<RequestTask>,
    design: Option<DesignTask>,
    report: Option<ReportTask>,
    #[serde(rename = "break")]
    breaking: Option<BreakTask>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[default]
    Easy,
    Medium,
    Hard,
}

/// A multiple-choice question. `right` and `wrong` map the text of each option to its reason.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuestionSpec {
    pub ask: String,
    pub right: BTreeMap<String, String>,
    pub wrong: BTreeMap<String, String>,
    /// If given, the learner marks several options, and must find this many right ones.
    pub at_least: Option<usize>,
    /// Maps the text of a right option to the id of a scenario that shows it.
    #[serde(default)]
    pub watch: BTreeMap<String, String>,
}

/// The scenario of a fault lab, and the faults to add to its first server.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lab {
    pub scenario: String,
    #[serde(default)]
    pub faults: Vec<Fault>,
}

/// A change that the learner can try in a lab.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fix {
    pub text: Spanned<String>,
    pub why: String,
    /// Whether this fix is meant to pass, though it repairs no fault. Only `validate` reads this.
    #[serde(default)]
    pub cures: bool,
    pub repairs: Option<FaultKind>,
    pub timeout_s: Option<u16>,
}

/// A wrong answer, and words that the feedback on it must contain.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mistake {
    pub answer: String,
    pub feedback: Spanned<String>,
}

/// Write a tool's schema, so that it accepts some calls and refuses others.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SchemaTask {
    pub tool: String,
    pub accept: Vec<Sample>,
    pub refuse: Vec<Sample>,
    /// Maps an argument to the only values that it may have.
    #[serde(default)]
    pub only: BTreeMap<String, Vec<Value>>,
    /// The things that the tool is for. If its description names one of them, it must name them all.
    #[serde(default)]
    pub covers: Vec<String>,
}

/// The arguments of a call, as JSON, and why they should be accepted or refused.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub call: String,
    #[serde(default)]
    pub why: String,
}

/// Write the response to a request.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResponseTask {
    pub method: Method,
    #[serde(default)]
    pub outcome: Outcome,
    pub number: Option<u64>,
    pub uri: Option<String>,
    pub code: Option<i64>,
    /// The request's id, if the task gives it.
    pub id: Option<i64>,
}

/// Write a request to a teaching server.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RequestTask {
    pub server: Spanned<String>,
    #[serde(skip)]
    catalog: ServerCatalog,
    pub method: Method,
    #[serde(default)]
    pub protocol: Revision,
    #[serde(default)]
    pub contains: String,
    /// The parameters that the task dictates, each with its value.
    #[serde(default)]
    pub params: BTreeMap<String, Value>,
}

/// Design a server with at least this many tools, resources and prompts.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DesignTask {
    pub tools: usize,
    pub resources: usize,
    pub prompts: usize,
}

/// What the sample report is made from.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReportTask {
    pub setup: String,
    pub flows: Vec<String>,
    pub answers: Vec<String>,
}

/// Change a scenario's flow, so that its run has the facts that are given here.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BreakTask {
    pub scenario: String,
    /// The facts are about the calls to this server.
    pub server: String,
    /// If given, only the calls to this tool count.
    pub tool: Option<String>,
    pub server_heard: Option<bool>,
    pub work_done: Option<bool>,
    pub told_success: Option<bool>,
    /// How many different ways the learner must find.
    #[serde(default = "one_way")]
    pub ways: usize,
}

fn one_way() -> usize {
    1
}

impl Exercise {
    pub fn parse(source: Source) -> Result<Self> {
        let spec = source.parse_versioned(VERSION)?;
        let kind = ExerciseKind::of(&spec);
        Ok(Self { id: source.id(), spec, kind, source })
    }

    /// Lets the exercise's request go to a server that the course declares.
    pub(super) fn use_servers(&mut self, catalog: &ServerCatalog) {
        if let Some(task) = &mut self.spec.request {
            task.catalog = catalog.clone();
            self.kind = ExerciseKind::of(&self.spec);
        }
    }
}

impl RequestTask {
    pub fn find_server(&self) -> Result<TeachingServer> {
        let name = self.server.get_ref();
        self.catalog
            .find(name)
            .map_err(|advice| anyhow!("`{name}` is not a teaching server; {advice}"))
    }
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
        }
    }
}
