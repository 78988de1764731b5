//! The result of checking one stage.

use crate::course::failure::FailureReport;
use crate::course::workshop::WorkshopStage;
use crate::mcp::protocol;
use crate::mcp::trace::{Event, KnownTool, Trace};
use crate::setup::{ItemSummary, ServerStatus, Setup};

/// How one stage went. Every text in it is masked.
#[derive(Clone)]
pub struct StageResult {
    pub stage: WorkshopStage,
    pub verdict: StageVerdict,
    /// The lines of the learner's file that a failure is about.
    pub excerpt: Vec<String>,
    /// Advice on what the server could do better, though it passes.
    pub remarks: Vec<String>,
    pub trace: Trace,
    /// Whether it is time to say how to use the program. A server must work from its entry in
    /// `.mcp.json`, and nothing may speak against adding it to a host.
    pub is_ready_to_use: bool,
}

#[derive(Clone)]
pub enum StageVerdict {
    Passed,
    Failed(Box<FailureReport>),
    /// Nothing was run, because the learner must first agree to these commands.
    NeedsConsent(Vec<String>),
    /// The stage cannot be checked for this project. The sentence says why.
    NotApplicable(String),
}

/// Whether the learner has agreed to the commands of a stage that asks first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Consent {
    Given,
    NotGiven,
}

impl StageResult {
    /// A result with no remarks and no trace.
    pub(super) fn new(stage: WorkshopStage, verdict: StageVerdict) -> Self {
        Self {
            stage,
            verdict,
            excerpt: Vec::new(),
            remarks: Vec::new(),
            trace: Trace::default(),
            is_ready_to_use: false,
        }
    }

    /// A failure of which there is no more to show than a sentence.
    pub fn failing(stage: WorkshopStage, problem: &str) -> Self {
        let problem = crate::base::redact::mask(problem).into_owned();
        let failure = FailureReport { problem, ..FailureReport::default() };
        Self::new(stage, StageVerdict::Failed(Box::new(failure)))
    }

    pub fn passed(&self) -> bool {
        matches!(self.verdict, StageVerdict::Passed)
    }

    pub fn failure(&self) -> Option<&FailureReport> {
        if let StageVerdict::Failed(failure) = &self.verdict { Some(failure) } else { None }
    }

    /// A stage that was not checked has neither passed nor failed.
    pub fn failed(&self) -> bool {
        self.failure().is_some()
    }

    /// Marks the server of this name in `setup` as connected, with the tools that it listed in this
    /// run.
    pub fn fill_in(&self, name: &str, setup: &mut Setup) {
        let Some(server) = setup.servers.iter_mut().find(|server| server.name == name) else {
            return;
        };
        let mut tools: Vec<ItemSummary> = Vec::new();
        for wire in self.trace.events.iter().filter_map(Event::wire) {
            for tool in protocol::items(&wire.packet().json()["result"]["tools"]) {
                let KnownTool { name, description } = KnownTool::of(tool);
                // A test that restarts the server has the list twice.
                if tools.iter().all(|known| known.name != name) {
                    tools.push(ItemSummary { name, description });
                }
            }
        }
        server.status = ServerStatus::Connected;
        server.advice = None;
        server.tools = Some(tools);
    }
}
