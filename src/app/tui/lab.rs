//! A fault lab: the evidence, with one question at a time beside it.
//!
//! Digits answer, and the arrows belong to the evidence. A right answer brings up the next question
//! at once, with its reason still on screen, so there is no key that could skip the reason.

mod view;

use anyhow::Result;

use super::address::{Address, LabAddress, TestAddress};
use super::evidence::EvidencePane;
use super::keys::{Action, ActionList};
use super::part::{NoteKind, Part};
use super::screen::{Context, Screen, Transition};
use super::viewer::Viewer;
use crate::base::system::IS_WEB_PAGE;
use crate::course::choice::Watch;
use crate::course::drawn_lab::DrawnLab;
use crate::course::investigation::{Investigation, LabAnswer, LabQuestion};
use crate::course::progress::{KeptAnswer, ProgressRecord};
use crate::course::student::OwnLab;

pub struct LabScreen {
    lab: Investigation,
    saved_as: LabRecord,
    evidence: EvidencePane,
    /// The position of the question that is open. Past the last, the lab is solved.
    position: usize,
    /// The options of that question which have turned out wrong.
    ruled_out: Vec<usize>,
    /// What the learner was told last.
    remark: Option<(NoteKind, String)>,
    hints_shown: usize,
    /// So far there has been no miss, hint or solution.
    is_unaided: bool,
    /// The run with the fix that was tried last.
    run: Option<Watch>,
    test: Option<LabTest>,
}

/// Where in the progress a lab is kept.
enum LabRecord {
    Exercise(String),
    Drawn {
        seed: u64,
        cause: &'static str,
    },
    /// One that was drawn from the student's name counts for its cause too.
    Own {
        id: String,
        number: usize,
        cause: &'static str,
    },
}

struct LabTest {
    /// The labs that are still to come.
    waiting: Vec<DrawnLab>,
    /// For each lab that is over, whether it was solved unaided.
    results: Vec<bool>,
}

impl LabScreen {
    fn new(lab: Investigation, saved_as: LabRecord) -> Self {
        Self {
            evidence: EvidencePane::new(lab.evidence.clone()),
            lab,
            saved_as,
            position: 0,
            ruled_out: Vec::new(),
            remark: None,
            hints_shown: 0,
            is_unaided: true,
            run: None,
            test: None,
        }
    }

    pub fn of_exercise(id: &str, lab: Investigation, context: &Context) -> Self {
        let record = context.store.get().exercise(id);
        let position = if record.place < lab.questions.len() { record.place } else { 0 };
        let mut screen = Self { position, ..Self::new(lab, LabRecord::Exercise(id.to_owned())) };
        if !record.done {
            screen.show_hints(record.hints);
        }
        screen
    }

    pub fn drawn(lab: &DrawnLab, context: &mut Context) -> Result<Self> {
        let screen = Self::new(
            lab.investigation()?,
            LabRecord::Drawn { seed: lab.seed, cause: &lab.cause.id },
        );
        if context.store.get().labs.contains_key(&lab.cause.id) {
            screen.record(context, ProgressRecord::restart_attempt);
        }
        Ok(screen)
    }

    /// Its seed is not shown, since that would lead to the solution.
    pub fn own(own: &OwnLab) -> Result<Self> {
        let title = format!("{} · your lab {}", own.lab.symptom.title, own.number);
        let lab = Investigation { title, ..own.lab.investigation()? };
        Ok(Self::new(
            lab,
            LabRecord::Own { id: own.id(), number: own.number, cause: &own.lab.cause.id },
        ))
    }

    /// The student's next assigned lab, or else one at random.
    pub fn next(context: &mut Context) -> Result<Self> {
        match context.store.get().next_assigned_lab(&context.course) {
            Some(own) => Self::own(&own),
            None => Self::random(context),
        }
    }

    pub fn random(context: &mut Context) -> Result<Self> {
        Self::drawn(&DrawnLab::random_for(context.store.get(), &context.course), context)
    }

    pub fn test(context: &mut Context) -> Result<Self> {
        let mut waiting = DrawnLab::test_for(context.store.get(), &context.course);
        let first = Self::drawn(&waiting.remove(0), context)?;
        Ok(Self { test: Some(LabTest { waiting, results: Vec::new() }), ..first })
    }

