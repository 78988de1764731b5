//! A track: the starter for one language, with a task, hints and a solution for each stage.
//!
//! A track's files hold the starter and all the solutions at once. Marker lines, which begin
//! with `#` or `//` and may be nested, say from and until which solved stage a block is there:
//!
//! ```text
//! #[ from requests until stateless
//! ...
//! #]
//! ```
//!
//! In those files, `{{name}}`, `{{package}}` and `{{setup}}` stand for the server's name, its
//! package's name and the commands that install what it needs.

use crate::base::system::own_command;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use serde::Deserialize;

use super::runtime::{self, Runtime};
use super::{ProjectFile, Series, WorkshopStage, content, files_below, names};

/// Each track: its series, its folder in `workshop/tracks/`, and what a user may call it. The first
/// of those is its name. The first track of a series is the default one.
const TRACKS: [(Series, &str, &[&str]); 8] = [
    (Series::Notes, "python", &["python", "py", "python3"]),
    (Series::Notes, "javascript", &["javascript", "js", "node"]),
    (Series::Notes, "python-sdk", &["python-sdk"]),
    (Series::Notes, "typescript", &["typescript", "ts", "typescript-sdk"]),
    (Series::Own, "own-python", &["python", "py", "python3", "python-sdk"]),
    (Series::Own, "own-typescript", &["typescript", "ts", "typescript-sdk"]),
    (Series::Host, "host-python", &["python", "py", "python3"]),
    (Series::Host, "host-javascript", &["javascript", "js", "node"]),
];

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Track {
    #[serde(skip)]
    pub series: Series,
    #[serde(skip)]
    folder: &'static str,
    #[serde(skip)]
    pub name: &'static str,
    #[serde(skip)]
    names: &'static [&'static str],
    pub title: String,
    pub runtime: Runtime,
    /// The one file that the learner edits.
    pub main: String,
    command: Vec<String>,
    setup: Vec<String>,
    /// A path that exists once the setup has been run.
    pub installed: Option<String>,
    pub folded: Option<FoldedStep>,
    stages: BTreeMap<WorkshopStage, StageHelp>,
}

/// The stages that a track's SDK does by itself. The learner sees them as one step.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FoldedStep {
    pub stages: Vec<WorkshopStage>,
    pub title: String,
    /// What the SDK does, in Markdown.
    pub text: String,
}

/// What a track adds to a stage's own text, in Markdown.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageHelp {
    /// A folded stage has no task.
    #[serde(default)]
    pub task: String,
    /// This replaces all of the stage's own text but its first paragraph.
    pub text: Option<String>,
    /// The first hint is gentle, and the last one gives code.
    #[serde(default)]
    pub hints: Vec<String>,
}

impl StageHelp {
    /// The track's help for a stage, or else that in `workshop/help.toml`, which fits any language.
    pub fn of(stage: WorkshopStage, track: Option<&'static Track>) -> Option<&'static Self> {
        static COMMON: LazyLock<BTreeMap<WorkshopStage, StageHelp>> =
            LazyLock::new(|| toml::from_str(content("help.toml")).expect("a test reads the help"));
        track.and_then(|track| track.stages.get(&stage)).or_else(|| COMMON.get(&stage))
    }
}

impl Track {
    /// The tracks of one series.
    pub fn of(series: Series) -> Vec<&'static Self> {
        static ALL: LazyLock<[Track; TRACKS.len()]> = LazyLock::new(|| {
            TRACKS.map(|(series, folder, names)| Track::load(series, folder, names))
        });
        ALL.iter().filter(|track| track.series == series).collect()
    }

    fn load(series: Series, folder: &'static str, names: &'static [&'static str]) -> Self {
        let text = content(&format!("tracks/{folder}/track.toml"));
        let track = toml::from_str(text).expect("a test reads every built-in track");
        Self { series, folder, name: names[0], names, ..track }
    }

    pub fn named(series: Series, asked: &str) -> Result<&'static Self> {
        let lower = asked.to_lowercase();
        let mut known = Vec::new();
        for track in Self::of(series) {
            if track.names.contains(&lower.as_str()) {
                return Ok(track);
            }
            known.push(track.name);
        }
        let command = own_command::with(&format!("workshop {}", series.info().flag));
        bail!(
            "there is no starter for `{asked}`; there are {}.\nFor any other language, run \
             `{} -- CMD` with the command that starts your {}",
            known.join(", "),
            command.trim_end(),
            series.info().program
        )
    }

