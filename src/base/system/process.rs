//! Child processes, with pipes for their stdin, stdout and stderr.
//!
//! A server is often a launcher such as `npx`, with the real work in a grandchild. So each child
//! leads a process group (a job, on Windows), and the whole group is ended with it.

#[cfg_attr(target_os = "wasi", path = "web/child.rs")]
pub(super) mod child;
mod group;
mod holders;
mod idle;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use tokio::io::{AsyncRead, AsyncWrite};

#[cfg(target_os = "wasi")]
pub use child::is_reading;
pub use child::{BlockingChild, Child};
pub(super) use group::running;
pub use idle::{Activity, activity, is_idle};

/// What to start. No shell ever sees it, so its words need no quoting.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CommandLine {
    /// The program, and then its arguments.
    pub words: Vec<String>,
    /// Variables to set, over those that the child inherits.
    pub env: BTreeMap<String, String>,
    /// Which of our own variables it inherits.
    pub inherits: InheritedEnv,
    /// The names of variables that it does not inherit, whatever `inherits` says.
    pub withheld: Vec<String>,
    /// Where it starts, if not in our own folder.
    pub folder: Option<PathBuf>,
}

/// The environment that a child starts from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum InheritedEnv {
    /// Ours, as in the user's shell.
    #[default]
    All,
    /// Ours, without the variables of these names.
    AllBut(&'static [&'static str]),
    /// What a host that was started from the desktop passes on: who the user is, and the system's
    /// own `PATH`. Nothing that a shell's profile or a virtual environment has added.
    Bare,
}

/// The variable that holds the key of the user's model. No child inherits it.
pub const MODEL_KEY_VARIABLE: &str = "MCPLINGS_MODEL_KEY";

/// Every process that gets our environment is started from this.
pub(super) fn without_model_key(mut command: Command) -> Command {
    command.env_remove(MODEL_KEY_VARIABLE);
    command
}

/// One of our own variables, for a config file that names it. The model's key counts as not set.
pub fn variable_for_child(name: &str) -> Option<String> {
    if name.eq_ignore_ascii_case(MODEL_KEY_VARIABLE) {
        return None;
    }
    std::env::var(name).ok()
}

const BARE_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
#[cfg(not(windows))]
const BARE_VARIABLES: &[&str] = &["HOME", "LOGNAME", "SHELL", "TERM", "TMPDIR", "USER"];
/// On Windows a program on the desktop has the same `PATH` as a new shell.
#[cfg(windows)]
const BARE_VARIABLES: &[&str] = &[
    "APPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

/// The program in a Python virtual environment, relative to the project that has it as `.venv`.
pub const VENV_PYTHON: &str =
    if cfg!(windows) { ".venv\\Scripts\\python.exe" } else { ".venv/bin/python" };

/// What Python may be called, most likely first.
pub const PYTHON_NAMES: [&str; 2] =
    if cfg!(windows) { ["py", "python"] } else { ["python3", "python"] };

impl CommandLine {
    /// These words, with our own environment and folder.
    pub fn new(words: &[String]) -> Self {
        Self { words: words.to_vec(), ..Self::default() }
    }

    /// Its first word.
    pub fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// The file that its first word stands for, if there is one that can be run.
    pub fn find_program(&self) -> Option<PathBuf> {
        if super::IS_WEB_PAGE {
            return None;
        }
        which::which_in(self.program(), self.search_path(), self.start_folder()).ok()
    }

    /// The folder that it starts in.
    pub fn start_folder(&self) -> PathBuf {
        self.folder.clone().or(std::env::current_dir().ok()).unwrap_or_default()
    }

    /// The `PATH` that it is started with.
    pub fn search_path(&self) -> Option<OsString> {
        let inherited = match self.inherits {
            InheritedEnv::Bare if !cfg!(windows) => Some(BARE_PATH.into()),
            _ => super::own_command::search_path(),
        };
        self.env.get("PATH").map(OsString::from).or(inherited)
    }

    fn to_command(&self) -> Command {
        // Windows finds only `.exe` files by itself, and `npx` is `npx.cmd` there.
        let mut command = match cfg!(windows).then(|| self.find_program()).flatten() {
            Some(path) => Command::new(path),
            None => Command::new(self.program()),
        };
        if let Some(path) = super::own_command::search_path() {
            command.env("PATH", path);
        }
        match self.inherits {
            InheritedEnv::All => {}
            InheritedEnv::AllBut(names) => {
                for name in names {
                    command.env_remove(name);
                }
            }
            InheritedEnv::Bare => {
                command.env_clear().env("PATH", BARE_PATH);
                for name in BARE_VARIABLES {
                    if let Some(value) = std::env::var_os(name) {
                        command.env(name, value);
                    }
                }
            }
        }
        for name in &self.withheld {
            command.env_remove(name);
        }
        command.args(self.words.iter().skip(1)).envs(&self.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        without_model_key(command)
    }
}

/// The program that this name stands for in the user's shell.
pub fn on_path(name: &str) -> Option<PathBuf> {
    CommandLine::new(&[name.to_owned()]).find_program().map(super::own_command::outside_cache)
}

/// Whether a child with [`InheritedEnv::Bare`] has a variable of this name.
pub fn is_in_bare_environment(name: &str) -> bool {
    name == "PATH" || BARE_VARIABLES.contains(&name)
}

/// Whether the file has a bit that lets it be run. Windows has none, and goes by the file's name.
pub fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    return path
        .metadata()
        .is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0);
    #[cfg(not(unix))]
    return path.is_file();
}

/// How a process ended. If neither field is set, that could not be found out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ending {
    /// Its exit status, if it left by itself.
    pub code: Option<i32>,
    /// The number of the signal that ended it.
    pub signal: Option<i32>,
}

impl From<ExitStatus> for Ending {
    fn from(status: ExitStatus) -> Self {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&status);
        #[cfg(not(unix))]
        let signal = None;
        Self { code: status.code(), signal }
    }
}

/// Our ends of a child's three pipes.
pub struct Pipes<Writer, Reader, LogReader = Reader> {
    /// Dropping this closes the child's stdin.
    pub stdin: Writer,
    /// What it prints.
    pub stdout: Reader,
    /// What it logs. Someone must read this, or the child stops once the pipe is full.
    pub stderr: LogReader,
}

/// Pipes for async code.
pub type AsyncPipes = Pipes<Box<dyn AsyncWrite + Send + Unpin>, Box<dyn AsyncRead + Send + Unpin>>;
/// Pipes for threads.
pub type BlockingPipes = Pipes<Box<dyn Write + Send>, Box<dyn Read + Send>>;
