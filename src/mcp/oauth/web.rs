//! The client's requests to anything but the MCP endpoint. They carry no access token and none of
//! the user's headers, and each is a step in the trace.

use std::time::Duration;

use futures_util::TryStreamExt;
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use super::{SignInError, address};
use crate::base::system::network::{HttpHead, HttpRequest};
use crate::mcp::trace::{EventKind, Party, Purpose, WebExchange};
use crate::mcp::transport::Tap;
use crate::mcp::transport::http::HttpSender;

const MAX_BODY_BYTES: usize = 1 << 20;
/// The most bytes of a body that the trace keeps.
const KEPT_BYTES: usize = 16 << 10;
const MAX_REDIRECTS: usize = 3;

/// The HTTP client for every address that a sign-in needs.
#[derive(Clone)]
pub struct Web {
    /// Reaches any origin, and follows no redirect.
    pub sender: HttpSender,
    /// The MCP server, which decides what other addresses are allowed.
    pub server: Url,
    /// How long to wait for each response.
    pub wait: Duration,
    /// Where the exchanges are recorded, if anywhere.
    pub tap: Option<Tap>,
}

/// A response with its whole body.
pub struct WebPage {
    pub head: HttpHead,
    pub body: String,
}

impl WebPage {
    /// The body, if it is a JSON object and the status is a success.
    pub fn document(&self) -> Option<Value> {
        let document: Value = serde_json::from_str(&self.body).ok()?;
        if matches!(self.head.status, Some(200..=299)) && document.is_object() {
            return Some(document);
        }
        None
    }

    /// The status, with the reason if the body gives one as OAuth does.
    pub fn error_text(&self) -> String {
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let mut words = format!("HTTP {}", self.head.status.unwrap_or_default());
        for field in ["error", "error_description"] {
            if let Some(text) = body[field].as_str() {
                words += &format!(", {text:.200}");
            }
        }
        words
    }
}

/// The event for one request or response.
pub fn exchange(way: [Party; 2], purpose: Purpose, http: &HttpHead, body: &str) -> EventKind {
    let [sender, receiver] = way;
    let body = body[..body.floor_char_boundary(KEPT_BYTES)].to_owned();
    EventKind::Exchange(Box::new(WebExchange {
        sender,
        receiver,
        purpose,
        http: http.clone(),
        body,
    }))
}

impl Web {
    /// The JSON object at `address`, or `None` if the answer is anything else.
    pub(super) async fn document(
        &self,
        purpose: Purpose,
        address: &str,
    ) -> Result<Option<Value>, SignInError> {
        let mut url = address::checked(address, &self.server)?;
        for _ in 0..=MAX_REDIRECTS {
            let head = HttpHead::of_request("GET", url.as_str()).with("Accept", "application/json");
            let page = self.send(Party::Client, purpose, head, "").await?;
            match (page.head.status, page.head.header("location").map(|next| url.join(next))) {
                (Some(300..=399), Some(Ok(next))) => {
                    url = address::checked(next.as_str(), &self.server)?
                }
                _ => return Ok(page.document()),
            }
        }
        Ok(None)
    }

    /// One request from `sender`, and its response.
    pub async fn send(
        &self,
        sender: Party,
        purpose: Purpose,
        head: HttpHead,
        body: &str,
    ) -> Result<WebPage, SignInError> {
        let address = head.url.clone().unwrap_or_default();
        address::checked(&address, &self.server)?;
        let receiver =
            if purpose == Purpose::ResourceMetadata { Party::Server } else { Party::AuthServer };
        self.note(exchange([sender, receiver], purpose, &head, body));
        let request = HttpRequest { head, body: body.into() };
        let silence = Err(format!("nothing came in {} s", self.wait.as_secs_f64()));
        match timeout(self.wait, self.fetch(request)).await.unwrap_or(silence) {
            Ok(page) => {
                self.note(exchange([receiver, sender], purpose, &page.head, &page.body));
                Ok(page)
            }
            Err(reason) => Err(SignInError::Unanswered { address, reason }),
        }
    }

    /// Records an event, unless there is no trace to record it in.
    pub fn note(&self, event: EventKind) {
        if let Some(tap) = &self.tap {
            tap.note(event);
        }
    }

    async fn fetch(&self, request: HttpRequest) -> Result<WebPage, String> {
        let mut response = (self.sender)(request).await?;
        let mut body = Vec::new();
        while let Some(chunk) = response.body.try_next().await.map_err(|error| error.to_string())? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err("the response is larger than the limit of 1 MiB".to_owned());
            }
        }
        Ok(WebPage { head: response.head, body: String::from_utf8_lossy(&body).into_owned() })
    }
}
