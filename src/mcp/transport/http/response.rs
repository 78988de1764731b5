//! Reads what answers a POST (basic/transports/streamable-http#sending-messages).
//!
//! The server chooses between two forms, and a client must take both. One is a body of JSON. The
//! other is a stream of server-sent events, on which other messages may precede the response:
//!
//! ```text
//! Content-Type: text/event-stream
//!
//! data: {"jsonrpc":"2.0","method":"notifications/progress","params":{…}}
//!
//! data: {"jsonrpc":"2.0","id":2,"result":{…}}
//! ```

use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use sse_stream::SseByteStream;
use tokio::time::sleep;

use super::HttpConnection;
use crate::base::system::network::{HttpBody, HttpHead, HttpResponse};
use crate::mcp::protocol::limits::has_too_many_values;
use crate::mcp::protocol::{Message, Packet, RequestId};
use crate::mcp::trace::{EventKind, Side};
use crate::mcp::transport::frame::MAX_MESSAGE_BYTES;
use crate::mcp::transport::{Incoming, Payload};

/// How long to wait before resuming a stream, unless the server has said.
const DEFAULT_RETRY: Duration = Duration::from_secs(1);
/// The shortest such wait that a server can ask for.
const MIN_RETRY_MS: u64 = 50;
/// The most characters that the trace keeps of a body that is not MCP.
const SAMPLE_CHARS: usize = 2000;
const TOO_LARGE: &str = "the response is larger than the limit of 16 MiB";

/// The response that a POST is waiting for.
pub struct ExpectedResponse {
    /// The id of the request, if it was one.
    pub id: Option<RequestId>,
    /// What was posted was no valid message, so the error that answers it may have no id.
    pub was_invalid: bool,
}

impl ExpectedResponse {
    fn is_answered_by(&self, packet: &Packet) -> bool {
        packet.messages(true).iter().any(|message| match message {
            Message::Response(response) => {
                self.was_invalid || self.id.is_some() && response.id == self.id
            }
            _ => false,
        })
    }

    /// Whether the packet is meant as the response, though it may be an invalid one.
    fn is_ended_by(&self, packet: &Packet) -> bool {
        let mut ids = packet.messages(true).iter().filter_map(Message::answered_id);
        self.is_answered_by(packet) || ids.any(|id| Some(id) == self.id)
    }
}

/// What came of a POST that reached the server.
pub enum PostOutcome {
    /// Its messages have gone to the client.
    PassedOn,
    /// The response had no MCP in it. For a notification that is correct, with status 202.
    StatusOnly(u16),
    /// Its stream ended too soon, and could not be resumed.
    Cut,
}

impl HttpConnection {
    /// Passes on the messages in a response. An error says why it could not be read to its end.
    pub(super) async fn read_response(
        &self,
        response: HttpResponse,
        expected: &ExpectedResponse,
    ) -> Result<PostOutcome, String> {
        self.headers.lock().learn_from_head(&response.head);
        if is_event_stream(&response.head) {
            return self.read_events(response, expected).await;
        }

        let HttpResponse { head, body } = response;
        let status = head.status.unwrap_or_default();
        let payload = decode_within_limit(read_whole(body).await?)?;
        // An error status may come with a JSON-RPC error, which says more than the status does.
        // But 401 and 403 are about credentials, and 404 about our session, whatever their body is.
        let ends_session = status == 404 && self.headers.lock().has_session();
        let has_response = expected.is_answered_by(&payload.packet)
            && !matches!(status, 401 | 403)
            && !ends_session;
        let claims_json = content_type(&head).contains("json");
        if has_response || status == 200 && claims_json && expected.id.is_some() {
            self.pass_on(payload, head).await;
            return Ok(PostOutcome::PassedOn);
        }
        let body = String::from_utf8_lossy(&payload.bytes).chars().take(SAMPLE_CHARS).collect();
        self.tap.note(EventKind::Http { from: Side::Server, http: Box::new(head), body });
        Ok(PostOutcome::StatusOnly(status))
    }

