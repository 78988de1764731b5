//! Being the client: raw messages on a connection of the learner's own.

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{SharedSession, title, waiting};
use crate::app::tui::editor::Editor;
use crate::app::tui::input::Input;
use crate::app::tui::keys::{Action, ActionList};
use crate::app::tui::part::{self, Data, GAP, Item, List, ListKind, Part};
use crate::app::tui::screen::{Context, Screen, Transition};
use crate::app::tui::viewer::Viewer;
use crate::course::playground::as_line;
use crate::course::playground::templates::{self, Template};
use crate::diagnosis::Role;
use crate::diagnosis::flow::Flow;
use crate::mcp::trace::{EventKind, Side};
use crate::view::flow::detail;
use crate::view::styled::{Line, Tone};

pub struct ClientScreen {
    session: SharedSession,
    server_index: usize,
    step: ClientStep,
    selected: usize,
    editor: Editor,
    /// Where this connection begins in the session.
    opened: usize,
    /// How many messages have been sent on this connection.
    sent: i64,
}

enum ClientStep {
    Pick,
    Edit,
    /// Waiting for the reply. The exchange begins at position `start` in the session.
    Wait {
        start: usize,
    },
    /// Showing the exchange, which begins at position `first` in `flow`.
    Reply {
        flow: Box<Flow>,
        first: usize,
    },
}

impl ClientScreen {
    pub fn new(session: SharedSession) -> Self {
        Self {
            session,
            server_index: 0,
            step: ClientStep::Pick,
            selected: 0,
            editor: Editor::new("", "json"),
            opened: 0,
            sent: 0,
        }
    }

    fn server(&self) -> String {
        self.session.borrow().servers[self.server_index].name()
    }

    fn templates(&self) -> Vec<Template> {
        let session = self.session.borrow();
        let server = self.server();
        let listed_items: Vec<_> =
            session.listed_items.iter().filter(|listed| listed.server == server).collect();
        templates::all(self.sent + 1, &listed_items)
    }

    fn send(&mut self) -> Result<()> {
        let mut session = self.session.borrow_mut();
        ensure!(!session.is_busy(), "the last connection is still closing; try again");
        let start = session.mark();
        if self.sent == 0 {
            self.opened = start;
        }
        self.step = ClientStep::Wait { start };
        self.sent += 1;
        session.send(self.server_index, &self.editor.text());
        Ok(())
    }

    fn hang_up(&mut self) {
        self.session.borrow_mut().hang_up();
        self.sent = 0;
        self.step = ClientStep::Pick;
    }

    fn take_reply(&mut self, start: usize) {
        let (trace, first) = self.session.borrow().since(start, Some(&self.server()));
        // A server that has ended is started afresh by the next message.
        let has_ended = trace.events[first..].iter().any(|event| {
            matches!(event.kind, EventKind::Exit { .. } | EventKind::Unreachable { .. })
        });
        if has_ended {
            self.sent = 0;
        }
        self.step = ClientStep::Reply { flow: Box::new(Flow::new(trace)), first };
    }

    fn template_menu(&self) -> [Part<'_>; 2] {
        let templates = self.templates();
        let items = templates
            .iter()
            .map(|it| Item::named(&it.title).in_group(it.group).with_about(it.about))
            .collect();
        let list = Part::List(List::new(ListKind::Menu, items, self.selected));
        let about = templates.get(self.selected).map_or("", |template| template.about);
        [
            Part::pane(part::Role::Main, "templates", vec![list]),
            Part::Caption(Part::prose(about, Tone::Plain)),
        ]
    }
}

/// What the rules find, and then all that the server did.
fn reply(flow: &Flow, first: usize) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    for finding in flow.findings.iter().filter(|finding| finding.at >= first) {
        parts.extend([Part::Data(Data::ShortFinding(finding)), GAP]);
    }
    let mut reactions: Vec<usize> = (first..flow.trace.events.len())
        .filter(|at| is_from_server(&flow.event(*at).kind))
        .take(200)
        .collect();
    // The server's log goes below its replies.
    reactions.sort_by_key(|at| is_log(flow, *at));
    if reactions.iter().all(|at| is_log(flow, *at)) {
        parts.extend(Part::prose(why_no_reply(flow, first), Tone::Strong));
    }
    for at in reactions.into_iter().take(20) {
        parts.extend([
            Part::rule(detail::caption(flow, at)),
            Part::Data(Data::ShortEvent(flow, at)),
        ]);
    }
    parts
}

/// Whether this is something that the server did, or failed to do.
fn is_from_server(kind: &EventKind) -> bool {
    match kind {
        EventKind::Message(wire) => wire.from == Side::Server,
        EventKind::Http { .. }
        | EventKind::Stderr { .. }
        | EventKind::Exit { .. }
        | EventKind::Timeout { .. }
        | EventKind::Unreachable { .. } => true,
        _ => false,
    }
}

fn is_log(flow: &Flow, at: usize) -> bool {
    matches!(flow.event(at).kind, EventKind::Stderr { .. })
}

