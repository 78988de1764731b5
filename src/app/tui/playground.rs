//! The playground's first screen: what to be, and how each server is doing.

mod chat;
mod client;
mod faults;
mod model;
mod news;
mod question;
mod saved;
mod session;

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::address::Address;
use super::export::Export;
use super::keys::{Action, ActionList};
use super::part::{GAP, Item, List, ListKind, Part, Role};
use super::screen::{Context, Screen, Transition};
use super::viewer::Viewer;
use crate::base::system::IS_WEB_PAGE;
use crate::base::system::own_command;
use crate::base::words::counted;
use crate::course::playground::{PlaygroundServer, PlaygroundSession, TaskState};
use crate::diagnosis::flow::Flow;
use crate::live::Target;
use crate::live::model::Model;
use crate::mcp::trace::ConnectionStatus;
use crate::sim::demo::ServerCatalog;
use crate::view::flow::detail;
use crate::view::styled::{Line, Tone};
pub use model::{ModelScreen, TracedCall};
use session::{POLL, SharedSession, waiting, waiting_for, wake_in, while_running, while_waiting};

/// The menu's items above the servers.
#[derive(Clone, Copy)]
enum PlaygroundMode {
    Chat,
    Model,
    Client,
    History,
}

/// The first is offered only with a real model.
const MODES: [PlaygroundMode; 4] =
    [PlaygroundMode::Chat, PlaygroundMode::Model, PlaygroundMode::Client, PlaygroundMode::History];

const HOW_TO_ADD_A_MODEL: &str =
    "To let a real model pick: `mcplings playground --model NAME --model-url URL`";

impl PlaygroundMode {
    fn title(self) -> &'static str {
        match self {
            Self::Chat => chat::TITLE,
            Self::Model => "Be the model",
            Self::Client => "Be the client",
            Self::History => "Step through all that has happened",
        }
    }

    fn about(self) -> &'static str {
        match self {
            Self::Chat => {
                "Ask a question. A real model picks the tools, and you allow or refuse each call. \
                 Nothing is sent to it until you ask."
            }
            Self::Model => {
                "Type a request, pick a tool as a model would, fill in its arguments, and watch \
                 the seven stages."
            }
            Self::Client => {
                "Write raw messages, valid or broken, and see what the server really replies."
            }
            Self::History => "Every message so far, in the viewer, where you can save it.",
        }
    }
}

pub struct Playground {
    session: SharedSession,
    selected: usize,
}

impl Playground {
    pub fn new(target: Option<Target>) -> Result<Self> {
        Self::among(target, &ServerCatalog::default())
    }

    /// On one real server, or else on all those of the catalogue.
    pub fn among(target: Option<Target>, catalog: &ServerCatalog) -> Result<Self> {
        Ok(Self {
            session: Rc::new(RefCell::new(PlaygroundSession::start(target, catalog)?)),
            selected: 0,
        })
    }

    /// The same playground, for the server of the workshop project in this folder.
    pub fn in_project(self, folder: &Path) -> Self {
        self.session.borrow_mut().project_folder = Some(folder.to_owned());
        self
    }

    pub fn use_model(&mut self, model: Model) {
        self.session.borrow_mut().use_model(model);
    }

