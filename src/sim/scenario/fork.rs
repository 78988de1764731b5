//! A fork is a scenario that is run again with changes: "what if the server crashes here?"
//!
//! A [`Change`] is aimed at one call of the script. [`watch`] carries out those that happen at a
//! server, and [`model`] says what the scripted model does once a result is not the one that its
//! author expected. Afterwards [`marks`] shows where each change begins, [`narration`] puts the
//! rest into words, and [`ending`] compares the fork with the original.

mod change;
mod ending;
mod marks;
pub(super) mod model;
mod narration;
pub(super) mod watch;

use super::Scenario;
use crate::mcp::protocol::Primitive;
use crate::mcp::trace::{CallRecord, Stage, Trace};
pub use change::{Change, ChangeKind};

/// A change, and where in the script it applies.
#[derive(Clone, Debug, PartialEq)]
pub struct AimedChange {
    pub change: Change,
    /// The position of the call among the script's steps.
    pub step: usize,
    /// The server that the call goes to.
    pub server: String,
    /// The stage of the call at which the fork begins.
    pub stage: Stage,
}

impl AimedChange {
    /// Aims a change at a call that has come as far as `reached`. If it is too late for the change
    /// there, the fork begins at the last stage at which it is not.
    pub fn new(change: Change, call: &CallRecord, reached: Stage) -> Self {
        let stage = reached.min(change.last_stage());
        Self { change, step: call.step, server: call.server.clone(), stage }
    }

    /// Whether the server has done its work by the time that the change acts.
    fn is_after_work(&self) -> bool {
        self.stage >= Stage::Run
    }

    /// What happens, in words that can follow "what if".
    pub fn title(&self, primitive: Primitive) -> String {
        let server = &self.server;
        match &self.change {
            Change::Refuse => "the user says no".to_owned(),
            Change::Arguments(_) if primitive == Primitive::Prompt => {
                "the user fills in other arguments".to_owned()
            }
            Change::Arguments(_) => "the model passes other arguments".to_owned(),
            Change::Tool(choice) => {
                format!("the model picks {} instead", Change::split_tool(choice).0)
            }
            Change::Edit(_) => "the request is edited by hand".to_owned(),
            Change::Crash if self.is_after_work() => format!("{server} crashes before it replies"),
            Change::Crash => format!("{server} crashes as the request arrives"),
            Change::Late => format!("{server} replies too late"),
            Change::StrayPrint => format!("{server} prints on stdout"),
            Change::WrongId => format!("{server} replies under a wrong id"),
            Change::Lost => "the request is lost".to_owned(),
            Change::LostReply => "the reply is lost".to_owned(),
            Change::Http => format!("{server} is reached over HTTP"),
            Change::Unguarded => format!("{server} has its guards off"),
        }
    }

    /// A sentence or two about the change, which do not say what comes of it.
    pub fn about(&self) -> &'static str {
        match self.change {
            Change::Refuse => "The host asks for consent to this call, and the user refuses.",
            Change::Arguments(_) => "The same call is made, with the values that you give.",
            Change::Tool(_) => "The model chooses another of the tools that it was shown.",
            Change::Edit(_) => {
                "Other text is sent in place of the request. The host and its model do not know that."
            }
            Change::Crash if self.is_after_work() => {
                "The server handles the request, and its process dies just before it would reply."
            }
            Change::Crash => "The server's process dies as soon as it has read the request.",
            Change::Late => "The server takes longer to reply than its client is willing to wait.",
            Change::StrayPrint => {
                "A forgotten print statement writes one line to stdout, just before the reply."
            }
            Change::WrongId => "The server's reply does not carry the id of the request.",
            Change::Lost => "The client sends the request, but it goes missing on the way.",
            Change::LostReply => "The server sends its reply, but it goes missing on the way.",
            Change::Http => {
                "The server runs on its own, at a URL, and is not a child process. This applies to \
                 the whole run."
            }
            Change::Unguarded => {
                "The server runs without the guards that protect its data. This applies to the \
                 whole run."
            }
        }
    }
}

impl Scenario {
    /// The same scenario with one more change, less those that the new one makes pointless.
    pub fn with_change(&self, new: AimedChange) -> Self {
        let mut fork = self.clone();
        fork.changes.retain(|old| old.step != new.step || !new.change.replaces(&old.change));
        fork.changes.push(new);
        fork
    }

    /// The changes that are aimed at one step, oldest first.
    pub fn changes_at(&self, step: usize) -> impl Iterator<Item = &AimedChange> {
        self.changes.iter().filter(move |aimed| aimed.step == step)
    }

    /// Whether a change of this kind, with any value, is aimed at the call.
    fn has_kind(&self, call: &CallRecord, kind: ChangeKind) -> bool {
        self.changes_at(call.step).any(|aimed| aimed.change.kind() == kind)
    }

    /// Whether other text is sent in place of this call's request.
    fn edits(&self, call: &CallRecord) -> bool {
        self.changes_at(call.step).any(|aimed| matches!(aimed.change, Change::Edit(_)))
    }

    /// Whether this change is aimed at any call to the server.
    pub fn has_change(&self, server: &str, change: &Change) -> bool {
        self.changes.iter().any(|aimed| aimed.server == server && aimed.change == *change)
    }

    /// Adds the marks, the narration and the ending to the trace of a fork.
    pub(super) fn tell_fork(&self, fork: &mut Trace, original: &Trace) {
        let first_mark = marks::insert(self, fork);
        narration::rewrite(self, fork, first_mark);
        ending::append(self, fork, original);
    }
}
