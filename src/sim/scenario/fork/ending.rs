//! The last steps of a fork: what differed from the original, whether the work took place, which
//! finding it raises, and what the user would have seen.

use super::marks::caption;
use super::{Change, ChangeKind};
use crate::base::redact::one_line;
use crate::base::words::{counted, seconds, shorten};
use crate::diagnosis::{self, Finding};
use crate::mcp::protocol::Primitive;
use crate::mcp::trace::{CallRecord, Event, EventKind, Outcome, Route, Seq, Trace, Work};
use crate::sim::scenario::Scenario;

/// A longer name is cut, so that a sentence still fits below the lanes.
const MAX_NAME_CHARS: usize = 30;
const MAX_OPERATION_CHARS: usize = 60;

pub fn append(scenario: &Scenario, fork: &mut Trace, original: &Trace) {
    let calls = compared_calls(scenario, fork, original);
    let mut steps = Vec::new();
    for call in &calls {
        steps.extend([call.difference(), call.work()]);
    }
    steps.extend(side_effects(&calls, fork, original));
    steps.push(finding(fork, original));
    steps.extend(calls.last().map(ComparedCall::what_the_user_saw));
    let time_ms = fork.events.last().map_or(0, |event| event.time_ms);
    for step in steps {
        fork.events.push(Event { seq: Seq(fork.events.len() + 1), time_ms, ..step });
    }
}

/// A call that a change acts on, in both runs.
struct ComparedCall<'a> {
    scenario: &'a Scenario,
    fork: &'a Trace,
    now: &'a CallRecord,
    before: &'a CallRecord,
}

/// The calls that the ending is about. That of the latest change is last.
fn compared_calls<'a>(
    scenario: &'a Scenario,
    fork: &'a Trace,
    original: &'a Trace,
) -> Vec<ComparedCall<'a>> {
    let pairs = || fork.header.script.calls.iter().zip(&original.header.script.calls);
    let mut calls: Vec<ComparedCall<'a>> = Vec::new();
    for aimed in &scenario.changes {
        let mut pair = pairs().find(|(now, _)| now.step == aimed.step);
        // A change to the whole run may show at another call than the one it was aimed at.
        if aimed.change.holds_for_whole_run() && pair.is_some_and(|(a, b)| a.is_same(b)) {
            pair = pairs().find(|(a, b)| a.server == aimed.server && !a.is_same(b)).or(pair);
        }
        let Some((now, before)) = pair else { continue };
        calls.retain(|call| call.now.step != now.step);
        calls.push(ComparedCall { scenario, fork, now, before });
    }
    calls
}

