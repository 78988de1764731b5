//! Puts into a fork's trace what no program in it records: where each change begins, and where a
//! message goes missing.

use super::{AimedChange, Change};
use crate::mcp::trace::{
    Aside, Basis, CallRecord, Event, EventKind, ForkRecord, Party, Route, Seq, Side, Stage, Trace,
    Work,
};
use crate::sim::scenario::Scenario;

/// Inserts the marks, and gives the position of the first.
pub fn insert(scenario: &Scenario, trace: &mut Trace) -> usize {
    let mut first = trace.events.len();
    for aimed in &scenario.changes {
        let calls = &trace.header.script.calls;
        let Some(index) = calls.iter().position(|call| call.step == aimed.step) else { continue };
        let call = calls[index].clone();
        let is_reached = !matches!(call.route, Route::Skipped | Route::NoTool);
        if !is_reached && !aimed.change.holds_for_whole_run() {
            continue;
        }
        if let Some((at, loss)) = lost_message(aimed, &call, &trace.events) {
            insert_event(trace, index, at, loss);
        }
        let title = format!("What if {}?", aimed.title(call.primitive));
        let mark = start_of(aimed.stage, &call, &trace.events);
        insert_event(trace, index, mark, caption(title, aimed.about()));
        trace.header.script.fork =
            Some(ForkRecord { mark, call: index, change: aimed.change.name() });
        first = first.min(mark);
    }
    first
}

/// A line across the lanes, with its narration.
pub fn caption(title: String, narration: &str) -> Event {
    let scene = Event::new(EventKind::Scene { title }, None, None);
    Event { narration: Some(narration.to_owned().into()), basis: Basis::Simulated, ..scene }
}

/// The position at which a stage of the call begins, or would have begun.
fn start_of(stage: Stage, call: &CallRecord, events: &[Event]) -> usize {
    let own = &events[call.events.clone()];
    let decide = own.iter().position(|event| matches!(event.kind, EventKind::Decide(_)));
    let mut at = match (stage, decide, own.iter().position(is_from_client)) {
        (Stage::Run | Stage::Reply, _, Some(request)) => request + 1,
        (Stage::Decide, Some(decide), _) => decide,
        (_, Some(decide), _) => decide + 1,
        (_, None, _) => 0,
    };
    if stage == Stage::Reply
        && let Some(last_work) = last_work_before_reply(&own[at..])
    {
        at += last_work + 1;
    }
    // A newer mark follows an older one at the same place.
    while own.get(at).is_some_and(|event| matches!(event.kind, EventKind::Scene { .. })) {
        at += 1;
    }
    call.events.start + at
}

fn last_work_before_reply(events: &[Event]) -> Option<usize> {
    let is_end = |event: &Event| {
        event.stage >= Some(Stage::Reply) || matches!(event.kind, EventKind::Timeout { .. })
    };
    let end = events.iter().position(is_end).unwrap_or(events.len());
    events[..end].iter().rposition(|event| matches!(event.kind, EventKind::Run(_)))
}

fn is_from_client(event: &Event) -> bool {
    event.wire().is_some_and(|wire| wire.from == Side::Client)
}

/// The step that shows a message going missing, and its position.
fn lost_message(
    aimed: &AimedChange,
    call: &CallRecord,
    events: &[Event],
) -> Option<(usize, Event)> {
    let has_reply = matches!(call.work, Work::Done(_) | Work::Failed);
    let own = &events[call.events.clone()];
    let (at, action, narration) = match aimed.change {
        Change::Lost if !call.server_heard => (
            own.iter().position(is_from_client)? + 1,
            "never gets the request",
            "The request goes missing, and nobody is told. That is rare on a pipe, and less rare on a network.",
        ),
        Change::LostReply if has_reply && call.server_heard => (
            own.iter().position(|event| {
                matches!(event.kind, EventKind::Timeout { .. } | EventKind::Deliver { .. })
            })?,
            "its reply is lost",
            "The reply goes missing. The server does not know that, because a client never \
             confirms a reply.",
        ),
        _ => return None,
    };
    let aside =
        EventKind::Aside(Box::new(Aside { failed: true, ..Aside::new(Party::Server, action) }));
    let event = Event::new(aside, Some(&call.server), None);
    let narration = Some(narration.to_owned().into());
    Some((call.events.start + at, Event { narration, basis: Basis::Simulated, ..event }))
}

/// Inserts an event among those of one call, and moves every later position on by one.
fn insert_event(trace: &mut Trace, call: usize, at: usize, event: Event) {
    let time_ms = trace.events[..at].last().map_or(0, |before| before.time_ms);
    trace.events.insert(at, Event { time_ms, ..event });
    for (position, event) in trace.events.iter_mut().enumerate().skip(at) {
        event.seq = Seq(position + 1);
    }
    let calls = &mut trace.header.script.calls;
    calls[call].events.end += 1;
    for later in &mut calls[call + 1..] {
        later.events = later.events.start + 1..later.events.end + 1;
    }
}
