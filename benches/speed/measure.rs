//! Starting programs, and taking their time and memory.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;
use wait4::Wait4;

pub const MIB: f64 = (1 << 20) as f64;

/// The program that is measured: the one that `MCPLINGS` names, or else the one that cargo has built.
pub fn binary() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        let path = std::env::var("MCPLINGS").unwrap_or(env!("CARGO_BIN_EXE_mcplings").to_owned());
        std::fs::canonicalize(path).expect("the program exists").display().to_string()
    });
    &PATH
}

/// The benchmark's own program, which is also a server.
pub fn bench_path() -> String {
    std::env::current_exe().expect("the benchmark has a path").display().to_string()
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub time: Duration,
    pub mib: f64,
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {:.1} MiB", millis(self.time), self.mib)
    }
}

pub fn millis(time: Duration) -> String {
    let millis = time.as_secs_f64() * 1000.0;
    format!("{millis:.*} ms", [1.0, 100.0].iter().filter(|limit| millis < **limit).count())
}

pub fn median<T: PartialOrd + Copy>(mut values: Vec<T>) -> T {
    values.sort_by(|a, b| a.partial_cmp(b).expect("they are numbers"));
    values[values.len() / 2]
}

pub fn median_of(samples: &[Sample]) -> Sample {
    Sample {
        time: median(samples.iter().map(|sample| sample.time).collect()),
        mib: median(samples.iter().map(|sample| sample.mib).collect()),
    }
}

/// The median for each subject. The subjects take turns, after one round to warm up, so that the
/// machine is equally busy for all of them.
pub fn in_turn<T>(runs: usize, subjects: &[T], measure: impl Fn(&T) -> Sample) -> Vec<Sample> {
    let mut samples = vec![Vec::new(); subjects.len()];
    for _ in 0..=runs {
        for (subject, samples) in subjects.iter().zip(&mut samples) {
            samples.push(measure(subject));
        }
    }
    samples.iter().map(|samples| median_of(&samples[1..])).collect()
}

/// A throw-away working folder, and a throw-away home for the programs that run in it.
pub struct Folder {
    work: Rc<TempDir>,
    home: TempDir,
}

fn temporary_folder() -> TempDir {
    tempfile::tempdir().expect("there is a temporary folder")
}

impl Folder {
    pub fn new() -> Self {
        Self { work: Rc::new(temporary_folder()), home: temporary_folder() }
    }

    pub fn with_new_home(&self) -> Self {
        Self { work: self.work.clone(), home: temporary_folder() }
    }

    pub fn path(&self) -> &Path {
        self.work.path()
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    fn environment(&self) -> [(&str, std::ffi::OsString); 3] {
        [
            ("HOME", self.home().into()),
            ("PATH", std::env::var_os("PATH").unwrap_or_default()),
            ("TERM", "xterm-256color".into()),
        ]
    }

    pub fn command(&self, words: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().envs(self.environment()).current_dir(self.path());
        command
    }

    /// Runs a command that must succeed.
    pub fn run(&self, words: &[impl AsRef<OsStr>]) -> Sample {
        self.run_to_status(words, 0).expect("it succeeds")
    }

    /// Runs a command to its end. If its last words are `< FILE`, that is its input.
    pub fn run_to_status(
        &self,
        words: &[impl AsRef<OsStr>],
        status: i32,
    ) -> Result<Sample, String> {
        let (words, input) = match words {
            [words @ .., sign, file] if sign.as_ref() == "<" => {
                let file = File::open(self.path().join(file.as_ref())).expect("the input exists");
                (words, file.into())
            }
            _ => (words, Stdio::null()),
        };
        let errors = self.home().join("stderr");
        let mut command = self.command(words);
        command.stdin(input).stdout(Stdio::null());
        command.stderr(File::create(&errors).expect("the folder is ours"));
        let start = Instant::now();
        let end = command.spawn().expect("it starts").wait4().expect("it ends");
        let time = start.elapsed();
        if end.status.code() != Some(status) {
            let errors = std::fs::read_to_string(errors).unwrap_or_default();
            return Err(format!("expected status {status}, and got {}. {errors}", end.status));
        }
        Ok(Sample { time, mib: end.rusage.maxrss as f64 / MIB })
    }

    /// Runs a command in a terminal, until that shows `text`.
    pub fn run_to_screen(&self, words: &[impl AsRef<OsStr>], text: &str) -> Result<Sample, String> {
        let mut terminal = Terminal::start(self, words);
        terminal.try_wait_for(text)?;
        Ok(Sample { time: terminal.started.elapsed(), mib: peak_mib(terminal.process()) })
    }
}

/// A program in a pseudo-terminal of 80x24.
pub struct Terminal {
    _master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    started: Instant,
}

impl Terminal {
    pub fn start(folder: &Folder, words: &[impl AsRef<OsStr>]) -> Self {
        let pair =
            native_pty_system().openpty(PtySize::default()).expect("there is a pseudo-terminal");
        let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        command.env_clear();
        command.cwd(folder.path());
        folder.environment().iter().for_each(|(name, value)| command.env(name, value));
        let started = Instant::now();
        let child = pair.slave.spawn_command(command).expect("it starts");
        let (mut reader, (sender, output)) =
            (pair.master.try_clone_reader().expect("it can be read"), channel());
        std::thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut chunk) {
                let _ = sender.send(chunk[..count].to_vec());
            }
        });
        let keys = pair.master.take_writer().expect("it can be written");
        Self {
            _master: pair.master,
            child,
            keys,
            output,
            parser: vt100::Parser::default(),
            started,
        }
    }

    pub fn process(&self) -> u32 {
        self.child.process_id().expect("it is running")
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).expect("it listens");
        self
    }

    pub fn wait_for(&mut self, text: &str) {
        self.try_wait_for(text).expect("the screen shows it");
    }

    fn try_wait_for(&mut self, text: &str) -> Result<(), String> {
        while !self.parser.screen().contents().contains(text) {
            match self.output.recv_timeout(Duration::from_secs(10)) {
                Ok(bytes) => self.parser.process(&bytes),
                Err(_) => {
                    return Err(format!("no {text:?} on:\n{}", self.parser.screen().contents()));
                }
            }
        }
        Ok(())
    }

    pub fn bytes_within(&mut self, time: Duration) -> usize {
        std::thread::sleep(time);
        self.output.try_iter().map(|bytes| bytes.len()).sum()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn status_field(folder: &Path, name: &str) -> u64 {
    let status = std::fs::read_to_string(folder.join("status")).unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
        .unwrap_or(0)
}

fn threads(process: u32) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

pub fn own_peak_mib(process: u32) -> f64 {
    status_field(Path::new(&format!("/proc/{process}")), "VmHWM:") as f64 / 1024.0
}

/// The peak memory of a process and its children, in MiB.
fn peak_mib(process: u32) -> f64 {
    let children: String = threads(process)
        .filter_map(|thread| std::fs::read_to_string(thread.join("children")).ok())
        .collect();
    own_peak_mib(process)
        + children.split_whitespace().flat_map(str::parse).map(peak_mib).sum::<f64>()
}

/// How often any of its threads has been given the processor.
pub fn wakeups(process: u32) -> u64 {
    threads(process)
        .map(|thread| {
            status_field(&thread, "voluntary_ctxt_switches:")
                + status_field(&thread, "nonvoluntary_ctxt_switches:")
        })
        .sum()
}
