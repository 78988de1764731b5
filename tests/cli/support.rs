use std::path::{Path, PathBuf};

use assert_cmd::Command;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_mcplings");

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Our `PATH` with the program on it, as after an install. Then the commands that it prints say `mcplings`.
pub fn path_with_program() -> std::ffi::OsString {
    let ours = std::env::var_os("PATH").unwrap_or_default();
    let folder = Path::new(BINARY).parent().unwrap().to_owned();
    std::env::join_paths(std::env::split_paths(&ours).chain([folder])).unwrap()
}

/// A throw-away home, which is the working folder too.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(BINARY);
        command.env_clear().env("HOME", self.path()).env("MCPLINGS_HOME", self.path().join("data"));
        // Without these, Windows would find the developer's own folders.
        command.env("USERPROFILE", self.path());
        command.env("APPDATA", self.path().join("AppData").join("Roaming"));
        command.env("LOCALAPPDATA", self.path().join("AppData").join("Local"));
        command.env("PATH", path_with_program());
        for name in ["PATHEXT", "SYSTEMROOT", "TEMP", "COMSPEC"] {
            if let Some(value) = std::env::var_os(name) {
                command.env(name, value);
            }
        }
        command.current_dir(self.path());
        command
    }

    /// The exit status, stdout and stderr.
    pub fn run(&self, args: &[&str], stdin: impl Into<Vec<u8>>) -> (i32, String, String) {
        let output =
            Command::from_std(self.command()).args(args).write_stdin(stdin).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    /// What a command prints on stdout, or on stderr if `status` is 2.
    #[track_caller]
    pub fn exits(&self, status: i32, args: &[&str]) -> String {
        let (got, out, err) = self.run(args, "");
        assert_eq!(got, status, "{out}{err}");
        if status == 2 { err } else { out }
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.exits(0, args)
    }
}

/// A text as it is, as Notepad saves it, and as PowerShell's `>` does.
pub fn as_saved(text: &str) -> [Vec<u8>; 3] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        windows.clone().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ]
}

/// Polls until `done`.
/// The limit is only there so that a fault fails the test instead of hanging it.
#[track_caller]
pub fn wait_until(mut done: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if done() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it did not happen");
}

#[cfg(unix)]
pub fn signal(name: &str, process: u32) {
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// A process that has ended, but that nobody has waited for, does not count.
#[cfg(unix)]
pub fn is_running(process: &str) -> bool {
    let state = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    let probe =
        std::process::Command::new("sh").args(["-c", &format!("kill -0 {process}")]).output();
    probe.unwrap().status.success() && !state.contains(") Z ")
}
