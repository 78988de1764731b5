//! A host and its servers that do what the learner says, with no script.
//!
//! They run on a thread of their own, so that a slow server never holds up the screen. Teaching
//! servers get a paused clock there, and a real one the real clock.

mod agent_loop;
pub mod answers;
mod chat;
mod chat_entry;
pub mod form;
mod history;
mod interruptions;
mod listing;
mod saving;
pub mod templates;
mod uri_template;
mod worker;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use crate::base::system::background::BackgroundWork;
use crate::base::system::threads::real_runtime;
use crate::course::workshop::{Series, WorkshopProject};
use crate::live::configured::ConfiguredServer;
use crate::live::model::Model;
use crate::live::{self, Target};
use crate::mcp::host::Host;
use crate::mcp::protocol::Primitive;
use crate::mcp::protocol::questions::HostAnswer;
use crate::mcp::trace::{
    Aside, Basis, Event, EventKind, Header, Masker, Party, Permission, Recorder,
};
use crate::mcp::transport::fault::{Fault, FaultKind};
use crate::sim::demo::{Backend, ServerCatalog};
use crate::sim::scenario::{self, ServerConfig};
use agent_loop::ChatTask;
use chat::ToolChanges;
pub use chat_entry::{ChatEntry, Consent};
pub use history::ServerHealth;
use interruptions::Interruption;
pub use interruptions::{OpenQuestion, TaskUpdates};
pub use listing::EXAMPLE_REQUESTS;
pub use saving::SavedTest;

pub struct PlaygroundSession {
    pub servers: Vec<PlaygroundServer>,
    /// How each server was doing when the last task ended.
    pub health: Vec<Option<ServerHealth>>,
    recorder: Recorder,
    masker: Masker,
    header: Header,
    tasks: Option<mpsc::UnboundedSender<QueuedTask>>,
    /// The running task sends its result here. Dropping this cancels the task.
    pending: Option<oneshot::Receiver<Vec<ServerLists>>>,
    interruptions: mpsc::UnboundedReceiver<Interruption>,
    pub news: TaskUpdates,
    submitted_at: Instant,
    /// The position in the trace at which the first start-up ended.
    started: Option<usize>,
    /// What the servers list, with secrets masked. They are grouped by server, with its tools first.
    pub listed_items: Vec<ListedItem>,
    /// The workshop project that the server belongs to. Tests are saved there.
    pub project_folder: Option<PathBuf>,
    worker: Option<BackgroundWork>,
    /// The real model that the user has named, if they have named one.
    pub model: Option<Model>,
    tool_changes: ToolChanges,
}

#[derive(Clone)]
pub enum PlaygroundServer {
    Teaching(ServerConfig),
    Real { name: String, target: Target },
}

/// A tool, a resource, a resource template or a prompt.
#[derive(Clone)]
pub struct ListedItem {
    pub server: String,
    pub primitive: Primitive,
    /// Its name, URI or URI template as the server gave it. It is not masked, so show `definition` instead.
    name: String,
    pub definition: Value,
}

/// All that one server offers now.
struct ServerLists {
    server: String,
    listed_items: Vec<ListedItem>,
}

/// The state of the running task.
#[must_use]
pub enum TaskState {
    Running,
    /// The task goes on once the user has answered this question.
    Asking(OpenQuestion),
    Ended,
}

struct QueuedTask {
    task: WorkerTask,
    /// Receives the lists of any servers that the task has started or changed.
    reply: oneshot::Sender<Vec<ServerLists>>,
}

/// What the worker thread can be asked to do.
enum WorkerTask {
    /// Starts these servers, or starts them again.
    Start(Vec<PlaygroundServer>),
    Use {
        item: ListedItem,
        arguments: Value,
        permission: Permission,
    },
    /// Sends a line on a connection that the host knows nothing of.
    Send {
        server: Box<PlaygroundServer>,
        line: String,
    },
    HangUp,
    /// Lets a real model answer a question.
    Chat(Box<ChatTask>),
}

impl PlaygroundSession {
    /// On one real server, or else on all the teaching servers.
    pub fn start(target: Option<Target>, catalog: &ServerCatalog) -> Result<Self> {
        let title = "Playground".to_owned();
        if let Some(target) = target {
            let masker = target.masker();
            let server = PlaygroundServer::Real { name: name_of(&target), target };
            return Self::on(vec![server], masker, title);
        }
        let mut servers = Vec::new();
        for kind in catalog.all() {
            let config = ServerConfig::new(kind.name(), Backend::sample(kind.clone())?);
            servers.push(PlaygroundServer::Teaching(config));
        }
        Self::on(servers, Masker::default(), title)
    }