fn why_no_reply(flow: &Flow, first: usize) -> &'static str {
    let analyses = &flow.analyses[first..];
    if analyses.iter().any(|analysis| matches!(analysis.role, Role::Stray(_))) {
        "No reply came. JSON-RPC has an error for a broken line, but many servers just ignore it."
    } else if analyses.iter().any(|analysis| matches!(analysis.role, Role::Request { .. })) {
        "No reply came before you stopped waiting."
    } else {
        "No reply came. For a notification, that is correct."
    }
}

impl Screen for ClientScreen {
    #[cfg(any(target_os = "wasi", test))]
    fn is_replayable(&self) -> bool {
        true
    }

    fn parts(&self, _: &Context) -> Vec<Part<'_>> {
        let state = if self.sent == 0 {
            "new connection".to_owned()
        } else {
            format!("{} sent", self.sent)
        };
        let state =
            Line::of(self.server(), Tone::Strong).clip(14).with(format!(" · {state}"), Tone::Faint);
        let mut parts = vec![Part::title(title("Be the client"), state)];
        if let ClientStep::Reply { .. } = self.step {
            let sent = as_line(&self.editor.text());
            let sent = &sent[..sent.floor_char_boundary(400)];
            parts.push(Part::Summary(Line::of("sent  ", Tone::Faint).with(sent, Tone::Code)));
        }
        parts.push(GAP);
        match &self.step {
            ClientStep::Pick => parts.extend(self.template_menu()),
            ClientStep::Edit => {
                parts.push(Part::pane(part::Role::Main, "editor", vec![self.editor.part()]));
                let note = "Change anything. It is sent as one line, right or wrong.";
                parts.extend(Part::prose(note, Tone::Faint));
            }
            ClientStep::Wait { .. } => parts.extend(waiting(&self.session.borrow())),
            ClientStep::Reply { flow, first } => {
                parts.push(Part::pane(part::Role::Main, format!("{flow:p}"), reply(flow, *first)));
            }
        }
        parts
    }

    fn is_busy(&self) -> bool {
        self.session.borrow().is_busy()
    }

    fn actions(&self, _: &Context) -> ActionList {
        let actions = match self.step {
            ClientStep::Wait { .. } => return super::while_waiting(),
            ClientStep::Edit => {
                return ActionList::default()
                    .add(Action::Submit, "send", "Send this message")
                    .add(Action::Outside, "$EDITOR", "Edit in your own editor")
                    .add(Action::Leave, "templates", "Go back to the templates");
            }
            ClientStep::Pick => {
                ActionList::default().add(Action::Choose, "edit", "Start from this template").when(
                    self.session.borrow().servers.len() > 1,
                    Action::Cycle,
                    "server",
                    "Talk to the next server",
                )
            }
            ClientStep::Reply { .. } => ActionList::default()
                .add(Action::Choose, "next message", "Choose another template")
                .add(Action::Leave, "edit it", "Change this message, and send it again"),
        };
        actions
            .when(self.sent > 0, Action::Reconnect, "reconnect", "Disconnect, and connect again")
            .when(self.sent > 0, Action::Watch, "watch", "Step through this connection")
    }

    fn act(&mut self, action: Action, context: &mut Context) -> Result<Transition> {
        match (action, &self.step) {
            (Action::Choose, ClientStep::Pick) => {
                self.editor = Editor::new(&self.templates()[self.selected].text, "json");
                self.step = ClientStep::Edit;
            }
            (Action::Choose, _) | (Action::Leave, ClientStep::Edit) => self.step = ClientStep::Pick,
            (Action::Leave, ClientStep::Wait { start }) => {
                self.session.borrow_mut().stop_waiting();
                self.take_reply(*start);
            }
            (Action::Leave, _) => self.step = ClientStep::Edit,
            (Action::Submit, _) => self.send()?,
            (Action::Outside, _) => self.editor.edit_outside(context)?,
            (Action::Reconnect, _) => self.hang_up(),
            (Action::Cycle, _) => {
                self.hang_up();
                self.selected = 0;
                self.server_index = (self.server_index + 1) % self.session.borrow().servers.len();
            }
            (Action::Watch, _) => {
                let (trace, _) = self.session.borrow().since(self.opened, Some(&self.server()));
                return Ok(Transition::open(Viewer::of_trace(trace)?));
            }
            (Action::Select(template), _) => self.selected = template,
            _ => {}
        }
        Ok(Transition::Stay)
    }

    fn is_typing(&self) -> bool {
        matches!(self.step, ClientStep::Edit)
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> Result<()> {
        if self.is_typing() {
            self.editor.input(input);
        }
        Ok(())
    }

    fn close(&mut self, _: &mut Context) {
        self.hang_up();
    }

    fn wake_in(&self) -> Option<Duration> {
        super::wake_in(&self.session)
    }

    fn tick(&mut self, _: &mut Context) -> Result<Transition> {
        if let Some(go) = super::while_running(&self.session) {
            return Ok(go);
        }
        if let ClientStep::Wait { start } = self.step {
            self.take_reply(start);
        }
        Ok(Transition::Stay)
    }
}
