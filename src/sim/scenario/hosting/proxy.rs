//! A proxy with an idle timeout. It takes a silent response for a dead one, and cuts it.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryFutureExt, stream};
use tokio::time::timeout;

use crate::base::system::network::HttpResponse;
use crate::mcp::trace::{Aside, EventKind, Party, Side};
use crate::mcp::transport::Tap;
use crate::mcp::transport::http::HttpSender;

/// Passes requests on to `server`, and ends a response that sends nothing for `limit`.
pub fn in_front_of(server: HttpSender, limit: Duration, tap: Tap) -> HttpSender {
    Arc::new(move |request| {
        let tap = tap.clone();
        server(request).map_ok(move |response| watched(response, limit, tap)).boxed()
    })
}

fn watched(response: HttpResponse, limit: Duration, tap: Tap) -> HttpResponse {
    let head = response.head.clone();
    let chunks = stream::unfold((response, tap), move |(mut response, tap)| async move {
        let Ok(chunk) = timeout(limit, response.body.next()).await else {
            let aside = Aside::new(Party::Server, "proxy cuts the stream")
                .with("because", &format!("the server has sent nothing for {} s", limit.as_secs()));
            tap.note(EventKind::Aside(Box::new(Aside { failed: true, ..aside })));
            return None;
        };
        let chunk = chunk?;
        // The client records only messages, so the event that has just an id is shown from here.
        if let Ok(bytes) = &chunk
            && is_empty_event(bytes)
        {
            let body = String::from_utf8_lossy(bytes).into_owned();
            tap.note(EventKind::Http {
                from: Side::Server,
                http: Box::new(response.head.clone()),
                body,
            });
        }
        Some((chunk, (response, tap)))
    });
    HttpResponse { head, body: chunks.boxed() }
}

fn is_empty_event(chunk: &Bytes) -> bool {
    String::from_utf8_lossy(chunk).lines().any(|line| line.trim_end() == "data:")
}
