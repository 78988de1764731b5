//! The learner's folder. Its `workshop.toml` says what it is, and how its server is started:
//!
//! ```toml
//! version = 1
//! language = "python"
//! command = ["python3", "server.py"]
//! id = "5f0c2b7e9a41d368"
//! ```
//!
//! A repair has `repair = "ID"` in place of the other two, and is started through its `.mcp.json`.
//! Its `made_in` is the folder that this file was written for. The `id` is drawn when the project is
//! made, and tells whose it is. Projects of the first release have neither.
//!
//! A project of any series but the notes server has `version = 2`, and names its `series`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{ProjectFile, Repair, Series, Track, WorkshopStage, files, host_config, names};
use crate::base::input::{self, MIB};
use crate::base::output::{self, FileAccess};
use crate::base::redact::mask_words;
use crate::base::source::Source;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::own_command;
use crate::base::system::process::CommandLine;
use crate::live::Target;

pub const MANIFEST: &str = "workshop.toml";
/// The newest version that can be read.
const VERSION: u64 = 2;
/// A project of the notes server is written in this version. A reader that knows only this one would
/// take any other project for a notes server.
const NOTES_VERSION: u64 = 1;
/// At most this many entries of a folder are searched for projects.
const MAX_ENTRIES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    version: u64,
    series: Option<Series>,
    language: Option<String>,
    repair: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    command: Vec<String>,
    id: Option<String>,
    made_in: Option<String>,
}

#[derive(Clone, Debug)]
pub struct WorkshopProject {
    /// This path is absolute.
    pub folder: PathBuf,
    pub series: Series,
    pub kind: ProjectKind,
    pub(super) id: Option<String>,
    pub(super) made_in: Option<PathBuf>,
    pub(super) has_manifest: bool,
}

#[derive(Clone, Debug)]
pub enum ProjectKind {
    /// The learner builds the server that `command` starts. With no track, it is in any language.
    Build {
        track: Option<&'static Track>,
        command: Vec<String>,
    },
    Repair(&'static Repair),
}

impl WorkshopProject {
    /// A server in any language, with no files of ours.
    pub fn of_command(series: Series, command: Vec<String>) -> Result<Self> {
        let folder = std::env::current_dir().context("cannot find the working folder")?;
        let kind = ProjectKind::Build { track: None, command };
        Ok(Self { folder, series, kind, id: None, made_in: None, has_manifest: false })
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        ensure!(
            path.is_file(),
            "{} has no {MANIFEST}. Start with `{}`, or give the command of \
             your own server after `--`",
            folder.display(),
            own_command::with("workshop new DIR")
        );
        let source = Source::new(&input::name(&path), &input::read_text(&path, MIB)?);
        let manifest: Manifest = source.parse_versioned(VERSION)?;
        let series = manifest.series.unwrap_or_default();
        let kind = if let Some(id) = &manifest.repair {
            ProjectKind::Repair(Repair::named(id)?)
        } else {
            ensure!(
                !manifest.command.is_empty(),
                "{} needs a `command`, such as [\"python3\", \"server.py\"]",
                path.display()
            );
            // A language that has no starter only means that there are no hints.
            let track = manifest.language.and_then(|name| Track::named(series, &name).ok());
            ProjectKind::Build { track, command: manifest.command }
        };
        Ok(Self {
            folder: std::path::absolute(folder)?,
            series,
            kind,
            id: manifest.id,
            made_in: manifest.made_in.map(PathBuf::from),
            has_manifest: true,
        })
    }

    /// The project that `folder` is, and those that are directly inside it.
    pub fn find_around(folder: &Path) -> Vec<Self> {
        let mut folders = vec![folder.to_owned()];
        if let Ok(entries) = folder.read_dir() {
            folders.extend(entries.flatten().take(MAX_ENTRIES).map(|entry| entry.path()));
        }
        folders.sort();
        folders.iter().filter_map(|folder| Self::open(folder).ok()).collect()
    }

    /// Writes a starter, with every stage up to `solved` done.
    pub fn create(
        folder: &Path,
        track: &'static Track,
        solved: Option<WorkshopStage>,
    ) -> Result<Self> {
        let command = track.command();
        let absolute = std::path::absolute(folder)?;
        let name = server_name(track.series, &absolute);
        let mut files = track.files(&name, solved);
        if track.series.info().config_stage.is_some_and(|stage| solved >= Some(stage)) {
            let text = host_config::solution(track.series, &name, &absolute, &command);
            files.push(ProjectFile { name: host_config::FILE.to_owned(), text });
        }
        let manifest = Manifest {
            series: Some(track.series).filter(|series| *series != Series::Notes),
            language: Some(track.name.to_owned()),
            command,
            ..Manifest::default()
        };
        Self::write(folder, files, manifest)
    }

