//! A fault lab drawn from a seed: a symptom, one of its causes, a server and its data.
//!
//! The case is really run, and so is each fix that the learner can try. `exercises/labs/README.md`
//! describes the two tables that it is drawn from.

mod table;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};
use fastrand::Rng;

use super::Course;
use super::choice::{Choice, shuffle};
use super::evidence::Clue;
use super::investigation::{Investigation, LabAnswer, LabQuestion};
use super::lab_run::LabRun;
use super::progress::Progress;
use crate::base::source::Source;
use crate::diagnosis::Layer;
use crate::sim::scenario::Scenario;
pub use table::{LabCause, LabSymptom, symptoms};

/// How many labs the test has.
pub const TEST_LABS: usize = 10;
/// Seeds that we choose are short enough to be read out to a class.
const SEEDS: u64 = 100_000;

pub struct DrawnLab {
    pub seed: u64,
    pub symptom: &'static LabSymptom,
    pub cause: &'static LabCause,
    /// The text of a scenario, with `$SETUP` still to be filled in.
    scenario_text: String,
    /// What `$SETUP` is when nothing is wrong.
    healthy_setup: &'static str,
}

impl DrawnLab {
    pub fn of(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let symptom = pick(&mut rng, symptoms());
        let cause = pick(&mut rng, &symptom.causes);
        let drawn = *pick(&mut rng, &table::templates_for(symptom));
        let mut scenario_text = drawn.scenario.clone();
        let mut words = table::words().to_vec();
        for blank in ["$A", "$B", "$C"] {
            let word = words.remove(rng.u32(..words.len() as u32) as usize);
            scenario_text = scenario_text.replace(blank, &word);
        }
        scenario_text = scenario_text.replace("$N", &rng.u32(12..90).to_string());
        Self { seed, symptom, cause, scenario_text, healthy_setup: &drawn.setup }
    }

    fn random() -> Self {
        Self::of(fastrand::u64(1..SEEDS))
    }

    /// A lab that needs only lessons that are on the route, or that the learner has read.
    pub fn random_for(progress: &Progress, course: &Course) -> Self {
        loop {
            let lab = Self::random();
            if lab.symptom.is_open_to(progress, course) {
                return lab;
            }
        }
    }

    /// Draws the labs of a test as [`Self::random_for`] does. Each has a different cause.
    pub fn test_for(progress: &Progress, course: &Course) -> Vec<Self> {
        let mut labs: Vec<Self> = Vec::new();
        while labs.len() < TEST_LABS {
            let lab = Self::random_for(progress, course);
            if labs.iter().all(|other| other.cause.id != lab.cause.id) {
                labs.push(lab);
            }
        }
        labs
    }

    /// A new case with the same cause, for a review.
    pub fn with_cause(cause: &LabCause) -> Self {
        loop {
            let lab = Self::random();
            if lab.cause.id == cause.id {
                return lab;
            }
        }
    }

    pub fn investigation(&self) -> Result<Investigation> {
        let evidence = LabRun::of(&self.broken()?)?.evidence();
        let questions = vec![
            LabQuestion {
                ask: "Where does the fix belong?".to_owned(),
                answer: LabAnswer::Pick(self.layer_options()),
            },
            LabQuestion {
                ask: "What is the cause? Its fix will be tried.".to_owned(),
                answer: LabAnswer::Pick(self.cause_options()?),
            },
            LabQuestion {
                ask: "Point at a line of the evidence that shows it.".to_owned(),
                answer: LabAnswer::Point(self.clues_showing_cause(&evidence)),
            },
        ];
        let source = self.cause.shown_by[0].source.name();
        let mut symptom = self.symptom.text.clone();
        if let Some(lesson) = &self.symptom.lesson {
            symptom += &format!(" (From the optional lesson \"{lesson}\".)");
        }
        Ok(Investigation {
            title: format!("{} · seed {}", self.symptom.title, self.seed),
            symptom,
            evidence,
            questions,
            hints: vec![self.symptom.hint.clone(), format!("Look closely under {source}.")],
            explanation: format!("{} {}", self.cause.explanation, self.cause.fix),
        })
    }

    fn healthy(&self) -> Result<Scenario> {
        self.scenario_with(self.healthy_setup)
    }

    fn scenario_with(&self, setup: &str) -> Result<Scenario> {
        Scenario::parse(Source::new("lab.toml", &self.scenario_text.replace("$SETUP", setup)))
    }

