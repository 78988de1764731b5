//! Reads the symptoms and the scenario templates in `exercises/labs/`.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use crate::course::evidence::{Clue, EvidenceSource};
use crate::diagnosis::Layer;
use crate::mcp::transport::fault::Fault;
use crate::sim::scenario::{ClientFault, HostFault, SignInFault};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabSymptom {
    pub id: String,
    pub title: String,
    pub text: String,
    pub hint: String,
    /// The title of the lesson that explains this symptom, if that lesson is in "Going further".
    pub lesson: Option<String>,
    #[serde(rename = "cause")]
    pub causes: Vec<LabCause>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabCause {
    pub id: String,
    pub layer: Layer,
    /// A second layer that also counts as a right answer.
    pub also: Option<Layer>,
    pub text: String,
    /// The evidence that this cause would leave. A learner who suspects it wrongly is told this.
    pub sign: String,
    pub explanation: String,
    pub fix: String,
    pub server: Option<Fault>,
    pub client: Option<ClientFault>,
    pub host: Option<HostFault>,
    pub sign_in: Option<SignInFault>,
    /// Keys of the server's table, which take the place of the template's `setup`.
    pub setup: Option<String>,
    /// If this is given, the fix is a timeout of this many seconds, and the fault stays.
    pub timeout_s: Option<u16>,
    pub shown_by: Vec<CluePattern>,
}

#[derive(Deserialize)]
#[serde(from = "(EvidenceSource, String)")]
pub struct CluePattern {
    pub source: EvidenceSource,
    pattern: String,
    /// A lab needs only the patterns of its own cause.
    compiled: OnceLock<Regex>,
}

/// A scenario with one healthy server, and with blanks that are filled in for each lab.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScenarioTemplate {
    /// The id of the one symptom that uses this template. Without it, the template serves every
    /// symptom that has none of its own.
    symptom: Option<String>,
    /// Keys of the server's table when all is well. They stand in `scenario` as `$SETUP`.
    #[serde(default)]
    pub setup: String,
    pub scenario: String,
}

#[derive(Deserialize)]
struct SymptomFile {
    symptom: Vec<LabSymptom>,
}

#[derive(Deserialize)]
struct TemplateFile {
    words: Vec<String>,
    template: Vec<ScenarioTemplate>,
}

static SYMPTOMS: LazyLock<SymptomFile> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../exercises/labs/symptoms.toml"))
        .expect("the symptoms are valid")
});

static TEMPLATES: LazyLock<TemplateFile> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../exercises/labs/scenarios.toml"))
        .expect("the scenario templates are valid")
});

pub fn symptoms() -> &'static [LabSymptom] {
    &SYMPTOMS.symptom
}

pub fn templates_for(symptom: &LabSymptom) -> Vec<&'static ScenarioTemplate> {
    let all = || TEMPLATES.template.iter();
    let own: Vec<&ScenarioTemplate> =
        all().filter(|template| template.symptom.as_ref() == Some(&symptom.id)).collect();
    if own.is_empty() { all().filter(|template| template.symptom.is_none()).collect() } else { own }
}

pub fn words() -> &'static [String] {
    &TEMPLATES.words
}

impl From<(EvidenceSource, String)> for CluePattern {
    fn from((source, pattern): (EvidenceSource, String)) -> Self {
        Self { source, pattern, compiled: OnceLock::new() }
    }
}

impl CluePattern {
    pub fn matches(&self, clue: &Clue) -> bool {
        let compile = || Regex::new(&self.pattern).expect("the built-in patterns are valid");
        clue.source == self.source && self.compiled.get_or_init(compile).is_match(&clue.plain())
    }
}