    /// Writes a broken project.
    pub fn create_repair(folder: &Path, repair: &'static Repair) -> Result<Self> {
        let made_in = std::path::absolute(folder)?;
        let files = repair.broken_files(&made_in)?;
        let manifest = Manifest {
            repair: Some(repair.id.clone()),
            made_in: Some(made_in.to_string_lossy().into_owned()),
            ..Manifest::default()
        };
        Self::write(folder, files, manifest)
    }

    /// Writes nothing at all if one of the files is there already.
    fn write(folder: &Path, mut files: Vec<ProjectFile>, mut manifest: Manifest) -> Result<Self> {
        manifest.version = if manifest.series.is_some() { VERSION } else { NOTES_VERSION };
        // With an id, a download would not count as the learner's own in the installed program.
        if !IS_WEB_PAGE {
            manifest.id = Some(format!("{:016x}", fastrand::u64(..)));
        }
        let text = format!(
            "# What `mcplings workshop` checks in this folder.\n{}",
            toml::to_string(&manifest)?
        );
        files.push(ProjectFile { name: MANIFEST.to_owned(), text });
        for file in &files {
            let path = folder.join(&file.name);
            if path.symlink_metadata().is_ok() {
                bail!(
                    "{} exists already, so nothing was written; name another folder",
                    path.display()
                );
            }
        }
        for file in &files {
            let path = folder.join(&file.name);
            output::create(&path, file.text.as_bytes(), FileAccess::Usual)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Self::open(folder)
    }

    /// What the server is called in a trace, and in a new entry of `.mcp.json`.
    pub fn server_name(&self) -> String {
        server_name(self.series, &self.folder)
    }

    /// What the server is called on screen: as in its `.mcp.json`, once it has an entry there.
    pub fn shown_name(&self) -> String {
        self.host_entry().map_or(self.server_name(), |entry| entry.name)
    }

    /// For a command that was given after `--`, the project whose file it starts, if there is one.
    pub fn around_main_file(&self) -> Option<Self> {
        let start = self.main_file().unwrap_or(self.folder.clone());
        Self::open(start.ancestors().find(|folder| folder.join(MANIFEST).is_file())?).ok()
    }

    pub fn track(&self) -> Option<&'static Track> {
        if let ProjectKind::Build { track, .. } = self.kind { track } else { None }
    }

    pub fn repair(&self) -> Option<&'static Repair> {
        if let ProjectKind::Repair(repair) = self.kind { Some(repair) } else { None }
    }

    /// The stages that a full check goes through.
    pub fn stages(&self) -> Vec<WorkshopStage> {
        match self.kind {
            ProjectKind::Build { .. } => self.series.required(),
            ProjectKind::Repair(repair) => repair.stages.clone(),
        }
    }

    /// The required and the optional stages as the learner sees them, in order. A step is one stage,
    /// or all the stages that an SDK does by itself. That step is the last of the required ones,
    /// because some of its stages need the learner's tools.
    pub fn steps(&self) -> Vec<Vec<WorkshopStage>> {
        if let Some(repair) = self.repair() {
            return repair.stages.iter().map(|stage| vec![*stage]).collect();
        }
        let mut steps = Vec::new();
        for stage in self.series.stages().into_iter().filter(|stage| stage.can_be_checked()) {
            match self.track().and_then(|track| track.folded_step_of(stage)) {
                None => steps.push(vec![stage]),
                Some(step)
                    if step.stages.iter().rfind(|stage| !stage.is_optional()) == Some(&stage) =>
                {
                    steps.push(step.stages.clone());
                }
                Some(_) => {}
            }
        }
        steps
    }

    /// The stages of all required steps, in the order in which they are checked.
    pub fn stages_of_required_steps(&self) -> Vec<WorkshopStage> {
        let mut steps = self.steps();
        steps.retain(|step| self.stages().contains(&step[0]));
        let mut stages = steps.concat();
        // A folded stage is checked in its usual place, so that it counts as soon as it can pass.
        if self.repair().is_none() {
            stages.sort();
        }
        stages
    }

    /// The title of the step that `stage` belongs to.
    pub fn title_of(&self, stage: WorkshopStage) -> &str {
        match self.track().and_then(|track| track.folded_step_of(stage)) {
            Some(step) => &step.title,
            None => stage.title(),
        }
    }

