//! What has happened in a session, cut into traces that can each be read alone.

use std::collections::BTreeSet;

use super::Session;
use crate::diagnosis::{self, Role};
use crate::protocol::{self, RequestId, Revision};
use crate::trace::{Event, Phase, Seq, Status, Trace, What};

/// How a server is doing.
pub struct Standing {
    pub status: Status,
    /// What is wrong, if anything is.
    pub trouble: Option<String>,
    /// Where its latest start begins.
    pub start: usize,
}

impl Session {
    pub(super) fn standing(&self, name: &str) -> Option<Standing> {
        let (status, start) = self.recorder.inspect(|events| {
            let is_own = |event: &Event| event.server.as_deref() == Some(name);
            let known = events
                .iter()
                .rposition(|event| is_own(event) && matches!(event.what, What::Status { .. }))?;
            let start = events[..known]
                .iter()
                .rposition(|event| is_own(event) && matches!(event.what, What::Launch { .. }))?;
            let is_end = |event: &Event| {
                event.connection == events[start].connection
                    && matches!(event.what, What::Exit { .. } | What::Unreachable { .. })
            };
            match events[known].what {
                What::Status { status: Status::Connected, .. } if events[known..].iter().any(is_end) => {
                    Some((Status::Failed, start))
                }
                What::Status { status, .. } => Some((status, start)),
                _ => None,
            }
        })?;
        let trouble = (status != Status::Connected).then(|| {
            let events = self.since(start, Some(name)).0.events;
            let finding = diagnosis::findings(&events, &diagnosis::read(&events, Revision::default()))
                .into_iter()
                .next();
            finding.map_or("It has ended".to_owned(), |finding| {
                format!("{}: {}", finding.rule.summary, finding.evidence)
            })
        });
        Some(Standing { status, trouble, start })
    }

    /// What has happened since a mark, on one server or all, and the position where that begins. Before it
    /// stands, folded, as much of the past as the rules need: each opening, and any earlier use of the same id.
    pub fn since(&self, mark: usize, server: Option<&str>) -> (Trace, usize) {
        self.recorder.inspect(|events| {
            let (old, new) = events.split_at(mark.min(events.len()));
            let new: Vec<Event> = new
                .iter()
                .filter(|event| server.is_none() || event.server.as_deref() == server)
                .cloned()
                .collect();
            let connections: BTreeSet<_> = new.iter().filter_map(|event| event.connection).collect();
            let ids: BTreeSet<RequestId> = diagnosis::read(&new, Revision::default())
                .iter()
                .filter_map(|reading| id_of(&reading.role).cloned())
                .collect();
            let uses_tools = new.iter().any(|event| matches!(event.what, What::Decide(_)));

            let old: Vec<Event> = old
                .iter()
                .filter(|event| event.connection.is_some_and(|id| connections.contains(&id)))
                .cloned()
                .collect();
            let (mut past, mut is_open) = (Vec::new(), false);
            for (reading, event) in diagnosis::read(&old, Revision::default()).iter().zip(old) {
                let method = reading.role.method();
                is_open |= method == "initialize";
                if matches!(event.what, What::Launch { .. })
                    || protocol::is_opening(method)
                    || method == "notifications/initialized"
                    || if uses_tools {
                        method == "tools/list"
                    } else {
                        is_open && id_of(&reading.role).is_some_and(|id| ids.contains(id))
                    }
                {
                    past.push(Event { folded: true, ..event });
                }
            }
            let first = past.len();
            (self.trace(past.into_iter().chain(new)), first)
        })
    }

    /// Everything so far, but for the servers that were only started.
    pub fn whole(&self) -> Trace {
        self.recorder.inspect(|events| {
            let started = self.started.unwrap_or(0);
            let used: BTreeSet<_> = events[started..].iter().map(|event| &event.server).collect();
            let kept = events
                .iter()
                .enumerate()
                .filter(|(_, event)| used.is_empty() || used.contains(&event.server));
            self.trace(kept.map(|(at, event)| Event {
                folded: at < started || event.phase == Phase::Shutdown,
                ..event.clone()
            }))
        })
    }

    fn trace(&self, events: impl Iterator<Item = Event>) -> Trace {
        let fit_to_show = |(n, mut event): (usize, Event)| {
            self.masker.event(&mut event);
            Event { seq: Seq(n + 1), ..event }
        };
        Trace { header: self.header.clone(), events: events.enumerate().map(fit_to_show).collect() }
    }
}

fn id_of(role: &Role) -> Option<&RequestId> {
    match role {
        Role::Request { id, .. } | Role::Response { id: Some(id), request: Some(_), .. } => Some(id),
        _ => None,
    }
}
