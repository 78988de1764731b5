//! The steps of a flow in which a model's reply leads to no call.

use crate::mcp::trace::{Aside, Event, EventKind, Narration, Party, Stage};

/// The host has no reply that it can use, and stops.
pub fn failed(reason: &str) -> Event {
    let narration = "The host stops here. This is between the host and its model, so no MCP \
                     server is at fault.";
    host_fails("gets no answer from the model", reason, narration)
}

/// The model has made a call that cannot be sent.
pub fn unusable_call(reason: &str) -> Event {
    let narration = "A model only writes text, and can get a call wrong. The host sends nothing to \
                     any server. It tells the model, which may try again.";
    host_fails("cannot use the model's call", reason, narration)
}

fn host_fails(action: &str, reason: &str, narration: &str) -> Event {
    let aside = Aside { failed: true, ..Aside::new(Party::Host, action).with("reason", reason) };
    let event = Event::new(EventKind::Aside(Box::new(aside)), None, Some(Stage::Decide));
    Event { narration: Some(Narration::from(narration.to_owned())), ..event }
}
