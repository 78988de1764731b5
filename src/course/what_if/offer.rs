//! Which changes can apply at a step.

use anyhow::{Result, bail};

use crate::base::source::expected;
use crate::diagnosis::flow::Flow;
use crate::mcp::protocol::Primitive;
use crate::mcp::trace::{CallRecord, Event, EventKind, Route, Side, Stage, Transport};
use crate::sim::scenario::format::ServerEntry;
use crate::sim::scenario::{AimedChange, Change, ChangeKind, Scenario};

/// One thing that can happen instead.
#[derive(Clone, Debug)]
pub struct Offer {
    /// A change that takes a value has one to begin with, which the user can edit.
    pub change: Change,
    pub title: String,
    /// A sentence or two, which do not give the outcome away.
    pub about: String,
}

/// What can happen instead at this step, counted from 1. `flow` is the run of `scenario`.
pub fn offers(scenario: &Scenario, flow: &Flow, step: usize) -> Vec<Offer> {
    let Some(moment) = Moment::at(scenario, flow, step) else { return Vec::new() };
    let mut offers = Vec::new();
    for kind in ChangeKind::ALL {
        if let Some(change) = moment.offered(kind)
            && let Ok(aimed) = moment.aim(&change)
        {
            let title = match change {
                // Which tool that is, the user has yet to say.
                Change::Tool(_) => "the model picks another tool".to_owned(),
                _ => aimed.title(moment.call.primitive),
            };
            offers.push(Offer { change, title, about: aimed.about().to_owned() });
        }
    }
    offers
}

/// A step of a flow that lies inside a call.
pub struct Moment<'a> {
    scenario: &'a Scenario,
    flow: &'a Flow,
    call: &'a CallRecord,
    server: &'a ServerEntry,
    /// The stage that the call has come to.
    reached: Stage,
}

impl<'a> Moment<'a> {
    /// There is none outside a call, or once the host has been told how the call ended.
    pub fn at(scenario: &'a Scenario, flow: &'a Flow, step: usize) -> Option<Self> {
        let at = *flow.steps(false).get(step.checked_sub(1)?)?;
        let call = flow.trace.header.script.calls.iter().find(|call| call.events.contains(&at))?;
        let so_far = &flow.trace.events[call.events.start..=at];
        let reached = so_far.iter().filter_map(|event| event.stage).max().unwrap_or(Stage::Decide);
        if reached > Stage::Reply {
            return None;
        }
        // A task's reply comes before its work, so a change to that reply cannot wait for the work.
        let stages = flow.trace.events[call.events.clone()].iter().filter_map(|event| event.stage);
        let stages: Vec<Stage> = stages.collect();
        let is_task = stages.windows(2).any(|pair| pair == [Stage::Reply, Stage::Run]);
        let reached = if is_task { reached.min(Stage::Send) } else { reached };
        let mut servers = scenario.script.servers.iter().map(|entry| entry.get_ref());
        let server = servers.find(|entry| *entry.name.get_ref() == call.server)?;
        Some(Self { scenario, flow, call, server, reached })
    }

    /// Aims a change at this call. A tool that the model picks instead may be another server's.
    pub fn aim(&self, change: &Change) -> Result<AimedChange> {
        let mut aimed = AimedChange::new(change.clone(), self.call, self.reached);
        if let Change::Tool(choice) = change {
            let (name, _) = Change::split_tool(choice);
            let others = &self.call.other_tools;
            match others.iter().find(|(_, tool)| tool == name) {
                Some((server, _)) => aimed.server.clone_from(server),
                None if name == self.call.name => {
                    bail!(
                        "the model picks `{name}` already; `arguments=JSON` changes its arguments"
                    )
                }
                None => {
                    let advice = expected(name, others.iter().map(|(_, tool)| tool.as_str()));
                    bail!("the model was shown no tool `{name}`; {advice}")
                }
            }
            if Change::tool_arguments(choice)?.is_none() {
                aimed.change = Change::Tool(format!("{name} {}", self.call.arguments));
            }
        }
        Ok(aimed)
    }

    /// The change of this kind, with a value to begin with, if it can apply here.
    fn offered(&self, kind: ChangeKind) -> Option<Change> {
        let call = self.call;
        let by_host = call.route == Route::Client;
        let is_tool = call.primitive == Primitive::Tool;
        let request = self.events().iter().find_map(Event::wire);
        let request = request.filter(|wire| by_host && wire.from == Side::Client);
        let is_stdio = self.server.transport == Transport::Stdio && !self.has(&Change::Http);
        let is_heard = request.is_some() && call.server_heard;
        let is_answered = is_heard && self.is_answered();
        let can_apply = match kind {
            ChangeKind::Arguments if by_host && call.primitive != Primitive::Resource => {
                return Some(Change::Arguments(call.arguments.clone()));
            }
            ChangeKind::Tool if by_host && is_tool => {
                let (_, name) = call.other_tools.first()?;
                return Some(Change::Tool(format!("{name} {}", call.arguments)));
            }
            ChangeKind::Edit => return Some(Change::Edit(request?.raw.clone())),
            ChangeKind::Arguments | ChangeKind::Tool => false,
            ChangeKind::Refuse => by_host && is_tool,
            ChangeKind::Crash => is_stdio && is_heard && (is_answered || !self.crashes_by_itself()),
            ChangeKind::StrayPrint => is_stdio && is_answered && !self.has_here(&Change::Crash),
            ChangeKind::Late | ChangeKind::WrongId | ChangeKind::LostReply => is_answered,
            ChangeKind::Lost => request.is_some() && !self.is_handled_on_the_way(),
            ChangeKind::Http => is_stdio && call.route != Route::NoTool && self.can_use_http(),
            ChangeKind::Unguarded => call.guarded && call.route != Route::NoTool,
        };
        let change = kind.without_value()?;
        if can_apply && !self.has_here(&change) { Some(change) } else { None }
    }

    fn events(&self) -> &[Event] {
        &self.flow.trace.events[self.call.events.clone()]
    }

    /// Whether the server replies to the call, or would if no change kept it from that.
    fn is_answered(&self) -> bool {
        let mut changes = self.scenario.changes_at(self.call.step);
        self.events().iter().any(|event| event.stage == Some(Stage::Reply))
            || changes.any(|aimed| aimed.change.prevents_reply() && aimed.change != Change::Crash)
    }

    /// Whether a check of its token or a load balancer gets the request first. It would be seen to
    /// arrive there, so it cannot be called lost.
    fn is_handled_on_the_way(&self) -> bool {
        let is_beside_wire =
            |event: &Event| matches!(event.kind, EventKind::Aside(_)) && event.connection.is_some();
        self.server.oauth.is_some()
            || self.server.transport == Transport::Http && self.events().iter().any(is_beside_wire)
    }

    fn crashes_by_itself(&self) -> bool {
        self.events().iter().any(|event| matches!(event.kind, EventKind::Exit { .. }))
    }

    fn can_use_http(&self) -> bool {
        let revisions = [Some(self.flow.revision()), self.server.speaks];
        let needs_stdio = self.has(&Change::Crash)
            || self.has(&Change::StrayPrint)
            || self.server.faults.iter().any(|fault| fault.kind.needs() == Some(Transport::Stdio));
        !needs_stdio && revisions.iter().flatten().all(|revision| revision.has().streamable_http)
    }

    /// Whether any call to this server has the change.
    fn has(&self, change: &Change) -> bool {
        self.scenario.has_change(&self.call.server, change)
    }

    fn has_here(&self, change: &Change) -> bool {
        self.scenario.changes_at(self.call.step).any(|aimed| aimed.change == *change)
    }
}
