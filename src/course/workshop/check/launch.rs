//! Starts the server that is being checked.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::redact::mask_words;
use crate::base::system::process::{CommandLine, InheritedEnv};
use crate::course::workshop::host_config::{self, NOTES_DIR};
use crate::course::workshop::project::MANIFEST;
use crate::course::workshop::{ProjectKind, WorkshopProject, WorkshopStage};
use crate::live::Target;
use crate::mcp::trace::{Masker, Recorder, Transport};
use crate::mcp::transport::{Link, Tap, child};

/// The variable that tells the notes server to serve HTTP, and on which port.
pub const NOTES_PORT: &str = "NOTES_PORT";
/// What the notes server is called in a trace.
pub const SERVER_NAME: &str = "notes";

/// How one launch differs from the next.
pub struct LaunchOptions {
    pub notes_dir: PathBuf,
    /// An empty folder, for a server that is started as a host would start it.
    pub elsewhere: PathBuf,
    pub port: Option<u16>,
    /// How long the server gets to exit once its stdin is closed.
    pub grace: Duration,
}

/// A server that can be started again and again. Tests have one that needs no process.
pub trait StartServer {
    /// Starts the server, and also gives the id of its process, if it has one.
    fn start_with_process_id(
        &self,
        recorder: &Recorder,
        options: &LaunchOptions,
    ) -> (Link, Option<u32>);

    /// The command that starts it, if it has one.
    fn command(&self) -> Option<&CommandLine> {
        None
    }

    fn start(&self, recorder: &Recorder, options: &LaunchOptions) -> Link {
        self.start_with_process_id(recorder, options).0
    }

    /// A masker that knows the secrets which the server is given.
    fn masker(&self) -> Masker {
        self.command().map(|command| Target::Command(command.clone()).masker()).unwrap_or_default()
    }

    /// The server's entry in `.mcp.json`, if it is started through that.
    fn host_entry(&self) -> Option<&CommandLine> {
        self.command().filter(|command| command.inherits == InheritedEnv::Bare)
    }
}

/// The notes server of a project, as one stage starts it.
pub struct ProjectServer {
    command: CommandLine,
    /// Whether the learner's own `NOTES_DIR` is missing. If so, the check's folder must be missing too.
    lacks_notes_dir: bool,
}

/// The command that a stage starts. The error is a sentence that can be shown to the learner.
pub fn command_of(project: &WorkshopProject, stage: WorkshopStage) -> Result<CommandLine, String> {
    if let Some(problem) = project.missing_setup() {
        return Err(problem);
    }
    if let ProjectKind::Build { command, .. } = &project.kind
        && !project.starts_from_config(stage)
    {
        project.expect_own_files(command, MANIFEST)?;
        return Ok(command_in_folder(project, command));
    }
    let command = project.host_entry()?.command;
    project.expect_own_files(&command.words, host_config::FILE)?;
    Ok(command)
}

/// A project's own command, as the workshop and `mcplings test` both start it.
pub fn command_in_folder(project: &WorkshopProject, words: &[String]) -> CommandLine {
    let mut command = CommandLine {
        // `PYTHONUNBUFFERED` would hide a missing flush until a host starts the server
        // without it.
        inherits: InheritedEnv::AllBut(&["PYTHONUNBUFFERED", NOTES_PORT]),
        folder: Some(project.folder.clone()),
        ..CommandLine::new(words)
    };
    // Otherwise Python would leave a `__pycache__` in the learner's folder.
    command.env.insert("PYTHONDONTWRITEBYTECODE".to_owned(), "1".to_owned());
    command
}

impl ProjectServer {
    /// The error is a sentence that can be shown to the learner.
    pub fn of(project: &WorkshopProject, stage: WorkshopStage) -> Result<Self, String> {
        let command = command_of(project, stage)?;
        if let Some(notes) = command.env.get(NOTES_DIR)
            && !Path::new(notes).is_absolute()
        {
            return Err(format!(
                "`{NOTES_DIR}` is `{notes}`, which is not an absolute path. No shell expands it, \
                 so the notes would land wherever the host happens to start the server."
            ));
        }
        let lacks_notes_dir = project.repair().is_none()
            && command.env.get(NOTES_DIR).is_some_and(|notes| !Path::new(notes).is_dir());
        Ok(Self { command, lacks_notes_dir })
    }

    /// The same server, but always given the check's `NOTES_DIR`, whatever its entry says.
    pub fn in_our_notes_dir(mut self) -> Self {
        self.command.env.entry(NOTES_DIR.to_owned()).or_default();
        Self { lacks_notes_dir: false, ..self }
    }
}

impl StartServer for ProjectServer {
    fn start_with_process_id(
        &self,
        recorder: &Recorder,
        options: &LaunchOptions,
    ) -> (Link, Option<u32>) {
        let mut command = self.command.clone();
        let notes_dir = if self.lacks_notes_dir {
            options.notes_dir.join("not-made-yet").display().to_string()
        } else {
            options.notes_dir.display().to_string()
        };
        if self.host_entry().is_some() {
            command.folder = Some(options.elsewhere.clone());
        }
        if self.host_entry().is_some() && !command.env.contains_key(NOTES_DIR) {
            // A host would not set `NOTES_DIR` either. Changing `HOME` keeps a default folder
            // inside the sandbox.
            command.env.insert("HOME".to_owned(), notes_dir.clone());
            command.env.insert("USERPROFILE".to_owned(), notes_dir);
        } else {
            command.env.insert(NOTES_DIR.to_owned(), notes_dir);
        }
        if let Some(port) = options.port {
            command.env.insert(NOTES_PORT.to_owned(), port.to_string());
        }
        PlainServer { name: SERVER_NAME.to_owned(), command }
            .start_with_process_id(recorder, options)
    }

    fn command(&self) -> Option<&CommandLine> {
        Some(&self.command)
    }
}

/// A server that is started just as its command says.
pub struct PlainServer {
    /// What it is called in a trace.
    pub name: String,
    pub command: CommandLine,
}

impl StartServer for PlainServer {
    fn start_with_process_id(
        &self,
        recorder: &Recorder,
        options: &LaunchOptions,
    ) -> (Link, Option<u32>) {
        let shown = mask_words(&self.command.words);
        let tap = Tap::launch(recorder, &self.name, Transport::Stdio, &shown);
        child::link_with_process_id(tap, &self.command, options.grace)
    }

    fn command(&self) -> Option<&CommandLine> {
        Some(&self.command)
    }
}