    fn modes(&self) -> &'static [PlaygroundMode] {
        if self.session.borrow().model.is_some() { &MODES } else { &MODES[1..] }
    }

    /// Blocks until its servers have started or failed, which may take a sign-in.
    pub fn wait_for_start(&mut self) {
        while matches!(self.session.borrow_mut().poll(), TaskState::Running) {
            crate::base::system::threads::sleep(POLL);
        }
        self.select_server_if_all_are_down();
    }

    /// Selecting the first server shows why it is down.
    fn select_server_if_all_are_down(&mut self) {
        let session = self.session.borrow();
        if (0..session.servers.len()).all(|index| trouble(&session, index).is_some()) {
            self.selected = self.modes().len();
        }
    }

    /// The position of the server that is selected, if one is.
    fn selected_server(&self) -> Option<usize> {
        self.selected.checked_sub(self.modes().len())
    }

    /// The text below the menu, about what is selected.
    fn about(&self, session: &PlaygroundSession) -> String {
        let Some(index) = self.selected_server() else {
            return self.modes()[self.selected].about().to_owned();
        };
        if let Some(trouble) = trouble(session, index) {
            return match how_to_sign_in(session, index) {
                Some(advice) => format!("{advice} {trouble}"),
                None => trouble.to_owned(),
            };
        }
        match &session.servers[index] {
            PlaygroundServer::Real { .. } => {
                "Choose it to connect afresh, as you would after changing its code.".to_owned()
            }
            PlaygroundServer::Teaching(config) => {
                let guards = config.backend.kind.without_guards().unwrap_or_default();
                format!("Choose it to turn a fault on. {guards}")
            }
        }
    }

    fn open_mode(&self, mode: PlaygroundMode) -> Result<Transition> {
        let session = Rc::clone(&self.session);
        Ok(match mode {
            PlaygroundMode::Chat => Transition::open(chat::ChatScreen::new(session)),
            PlaygroundMode::Model => Transition::open(ModelScreen::new(session)),
            PlaygroundMode::Client => Transition::open(client::ClientScreen::new(session)),
            PlaygroundMode::History => {
                Transition::open(Viewer::of_trace(self.session.borrow().whole())?)
            }
        })
    }

    fn act_on_server(&mut self, action: Action, index: usize) -> Result<Transition> {
        let mut session = self.session.borrow_mut();
        let server = session.servers[index].clone();
        match (action, &server) {
            (Action::Choose, PlaygroundServer::Teaching(config)) => {
                return Ok(Transition::open(faults::FaultMenu::new(
                    Rc::clone(&self.session),
                    index,
                    config,
                )));
            }
            (Action::Choose, PlaygroundServer::Real { .. }) => session.restart(index, true, None),
            (Action::Mark, PlaygroundServer::Teaching(config)) => {
                let fault = config.faults.first().map(|fault| fault.kind);
                session.restart(index, !config.guarded, fault);
            }
            (Action::Watch, _) => {
                let start = session.health[index].as_ref().map_or(0, |state| state.start);
                let (trace, _) = session.since(start, Some(&server.name()));
                return Ok(Transition::open(Viewer::of_trace(trace)?));
            }
            _ => {}
        }
        Ok(Transition::Stay)
    }
}

fn title(role: &str) -> Line {
    Line::of("Playground  ", Tone::Faint).with(role, Tone::Heading)
}

/// Where the model is, or how to add one. A web page can reach none.
fn model_line(session: &PlaygroundSession) -> Option<Line> {
    match &session.model {
        Some(model) => Some(Line::of("The model: ", Tone::Faint).with(model.shown(), Tone::Code)),
        None if IS_WEB_PAGE => None,
        None => Some(Line::prose(&own_command::in_prose(HOW_TO_ADD_A_MODEL), Tone::Faint)),
    }
}

/// Why this server is down, if it is.
fn trouble(session: &PlaygroundSession, index: usize) -> Option<&str> {
    session.health[index].as_ref()?.trouble.as_deref()
}

/// What to do about a real server that has asked who we are.
fn how_to_sign_in(session: &PlaygroundSession, index: usize) -> Option<&'static str> {
    let PlaygroundServer::Real { target, .. } = &session.servers[index] else { return None };
    if session.health[index].as_ref()?.status != ConnectionStatus::NeedsAuth {
        return None;
    }
    Some(match target.sign_in() {
        Some(_) => "Choose it to sign in again.",
        None => "Start the playground with `--login`, or give a token with `--header`.",
    })
}

/// The keys that move between the fields of a form. Plain text has no arrows to tell them apart.
fn between_fields(actions: ActionList, above: bool, below: bool, context: &Context) -> ActionList {
    let (up, down) = if context.is_plain { ("field above", "") } else { ("field", "field") };
    actions.when(above, Action::Up, up, "The field above").when(
        below,
        Action::Down,
        down,
        "The field below",
    )
}

fn server_row(session: &PlaygroundSession, index: usize) -> Item {
    let name = session.servers[index].name();
    let status = match &session.health[index] {
        None if session.is_busy() => Line::of("○ starting", Tone::Faint),
        Some(state) => detail::status_line(state.status, ""),
        None => Line::of("○ not started", Tone::Faint),
    };
    let tools = session.tool_count(&name);
    let lead = Line::plain(name).clip(20).pad(11);
    let mut line =
        status.indent(1).pad(17).with(format!("{:<9}", counted(tools, "tool")), Tone::Faint);
    if let PlaygroundServer::Teaching(config) = &session.servers[index] {
        line.push(if config.guarded { "" } else { "guards off  " }, Tone::Warn);
        for fault in &config.faults {
            line.push(fault.kind.name(), Tone::Bad);
        }
    }
    let about = trouble(session, index).unwrap_or_default();
    Item { lead, text: line, ..Item::default() }.in_group("Servers").with_about(about)
}

