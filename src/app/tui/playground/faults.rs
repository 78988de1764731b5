//! Choosing a fault for a teaching server.

use anyhow::Result;

use super::SharedSession;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::{GAP, Item, List, ListKind, Part, Role};
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::mcp::transport::fault::{FaultKind, SERVER_FAULTS};
use crate::sim::scenario::ServerConfig;
use crate::view::styled::{Line, Tone};

pub struct FaultMenu {
    session: SharedSession,
    server_index: usize,
    guarded: bool,
    selected: usize,
}

/// The menu's items: no fault, and then each kind of fault.
fn choices() -> Vec<(Option<FaultKind>, &'static str)> {
    let mut choices = vec![(None, "Healthy")];
    choices.extend(SERVER_FAULTS.map(|(kind, about)| (Some(kind), about)));
    choices
}

fn item((fault, about): (Option<FaultKind>, &str)) -> Item {
    let name = fault.map_or("none".to_owned(), |kind| kind.name());
    Item {
        lead: Line::plain(name).pad(24),
        text: Line::prose(about, Tone::Faint),
        ..Item::prose("")
    }
}

impl FaultMenu {
    pub fn new(session: SharedSession, server_index: usize, config: &ServerConfig) -> Self {
        let fault = config.faults.first().map(|fault| fault.kind);
        let current = choices().iter().position(|(kind, _)| *kind == fault);
        Self { session, server_index, guarded: config.guarded, selected: current.unwrap_or(0) }
    }
}

impl Screen for FaultMenu {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        let name = self.session.borrow().servers[self.server_index].name();
        let title = Part::title(super::title(&format!("Break {name}")), Line::default());
        let list =
            List::new(ListKind::Menu, choices().into_iter().map(item).collect(), self.selected);
        vec![title, GAP, Part::pane(Role::Main, "faults", vec![Part::List(list)])]
    }

    fn actions(&self, _: &Context) -> ActionList {
        ActionList::default().add(
            Action::Choose,
            "restart with it",
            "Start the server again, with this fault",
        )
    }

    fn act(&mut self, action: Action, _: &mut Context) -> Result<Transition> {
        if let Action::Select(fault) = action {
            self.selected = fault;
            return Ok(Transition::Stay);
        }
        self.session.borrow_mut().restart(
            self.server_index,
            self.guarded,
            choices()[self.selected].0,
        );
        Ok(Transition::Leave)
    }
}