    fn question(&self) -> Option<&LabQuestion> {
        self.lab.questions.get(self.position)
    }

    fn is_pointing(&self) -> bool {
        self.question().is_some_and(|question| matches!(question.answer, LabAnswer::Point(_)))
    }

    fn has_next_lab(&self) -> bool {
        match &self.test {
            Some(test) => !test.waiting.is_empty(),
            None => !matches!(self.saved_as, LabRecord::Exercise(_)),
        }
    }

    fn record(&self, context: &mut Context, change: impl Fn(&mut ProgressRecord)) {
        context.store.change(|progress| match &self.saved_as {
            LabRecord::Exercise(id) => change(progress.exercises.entry(id.clone()).or_default()),
            LabRecord::Drawn { cause, .. } => {
                change(progress.labs.entry((*cause).to_owned()).or_default())
            }
            LabRecord::Own { id, cause, .. } => {
                change(progress.own_labs.entry(id.clone()).or_default());
                change(progress.labs.entry((*cause).to_owned()).or_default());
            }
        });
    }

    /// Checks the option, or the line of evidence, at this position.
    fn answer(&mut self, at: usize, context: &mut Context) {
        let Some(question) = self.lab.questions.get(self.position) else { return };
        let number = self.position + 1;
        let mut picked = None;
        let (is_right, why) = match &question.answer {
            LabAnswer::Pick(options) => {
                let Some(option) = options.get(at) else { return };
                if option.watch.is_some() {
                    self.run.clone_from(&option.watch);
                }
                picked = Some(KeptAnswer::Picked(vec![option.text.clone()]));
                (option.right, option.why.clone())
            }
            LabAnswer::Point(lines) if lines.contains(&at) => {
                (true, "That line shows it.".to_owned())
            }
            LabAnswer::Point(_) => {
                let why = "Look for a line that fits this cause, and not the others.";
                (false, format!("Not that one. {why}"))
            }
        };
        self.is_unaided &= is_right;
        if is_right {
            self.position += 1;
            self.ruled_out.clear();
            self.remark = Some((NoteKind::Right, why));
        } else {
            self.ruled_out.push(at);
            self.remark = Some((NoteKind::Wrong, why));
        }

        let is_solved = self.question().is_none();
        self.record(context, |record| {
            if let Some(picked) = &picked {
                record.keep_answer(number, picked, is_right);
            }
            record.note_answer(is_right);
            if is_solved {
                record.finish();
            } else if !matches!(self.saved_as, LabRecord::Drawn { .. }) {
                record.place = self.position;
            }
        });
        if is_solved && let Some(test) = &mut self.test {
            test.results.push(self.is_unaided);
            if test.waiting.is_empty() {
                let score = test.score();
                context.store.change(|progress| {
                    progress.best_lab_test = progress.best_lab_test.max(Some(score));
                });
            }
        }
    }

    /// Counts so many hints as shown, and puts the last of them on screen.
    fn show_hints(&mut self, count: usize) {
        let hints = &self.lab.hints;
        self.hints_shown = count.min(hints.len());
        if let Some(hint) = hints[..self.hints_shown].last()
            && self.question().is_some()
        {
            let text = format!("Hint {} of {}: {hint}", self.hints_shown, hints.len());
            self.remark = Some((NoteKind::Hint, text));
            self.is_unaided = false;
        }
    }

    /// Shows the next hint, or after the last one the answer to this question.
    fn hint(&mut self, context: &mut Context) {
        self.is_unaided = false;
        if self.hints_shown < self.lab.hints.len() {
            self.show_hints(self.hints_shown + 1);
            return self.record(context, |record| record.note_hints(self.hints_shown));
        }
        let Some(solution) = self.question().map(|question| question.answer.solution()) else {
            return;
        };
        let text = if self.is_pointing() {
            self.evidence.selected = solution;
            if context.is_plain {
                format!("Line {} is such a line.", solution + 1)
            } else if IS_WEB_PAGE {
                "Such a line is now selected. Choose \"This line\".".to_owned()
            } else {
                "The pointer is on such a line. Press Enter.".to_owned()
            }
        } else {
            format!("The answer is {}. Choose it to see why.", solution + 1)
        };
        self.remark = Some((NoteKind::Hint, text));
        self.record(context, ProgressRecord::note_solution);
    }

