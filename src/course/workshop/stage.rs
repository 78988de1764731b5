//! The series of the workshop, and the stages of each. Their ids are saved in files, so they must
//! never change.
//!
//! A new series needs its table here, a text for each stage in `workshop/stages/`, its rows in
//! [`super::track`], and its arm in [`super::check::Checker::stage`].

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::system::IS_WEB_PAGE;
use crate::base::system::own_command;

/// What the learner builds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Series {
    #[default]
    Notes,
    /// A server on the learner's own subject.
    Own,
    Host,
}

/// One step of the workshop. Within a series, earlier ones sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum WorkshopStage {
    Notes(NotesStage),
    Own(OwnStage),
    Host(HostStage),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NotesStage {
    Hello,
    Notifications,
    Requests,
    ListTools,
    CallTools,
    ToolErrors,
    Arguments,
    Search,
    Resources,
    Prompts,
    Persist,
    Safe,
    Shutdown,
    Stateless,
    Http,
    Connect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OwnStage {
    Tools,
    Descriptions,
    Tests,
    Arguments,
    Results,
    Config,
    Package,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HostStage {
    Launch,
    List,
    Call,
    Match,
    Pages,
    Errors,
    Model,
    Loop,
    Route,
    Consent,
    Survive,
    Shutdown,
}

/// All that the screens and commands know of a series.
pub struct SeriesInfo {
    /// What the learner's program is.
    pub program: &'static str,
    /// What stands above its stages in a list.
    pub heading: &'static str,
    /// What stands above its starters in a list.
    pub invitation: &'static str,
    /// What follows `mcplings workshop new DIR` to choose this series.
    pub flag: &'static str,
    /// The name of a new project's folder, unless the learner gives one.
    pub folder: &'static str,
    /// What the learner is told once the last required stage has passed.
    pub praise: &'static str,
    /// What stands above each solution, if anything.
    pub about_solutions: &'static str,
    /// Each stage in order, with its id and the minutes that it takes.
    stages: &'static [(WorkshopStage, &'static str, usize)],
    /// The stages from this one on are optional.
    first_optional: Option<WorkshopStage>,
    /// The stage that starts the server as a host would, through `.mcp.json`.
    pub config_stage: Option<WorkshopStage>,
}

use WorkshopStage::{Host, Notes, Own};

static NOTES: SeriesInfo = SeriesInfo {
    program: "server",
    heading: "Workshop stages",
    invitation: "Write a real server in your own editor",
    flag: "",
    folder: "notes",
    praise: "You have written a whole MCP server.",
    about_solutions: "",
    stages: &[
        (Notes(NotesStage::Hello), "hello", 10),
        (Notes(NotesStage::Notifications), "notifications", 5),
        (Notes(NotesStage::Requests), "requests", 10),
        (Notes(NotesStage::ListTools), "list-tools", 10),
        (Notes(NotesStage::CallTools), "call-tools", 15),
        (Notes(NotesStage::ToolErrors), "tool-errors", 5),
        (Notes(NotesStage::Arguments), "arguments", 10),
        (Notes(NotesStage::Search), "search", 10),
        (Notes(NotesStage::Resources), "resources", 15),
        (Notes(NotesStage::Prompts), "prompts", 10),
        (Notes(NotesStage::Persist), "persist", 15),
        (Notes(NotesStage::Safe), "safe", 10),
        (Notes(NotesStage::Shutdown), "shutdown", 5),
        (Notes(NotesStage::Stateless), "stateless", 25),
        (Notes(NotesStage::Http), "http", 25),
        (Notes(NotesStage::Connect), "connect", 10),
    ],
    first_optional: Some(Notes(NotesStage::Stateless)),
    config_stage: Some(Notes(NotesStage::Connect)),
};

static OWN: SeriesInfo = SeriesInfo {
    program: "server",
    heading: "Stages of your own server",
    invitation: "Or build a server on a subject of your own",
    flag: "--own",
    folder: "my-server",
    praise: "Your server is ready for other people.",
    about_solutions: "Your server has its own subject. As an example, this is how a server about \
                      temperatures passes.",
    stages: &[
        (Own(OwnStage::Tools), "own-tools", 30),
        (Own(OwnStage::Descriptions), "own-descriptions", 10),
        (Own(OwnStage::Tests), "own-tests", 20),
        (Own(OwnStage::Arguments), "own-arguments", 5),
        (Own(OwnStage::Results), "own-results", 10),
        (Own(OwnStage::Config), "own-config", 10),
        (Own(OwnStage::Package), "own-package", 10),
    ],
    first_optional: None,
    config_stage: Some(Own(OwnStage::Config)),
};

