//! Finds out early that a server will never send its first reply.

use std::time::Duration;

#[cfg(not(target_os = "wasi"))]
use tokio::time::Instant;
use tokio::time::sleep;

use super::launch::{LaunchOptions, StartServer};
use crate::base::system::process;
use crate::live::strict::{ReplyTimeout, ResponseError, StrictClient};
use crate::mcp::protocol::{Message, RequestId};
#[cfg(not(target_os = "wasi"))]
use crate::mcp::trace::{Basis, Event, EventKind, Recorder, Side};

/// If the first request has no answer after this long, we test whether the server forgot to flush.
pub const SUSPICIOUS_SILENCE: Duration = Duration::from_millis(600);
/// How long to wait before each look at whether the server is idle.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// One look is not enough, because a thread may wake another while they are read one by one.
const IDLE_LOOKS: usize = 3;

/// Returns once it is clear that waiting for the first reply is no use. Otherwise it never does.
///
/// From outside, a server that forgot to flush looks like one that is slow to start. So a second
/// copy is sent the request and the end of input. The time until it exits is all that this server
/// needs to start and to read the request. If a third copy, whose stdin stays open, is still silent
/// well after that time, then so will the first be. If the second copy wrote nothing, it may have
/// left a thread at work, so the third gets `reply_time` as well, unless it is seen to be idle.
///
/// A server that is still starting is not idle. So where the `first` process is seen to be idle, the
/// second copy starts at once, and no third is needed. A timer that would end only after the wait does
/// not count, because Node always has one.
#[cfg(not(target_os = "wasi"))]
pub async fn until_known_to_be_silent(
    server: &dyn StartServer,
    first: Option<u32>,
    options: LaunchOptions,
    request: Message,
    id: RequestId,
    reply_time: Duration,
) {
    let asked = Instant::now();
    while asked.elapsed() < SUSPICIOUS_SILENCE && !stays_idle(first, reply_time).await {}
    let recorder = Recorder::new(Basis::Observed);
    let start = Instant::now();
    let mut second = StrictClient::new(server.start(&recorder, &options));
    second.send(request.clone());
    // The request must be in the pipe before that is closed.
    sleep(Duration::from_millis(20)).await;
    second.close().await;
    let left_cleanly = recorder.inspect(|events| {
        events.iter().any(|event| matches!(event.kind, EventKind::Exit { code: Some(0), .. }))
    });

    if left_cleanly {
        let has_written = recorder.inspect(|events| {
            events.iter().filter_map(Event::wire).any(|wire| wire.from == Side::Server)
        });
        let more = if has_written { SUSPICIOUS_SILENCE } else { reply_time };
        let wait = start.elapsed() * 2 + more;
        if stays_idle(first, asked.elapsed() + wait).await {
            return;
        }
        let (link, process_id) = server.start_with_process_id(&recorder, &options);
        let mut third = StrictClient::new(link);
        third.send(request);
        if stays_silent(&mut third, &id, process_id, wait).await {
            return;
        }
    }
    std::future::pending().await
}

/// A web page needs no copies of the server, since it sees whether that only waits for input.
#[cfg(target_os = "wasi")]
pub async fn until_known_to_be_silent(
    _: &dyn StartServer,
    _: Option<u32>,
    _: LaunchOptions,
    _: Message,
    _: RequestId,
    _: Duration,
) {
    sleep(SUSPICIOUS_SILENCE).await;
    while !process::is_reading() {
        sleep(BETWEEN_LOOKS).await;
    }
}

/// Whether the server sends nothing within `limit`, or until it only waits for more input.
async fn stays_silent(
    client: &mut StrictClient,
    id: &RequestId,
    process_id: Option<u32>,
    limit: Duration,
) -> bool {
    let until_idle = async { while !stays_idle(process_id, limit).await {} };
    tokio::select! {
        biased;
        outcome = client.response_to(id, ReplyTimeout { limit, after_ping: None }) => {
            matches!(outcome, Err(ResponseError::Silence))
        }
        () = until_idle => true,
    }
}

/// Whether the process only waits for input, at each of several looks. A timer that is further
/// off than `soon` does not count.
async fn stays_idle(process_id: Option<u32>, soon: Duration) -> bool {
    for _ in 0..IDLE_LOOKS {
        sleep(BETWEEN_LOOKS).await;
        if !process_id.is_some_and(|id| process::is_idle(id, soon)) {
            return false;
        }
    }
    // What it wrote just before the last look must have time to be read.
    sleep(BETWEEN_LOOKS).await;
    true
}
