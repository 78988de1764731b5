//! Runs a job in the page's Worker, where a second instance of this program stands beside Python.
//!
//! The two share one thread, so they take turns. Python runs until it must wait, and reports why.
//! The job then runs, on a paused clock, until there is something for Python to do.
//! `web/page/worker/checker.ts` is the other side.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;
use std::{fs, io};

use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;
use tokio::task::unconstrained;
use tokio::time::sleep;

use super::process::Ending;
use super::process::child::{self, Launch};
use super::signals::Signal;

/// These files hold what Python has written since its last report.
const STDOUT: &str = "/output/stdout";
const STDERR: &str = "/output/stderr";
const TEMPORARY: &str = "/tmp";
/// The paused clock moves on only when nothing else is left to do, so after this all has been read.
const SETTLING: Duration = Duration::from_millis(1);

/// Why Python gives up its turn.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProcessState {
    /// None has been started, or it has been killed.
    Absent,
    Reading,
    SleepingMs(u64),
    /// It would never wait, so all that is left for it is to be killed.
    Stuck,
    Exited(i32),
}

/// What Python is to do next.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Instruction {
    Launch {
        words: Vec<String>,
        env: BTreeMap<String, String>,
        folder: Option<PathBuf>,
    },
    /// An empty input is the end of stdin.
    Input(String),
    Wake,
    Kill,
    /// The job has ended.
    Done,
}

#[derive(Serialize)]
pub struct Turn {
    /// What the job has sent since the last turn.
    results: Vec<String>,
    next: Instruction,
}

pub struct WorkerJob {
    work: LocalBoxFuture<'static, ()>,
    results: Rc<RefCell<Vec<String>>>,
    process: Process,
    runtime: Runtime,
}

struct Process {
    launches: mpsc::UnboundedReceiver<Launch>,
    running: Option<Launch>,
}

impl WorkerJob {
    /// `runtime` must have a paused clock.
    pub fn new(runtime: Runtime, work: impl AsyncFnOnce(&dyn Fn(String)) + 'static) -> Self {
        // WASI has no folder for temporary files. From the second job on, this is set already.
        let _ = tempfile::env::override_temp_dir(TEMPORARY.as_ref());
        let results = Rc::new(RefCell::new(Vec::new()));
        let sent = results.clone();
        let work = async move { work(&|result| sent.borrow_mut().push(result)).await };
        let process = Process { launches: child::accept_launches(), running: None };
        Self { work: work.boxed_local(), results, process, runtime }
    }

    /// It must not be called again once the job is done.
    pub fn take_turn(&mut self, state: ProcessState) -> io::Result<Turn> {
        child::set_reading(matches!(state, ProcessState::Reading));
        let next = self.runtime.block_on(async {
            tokio::select! {
                biased;
                () = &mut self.work => Ok(Instruction::Done),
                next = self.process.next_instruction(state) => next,
            }
        })?;
        Ok(Turn { results: self.results.take(), next })
    }
}

impl Drop for WorkerJob {
    fn drop(&mut self) {
        let _clock = self.runtime.enter();
        self.work = async {}.boxed_local();
    }
}

impl Process {
    async fn next_instruction(&mut self, state: ProcessState) -> io::Result<Instruction> {
        let Some(mut launch) = self.running.take() else { return Ok(self.next_launch().await) };
        for (pipe, file) in [(&mut launch.pipes.stderr, STDERR), (&mut launch.pipes.stdout, STDOUT)]
        {
            // The write fails only if nobody listens any more.
            let _ = pipe.write_all(&fs::read(file)?).await;
            sleep(SETTLING).await;
        }
        if let ProcessState::Exited(code) = state {
            end(launch, Ending { code: Some(code), signal: None });
            return Ok(self.next_launch().await);
        }
        let mut input = Vec::new();
        let time = if let ProcessState::SleepingMs(ms) = state { Some(ms) } else { None };
        let next = tokio::select! {
            biased;
            signal = launch.signals.recv() => {
                let signal = signal.unwrap_or(Signal::Kill).number();
                end(launch, Ending { code: None, signal: Some(signal) });
                return Ok(Instruction::Kill);
            }
            _ = launch.pipes.stdin.read_buf(&mut input), if child::is_reading() => {
                // The rest is taken too, so that no character is cut in half.
                let _ = unconstrained(launch.pipes.stdin.read_to_end(&mut input)).now_or_never();
                Instruction::Input(String::from_utf8_lossy(&input).into_owned())
            }
            () = sleep(Duration::from_millis(time.unwrap_or(0))), if time.is_some() => {
                Instruction::Wake
            }
        };
        self.running = Some(launch);
        Ok(next)
    }

    async fn next_launch(&mut self) -> Instruction {
        let Some(launch) = self.launches.recv().await else { return Instruction::Done };
        let command = launch.command.clone();
        self.running = Some(launch);
        Instruction::Launch { words: command.words, env: command.env, folder: command.folder }
    }
}

/// Says how the process has ended, and closes its pipes.
fn end(launch: Launch, ending: Ending) {
    launch.ending.send_replace(Some(ending));
}