    /// On one of the user's own servers, under the name that their config gives it.
    pub fn start_configured(name: &str, server: ConfiguredServer) -> Result<Self> {
        let masker = server.target.masker().and(&server.masker);
        let server = PlaygroundServer::Real { name: name.to_owned(), target: server.target };
        Self::on(vec![server], masker, format!("A call to {name}"))
    }

    fn on(servers: Vec<PlaygroundServer>, masker: Masker, title: String) -> Result<Self> {
        let mut header = Header { title, ..Header::default() };
        let (basis, runtime) = if let [PlaygroundServer::Real { .. }] = servers[..] {
            header.started_ms = Some(live::now_ms());
            (Basis::Observed, real_runtime()?)
        } else {
            (Basis::Simulated, scenario::paused_runtime()?)
        };
        let recorder = {
            let _clock = runtime.enter();
            Recorder::new(basis)
        };
        let (tasks, inbox) = mpsc::unbounded_channel();
        let (interrupt, interruptions) = mpsc::unbounded_channel();
        let log = recorder.clone();
        let worker = BackgroundWork::start(runtime, move || worker::serve(log, inbox, interrupt))?;
        let mut session = Self {
            health: servers.iter().map(|_| None).collect(),
            servers,
            recorder,
            masker,
            header,
            tasks: Some(tasks),
            pending: None,
            interruptions,
            news: TaskUpdates::default(),
            submitted_at: Instant::now(),
            started: None,
            listed_items: Vec::new(),
            project_folder: None,
            worker: Some(worker),
            model: None,
            tool_changes: ToolChanges::default(),
        };
        session.submit(WorkerTask::Start(session.servers.clone()));
        Ok(session)
    }

