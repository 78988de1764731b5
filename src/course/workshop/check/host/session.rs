//! The running host, and one loop that hears what its user, its servers and its model get from it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout_at};

use super::calls::Calls;
use super::chat::{self, ChatRequest};
use super::connection::Connection;
use super::environment::Environment;
use super::mistake::{Checked, Mistake};
use super::news::{News, read_output, read_reports, serve_model, write_orders};
use super::patience::{BETWEEN_LOOKS, Limits, Silence};
use super::plan::Plan;
use super::relay::{Order, Report};
use super::transcript::{Moment, Transcript};
use super::wire::nothing_sent;
use crate::base::input::MIB;
use crate::base::system::network::{LoopbackListener, Socket};
use crate::base::system::process::{self, Activity, Child, CommandLine, Ending};
use crate::base::system::signals::Signal;
use crate::base::system::temporary::TemporaryFolder;
use crate::mcp::trace::{Basis, Recorder};

/// No wait is longer than this, even if the host keeps talking.
const LONGEST_WAIT: Duration = Duration::from_secs(40);
/// What the servers got from a host that has ended may take this long to reach us.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// The user types even if the host is still busy after this long.
const SETTLING: Duration = Duration::from_millis(500);
const SETTLING_AT_START: Duration = Duration::from_secs(3);
const MAX_HEARD_BYTES: usize = 16 * MIB;
const MAX_LAUNCHES: usize = 200;

/// Dropping this ends the host, and with it every server.
pub struct Session {
    pub plan: Plan,
    pub recorder: Recorder,
    pub transcript: Transcript,
    pub calls: Calls,
    /// The launches of servers, by the order in which they reached us.
    pub connections: BTreeMap<usize, Connection>,
    /// The requests that the model has not answered yet.
    pub model_requests: VecDeque<ChatRequest>,
    pub ending: Option<Ending>,
    pub remarks: Vec<String>,
    /// How many events the trace of a pass keeps, if not all.
    pub story_length: Option<usize>,
    /// Whether `/call` was typed with the name that `/tools` printed, and that was not the tool's own.
    pub has_typed_longer_name: bool,
    /// A silent host is not given up on sooner than this.
    pub least_patience: Duration,
    child: Child,
    stdin: Option<Box<dyn AsyncWrite + Send + Unpin>>,
    open_outputs: usize,
    heard_bytes: usize,
    listener: LoopbackListener,
    relays: Vec<mpsc::UnboundedSender<Order>>,
    news: mpsc::Receiver<News>,
    sender: mpsc::Sender<News>,
    tasks: JoinSet<()>,
    _folder: TemporaryFolder,
}

impl Session {
    pub fn start(command: &CommandLine, environment: Environment) -> Result<Self> {
        let (child, pipes) = Child::spawn(&environment.command(command))
            .with_context(|| format!("cannot start `{}`", command.program()))?;
        let (sender, news) = mpsc::channel(64);
        let mut tasks = JoinSet::new();
        tasks.spawn(read_output(pipes.stdout, News::Stdout, sender.clone()));
        tasks.spawn(read_output(pipes.stderr, News::Stderr, sender.clone()));
        tasks.spawn(serve_model(environment.model, sender.clone()));
        Ok(Self {
            plan: environment.plan,
            recorder: Recorder::new(Basis::Observed),
            transcript: Transcript::default(),
            calls: Calls::default(),
            connections: BTreeMap::new(),
            model_requests: VecDeque::new(),
            ending: None,
            remarks: Vec::new(),
            story_length: None,
            has_typed_longer_name: false,
            least_patience: Duration::ZERO,
            child,
            stdin: Some(pipes.stdin),
            open_outputs: 2,
            heard_bytes: 0,
            listener: environment.servers,
            relays: Vec::new(),
            news,
            sender,
            tasks,
            _folder: environment.folder,
        })
    }

    /// Writes a line to the host's stdin. If the host has ended, the next wait finds that out.
    pub async fn write_line(&mut self, line: &str) {
        if let Some(stdin) = &mut self.stdin {
            let _ = stdin.write_all(format!("{line}\n").as_bytes()).await;
            let _ = stdin.flush().await;
        }
    }

    pub fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// Lets the servers reply to `initialize`.
    pub fn answer_openings(&mut self) {
        self.plan.holds_opening = false;
        self.connections.values_mut().for_each(Connection::answer_opening);
        self.send_orders();
    }