    fn broken(&self) -> Result<Scenario> {
        self.broken_with(self.cause.setup.as_deref().unwrap_or(self.healthy_setup))
    }

    /// The scenario with this setup, and with the cause's other faults.
    fn broken_with(&self, setup: &str) -> Result<Scenario> {
        let mut scenario = self.scenario_with(setup)?;
        let server =
            scenario.script.servers.first_mut().context("a scenario template needs a server")?;
        let server = server.get_mut();
        server.faults.extend(self.cause.server.clone());
        server.client_fault = self.cause.client;
        server.host_fault = self.cause.host;
        if let Some(oauth) = &mut server.oauth {
            oauth.fault = self.cause.sign_in;
        }
        Ok(scenario)
    }

    /// Runs the case with the fix for `suspect`, which mends that one fault if it is there.
    fn run_with_fix(&self, suspect: &LabCause) -> Result<LabRun> {
        let mut scenario = if suspect.setup == self.cause.setup {
            self.broken_with(self.healthy_setup)?
        } else {
            self.broken()?
        };
        let server = scenario.script.servers[0].get_mut();
        if let Some(seconds) = suspect.timeout_s {
            server.timeout_s = seconds;
        } else {
            server.faults.retain(|fault| Some(fault) != suspect.server.as_ref());
            server.client_fault.take_if(|fault| Some(*fault) == suspect.client);
            server.host_fault.take_if(|fault| Some(*fault) == suspect.host);
            if let Some(oauth) = &mut server.oauth {
                oauth.fault.take_if(|fault| Some(*fault) == suspect.sign_in);
            }
        }
        LabRun::of(&scenario)
    }

    fn layer_options(&self) -> Vec<Choice> {
        let mut options = Vec::new();
        for layer in [Layer::Host, Layer::Client, Layer::Server] {
            let name = layer.name();
            let suspect = self.symptom.causes.iter().find(|cause| cause.layer == layer);
            let why = if layer == self.cause.layer {
                format!("Yes, the {name}.")
            } else if Some(layer) == self.cause.also {
                format!(
                    "That answer counts as right, though the change is made in the {}.",
                    self.cause.layer.name()
                )
            } else if let Some(suspect) = suspect {
                format!("Not the {name}. If it were at fault, you might see this: {}", suspect.sign)
            } else {
                format!("Not the {name}: it works correctly in this run.")
            };
            let right = layer == self.cause.layer || Some(layer) == self.cause.also;
            options.push(Choice { text: format!("The {name}"), right, why, watch: None });
        }
        options
    }

    fn cause_options(&self) -> Result<Vec<Choice>> {
        let healthy = LabRun::of(&self.healthy()?)?;
        let mut options = Vec::new();
        for suspect in &self.symptom.causes {
            let run = self.run_with_fix(suspect)?;
            let mut option = Choice { text: suspect.text.clone(), ..Choice::default() };
            option.right = run.is_cured(&healthy);
            if option.right {
                let answer = run.answers().pop().unwrap_or_default();
                option.why = format!(
                    "{}. With that fixed, no error is logged, and the host says: \"{answer}\"",
                    suspect.text
                );
                option.watch = Some(run.into_watch());
            } else {
                option.why = format!(
                    "The fix changed nothing. If that were the cause, you would see this: {}",
                    suspect.sign
                );
            }
            options.push(option);
        }
        shuffle(&mut options, &self.seed.to_string());
        Ok(options)
    }

    /// The positions of the lines that show the cause, the plainest first.
    fn clues_showing_cause(&self, evidence: &[Clue]) -> Vec<usize> {
        let mut positions = Vec::new();
        for pattern in &self.cause.shown_by {
            positions.extend((0..evidence.len()).filter(|at| pattern.matches(&evidence[*at])));
        }
        positions
    }
}

impl LabSymptom {
    /// Whether labs with this symptom may be drawn at random for this learner. A symptom that names
    /// no lesson is on the symptom map, and is always open.
    pub fn is_open_to(&self, progress: &Progress, course: &Course) -> bool {
        let Some(title) = &self.lesson else { return true };
        let lesson = course.lessons.iter().find(|lesson| lesson.about.title == *title);
        lesson.is_some_and(|lesson| lesson.is_on_route() || progress.lesson(&lesson.id).done)
    }
}

/// Draws with 32 bits, so that a seed gives the same lab on every machine.
fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.u32(..items.len() as u32) as usize]
}
