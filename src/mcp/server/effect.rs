//! What a server does, as data.
//!
//! The server's logic neither writes nor waits. It returns effects, and so the same logic can run
//! on stdio or HTTP, on the real clock or a simulated one, and in a test with neither.

use std::io::Write;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

use crate::mcp::protocol::{Message, Packet, Primitive};
use crate::mcp::trace::{EventKind, Operation};
use crate::mcp::transport::Tap;

/// The virtual time that a simulated server takes to write a message.
const WRITE_TIME: Duration = Duration::from_millis(12);

/// Something that the transport must do, or that a simulation shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Send this to the client.
    Send(Packet),
    /// A handler did this, and it took so many milliseconds.
    Work(Operation, u64),
    /// Write a line to stderr. Logs never go to stdout, which is the wire.
    Log(String),
    /// The resource with this URI is no longer what it was.
    Changed(String),
    /// Add the tool or prompt of this name to its list, or remove it.
    Offer { list: Primitive, name: String, is_offered: bool },
    /// A task does this work, while the server goes on answering.
    Background(Vec<Effect>),
    /// This is what the server now holds in memory.
    State(Value),
    /// End the stream that carries this request's reply, so that the client comes back for the
    /// rest. Only HTTP has such a stream (basic/transports#sending-messages-to-the-server).
    CloseStream,
    /// Write this text to stdout as it is. Only a fault does so.
    Write(String),
    /// Do nothing for this long, even on the real clock.
    Wait(Duration),
    /// Wait for a task to end. If it is cancelled meanwhile, the effects after this one are dropped.
    AwaitTask(TaskWait),
    /// Exit with this status. Only a fault does so.
    Exit(i32),
    /// Answer with HTTP 401. Only a fault does so.
    Unauthorized,
}

/// A request that waits for the result of a task.
#[derive(Clone, Debug)]
pub struct TaskWait {
    /// How long the task has yet to run.
    pub time: Duration,
    /// Turns true when the task is cancelled, on whichever connection.
    pub cancelled: watch::Sender<bool>,
    /// The response to send then, in place of the result.
    pub refusal: Packet,
}

impl PartialEq for TaskWait {
    fn eq(&self, other: &Self) -> bool {
        self.time == other.time && self.refusal == other.refusal
    }
}

impl TaskWait {
    /// Waits until the task ends, and says whether it was cancelled.
    pub async fn ends_in_cancellation(&self) -> bool {
        let mut cancelled = self.cancelled.subscribe();
        tokio::time::timeout(self.time, cancelled.wait_for(|is_cancelled| *is_cancelled))
            .await
            .is_ok()
    }
}

impl Effect {
    /// Sends one message.
    pub fn send(message: Message) -> Self {
        Self::Send(Packet::Single(message))
    }

    /// What it sends, if it sends anything.
    pub fn packet(&self) -> Option<&Packet> {
        match self {
            Self::Send(packet) => Some(packet),
            _ => None,
        }
    }

    /// Whether it sends what answers the client: a response, or a batch of them.
    pub fn is_response(&self) -> bool {
        match self.packet() {
            None | Some(Packet::Single(Message::Request(_) | Message::Notification(_))) => false,
            Some(_) => true,
        }
    }
}

/// Where the effects go that do not cross the wire.
#[derive(Clone)]
pub enum EffectSink {
    /// In a simulation the trace sees inside the server, and work takes virtual time.
    Simulation(Tap),
    /// With a real host, only the log is written, and no work is slowed down.
    Stderr,
}

impl EffectSink {
    /// How long to wait before carrying out an effect.
    pub(super) fn time_for(&self, effect: &Effect) -> Duration {
        match (self, effect) {
            (Self::Simulation(_), Effect::Work(_, ms)) => Duration::from_millis(*ms),
            (Self::Simulation(_), Effect::Send(_) | Effect::Write(_)) => WRITE_TIME,
            (_, Effect::Wait(time) | Effect::AwaitTask(TaskWait { time, .. })) => *time,
            _ => Duration::ZERO,
        }
    }

    /// Records an effect in the trace, or writes it to stderr.
    pub(super) fn accept(&self, effect: Effect) {
        match (self, effect) {
            (Self::Simulation(tap), Effect::Work(operation, _)) => {
                tap.note(EventKind::Run(Box::new(operation)))
            }
            (Self::Simulation(tap), Effect::State(state)) => {
                tap.note(EventKind::State { state: Box::new(state) })
            }
            (Self::Simulation(tap), Effect::Log(text)) => tap.note(EventKind::Stderr { text }),
            (Self::Simulation(_), Effect::Background(effects)) => {
                let sink = self.clone();
                tokio::spawn(async move {
                    for effect in effects {
                        tokio::time::sleep(sink.time_for(&effect)).await;
                        sink.accept(effect);
                    }
                });
            }
            (Self::Stderr, Effect::Log(text)) => {
                let _ = writeln!(std::io::stderr(), "{text}");
            }
            _ => {}
        }
    }
}
