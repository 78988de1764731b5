//! What follows the `#` in a link to the web page: `lesson/json-rpc/2` or `play/lifecycle/5`.

#[cfg(any(target_os = "wasi", test))]
mod parse;

use std::fmt;

use url::form_urlencoded;

use super::keys::Action;
use crate::course::lesson::Activity;
use crate::course::what_if::WhatIf;
use crate::mcp::protocol::Revision;

/// The links of the home screen's tabs, in their order.
const TABS: [&str; 7] = ["", "flows", "exercises", "labs", "workshop", "tools", "assigned"];

/// The actions that a link may name after a `;`. Each only opens a screen.
const OPENING_ACTIONS: [(Action, &str); 8] = [
    (Action::Timeline, "timeline"),
    (Action::Compare, "compare"),
    (Action::ModelInput, "model-input"),
    (Action::Findings, "findings"),
    (Action::Evidence, "evidence"),
    (Action::WhatIf, "what-if"),
    (Action::Export, "export"),
    (Action::Jump, "steps"),
];

/// Pages, steps and questions are counted from 1.
#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    /// The home screen's tab at this position.
    Home(usize),
    /// With no page, it opens where it was left.
    Lesson {
        id: String,
        page: Option<usize>,
    },
    Flow(FlowAddress),
    /// Only the mini-project has steps.
    Exercise {
        id: String,
        step: Option<String>,
    },
    Lab(LabAddress),
    /// The lab with this number, of those that are drawn from the student's name.
    OwnLab(usize),
    Recording(String),
    Stage(String),
    Repair(String),
    Task(String),
    Search(String),
    Review,
    Glossary,
    Symptoms,
    Flowchart,
    Playground,
    Explain,
    /// A screen that is opened from another: `play/lifecycle/5;timeline`.
    Above(Box<Address>, Opener),
}

/// What opens a screen from the one below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opener {
    Action(Action),
    /// The item at this position in its menu.
    Item(usize),
}

/// A drawn lab, which may be one of a test.
#[derive(Clone, Debug, PartialEq)]
pub struct LabAddress {
    pub seed: u64,
    pub question: usize,
    /// There has been a miss, a hint or a solution.
    pub is_aided: bool,
    /// How many hints have been shown.
    pub hints: usize,
    pub test: Option<TestAddress>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestAddress {
    /// The seeds of the labs that are still to come.
    pub waiting: Vec<u64>,
    /// For each lab that is over, whether it was solved unaided.
    pub results: Vec<bool>,
}

/// Its options are named as the flags of `mcplings play` are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FlowAddress {
    pub id: String,
    pub step: usize,
    pub protocol: Option<Revision>,
    pub all: bool,
    pub present: bool,
    pub predict: bool,
    pub what_ifs: Vec<WhatIf>,
}

impl Address {
    /// The address of an activity whose screen does not know its own.
    pub fn of_activity(activity: &Activity) -> Option<Self> {
        match activity {
            Activity::Recording(id) => Some(Self::Recording(id.clone())),
            Activity::Workshop(id) => Some(Self::Stage(id.clone())),
            Activity::Repair(id) => Some(Self::Repair(id.clone())),
            Activity::Glossary => Some(Self::Glossary),
            Activity::Symptoms => Some(Self::Symptoms),
            Activity::Flowchart => Some(Self::Flowchart),
            _ => None,
        }
    }

    /// The address without what changes within one page, so that Back does not undo each step or letter.
    #[cfg(any(target_os = "wasi", test))]
    pub fn whole_page(self) -> Self {
        match self {
            Self::Flow(FlowAddress { id, what_ifs, .. }) => {
                Self::Flow(FlowAddress { id, what_ifs, ..FlowAddress::default() })
            }
            // Back must not offer a test's lab a second time.
            Self::Lab(LabAddress { seed, test, .. }) => {
                let seed = if test.is_some() { 0 } else { seed };
                Self::Lab(LabAddress { seed, question: 1, is_aided: false, hints: 0, test: None })
            }
            Self::Search(_) => Self::Search(String::new()),
            other => other,
        }
    }
}

impl Opener {
    pub fn of_action(action: Action) -> Option<Self> {
        OPENING_ACTIONS.iter().any(|(known, _)| *known == action).then_some(Self::Action(action))
    }
}

fn encode(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// Writes the options of a link, if it has any.
fn write_options(out: &mut fmt::Formatter, options: &[String]) -> fmt::Result {
    if options.is_empty() { Ok(()) } else { write!(out, "?{}", options.join("&")) }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Home(tab) => write!(out, "{}", TABS[*tab]),
            Self::Lesson { id, page: Some(page) } => write!(out, "lesson/{}/{page}", encode(id)),
            Self::Lesson { id, page: None } => write!(out, "lesson/{}", encode(id)),
            Self::Flow(flow) => write!(out, "{flow}"),
            Self::Exercise { id, step: Some(step) } => {
                write!(out, "exercise/{}/{step}", encode(id))
            }
            Self::Exercise { id, step: None } => write!(out, "exercise/{}", encode(id)),
            Self::Lab(lab) => write!(out, "{lab}"),
            Self::OwnLab(number) => write!(out, "own-lab/{number}"),
            Self::Recording(id) => write!(out, "recording/{}", encode(id)),
            Self::Stage(id) => write!(out, "workshop/{id}"),
            Self::Repair(id) => write!(out, "repair/{id}"),
            Self::Task(id) => write!(out, "task/{}", encode(id)),
            Self::Search(query) if query.is_empty() => write!(out, "search"),
            Self::Search(query) => write!(out, "search?for={}", encode(query)),
            Self::Review => write!(out, "review"),
            Self::Glossary => write!(out, "glossary"),
            Self::Symptoms => write!(out, "symptoms"),
            Self::Flowchart => write!(out, "flowchart"),
            Self::Playground => write!(out, "playground"),
            Self::Explain => write!(out, "explain"),
            Self::Above(below, Opener::Item(item)) => write!(out, "{below};{}", item + 1),
            Self::Above(below, Opener::Action(action)) => {
                let known = OPENING_ACTIONS.iter().find(|(known, _)| known == action);
                write!(out, "{below};{}", known.map_or("", |(_, name)| name))
            }
        }
    }
}

impl fmt::Display for FlowAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut options = Vec::new();
        if let Some(revision) = self.protocol {
            options.push(format!("protocol={revision}"));
        }
        for (name, is_on) in
            [("all", self.all), ("present", self.present), ("predict", self.predict)]
        {
            if is_on {
                options.push(name.to_owned());
            }
        }
        for what_if in &self.what_ifs {
            options.push(format!("what-if={}", encode(&what_if.to_string())));
        }
        write!(out, "play/{}/{}", encode(&self.id), self.step)?;
        write_options(out, &options)
    }
}

impl fmt::Display for LabAddress {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut options = Vec::new();
        if self.is_aided {
            options.push("aided".to_owned());
        }
        if self.hints > 0 {
            options.push(format!("hints={}", self.hints));
        }
        if let Some(test) = &self.test {
            let results = test.results.iter().map(|is_unaided| if *is_unaided { '1' } else { '0' });
            options.push(format!("test={}", results.collect::<String>()));
            options.extend(test.waiting.iter().map(|seed| format!("then={seed}")));
        }
        write!(out, "lab/{}/{}", self.seed, self.question)?;
        write_options(out, &options)
    }
}
