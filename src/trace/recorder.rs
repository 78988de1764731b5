//! Collects events from every part of a run, in the order in which they happen.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::time::Instant;

use super::{Basis, ConnectionId, Event, Seq};

#[derive(Clone)]
pub struct Recorder(Arc<Mutex<Log>>);

struct Log {
    start: Instant,
    basis: Basis,
    connections: u32,
    events: Vec<Event>,
}

impl Recorder {
    /// Time is tokio's, so under a paused clock it is virtual and the same on every run.
    pub fn new(basis: Basis) -> Self {
        Self(Arc::new(Mutex::new(Log { start: Instant::now(), basis, connections: 0, events: Vec::new() })))
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record(&self, event: Event) {
        let mut log = self.log();
        let (seq, time_ms) = (Seq(log.events.len() + 1), log.start.elapsed().as_millis() as u64);
        let basis = log.basis;
        log.events.push(Event { seq, time_ms, basis, ..event });
    }

    pub fn new_connection(&self) -> ConnectionId {
        let mut log = self.log();
        log.connections += 1;
        ConnectionId(log.connections)
    }

    pub fn count(&self) -> usize {
        self.log().events.len()
    }

    pub fn events(&self) -> Vec<Event> {
        self.log().events.clone()
    }
}