impl ComparedCall<'_> {
    fn has(&self, kind: ChangeKind) -> bool {
        self.scenario.has_kind(self.now, kind)
    }

    fn is_edited(&self) -> bool {
        self.scenario.edits(self.now)
    }

    /// Says which of the run's calls is meant, if another has the same name.
    fn which(&self) -> String {
        let mut calls: Vec<&CallRecord> = self.fork.header.script.calls.iter().collect();
        // Only the calls that the user sees are counted.
        calls.retain(|call| !matches!(call.route, Route::Skipped | Route::NoTool | Route::Page));
        let namesakes = calls.iter().filter(|call| call.name == self.now.name).count();
        match calls.iter().position(|call| call.step == self.now.step) {
            Some(at) if namesakes > 1 => format!(" in call {} of {}", at + 1, calls.len()),
            _ => String::new(),
        }
    }

    fn events(&self) -> &[Event] {
        &self.fork.events[self.now.events.clone()]
    }

    fn difference(&self) -> Event {
        let (now, before) = (self.now, self.before);
        let (name, old_name) = (short(now.worked_on()), short(&before.name));
        if now.is_same(before) {
            let title = "What differed: nothing in the result".to_owned();
            let words = format!("`{name}` {}, just as in the original.", fate(now));
            return caption(title, &format!("{words} {}", self.why_the_same()));
        }
        let is_alike = (now.route, now.outcome) == (before.route, before.outcome);
        let (title, words) = if name != old_name {
            let words = format!(
                "In the original, `{old_name}` {}. Here `{name}` took its place, and the call {}.",
                fate(before),
                fate(now)
            );
            (format!("{name}, in place of {old_name}"), words)
        } else if !is_alike {
            let words =
                format!("In the original, `{name}` {}. Here it {}.", fate(before), fate(now));
            (format!("{}, in place of {}", fate_noun(now), fate_noun(before)), words)
        } else {
            let (title, detail) = match (now.asks_the_same(before), now.text == before.text) {
                (false, true) => ("the arguments", "Only its arguments were different."),
                (false, false) => (
                    "the arguments, and what came back",
                    "But it had other arguments, and something else came back.",
                ),
                (true, false) if now.outcome == Outcome::Broken => {
                    ("how it failed", "But the client reports another reason for that.")
                }
                (true, false) if self.is_edited() => (
                    "the request, and what came back",
                    "But the request was edited, and something else came back.",
                ),
                (true, false) => ("what came back", "But the text that came back is not the same."),
                (true, true) if self.is_edited() => {
                    ("the request", "But here the server got the edited text in its place.")
                }
                (true, true) => {
                    ("only the server's side", "But it went differently on the server's side.")
                }
            };
            (title.to_owned(), format!("In both runs, `{name}` {}. {detail}", fate(now)))
        };
        caption(format!("What differed: {title}"), &words)
    }

    fn why_the_same(&self) -> &'static str {
        let has_change = |change| self.scenario.has_change(&self.now.server, change);
        let has_discard = self.events().iter().any(|e| matches!(e.kind, EventKind::Discard { .. }));
        if self.has(ChangeKind::StrayPrint) && has_discard {
            "This client skips a line that is not a message. Another client may end the connection."
        } else if self.is_edited() {
            "So the caller cannot tell that a request was edited."
        } else if self.has(ChangeKind::Arguments) {
            "The arguments are the same as they were there."
        } else if has_change(&Change::Unguarded) {
            "This result does not show whether the guards are on. Other arguments may show it."
        } else if has_change(&Change::Http) {
            "The transport changes how messages travel, and not what they mean."
        } else {
            "From this, the caller cannot tell the two runs apart."
        }
    }

    fn work(&self) -> Event {
        let call = self.now;
        let (server, name) = (short(&call.server), short(call.worked_on()));
        let planned = short(self.before.worked_on());
        let did = match call.primitive {
            Primitive::Resource if name == planned => "read",
            Primitive::Prompt if name == planned => "filled in",
            _ => "carried out",
        };
        let got = if self.is_edited() { "the edited text" } else { "the request" };
        let (title, words) = match call.work {
            Work::Done(_) if name != planned => (
                "No, but other work was",
                format!(
                    "In place of `{planned}`, {server} {did} `{name}`.{}",
                    self.last_operation()
                ),
            ),
            Work::Done(times @ 2..) => (
                "Yes, more than once",
                format!(
                    "{server} {did} `{name}` {}, because the client sent the request again. A retry \
                     is safe only if doing the work twice does no harm.",
                    counted(times, "time")
                ),
            ),
            Work::Done(_) if call.outcome == Outcome::Ok => (
                "Yes",
                format!("{server} {did} `{name}`, and its reply said so.{}", self.last_operation()),
            ),
            Work::Done(_) => (
                "Yes, all the same",
                format!(
                    "{server} {did} `{name}`, but the caller got no result that says so. A second \
                     try would ask for the same work again."
                ),
            ),
            Work::Stopped => (
                "Only in part",
                format!("{server} began to work on `{name}`, and did not get to the end."),
            ),
            Work::Failed if call.outcome == Outcome::Broken => (
                "No",
                format!(
                    "{server} got {got}, and could not carry it out. The model is never told \
                     why."
                ),
            ),
            Work::Failed => ("No", format!("{server} got {got}, and answered that it had failed.")),
            Work::NotBegun if call.server_heard => {
                ("No", format!("{server} got {got}, but did no work on `{name}`."))
            }
            Work::NotBegun => (
                "No",
                format!(
                    "{server} never got this request for `{name}`, so it did nothing about it."
                ),
            ),
        };
        caption(format!("Was the work done{}? {title}", self.which()), &words)
    }

    /// A sentence on what the server did last for this call, if it is known.
    fn last_operation(&self) -> String {
        for event in self.events().iter().rev() {
            if let EventKind::Run(run) = &event.kind {
                let line = one_line(&run.operation.replace('`', "'"));
                let operation = shorten(&line, MAX_OPERATION_CHARS);
                return format!(" Its work included this: `{operation}`");
            }
        }
        String::new()
    }

    fn what_the_user_saw(&self) -> Event {
        let call = self.now;
        let timeout = self.events().iter().find_map(|event| match event.kind {
            EventKind::Timeout { after_ms, .. } => Some(seconds(after_ms)),
            _ => None,
        });
        let hidden = match call.work {
            Work::Done(_) if call.worked_on() != self.before.worked_on() => {
                " They could not tell from it that the server did other work."
            }
            Work::Done(_) => " They could not tell from it that the work was done.",
            Work::Stopped => " They could not tell from it that the work was begun.",
            Work::Failed | Work::NotBegun => "",
        };
        let (title, words) = match (call.route, call.outcome, timeout) {
            (Route::Page, ..) => (
                "nothing",
                "A web page made this call, and the host does not know of it. The chat shows no \
                 sign of it."
                    .to_owned(),
            ),
            (Route::Refused, ..) => (
                "a question",
                "A real user would see the host ask for consent. After they refuse, the chat goes \
                 on without that call."
                    .to_owned(),
            ),
            (Route::Skipped | Route::NoTool, ..) => (
                "no such call",
                "A real user would not see this call at all, because the model never made it."
                    .to_owned(),
            ),
            (_, Outcome::Broken, Some(time)) => (
                "a long wait, then a failure",
                format!("A real user would wait at least {time}, and then see that the call failed.{hidden}"),
            ),
            (_, Outcome::Broken, None) => {
                ("a failure", format!("A real user would see that the call failed.{hidden}"))
            }
            (_, Outcome::Ok, _) if self.is_edited() && !call.is_same(self.before) => (
                "a call that worked",
                "A real user would see the call as the model wrote it, with the result of the edited one. \
                 Only the wire shows the edit."
                    .to_owned(),
            ),
            (_, Outcome::Ok, _) if call.is_same(self.before) => (
                "the same result",
                "A real user would see this call end just as it did before. The chat does not show what \
                 was changed."
                    .to_owned(),
            ),
            (_, Outcome::Ok, _) => (
                "a call that worked",
                "A real user would see that this call worked. That does not mean that it was the \
                 right call to make."
                    .to_owned(),
            ),
            _ => (
                "an error",
                "Most hosts would show this call as failed. A real model often reads the error, and \
                 tries another way."
                    .to_owned(),
            ),
        };
        caption(format!("What the user saw{}: {title}", self.which()), &words)
    }
}