    /// Passes on the events of a stream, up to the awaited response.
    ///
    /// In the handshake era a server may close the stream early, if it gave its events ids, and the
    /// network may cut it. The client then asks for the rest with a GET that names the last id
    /// (basic/transports#resumability-and-redelivery).
    async fn read_events(
        &self,
        mut response: HttpResponse,
        expected: &ExpectedResponse,
    ) -> Result<PostOutcome, String> {
        let mut last_event_id = None;
        let mut retry = DEFAULT_RETRY;
        while is_event_stream(&response.head) {
            let mut events = SseByteStream::new(limit_size(response.body));
            // The trace shows the head once, with the first message.
            let mut head = Some(response.head);
            let resumed_from = last_event_id.clone();
            while let Some(event) = events.next().await {
                let event = match event {
                    Ok(event) => event,
                    Err(error) if is_too_large(&error) => return Err(TOO_LARGE.to_owned()),
                    // A stream that breaks before it has brought anything new would do so again.
                    Err(_)
                        if last_event_id != resumed_from && !self.headers.lock().is_stateless() =>
                    {
                        break;
                    }
                    Err(sse_stream::Error::Body(_)) => return Ok(PostOutcome::Cut),
                    Err(error) => return Err(format!("the event stream broke: {error}")),
                };
                if event.id.is_some() {
                    last_event_id = event.id;
                }
                if let Some(ms) = event.retry {
                    retry = Duration::from_millis(ms.max(MIN_RETRY_MS));
                }
                // An event with no data only gives an id to resume from. One of another type than
                // `message`, which is the default, is not MCP: it may be a proxy's heartbeat.
                let data = event.data.unwrap_or_default();
                let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
                if data.is_empty() || !is_message {
                    continue;
                }
                let payload = decode_within_limit(data.into_bytes())?;
                let is_last = expected.is_ended_by(&payload.packet);
                self.pass_on(payload, head.take().unwrap_or_default()).await;
                if is_last {
                    return Ok(PostOutcome::PassedOn);
                }
            }
            let Some(event_id) = &last_event_id else { break };
            let Some(head) = self.headers.lock().head_to_resume(event_id) else { break };
            sleep(retry).await;
            response = self.send_without_body(head).await?;
        }
        Ok(PostOutcome::Cut)
    }

    async fn pass_on(&self, payload: Payload, head: HttpHead) {
        self.headers.lock().learn_from_message(&payload.packet.json());
        self.tap.http_body(Side::Server, &payload, head);
        let _ = self.incoming.send(Incoming::Payload(payload)).await;
    }
}

fn is_event_stream(head: &HttpHead) -> bool {
    head.status == Some(200) && content_type(head).starts_with("text/event-stream")
}

/// The media type of a response in lower case, since its letter case means nothing.
fn content_type(head: &HttpHead) -> String {
    head.header("content-type").unwrap_or_default().to_lowercase()
}

fn decode_within_limit(bytes: Vec<u8>) -> Result<Payload, String> {
    if has_too_many_values(&bytes) {
        return Err("the response passes the limit of 1,000,000 JSON values".to_owned());
    }
    Ok(Payload::decode(bytes))
}

async fn read_whole(body: HttpBody) -> Result<Vec<u8>, String> {
    let mut body = limit_size(body);
    let mut bytes = Vec::new();
    while let Some(chunk) = body.try_next().await.map_err(|error| error.to_string())? {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// The same body, which now fails once it has passed the limit for one message.
fn limit_size(body: HttpBody) -> HttpBody {
    let mut size = 0;
    let counted = body.map(move |chunk| {
        size += chunk.as_ref().map_or(0, Bytes::len);
        if size > MAX_MESSAGE_BYTES {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, TOO_LARGE));
        }
        chunk
    });
    counted.boxed()
}

/// Whether it was [`limit_size`] that broke a stream. Asking again would only bring as much again.
fn is_too_large(error: &sse_stream::Error) -> bool {
    let sse_stream::Error::Body(cause) = error else { return false };
    cause
        .downcast_ref::<io::Error>()
        .is_some_and(|cause| cause.kind() == io::ErrorKind::FileTooLarge)
}
