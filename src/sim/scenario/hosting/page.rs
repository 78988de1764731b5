//! A web page that uses DNS rebinding to call a tool of a server on the user's machine.
//!
//! The page's script is a real MCP client. It is not the host's, so the trace shows its requests as
//! plain HTTP from the browser.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use url::Url;

use crate::base::system::network::{HttpHead, HttpRequest, HttpResponse};
use crate::mcp::client::Client;
use crate::mcp::host::{Delivery, Invocation};
use crate::mcp::protocol::Revision;
use crate::mcp::server::http::Endpoint;
use crate::mcp::trace::{
    Aside, Event, EventKind, Outcome, Party, Purpose, Recorder, Transport, WebExchange,
};
use crate::mcp::transport::Tap;
use crate::mcp::transport::http::{self, HttpSender};
use crate::sim::scenario::ServerConfig;

/// The page's address is from a range that is kept for examples (RFC 5737).
const PAGE_ADDRESS: &str = "203.0.113.7";

/// Carries the page's requests to the server, and records them.
#[derive(Clone)]
struct PageBrowser {
    endpoint: Endpoint,
    /// The name and port of the page's site.
    host: String,
    server: String,
    recorder: Recorder,
}

impl ServerConfig {
    /// A web page from `origin`, and not the host, tries to call a tool.
    pub(in crate::sim::scenario) async fn call_from_page(
        &self,
        origin: &str,
        invocation: &Invocation<'_>,
        recorder: &Recorder,
        revision: Revision,
    ) -> Delivery {
        let not_sent = |text: String| Delivery { outcome: Outcome::NotSent, text };
        if self.transport != Transport::Http || !self.hosting.local {
            return not_sent("A page can reach only an HTTP server that is `local`.".to_owned());
        }
        // Rebinding changes the address behind a name. The scheme and the port must be right.
        let url = Url::parse(origin).ok();
        let url = url.filter(|url| url.scheme() == "http" && url.port() == Some(super::LOCAL_PORT));
        let Some(name) = url.as_ref().and_then(Url::host_str) else {
            return not_sent(format!("The page must be at http://NAME:{}.", super::LOCAL_PORT));
        };
        let host = format!("{name}:{}", super::LOCAL_PORT);
        let head = HttpHead { url: Some(format!("http://{host}/mcp")), ..HttpHead::default() };

        let tap = self.tap_for_work(recorder);
        let browser = PageBrowser {
            endpoint: self.worker(&tap, recorder.count() as u64),
            host,
            server: self.name.clone(),
            recorder: recorder.clone(),
        };
        let lookup = Aside::new(Party::Browser, &format!("looks up {name}"))
            .with("at first", &format!("{PAGE_ADDRESS}, which served the page"))
            .with("now", "127.0.0.1, which is this machine");
        browser.record(EventKind::Aside(Box::new(lookup)));

        let sender: HttpSender = Arc::new(move |request| browser.clone().fetch(request).boxed());
        let launcher = move || http::link(tap.clone(), head.clone(), sender.clone());
        let mut client =
            Client::new(Box::new(launcher), revision, self.timeout).over(self.transport);
        let result = match client.connect().await {
            Ok(()) => {
                client.invoke(invocation.primitive, invocation.name, &invocation.arguments).await
            }
            Err(failure) => Err(failure),
        };
        Delivery::of(&result)
    }

    /// A tap from which only the server's own work gets into the trace.
    fn tap_for_work(&self, recorder: &Recorder) -> Tap {
        let recorder = recorder.clone();
        let filter = Recorder::streaming(move |event| {
            if matches!(event.kind, EventKind::Run(_)) {
                recorder.record(Event { connection: None, stage: None, ..event });
            }
        });
        Tap::launch(&filter, &self.name, self.transport, &self.url())
    }
}

impl PageBrowser {
    async fn fetch(self, mut request: HttpRequest) -> Result<HttpResponse, String> {
        // The browser writes `Host` and `Origin`, and the page's script cannot change them.
        let origin = format!("http://{}", self.host);
        request.head = request.head.with("Host", &self.host).with("Origin", &origin);
        self.record_exchange(Party::Browser, Party::Server, &request.head, &request.body);
        let HttpResponse { head, body } = self.endpoint.clone().answer(request).await;
        let chunks: Vec<Bytes> = body.try_collect().await.map_err(|error| error.to_string())?;
        let body = Bytes::from(chunks.concat());
        self.record_exchange(Party::Server, Party::Browser, &head, &body);
        Ok(HttpResponse { head, body: stream::iter([Ok(body)]).boxed() })
    }

    fn record_exchange(&self, sender: Party, receiver: Party, head: &HttpHead, body: &[u8]) {
        self.record(EventKind::Exchange(Box::new(WebExchange {
            sender,
            receiver,
            purpose: Purpose::Other,
            http: head.clone(),
            body: String::from_utf8_lossy(body).into_owned(),
        })));
    }

    fn record(&self, kind: EventKind) {
        self.recorder.record(Event::new(kind, Some(&self.server), None));
    }
}