static HOST: SeriesInfo = SeriesInfo {
    program: "host",
    heading: "Stages of a host",
    invitation: "Or write the other side: a host",
    flag: "--host",
    folder: "my-host",
    praise: "You have written a whole MCP host. Press w to see it at work, in seven stages.",
    about_solutions: "",
    stages: &[
        (Host(HostStage::Launch), "host-launch", 20),
        (Host(HostStage::List), "host-list", 5),
        (Host(HostStage::Call), "host-call", 10),
        (Host(HostStage::Match), "host-match", 15),
        (Host(HostStage::Pages), "host-pages", 5),
        (Host(HostStage::Errors), "host-errors", 10),
        (Host(HostStage::Model), "host-model", 15),
        (Host(HostStage::Loop), "host-loop", 20),
        (Host(HostStage::Route), "host-route", 10),
        (Host(HostStage::Consent), "host-consent", 10),
        (Host(HostStage::Survive), "host-survive", 20),
        (Host(HostStage::Shutdown), "host-shutdown", 10),
    ],
    first_optional: None,
    config_stage: None,
};

impl Series {
    pub const ALL: [Self; 3] = [Self::Notes, Self::Own, Self::Host];

    pub fn info(self) -> &'static SeriesInfo {
        match self {
            Self::Notes => &NOTES,
            Self::Own => &OWN,
            Self::Host => &HOST,
        }
    }

    /// The required stages, and then the optional ones.
    pub fn stages(self) -> Vec<WorkshopStage> {
        self.info().stages.iter().map(|(stage, ..)| *stage).collect()
    }

    /// The stages that make a whole program.
    pub fn required(self) -> Vec<WorkshopStage> {
        let mut stages = self.stages();
        stages.retain(|stage| !stage.is_optional());
        stages
    }

    pub fn first(self) -> WorkshopStage {
        self.info().stages[0].0
    }

    /// The command that writes a starter.
    pub fn new_command(self) -> String {
        own_command::with(format!("workshop new DIR {}", self.info().flag).trim_end())
    }
}

impl WorkshopStage {
    /// The stages of every series.
    pub fn all() -> Vec<Self> {
        Series::ALL.into_iter().flat_map(Series::stages).collect()
    }

    pub fn series(self) -> Series {
        match self {
            Notes(_) => Series::Notes,
            Own(_) => Series::Own,
            Host(_) => Series::Host,
        }
    }

    fn position(self) -> usize {
        let position = self.series().info().stages.iter().position(|(stage, ..)| *stage == self);
        position.expect("each stage is in the table of its series")
    }

    pub fn id(self) -> &'static str {
        let (_, id, _) = self.series().info().stages[self.position()];
        id
    }

    /// An estimate of how long the stage takes.
    pub fn minutes(self) -> usize {
        let (_, _, minutes) = self.series().info().stages[self.position()];
        minutes
    }

    /// The stages of a series are counted from 1.
    pub fn number(self) -> usize {
        self.position() + 1
    }

    pub fn is_optional(self) -> bool {
        self.series().info().first_optional.is_some_and(|first| self >= first)
    }

    /// Whether this build can check it. A web page has only plain Python, on stdio.
    pub fn can_be_checked(self) -> bool {
        !IS_WEB_PAGE || matches!(self, Notes(stage) if stage < NotesStage::Http)
    }

    /// Whether this stage starts the server through `.mcp.json`.
    pub fn uses_config(self) -> bool {
        self.series().info().config_stage == Some(self)
    }

    pub fn previous(self) -> Option<Self> {
        Some(self.series().stages()[self.position().checked_sub(1)?])
    }

    pub fn title(self) -> &'static str {
        let (heading, _) = self.file().split_once('\n').unwrap_or_default();
        heading.trim_start_matches('#').trim()
    }

    /// Why the stage matters and what passes it, in Markdown.
    pub fn text(self) -> &'static str {
        let (_, text) = self.file().split_once('\n').unwrap_or_default();
        text.trim()
    }

    fn file(self) -> &'static str {
        super::content(&format!("stages/{}.md", self.id()))
    }
}

impl FromStr for WorkshopStage {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let all = Self::all();
        if let Some(stage) = all.iter().find(|stage| stage.id().eq_ignore_ascii_case(id)) {
            return Ok(*stage);
        }
        let ids: Vec<&str> = all.into_iter().map(Self::id).collect();
        match crate::base::source::near_miss(id, ids.iter().copied()) {
            Some(meant) => Err(format!("there is no such stage; did you mean `{meant}`?")),
            None => Err(format!("there is no such stage; they are {}", ids.join(", "))),
        }
    }
}

impl TryFrom<String> for WorkshopStage {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        id.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_series_lists_its_own_stages_in_order_and_no_two_share_an_id() {
        for series in Series::ALL {
            assert!(series.stages().is_sorted(), "{series:?}");
            for stage in series.stages() {
                assert_eq!(stage.series(), series);
                assert_eq!(stage.id().parse(), Ok(stage));
            }
        }
    }
}