    /// The words that start the server, from the project's folder.
    pub fn command(&self) -> Vec<String> {
        self.command.iter().map(|word| runtime::fill_in(word)).collect()
    }

    /// The commands that install what the server needs.
    pub fn setup(&self) -> Vec<String> {
        self.setup.iter().map(|line| runtime::fill_in(line)).collect()
    }

    /// The folded step, if `stage` is a part of it.
    pub fn folded_step_of(&self, stage: WorkshopStage) -> Option<&FoldedStep> {
        self.folded.as_ref().filter(|step| step.stages.contains(&stage))
    }

    /// Its files for a server of this name, with every stage up to `solved` done.
    pub fn files(&self, name: &str, solved: Option<WorkshopStage>) -> Vec<ProjectFile> {
        let mut files = files_below(&format!("tracks/{}/files", self.folder));
        for file in &mut files {
            file.text = expand(&file.text, solved)
                .replace("{{mcplings}}", own_command::with("").trim_end())
                .replace("{{name}}", name)
                .replace("{{package}}", &names::of_package(name))
                .replace("{{setup}}", &self.setup().join("\n"));
        }
        files
    }
}

fn expand(marked: &str, solved: Option<WorkshopStage>) -> String {
    let mut text = String::new();
    // This says, for each open block, whether its lines belong in the output.
    let mut open_blocks: Vec<bool> = Vec::new();
    for line in marked.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            ["#[" | "//[", ref conditions @ ..] => open_blocks.push(holds(conditions, solved)),
            ["#]" | "//]"] => {
                open_blocks.pop();
            }
            _ if open_blocks.contains(&false) => {}
            _ => {
                text.push_str(line);
                text.push('\n');
            }
        }
    }
    text
}

/// Whether the words of a marker, such as `from hello until safe`, hold once `solved` is done.
fn holds(conditions: &[&str], solved: Option<WorkshopStage>) -> bool {
    conditions.chunks(2).all(|condition| {
        let stage: WorkshopStage = condition[1].parse().expect("a test expands every track");
        let is_solved = solved >= Some(stage);
        if condition[0] == "from" { is_solved } else { !is_solved }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_there_from_and_until_its_stages() {
        let marked = "a\n#[ until hello\nb\n#]\n  //[ from hello until safe\nc\n//[ from search\nd\n//]\n//]\n";
        let at = |id: &str| expand(marked, id.parse().ok()).replace('\n', "");
        assert_eq!(["", "hello", "search", "safe"].map(at), ["ab", "ac", "acd", "a"]);
    }

    #[test]
    fn every_stage_has_a_text_and_every_track_helps_with_each_change_that_it_needs() {
        for stage in WorkshopStage::all() {
            assert!(!stage.title().is_empty() && !stage.text().is_empty(), "{stage:?}");
            for track in Track::of(stage.series()) {
                let needs_work =
                    track.files("a", Some(stage)) != track.files("a", stage.previous());
                if track.folded_step_of(stage).is_some() {
                    assert!(!needs_work, "{} {stage:?}", track.name);
                    continue;
                }
                let help = StageHelp::of(stage, Some(track)).unwrap();
                assert!(!help.task.is_empty(), "{} {stage:?}", track.name);
                assert!(!needs_work || help.hints.len() >= 2, "{} {stage:?}", track.name);
            }
        }
    }

    #[test]
    fn each_message_in_a_stage_text_is_a_valid_one() {
        use crate::mcp::protocol::{Message, Packet};
        for stage in WorkshopStage::all() {
            for block in stage.text().replace('\r', "").split("```text\n").skip(1) {
                let joined = block.split("```").next().unwrap().replace("\n  ", "");
                for line in joined.lines().filter_map(|line| line.strip_prefix(['→', '←'])) {
                    let packet = Packet::decode(line.as_bytes());
                    let is_json = line.trim_start().starts_with('{');
                    assert!(
                        !is_json || !matches!(packet.single(), Some(Message::Invalid { .. })),
                        "{line}"
                    );
                }
            }
        }
    }
}