    /// Reads `workshop.toml` again, if the project has one, since the learner may have edited it.
    pub fn reload(&mut self) -> Result<()> {
        if self.has_manifest {
            *self = Self::open(&self.folder)?;
        }
        Ok(())
    }

    /// The id under which progress in a stage is kept. A repair has one for all of its checks.
    pub fn progress_id(&self, stage: WorkshopStage) -> String {
        self.repair().map_or(stage.id().to_owned(), Repair::progress_id)
    }

    /// Whether what [`Self::progress_id`] names is done, now that `stage` is one of those `passed`.
    pub fn is_done(&self, stage: WorkshopStage, passed: &[WorkshopStage]) -> bool {
        match self.repair() {
            Some(repair) => repair.stages.iter().all(|stage| passed.contains(stage)),
            None => passed.contains(&stage),
        }
    }

    /// The first file that the server's command names, such as `server.py`, with links followed.
    pub fn main_file(&self) -> Option<PathBuf> {
        let words = match &self.kind {
            ProjectKind::Build { command, .. } => command.clone(),
            ProjectKind::Repair(_) => self.host_command()?.words,
        };
        let mut files = Vec::new();
        for word in words {
            let path = self.folder.join(word);
            let is_installed = path.strip_prefix(&self.folder).is_ok_and(files::is_in_left_out);
            if path.is_file() && !is_installed {
                files.extend(path.canonicalize());
            }
        }
        // Where there are two, the first may be an interpreter that is named by its path.
        let has_extension = |file: &&PathBuf| {
            let extension = file.extension().and_then(|extension| extension.to_str());
            extension.is_some_and(|text| text != "exe" && text.starts_with(char::is_alphabetic))
        };
        files.iter().find(has_extension).or(files.first()).cloned()
    }

    /// What its `.mcp.json` starts, if that can be read.
    pub fn host_command(&self) -> Option<CommandLine> {
        self.host_entry().ok().map(|entry| entry.command)
    }

    /// The command of a server that the learner builds. A host or a repair has none.
    pub fn server_command(&self) -> Option<&[String]> {
        match &self.kind {
            ProjectKind::Build { command, .. } if self.series != Series::Host => Some(command),
            _ => None,
        }
    }

    /// A config with which the host that the learner has written starts this server.
    pub fn config_for_own_host(&self) -> Result<serde_json::Value> {
        let Some(command) = self.server_command() else {
            bail!("{} is not a server that you have built; name its folder", self.folder.display());
        };
        // For a bare command, the folder is only the place where the learner happens to be.
        let name = if self.has_manifest {
            self.server_name()
        } else {
            Target::Command(CommandLine::new(command)).name()
        };
        Ok(host_config::for_own_host(self.series, &name, &self.folder, command))
    }

    /// Whether a stage starts the server as a host would, through `.mcp.json`.
    pub fn starts_from_config(&self, stage: WorkshopStage) -> bool {
        stage.uses_config() || self.repair().is_some()
    }

    /// The command that a stage will start, in the form that is shown to the learner.
    pub fn shown_command(&self, stage: WorkshopStage) -> String {
        match &self.kind {
            ProjectKind::Build { command, .. } if !self.starts_from_config(stage) => {
                mask_words(command)
            }
            _ => match self.host_entry() {
                Ok(entry) => mask_words(&entry.command.words),
                Err(_) => format!("the entry in {}", host_config::FILE),
            },
        }
    }

    /// What must be installed before the starter can run, if anything.
    pub fn missing_setup(&self) -> Option<String> {
        // A web page brings its own Python.
        let track = self.unchanged_track().filter(|_| !IS_WEB_PAGE)?;
        let is_installed = track.installed.as_ref().map(|path| self.folder.join(path).exists());
        if is_installed != Some(true) && track.runtime.path().is_none() {
            return Some(track.runtime.how_to_install().to_owned());
        }
        if is_installed == Some(false) {
            let commands: Vec<String> =
                track.setup().iter().map(|line| format!("`{line}`")).collect();
            return Some(format!(
                "The SDK is not installed yet. Run {} in the project's folder.",
                commands.join(" and then ")
            ));
        }
        None
    }

    /// The project's track, unless the learner has changed its command. They then have their own
    /// way to set things up.
    pub fn unchanged_track(&self) -> Option<&'static Track> {
        let ProjectKind::Build { track: Some(track), command } = &self.kind else { return None };
        if *command == track.command() { Some(track) } else { None }
    }
}

fn server_name(series: Series, folder: &Path) -> String {
    if series == Series::Notes { series.info().folder.to_owned() } else { names::of_server(folder) }
}