/// A step about the other calls that did not go as in the original, if there are any.
fn side_effects(told: &[ComparedCall<'_>], fork: &Trace, original: &Trace) -> Option<Event> {
    let mut others = Vec::new();
    for (now, before) in fork.header.script.calls.iter().zip(&original.header.script.calls) {
        // A call that the model proposes in neither run, as when its tool is missing, is no difference.
        let is_proposed =
            [now, before].iter().any(|it| !matches!(it.route, Route::Skipped | Route::NoTool));
        if is_proposed && !now.is_same(before) && told.iter().all(|call| call.now.step != now.step)
        {
            others.push((now, before));
        }
    }
    let (now, before) = others.first()?;
    let name = short(&now.name);
    let mut words = if now.route == Route::Skipped {
        format!(
            "One request for `{name}` was left out, because an earlier call did not go as before."
        )
    } else if (now.route, now.outcome) != (before.route, before.outcome) {
        format!("In the original, a request for `{name}` {}. Here it {}.", fate(before), fate(now))
    } else if now.asks_the_same(before) {
        format!("A request for `{name}` was the same as before, but it ended in another way.")
    } else {
        format!("A request for `{name}` had other arguments, made from the new result.")
    };
    if others.len() > 1 {
        words += &format!(
            " {} went differently or did not take place.",
            counted(others.len() - 1, "more call")
        );
    }
    Some(caption(format!("What else differed: {}", counted(others.len(), "call")), &words))
}

fn finding(fork: &Trace, original: &Trace) -> Event {
    let (now, before) = (findings(fork), findings(original));
    let is_new = |finding: &&Finding| {
        let server = &fork.events[finding.at].server;
        !before
            .iter()
            .any(|old| old.rule == finding.rule && original.events[old.at].server == *server)
    };
    let new: Vec<&Finding> = now.iter().filter(is_new).collect();
    let Some(first) = new.first().copied().or(now.first()) else {
        let words = match before.first() {
            Some(old) => {
                format!("No rule of the diagnosis applies. The original raised `{}`.", old.rule.id)
            }
            None => {
                "No rule of the diagnosis applies. The rules do not judge whether a call was a \
                 good idea."
                    .to_owned()
            }
        };
        return caption("Finding: none".to_owned(), &words);
    };
    let (id, summary) = (first.rule.id, first.summary());
    let server = short(fork.events[first.at].server.as_deref().unwrap_or("the host"));
    if new.is_empty() {
        let words = format!(
            "In this run the diagnosis raises `{id}` for {server}, a rule that the original also raises. {summary}."
        );
        return caption(format!("Finding: {id}"), &words);
    }
    let mut ids: Vec<&str> = new.iter().map(|finding| finding.rule.id).collect();
    ids.dedup();
    let words = format!(
        "The diagnosis is not told of the change. It raises `{id}` for {server}, which it does not in \
         the original. {summary}."
    );
    caption(format!("Finding: {}", ids.join(", ")), &words)
}

fn findings(trace: &Trace) -> Vec<Finding> {
    let analyses = diagnosis::analyze(&trace.events, trace.header.protocol.unwrap_or_default());
    diagnosis::findings(&trace.events, &analyses)
}

/// How a call ended, in words that follow its name.
fn fate(call: &CallRecord) -> &'static str {
    match (call.route, call.outcome) {
        (Route::Refused, _) => "was refused by the user",
        (Route::Copy, _) => "came from the host's copy",
        (_, Outcome::NotSent) => "was never sent",
        (_, Outcome::Ok) => "returned a result",
        (_, Outcome::ToolError) => "ended in a tool error",
        (_, Outcome::ProtocolError) => "ended in a protocol error",
        (_, Outcome::Broken) => "ended with no usable reply",
    }
}

fn fate_noun(call: &CallRecord) -> &'static str {
    match (call.route, call.outcome) {
        (Route::Refused, _) => "a refusal",
        (Route::Copy, _) => "a copy",
        (_, Outcome::NotSent) => "no call",
        (_, Outcome::Ok) => "a success",
        (_, Outcome::ToolError) => "a tool error",
        (_, Outcome::ProtocolError) => "a protocol error",
        (_, Outcome::Broken) => "no usable reply",
    }
}

fn short(name: &str) -> String {
    shorten(&one_line(name), MAX_NAME_CHARS)
}