    fn submit(&mut self, task: WorkerTask) {
        let (reply, pending) = oneshot::channel();
        self.submitted_at = Instant::now();
        self.pending = None;
        self.news = TaskUpdates::default();
        // Anything still in the channel is from a cancelled task, so it is dropped.
        while self.interruptions.try_recv().is_ok() {}
        if let Some(tasks) = &self.tasks
            && tasks.send(QueuedTask { task, reply }).is_ok()
        {
            self.pending = Some(pending);
        }
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    pub fn is_teaching(&self) -> bool {
        matches!(self.servers[0], PlaygroundServer::Teaching(_))
    }

    pub fn masker(&self) -> &Masker {
        &self.masker
    }

    /// Collects what the running task has sent so far, and its result if it has ended.
    pub fn poll(&mut self) -> TaskState {
        if let (Some(worker), Some(pending)) = (&mut self.worker, &self.pending) {
            worker.give_turn(|| !pending.is_empty() || !self.interruptions.is_empty());
        }
        // The result is looked at first, so that nothing which was sent before it is missed.
        let result = self.pending.as_mut().map(oneshot::Receiver::try_recv);
        while let Ok(interruption) = self.interruptions.try_recv() {
            match interruption {
                Interruption::Notice(notice) => self.news.add(notice, &self.masker),
                Interruption::Question(open) if open.is_awaited() => {
                    return TaskState::Asking(open);
                }
                Interruption::Question(_) => {}
                Interruption::Chat(entry) => {
                    self.submitted_at = Instant::now();
                    self.news.progress = None;
                    self.news.chat.push(entry.masked(&self.masker));
                }
                Interruption::Consent(open) => self.news.consent = Some(open),
            }
        }
        match result {
            Some(Err(oneshot::error::TryRecvError::Empty)) => return TaskState::Running,
            Some(Ok(changed)) => self.replace_lists(changed),
            _ => {}
        }
        self.stop_waiting();
        TaskState::Ended
    }

    /// Answers a server's question. The time that the user took does not count as waiting for the
    /// server.
    pub fn answer_server(&mut self, open: OpenQuestion, answer: HostAnswer) {
        self.submitted_at = Instant::now();
        open.answer(answer);
    }

    fn replace_lists(&mut self, changed: Vec<ServerLists>) {
        for ServerLists { server, listed_items } in changed {
            self.listed_items.retain(|item| item.server != server);
            for mut item in listed_items {
                item.definition = self.masker.json(&item.definition);
                self.listed_items.push(item);
            }
        }
        self.sort_items();
    }

    pub fn tool_count(&self, server: &str) -> usize {
        let own = self.listed_items.iter().filter(|item| item.server == server);
        own.filter(|item| item.primitive == Primitive::Tool).count()
    }

    pub fn waited(&self) -> Duration {
        self.submitted_at.elapsed()
    }

    pub fn stop_waiting(&mut self) {
        self.pending = None;
        self.news.consent = None;
        if self.started.is_none() {
            self.started = Some(self.mark());
        }
        self.health = self.servers.iter().map(|server| self.health_of(&server.name())).collect();
    }

    /// What the browser was told to do, if a sign-in is waiting for it.
    pub fn open_in_browser(&self) -> Option<Aside> {
        self.recorder.inspect(|events| match &events.last()?.kind {
            EventKind::Aside(aside) if aside.party == Party::Browser => Some(Aside::clone(aside)),
            _ => None,
        })
    }

    /// The position that the next event will have.
    pub fn mark(&self) -> usize {
        self.recorder.inspect(<[Event]>::len)
    }

    pub fn ask(&self, text: &str) {
        Host::new(self.recorder.clone()).ask(text);
    }

    pub fn answer(&self, text: &str) {
        Host::new(self.recorder.clone()).answer(text);
    }

    pub fn invoke(&mut self, item: &ListedItem, arguments: Value, permission: Permission) {
        self.submit(WorkerTask::Use { item: item.clone(), arguments, permission });
    }

    pub fn send(&mut self, server: usize, text: &str) {
        self.submit(WorkerTask::Send {
            server: Box::new(self.servers[server].clone()),
            line: as_line(text),
        });
    }

    pub fn hang_up(&mut self) {
        self.submit(WorkerTask::HangUp);
    }

    /// Starts a server again. A teaching server keeps its data, and gets these settings.
    pub fn restart(&mut self, server: usize, guarded: bool, fault: Option<FaultKind>) {
        match &mut self.servers[server] {
            PlaygroundServer::Teaching(config) => {
                config.guarded = guarded;
                config.transport = fault.and_then(FaultKind::needs).unwrap_or_default();
                config.faults = Vec::from_iter(fault.map(Fault::always));
            }
            PlaygroundServer::Real { target, .. } => {
                if let Some(sign_in) = target.sign_in() {
                    sign_in.forget_failure();
                }
            }
        }
        let name = self.servers[server].name();
        self.listed_items.retain(|item| item.server != name);
        self.submit(WorkerTask::Start(vec![self.servers[server].clone()]));
    }
}

/// A message must be one line, and no JSON string can hold a line break, so joining loses nothing.
pub fn as_line(text: &str) -> String {
    text.lines().map(str::trim).collect()
}

impl Drop for PlaygroundSession {
    fn drop(&mut self) {
        // Closing both channels makes the worker stop its servers and return.
        self.pending = None;
        self.tasks = None;
        if let Some(worker) = self.worker.take() {
            worker.join();
        }
    }
}

impl PlaygroundServer {
    pub fn name(&self) -> String {
        match self {
            Self::Teaching(config) => config.name.clone(),
            Self::Real { name, .. } => name.clone(),
        }
    }
}

impl ListedItem {
    fn new(server: &str, primitive: Primitive, definition: Value) -> Self {
        let mut item =
            Self { server: server.to_owned(), primitive, name: String::new(), definition };
        item.name = item.title().to_owned();
        item
    }

    /// The URI of a resource or its template, or the name of a tool or a prompt.
    pub fn title(&self) -> &str {
        let key = if self.is_template() { "uriTemplate" } else { self.primitive.key() };
        self.definition[key].as_str().unwrap_or_default()
    }

    pub fn is_template(&self) -> bool {
        self.primitive == Primitive::Resource && self.definition["uriTemplate"].is_string()
    }
}

/// A workshop's server has its project's name, since its file is only called `server`.
fn name_of(target: &Target) -> String {
    if let Target::Command(command) = target
        && let Ok(named) = WorkshopProject::of_command(Series::default(), command.words.clone())
        && let Some(project) = named.around_main_file()
        && project.main_file() == named.main_file()
    {
        return project.shown_name();
    }
    target.name()
}