    /// Waits until `is_done`. If the host stops short of that, the mistake is what a server has
    /// seen of that, or else what `otherwise` says.
    pub async fn expect(
        &mut self,
        is_done: impl Fn(&Self) -> bool,
        otherwise: impl FnOnce(&Self) -> Mistake,
    ) -> Checked {
        if self.wait(is_done).await? {
            return Ok(());
        }
        Err(self.cause_of_silence().await.unwrap_or_else(|| otherwise(self)))
    }

    /// Why the host has stopped, if a server can see that. This may end the host.
    pub async fn cause_of_silence(&mut self) -> Option<Mistake> {
        let cause = self.connections.values_mut().find_map(Connection::cause_of_silence);
        if cause.is_none() && self.connections.values().any(Connection::has_got_nothing) {
            return Some(nothing_sent(&self.interrupt().await));
        }
        cause
    }

    /// Does what Ctrl-C does, and gives what the host then writes to stderr. Python says there
    /// where it was waiting.
    async fn interrupt(&mut self) -> String {
        let mut stderr = String::new();
        if self.ending.is_some() {
            return stderr;
        }
        self.child.signal(Signal::Interrupt);
        let deadline = Instant::now() + LAST_WORDS;
        while self.open_outputs > 0
            && let Ok(Some(news)) = timeout_at(deadline, self.news.recv()).await
        {
            match news {
                News::Stderr(text) if stderr.len() < MIB => stderr += &text,
                News::OutputEnded => self.open_outputs -= 1,
                _ => {}
            }
        }
        stderr
    }

    /// Waits until `is_done`, and gives `false` if the host has ended or will do nothing more.
    pub async fn wait(&mut self, is_done: impl Fn(&Self) -> bool) -> Checked<bool> {
        self.wait_at_most(LONGEST_WAIT, None, is_done).await
    }