impl Screen for Playground {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn address(&self) -> Option<Address> {
        Some(Address::Playground)
    }

    fn linkable_item(&self) -> Option<usize> {
        Some(self.selected)
    }

    fn parts(&self, context: &Context) -> Vec<Part<'_>> {
        let session = self.session.borrow();
        let mut items: Vec<Item> = self
            .modes()
            .iter()
            .map(|mode| Item::named(mode.title()).with_about(mode.about()))
            .collect();
        items.extend((0..session.servers.len()).map(|index| server_row(&session, index)));
        let subtitle = match &session.servers[0] {
            PlaygroundServer::Real { target, .. } => {
                Line::of("A real server: its tools really run.  ", Tone::Warn)
                    .with(target.shown(), Tone::Faint)
            }
            PlaygroundServer::Teaching(_) => {
                Line::of("Teaching servers: nothing here can touch your machine.", Tone::Faint)
            }
        };
        let list = Part::List(List::new(ListKind::Menu, items, self.selected));
        let mut about = if session.is_busy() {
            waiting(&session)
        } else {
            Part::prose(&self.about(&session), Tone::Plain)
        };
        if context.is_plain && !session.is_busy() {
            let hint = "To hear about a server and get its commands, type look and its number.";
            about.extend(Part::prose(hint, Tone::Faint));
        }
        let title = Part::title(title("Try it yourself"), Line::default());
        let mut parts = vec![title, Part::Summary(subtitle)];
        parts.extend(model_line(&session).map(Part::Summary));
        parts.extend([GAP, Part::pane(Role::Main, "menu", vec![list]), Part::Caption(about)]);
        parts
    }

    fn is_busy(&self) -> bool {
        self.session.borrow().is_busy()
    }

    fn actions(&self, _: &Context) -> ActionList {
        let session = self.session.borrow();
        if session.is_busy() {
            return while_waiting();
        }
        let index = self.selected_server();
        let server = index.map(|index| &session.servers[index]);
        let label = match server {
            None => "open",
            Some(PlaygroundServer::Real { .. }) => "restart",
            Some(PlaygroundServer::Teaching(_)) => "fault or restart",
        };
        let has_guards = match server {
            Some(PlaygroundServer::Teaching(config)) => {
                config.backend.kind.without_guards().is_some()
            }
            _ => false,
        };
        let has_started = index.is_some_and(|index| session.health[index].is_some());
        let actions = ActionList::default()
            .add(Action::Choose, label, "Open what is selected")
            .when(has_guards, Action::Mark, "guards", "Turn this server's guards off, or on")
            .when(has_started, Action::Watch, "watch", "Step through this server's latest start")
            .add(Action::Export, "save", "Save what has happened, as a trace or a page");
        saved::offer(actions, session.has_been_used())
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match (action, self.selected_server()) {
            (Action::Select(item), _) => {
                let items = self.modes().len() + self.session.borrow().servers.len();
                self.selected = item.min(items - 1);
            }
            (Action::Leave, _) => self.session.borrow_mut().stop_waiting(),
            (Action::Submit, _) => return saved::save_last_call(&self.session, context),
            (Action::Export, _) => {
                let flow = Flow::new(self.session.borrow().whole());
                return Ok(Transition::open(Export::of_trace(flow)));
            }
            (_, Some(index)) => return self.act_on_server(action, index),
            (Action::Choose, None) => return self.open_mode(self.modes()[self.selected]),
            (_, None) => {}
        }
        Ok(Transition::Stay)
    }

    fn wake_in(&self) -> Option<Duration> {
        wake_in(&self.session)
    }

    fn tick(&mut self, context: &mut Context) -> Result<Transition> {
        if let Some(go) = while_running(&self.session) {
            return Ok(go);
        }
        let Some(index) = self.selected_server() else {
            self.select_server_if_all_are_down();
            return Ok(Transition::Stay);
        };
        if trouble(&self.session.borrow(), index).is_none() {
            let notice = Line::of("✔ ", Tone::Good).with("Connected afresh.", Tone::Plain);
            context.notice = Some(notice);
        }
        Ok(Transition::Stay)
    }
}
