//! Does to one entry what its host does before starting it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

use super::{env_file, gemini};
use crate::base::input::{self, MIB};
use crate::base::redact::mask;
use crate::base::system::process::{CommandLine, InheritedEnv, variable_for_child};
use crate::live::Target;
use crate::mcp::trace::script_in;
use crate::setup::hosts::{HostEnvironment, HostProfile};
use crate::setup::variables::VariableExpander;
use crate::setup::{GeminiEnvironment, HostApp, Launch};

pub struct LaunchBuilder<'a> {
    pub host: Option<HostApp>,
    pub profile: &'static HostProfile,
    pub project: &'a Path,
    pub expander: VariableExpander<'a>,
    pub gemini: &'a GeminiEnvironment,
    pub doubt: Option<&'static str>,
    /// The environment variables of a command, or the headers for a URL.
    pub given: BTreeMap<String, String>,
    pub remarks: Vec<String>,
}

impl LaunchBuilder<'_> {
    pub fn target(&mut self, launch: &Launch) -> Result<Target> {
        match launch {
            Launch::Command { words, env, folder, env_file, passed_on, removed } => {
                if let Some(file) = env_file {
                    self.read_env_file(file)?;
                }
                for name in passed_on {
                    if let Some(value) = self.expander.look_up(name) {
                        self.given.insert(name.clone(), value);
                    }
                }
                let mut env = self.expand_values(env);
                if self.host == Some(HostApp::VsCode) {
                    self.append_path(&mut env);
                }
                self.given.extend(env);
                if self.host == Some(HostApp::Zed) && needs_shell(words) {
                    self.doubt = Some("Zed starts it through a shell, which may change its words");
                }
                let words = self.profile.command_words(&self.expander.expand_all(words));
                let mut command = CommandLine::new(&words);
                if self.host == Some(HostApp::VsCode) {
                    self.given.retain(|name, _| !removed.contains(name));
                    command.withheld.clone_from(removed);
                }
                command.folder = self.folder(folder.as_deref())?;
                if folder.is_none() {
                    self.remark_on_relative_script(&command);
                }
                self.set_environment(&mut command);
                Ok(Target::Command(command))
            }
            Launch::Url { url, headers, variable_headers } => {
                self.given = self.expand_values(headers);
                for header in variable_headers {
                    if let Some(value) = self.expander.look_up(&header.variable) {
                        self.given.insert(header.name.clone(), format!("{}{value}", header.prefix));
                    }
                }
                let lines: Vec<String> =
                    self.given.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                Target::url(&self.expander.expand(url), &lines).map_err(|_| self.invalid_url())
            }
        }
    }

    /// The URL is not quoted, since a variable may have put a secret in it.
    fn invalid_url(&self) -> anyhow::Error {
        let unset = Vec::from_iter(self.expander.unset.clone()).join(", ");
        if unset.is_empty() {
            anyhow!("its URL or a header is not valid")
        } else {
            anyhow!("its URL or a header is not valid (not set here: {})", mask(&unset))
        }
    }

    fn read_env_file(&mut self, written: &str) -> Result<()> {
        if !self.profile.reads_env_file {
            return Ok(());
        }
        let path = self.project.join(self.expander.expand(written));
        if !path.is_file() {
            bail!("its envFile, {}, does not exist", mask(written));
        }
        self.given = env_file::as_in_vs_code(&input::read_text(&path, MIB)?);
        if self.host == Some(HostApp::Cursor)
            && self.given.values().any(|value| value.contains(['$', '\\']))
        {
            self.doubt = Some("it is not known how Cursor reads the `$` or `\\` in its envFile");
        }
        Ok(())
    }

    /// Gemini CLI adds a `.env` file to its own variables before it reads an entry.
    pub fn read_gemini_env_file(&mut self) -> Result<()> {
        if self.gemini.will_ask_for_trust {
            let remark = "Gemini CLI will start it in this folder only once you trust the folder.";
            self.remarks.push(remark.to_owned());
        }
        let Some(path) = &self.gemini.env_file else { return Ok(()) };
        let mut variables = env_file::as_in_gemini(&input::read_text(path, MIB)?);
        variables.retain(|name, _| {
            !self.gemini.excluded_from_file.contains(name) && std::env::var_os(name).is_none()
        });
        self.expander.from_file = variables;
        Ok(())
    }

    /// Fills in the values of an entry's variables or headers.
    fn expand_values(&mut self, pairs: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        self.expander.empties_unset = self.host == Some(HostApp::GeminiCli);
        let values = self.expander.expand_values(pairs);
        self.expander.empties_unset = false;
        values
    }

    /// VS Code puts an entry's `PATH` after the one that it has already.
    fn append_path(&mut self, env: &mut BTreeMap<String, String>) {
        for (name, value) in env.iter_mut().filter(|(name, _)| name.eq_ignore_ascii_case("PATH")) {
            let earlier = self.given.get(name).cloned().or(variable_for_child(name));
            if let Some(earlier) = earlier.filter(|earlier| !earlier.is_empty()) {
                let separator = if cfg!(windows) { ';' } else { ':' };
                *value = format!("{earlier}{separator}{value}");
                self.remarks.push("VS Code puts the entry's PATH after its own.".to_owned());
            }
        }
    }

    fn folder(&mut self, written: Option<&str>) -> Result<Option<PathBuf>> {
        if let Some(written) = written
            && self.profile.reads_cwd
        {
            let expanded = self.profile.with_home(&self.expander.expand(written));
            let folder = self.project.join(expanded);
            if !folder.is_dir() {
                bail!("its \"cwd\", {}, is not a folder", mask(written));
            }
            return Ok(Some(folder));
        }
        if self.profile.environment == HostEnvironment::Desktop {
            return Ok(self.project.ancestors().last().map(Path::to_owned));
        }
        Ok(if self.project.is_dir() { Some(self.project.to_owned()) } else { None })
    }

    pub fn written_folder(&mut self, launch: &Launch) -> Option<PathBuf> {
        let Launch::Command { folder: Some(written), .. } = launch else { return None };
        let expanded = self.profile.with_home(&self.expander.expand(written));
        Some(self.project.join(expanded)).filter(|folder| folder.is_dir())
    }

    /// Warns of a relative path to a script. It works in this folder, but fails for a host that is
    /// started anywhere else.
    fn remark_on_relative_script(&mut self, command: &CommandLine) {
        if let Some(script) = script_in(command.words.iter().map(String::as_str))
            && Path::new(script).is_relative()
            && command.folder.as_ref().is_some_and(|folder| folder.join(script).is_file())
        {
            self.remarks.push(format!(
                "`{}` is a relative path, so the entry works only in a host that starts it in the \
                 project's folder.",
                mask(script)
            ));
        }
    }

    fn set_environment(&mut self, command: &mut CommandLine) {
        let host = self.profile.name;
        match self.profile.environment {
            HostEnvironment::Shell => {}
            HostEnvironment::WithoutSecrets => {
                for (name, value) in std::env::vars_os() {
                    let name = name.to_string_lossy();
                    if gemini::withholds(&name, &value.to_string_lossy(), self.gemini) {
                        command.withheld.push(name.into_owned());
                    }
                }
                for (name, value) in &self.expander.from_file {
                    if !gemini::withholds(name, value, self.gemini) {
                        self.given.entry(name.clone()).or_insert(value.clone());
                    }
                }
                command.env.insert("GEMINI_CLI".to_owned(), "1".to_owned());
                self.remarks.push(format!(
                    "As in {host}, it gets a variable that looks like a secret only if its entry \
                     names it."
                ));
            }
            HostEnvironment::Desktop => {
                command.inherits = InheritedEnv::Bare;
                self.remarks.push(format!(
                    "As in {host}, it starts in the root folder, without what your shell adds to \
                     PATH and the other variables."
                ));
            }
            HostEnvironment::Only(names) => {
                command.inherits = InheritedEnv::Bare;
                for name in names {
                    if let Ok(value) = std::env::var(name) {
                        command.env.insert((*name).to_owned(), value);
                    }
                }
                self.remarks.push(format!(
                    "As in {host}, it gets PATH and a few more of your variables, and beyond those \
                     only what its entry names."
                ));
            }
        }
        if matches!(self.host, None | Some(HostApp::ClaudeCode)) {
            command.env.insert("CLAUDE_PROJECT_DIR".to_owned(), self.project.display().to_string());
        }
        command.env.extend(self.given.clone());
    }
}

/// Whether a shell would split the program's name, or fill something in.
fn needs_shell(words: &[String]) -> bool {
    words.first().is_some_and(|program| program.contains(' '))
        || words.iter().any(|word| word.starts_with('~') || word.contains('$'))
}