    fn go_to_next_lab(&mut self, context: &mut Context) -> Result<()> {
        let next = match self.test.as_mut().and_then(|test| test.waiting.pop()) {
            Some(lab) => Self::drawn(&lab, context)?,
            None => Self::next(context)?,
        };
        *self = Self { test: self.test.take(), ..next };
        Ok(())
    }
}

/// Links, which only the web page follows.
#[cfg(any(target_os = "wasi", test))]
impl LabScreen {
    pub fn at(address: &LabAddress, context: &mut Context) -> Result<Self> {
        let lab = DrawnLab::of(address.seed);
        // An attempt that has begun goes on, so that a reload takes back no miss.
        let mut screen = if address.question > 1 || address.is_aided {
            let saved_as = LabRecord::Drawn { seed: lab.seed, cause: &lab.cause.id };
            Self::new(lab.investigation()?, saved_as)
        } else {
            Self::drawn(&lab, context)?
        };
        screen.position = address.question.saturating_sub(1).min(screen.lab.questions.len());
        screen.is_unaided = !address.is_aided;
        screen.show_hints(address.hints);
        if screen.hints_shown > 0 && screen.question().is_some() {
            screen.record(context, |record| record.note_hints(screen.hints_shown));
        }
        if let Some(TestAddress { waiting, results }) = &address.test {
            let labs = waiting.len() + results.len() + usize::from(screen.question().is_some());
            let is_whole = labs == crate::course::drawn_lab::TEST_LABS;
            anyhow::ensure!(is_whole, "that link to a test is incomplete");
            let waiting = waiting.iter().copied().map(DrawnLab::of).collect();
            screen.test = Some(LabTest { waiting, results: results.clone() });
        }
        Ok(screen)
    }

    /// Goes to the question at which one of the student's own labs was left.
    #[must_use]
    pub fn where_left(mut self, context: &Context) -> Self {
        if let LabRecord::Own { id, .. } = &self.saved_as
            && let Some(record) = context.store.get().own_labs.get(id)
            && record.place < self.lab.questions.len()
        {
            self.position = record.place;
            self.is_unaided = record.done || record.hints + record.effort.misses == 0;
            if !record.done {
                self.show_hints(record.hints);
            }
        }
        self
    }
}

impl LabTest {
    fn score(&self) -> usize {
        self.results.iter().filter(|is_unaided| **is_unaided).count()
    }
}

impl Screen for LabScreen {
    fn address(&self) -> Option<Address> {
        Some(match &self.saved_as {
            LabRecord::Exercise(id) => Address::Exercise { id: id.clone(), step: None },
            LabRecord::Own { number, .. } => Address::OwnLab(*number),
            LabRecord::Drawn { seed, .. } => Address::Lab(LabAddress {
                seed: *seed,
                question: self.position + 1,
                is_aided: !self.is_unaided,
                hints: self.hints_shown,
                test: self.test.as_ref().map(|test| TestAddress {
                    waiting: test.waiting.iter().map(|lab| lab.seed).collect(),
                    results: test.results.clone(),
                }),
            }),
        })
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        self.all_parts()
    }

    fn actions(&self, _: &Context) -> ActionList {
        let is_open = self.question().is_some();
        let hint = if self.hints_shown < self.lab.hints.len() { "hint" } else { "solution" };
        let actions = ActionList::default()
            .when(self.is_pointing(), Action::Choose, "this line", "Point at this line")
            .when(!is_open && self.has_next_lab(), Action::NextLab, "next lab", "Draw the next lab")
            // Listed before the evidence, whose left arrow has the same letter.
            .when(is_open, Action::Hint, hint, "Get a hint; after the last comes the solution");
        self.evidence.add_actions(actions).when(
            self.run.is_some(),
            Action::Watch,
            "watch",
            "Step through the run with your fix",
        )
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match (action, &self.run) {
            (Action::Choose, _) => self.answer(self.evidence.selected, context),
            (Action::Hint, _) => self.hint(context),
            (Action::NextLab, _) => self.go_to_next_lab(context)?,
            (Action::Watch, Some(run)) => {
                return Viewer::watching(run, &context.course).map(Transition::open);
            }
            (Action::Answer(option), _) => self.answer(option, context),
            _ => self.evidence.handle(action),
        }
        Ok(Transition::Stay)
    }
}
