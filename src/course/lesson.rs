//! A lesson: Markdown below a few lines of TOML between `+++` marks.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Result, bail};
use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
use serde::Deserialize;
use toml::Spanned;

use super::exercise::ChangeList;
use super::what_if::WhatIf;
use super::workshop::WorkshopStage;
use crate::base::source::Source;
use crate::mcp::protocol::Revision;

const VERSION: u64 = 1;
const MAX_MINUTES: usize = 600;

#[derive(Clone)]
pub struct Lesson {
    pub id: String,
    pub about: About,
    /// The stages of the workshop that follow this lesson on the route.
    pub stages: Vec<WorkshopStage>,
    pub source: Source,
    /// Where the Markdown starts.
    start: usize,
    pages: OnceLock<Vec<Range<usize>>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct About {
    #[serde(rename = "version")]
    _version: u64,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    pub order: Option<u32>,
    /// The heading of an optional part that follows the course. The course's own lessons have none.
    pub part: Option<String>,
    /// Whether the lesson is on the route. Without this key, it is unless it has a `part`.
    pub(super) route: Option<bool>,
    minutes: Option<Spanned<usize>>,
    #[serde(default, rename = "stages")]
    stage_ids: Vec<Spanned<String>>,
}

/// What a button in a lesson opens.
#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    Play {
        scenario: String,
        revision: Option<Revision>,
        predict: bool,
        /// With any changes here, it opens on the fork that they give.
        what_ifs: Vec<WhatIf>,
    },
    Exercise(String),
    Lesson(String),
    /// A trace in the course folder, by its id.
    Recording(String),
    /// A stage of the workshop, by its id.
    Workshop(String),
    /// A broken project of the workshop, by its id.
    Repair(String),
    Glossary,
    Symptoms,
    Flowchart,
    Labs,
    Playground,
}

impl Lesson {
    pub fn parse(source: Source) -> Result<Self> {
        let text = &source.text;
        let Some(Range { start: open, end: close }) = front_matter(text) else {
            return Err(source.error(
                0..0,
                "a lesson starts with its `version` and `title` between two lines of +++",
            ));
        };
        // Turning the opening mark into a comment keeps every position as it is in the file.
        let head = format!("{}#  {}", &text[..open], &text[open + 3..close]);
        let mut about: About = Source::new(&source.name, &head).parse_versioned(VERSION)?;
        about.part.take_if(|part| part.trim().is_empty());
        if let Some(minutes) = &about.minutes
            && !(1..=MAX_MINUTES).contains(minutes.get_ref())
        {
            let message = format!("`minutes` is a whole number from 1 to {MAX_MINUTES}");
            return Err(source.error(minutes.span(), &message));
        }
        let stages = parse_stages(&about.stage_ids, &source)?;
        Ok(Self {
            id: source.id(),
            about,
            stages,
            start: close + 4,
            source,
            pages: OnceLock::new(),
        })
    }

    pub fn is_on_route(&self) -> bool {
        self.about.route.unwrap_or(self.about.part.is_none())
    }

    /// How long the lesson takes with its exercises, if its front matter says so.
    pub(super) fn stated_minutes(&self) -> Option<usize> {
        self.about.minutes.as_ref().map(|minutes| *minutes.get_ref())
    }

    pub(super) fn word_count(&self) -> usize {
        self.source.text[self.start..].split_whitespace().count()
    }

    /// Where each page stands in the file. There is always at least one.
    pub fn pages(&self) -> Vec<Range<usize>> {
        self.pages.get_or_init(|| self.cut_into_pages()).clone()
    }

    fn cut_into_pages(&self) -> Vec<Range<usize>> {
        let text = &self.source.text;
        let mut cuts = vec![self.start];
        for (event, range) in Parser::new(&text[self.start..]).into_offset_iter() {
            let cut = self.start + range.start;
            // A heading of level 2 starts a new page, unless nothing stands above it.
            if matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }))
                && !text[self.start..cut].trim().is_empty()
            {
                cuts.push(cut);
            }
        }
        cuts.push(text.len());
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}

fn parse_stages(ids: &[Spanned<String>], source: &Source) -> Result<Vec<WorkshopStage>> {
    let mut stages = Vec::new();
    for id in ids {
        match id.get_ref().parse::<WorkshopStage>() {
            Ok(stage) if stages.contains(&stage) => {
                return Err(source.error(id.span(), "this stage is listed twice"));
            }
            Ok(stage) => stages.push(stage),
            Err(message) => return Err(source.error(id.span(), &message)),
        }
    }
    Ok(stages)
}

/// From the opening `+++` to the line break before the closing one.
fn front_matter(text: &str) -> Option<Range<usize>> {
    let open = text.find("+++")?;
    if !text[..open].trim().is_empty() {
        return None;
    }
    let length = text[open..].find("\n+++")?;
    Some(open..open + length)
}

impl Activity {
    /// Plays a scenario as it is written, in its default revision.
    pub fn play(scenario: &str) -> Self {
        Self::Play {
            scenario: scenario.to_owned(),
            revision: None,
            predict: false,
            what_ifs: Vec::new(),
        }
    }

    pub fn parse(link: &str) -> Result<Self> {
        Ok(match link.split_once(':').unwrap_or(("", link)) {
            (verb @ ("play" | "predict"), target) => {
                let (target, ChangeList(what_ifs)) = match target.split_once('?') {
                    Some((target, changes)) => (target, changes.parse()?),
                    None => (target, ChangeList::default()),
                };
                let (scenario, revision) = match target.split_once('@') {
                    Some((id, revision)) => {
                        (id, Some(revision.parse::<Revision>().map_err(anyhow::Error::msg)?))
                    }
                    None => (target, None),
                };
                Self::Play {
                    scenario: scenario.to_owned(),
                    revision,
                    predict: verb == "predict",
                    what_ifs,
                }
            }
            ("exercise", id) => Self::Exercise(id.to_owned()),
            ("lesson", id) => Self::Lesson(id.to_owned()),
            ("recording", id) => Self::Recording(id.to_owned()),
            ("workshop", id) => Self::Workshop(id.to_owned()),
            ("repair", id) => Self::Repair(id.to_owned()),
            ("open", "glossary") => Self::Glossary,
            ("open", "symptoms") => Self::Symptoms,
            ("open", "flowchart") => Self::Flowchart,
            ("open", "labs") => Self::Labs,
            ("open", "playground") => Self::Playground,
            _ => bail!(
                "`{link}` opens nothing; expected play:ID, predict:ID, exercise:ID, lesson:ID, \
                 recording:ID, workshop:STAGE, repair:ID, open:NAME or a web address"
            ),
        })
    }
}
