//! The client's side of Streamable HTTP (basic/transports/streamable-http).
//!
//! There is one URL, and every message from the client is a POST of its own:
//!
//! ```text
//! POST /mcp
//! Accept: application/json, text/event-stream
//!
//! {"jsonrpc":"2.0","id":2,"method":"tools/list"}
//! ```
//!
//! The server answers a request with one JSON body, or with a stream of events that ends in the
//! response ([`response`]). It answers anything else with 202 and no body. What the client must
//! repeat from one POST to the next is in [`headers`]. [`listen`] opens one more stream, with a GET.

pub mod headers;
mod listen;
mod response;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;
use url::Url;

use super::{Incoming, Link, Payload, Tap};
use crate::base::system::Shared;
use crate::base::system::network::{HttpClient, HttpHead, HttpRequest, HttpResponse};
use crate::mcp::protocol::lifecycle::cancelled_request;
use crate::mcp::protocol::{Message, Method, RequestId, meta};
use crate::mcp::trace::{EventKind, Side, UnreachableReason};
use headers::HeaderState;
use listen::ListenState;
use response::{ExpectedResponse, PostOutcome};

/// How long to wait for the status that answers something which is not a request.
const ACKNOWLEDGEMENT_WAIT: Duration = Duration::from_secs(2);

/// Takes one HTTP request to a server: over the network, or straight to an endpoint in memory.
pub type HttpSender =
    Arc<dyn Fn(HttpRequest) -> BoxFuture<'static, Result<HttpResponse, String>> + Send + Sync>;

/// The sender for a real URL.
pub fn network_sender(url: &Url) -> Result<HttpSender, String> {
    let client = HttpClient::new(url)?;
    Ok(Arc::new(move |request| client.clone().send(request).boxed()))
}

/// The link to an HTTP server. `base` has its URL, and the headers to send with everything.
pub fn link(tap: Tap, base: HttpHead, sender: HttpSender) -> Link {
    link_with_changing_head(tap, Shared::new(base), sender)
}

/// Like [`link`], for a client that signs in, and so may get a new `Authorization` header at any
/// time.
pub fn link_with_changing_head(tap: Tap, base: Shared<HttpHead>, sender: HttpSender) -> Link {
    Link::new(tap.clone(), |channels| {
        let headers = Shared::new(HeaderState::new(base));
        HttpConnection { tap, sender, headers, incoming: channels.incoming }.run(channels.outgoing)
    })
}

/// What the POSTs of one connection share.
#[derive(Clone)]
struct HttpConnection {
    tap: Tap,
    sender: HttpSender,
    headers: Shared<HeaderState>,
    incoming: mpsc::Sender<Incoming>,
}

impl HttpConnection {
    /// Posts each message of the client's, until it closes the link.
    async fn run(self, mut outgoing: mpsc::UnboundedReceiver<Payload>) {
        // Dropping this set closes every response that is still open.
        let mut posts = JoinSet::new();
        let mut post_by_id: BTreeMap<RequestId, AbortHandle> = BTreeMap::new();
        let mut listen_need = ListenState::default();
        while let Some(payload) = outgoing.recv().await {
            if let Some(id) = payload.packet.single().and_then(cancelled_request) {
                if let Some(post) = post_by_id.remove(&id) {
                    post.abort();
                }
                // In the stateless era, closing the response is the whole cancellation.
                if self.headers.lock().is_stateless() {
                    continue;
                }
            }
            let opens_stream =
                payload.packet.single().is_some_and(|sent| listen_need.follows(sent));
            match request_id(&payload) {
                // A request may take long, so the next message does not wait for it.
                Some(id) => {
                    let post = posts.spawn(self.clone().post(payload, Some(id.clone())));
                    post_by_id.insert(id, post);
                }
                // Waiting here keeps `notifications/initialized` ahead of the request after it.
                None => {
                    let _ = timeout(ACKNOWLEDGEMENT_WAIT, self.clone().post(payload, None)).await;
                }
            }
            if opens_stream {
                self.listen(&mut posts).await;
            }
        }
        self.tap.begin_shutdown();
        let _ = timeout(ACKNOWLEDGEMENT_WAIT, self.end_session()).await;
        self.tap.note(EventKind::Close);
    }

    /// Sends one message, and passes on what comes back. `id` is its id, if it is a request.
    async fn post(self, payload: Payload, id: Option<RequestId>) {
        let head = self.headers.lock().head_for(&payload.packet.json());
        self.tap.http_body(Side::Client, &payload, head.clone());
        let was_invalid = !matches!(
            payload.packet.single(),
            Some(Message::Request(_) | Message::Notification(_) | Message::Response(_))
        );
        let may_repeat = payload.packet.single().is_some_and(is_repeated_if_cut);
        let is_subscription = payload.packet.json()["method"] == Method::Listen.name();
        let expected = ExpectedResponse { id, was_invalid };
        let outcome = match (self.sender)(HttpRequest { head, body: payload.bytes }).await {
            Ok(response) => self.read_response(response, &expected).await,
            Err(reason) => Err(reason),
        };
        let failure = match outcome {
            Ok(PostOutcome::PassedOn) => return,
            Ok(PostOutcome::StatusOnly(status)) => Incoming::Refused(status),
            Ok(PostOutcome::Cut) => {
                let reason = self.note_failure(UnreachableReason::StreamCut);
                if may_repeat { Incoming::Lost(reason) } else { Incoming::Unreachable(reason) }
            }
            Err(why) => Incoming::Unreachable(self.note_failure(UnreachableReason::Other(why))),
        };
        // A failure is passed on only for a request, since nothing waits on other messages. By the
        // time a subscription breaks, the client is waiting for some other request.
        if expected.id.is_some() && (!is_subscription || matches!(failure, Incoming::Refused(_))) {
            let _ = self.incoming.send(failure).await;
        }
    }

    /// Records why no response came, and gives that in words.
    fn note_failure(&self, reason: UnreachableReason) -> String {
        let words = reason.to_string();
        self.tap.note(EventKind::Unreachable { reason });
        words
    }

    /// Tells the server with a DELETE that it may forget our session, if we have one.
    async fn end_session(&self) {
        let Some(head) = self.headers.lock().head_to_end_session() else { return };
        if let Ok(response) = self.send_without_body(head).await {
            self.tap.note(EventKind::Http {
                from: Side::Server,
                http: Box::new(response.head),
                body: String::new(),
            });
        }
    }

    /// Sends a GET or a DELETE.
    async fn send_without_body(&self, head: HttpHead) -> Result<HttpResponse, String> {
        self.tap.note(EventKind::Http {
            from: Side::Client,
            http: Box::new(head.clone()),
            body: String::new(),
        });
        (self.sender)(HttpRequest { head, body: Vec::new() }).await
    }
}

/// The id of what is meant as a request, even if it has a mistake elsewhere.
fn request_id(payload: &Payload) -> Option<RequestId> {
    let json = payload.packet.single()?.json();
    json.get("method")?;
    RequestId::from_json(&json["id"])
}

/// A stateless request is lost with its stream, and the client sends it again. That does not go for
/// the probe, or for a subscription, whose response the client is not waiting for.
fn is_repeated_if_cut(message: &Message) -> bool {
    let Message::Request(request) = message else { return false };
    meta::version(request.params()).is_some()
        && !request.method.is_opening()
        && request.method != Method::Listen
}