    /// Like [`Self::wait`], with a limit for the whole wait, and perhaps others for a silence.
    pub async fn wait_at_most(
        &mut self,
        time: Duration,
        limits: Option<Limits>,
        is_done: impl Fn(&Self) -> bool,
    ) -> Checked<bool> {
        let deadline = Instant::now() + time;
        let mut silence = Silence::new();
        while !is_done(self) {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            if self.ending.is_some() {
                let is_over = self.open_outputs == 0
                    && self.news.is_empty()
                    && self.connections.values().all(|connection| connection.is_gone);
                if !self.listen(if is_over { BETWEEN_LOOKS } else { LAST_WORDS }).await? {
                    return Ok(false);
                }
            } else if self.listen(BETWEEN_LOOKS).await? {
                silence = Silence::new();
            } else {
                let limits = limits.unwrap_or(self.limits());
                if silence.is_final(self.activity(limits), limits) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Waits until the host has done all that it does by itself, as a user waits for the prompt. A
    /// line that is typed sooner is lost by some programs.
    pub async fn settle(&mut self) -> Checked {
        self.settle_or(|_| false).await
    }

    /// Like [`Self::settle`], but no longer than until `is_done`.
    pub async fn settle_or(&mut self, is_done: impl Fn(&Self) -> bool) -> Checked {
        let is_starting = self.transcript.last_sent.is_none();
        let deadline = Instant::now() + if is_starting { SETTLING_AT_START } else { SETTLING };
        let mut quiet_looks = 0;
        while self.ending.is_none() && !is_done(self) && Instant::now() < deadline {
            let has_heard = self.listen(BETWEEN_LOOKS / 5).await?;
            let activity =
                if has_heard { Activity::Running } else { self.activity(Limits::RUNNING) };
            quiet_looks = if activity == Activity::Running { 0 } else { quiet_looks + 1 };
            // Where the system does not show what the host does, only a longer silence tells.
            let enough = if activity == Activity::Unknown { 40 } else { 2 };
            if quiet_looks >= enough {
                break;
            }
        }
        Ok(())
    }

    fn has_begun(&self) -> bool {
        !self.connections.is_empty() || !self.transcript.stdout.is_empty()
    }

    fn limits(&self) -> Limits {
        if !self.has_begun() {
            return Limits::STARTING;
        }
        Limits { at_least: self.least_patience, ..Limits::RUNNING }
    }

    fn activity(&self, limits: Limits) -> Activity {
        let Some(id) = self.child.id() else { return Activity::Unknown };
        let relays: Vec<u32> = self.connections.values().map(|it| it.launch.process).collect();
        match process::activity(id, &relays, limits.asleep) {
            // A launcher such as `npx` may be waiting for a download.
            Activity::Blocked if !self.has_begun() && !process::is_idle(id, Duration::MAX) => {
                Activity::Asleep
            }
            activity => activity,
        }
    }

    /// Deals with the next thing that happens, and gives `false` if nothing does in this time.
    async fn listen(&mut self, time: Duration) -> Checked<bool> {
        tokio::select! {
            biased;
            Some(news) = self.news.recv() => self.take(news)?,
            Ok(socket) = self.listener.accept() => self.add_relay(socket)?,
            ending = self.child.wait_for_itself(), if self.ending.is_none() => {
                self.ending = Some(ending);
                if self.stdin.is_some() || ending.code != Some(0) {
                    self.transcript.early_ending = Some(ending);
                }
            }
            () = sleep(time) => return Ok(false),
        }
        self.send_orders();
        Ok(true)
    }

    fn add_relay(&mut self, (reader, writer): Socket) -> Checked {
        if self.relays.len() >= MAX_LAUNCHES {
            return Err(Mistake::new(
                format!("Your host has started servers {MAX_LAUNCHES} times."),
                "Start each server once, and keep the connection.",
            ));
        }
        let (orders, waiting) = mpsc::unbounded_channel();
        self.tasks.spawn(read_reports(reader, self.relays.len(), self.sender.clone()));
        self.tasks.spawn(write_orders(writer, waiting));
        self.relays.push(orders);
        Ok(())
    }

    fn take(&mut self, news: News) -> Checked {
        match news {
            News::Stdout(text) => {
                self.count(text.len())?;
                self.transcript.stdout.push_str(&text);
            }
            News::Stderr(text) => {
                self.count(text.len())?;
                self.transcript.stderr.push_str(&text);
            }
            News::OutputEnded => self.open_outputs -= 1,
            News::Relay(relay, report) => self.take_report(relay, report)?,
            News::RelayGone(relay) => {
                if let Some(connection) = self.connections.get_mut(&relay) {
                    connection.note_gone();
                }
            }
            // Some libraries ask which models there are. Dropping `reply` says that we do not tell.
            News::Model(request, _) if chat::is_about_models(&request) => {}
            News::Model(request, reply) => {
                self.model_requests.push_back(ChatRequest::read(request, reply, &self.plan)?);
            }
        }
        Ok(())
    }

    fn take_report(&mut self, relay: usize, report: Report) -> Checked {
        if let Report::Input(bytes) = &report {
            self.count(bytes.len())?;
        }
        match (report, self.connections.get_mut(&relay)) {
            (Report::Started(launch), _) => {
                let Plan { servers, holds_opening, .. } = &self.plan;
                let connection = Connection::open(launch, servers, *holds_opening, &self.recorder)?;
                self.connections.insert(relay, connection);
            }
            (_, None) => {}
            (Report::Input(bytes), Some(open)) => {
                if let Some(method) = open.receive(&bytes, &mut self.calls)? {
                    self.transcript.reach(Moment::Sent(method));
                }
            }
            (Report::InputEnded, Some(open)) => open.end_input(),
            (Report::Logged, Some(open)) => open.is_logging = false,
            (Report::Exiting, Some(open)) => open.has_exited = true,
        }
        Ok(())
    }

    fn count(&mut self, bytes: usize) -> Checked {
        self.heard_bytes += bytes;
        if self.heard_bytes <= MAX_HEARD_BYTES {
            return Ok(());
        }
        Err(Mistake::new(
            format!("Your host has written more than {} MiB.", MAX_HEARD_BYTES / MIB),
            "Look for a loop that never ends. At the end of the input, a read does not wait: it \
             returns at once, with nothing.",
        ))
    }

    fn send_orders(&mut self) {
        for (relay, connection) in &mut self.connections {
            let orders = connection.take_orders();
            if let Some(Order::Write(line)) = orders.iter().find(|it| matches!(it, Order::Write(_)))
            {
                self.transcript.last_sent = Some(line.clone());
            }
            for order in orders {
                // A relay that has gone takes no more orders, and its own news says so.
                let _ = self.relays[*relay].send(order);
            }
        }
    }
}
