//! Finds out early that a server will never send its first reply.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::launch::{LaunchOptions, StartServer};
use crate::base::system::process;
use crate::live::strict::{ReplyTimeout, ResponseError, StrictClient};
use crate::mcp::protocol::{Message, RequestId};
#[cfg(not(target_os = "wasi"))]
use crate::mcp::trace::{Basis, Event, EventKind, Recorder, Side};

/// If the first request has no answer after this long, we test whether the server forgot to flush.
pub const SUSPICIOUS_SILENCE: Duration = Duration::from_millis(600);
/// How long to listen before each look at whether the server is idle.
const BETWEEN_LOOKS: ReplyTimeout =
    ReplyTimeout { limit: Duration::from_millis(50), after_ping: None };
/// One look is not enough, because a thread may wake another while they are read one by one.
const IDLE_LOOKS: usize = 3;

/// Returns once it is clear that waiting for the first reply is no use. Otherwise it never does.
///
/// From outside, a server that forgot to flush looks like one that is slow to start. So a second
/// copy is sent the request and the end of input. The time until it exits is all that this server
/// needs to start and to read the request. If a third copy, whose stdin stays open, is still silent
/// well after that time, then so will the first be. If the second copy wrote nothing, it may have
/// left a thread at work, so the third gets `reply_time` as well, unless it is seen to be idle.
#[cfg(not(target_os = "wasi"))]
pub async fn until_known_to_be_silent(
    server: &dyn StartServer,
    options: LaunchOptions,
    request: Message,
    id: RequestId,
    reply_time: Duration,
) {
    sleep(SUSPICIOUS_SILENCE).await;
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
        let deadline = Instant::now() + start.elapsed() * 2 + more;
        let (link, process_id) = server.start_with_process_id(&recorder, &options);
        let mut third = StrictClient::new(link);
        third.send(request);
        if stays_silent(&mut third, &id, process_id, deadline).await {
            return;
        }
    }
    std::future::pending().await
}

/// A web page needs no copies of the server, since it sees whether that only waits for input.
#[cfg(target_os = "wasi")]
pub async fn until_known_to_be_silent(
    _: &dyn StartServer,
    _: LaunchOptions,
    _: Message,
    _: RequestId,
    _: Duration,
) {
    sleep(SUSPICIOUS_SILENCE).await;
    while !process::is_reading() {
        sleep(BETWEEN_LOOKS.limit).await;
    }
}

/// Whether the server sends nothing until the deadline, or until it only waits for more input.
async fn stays_silent(
    client: &mut StrictClient,
    id: &RequestId,
    process_id: Option<u32>,
    deadline: Instant,
) -> bool {
    let mut idle_looks = 0;
    while Instant::now() < deadline && idle_looks < IDLE_LOOKS {
        if !matches!(client.response_to(id, BETWEEN_LOOKS).await, Err(ResponseError::Silence)) {
            return false;
        }
        idle_looks = if process_id.is_some_and(process::is_idle) { idle_looks + 1 } else { 0 };
    }
    true
}
