//! A load balancer. It reads headers, and knows nothing of MCP.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::FutureExt;

use crate::base::system::Shared;
use crate::base::system::network::{HttpRequest, HttpResponse};
use crate::mcp::trace::{Aside, EventKind, Party};
use crate::mcp::transport::Tap;
use crate::mcp::transport::http::{HttpSender, headers};

#[derive(Clone)]
struct Balancer {
    workers: Vec<HttpSender>,
    is_sticky: bool,
    routes: Shared<Routes>,
    tap: Tap,
}

#[derive(Default)]
struct Routes {
    /// The worker whose turn it is.
    next: usize,
    /// The worker that handed out each session id.
    by_session: BTreeMap<String, usize>,
}

/// Gives each request to the next worker in turn, or if it `is_sticky` to that of its session.
pub fn in_front_of(workers: Vec<HttpSender>, is_sticky: bool, tap: Tap) -> HttpSender {
    let balancer = Balancer { workers, is_sticky, routes: Shared::default(), tap };
    Arc::new(move |request| balancer.clone().forward(request).boxed())
}

impl Balancer {
    async fn forward(self, request: HttpRequest) -> Result<HttpResponse, String> {
        let worker = self.choose(request.head.header(headers::SESSION));
        let response = self.workers[worker](request).await?;
        if let Some(session) = response.head.header(headers::SESSION) {
            self.routes.lock().by_session.insert(session.to_owned(), worker);
        }
        Ok(response)
    }

    fn choose(&self, session: Option<&str>) -> usize {
        let mut routes = self.routes.lock();
        let owner = session.and_then(|id| routes.by_session.get(id)).copied();
        let (worker, reason) = match owner {
            Some(owner) if self.is_sticky => (owner, "that worker has the session"),
            _ => {
                let worker = routes.next;
                routes.next = (worker + 1) % self.workers.len();
                (worker, "the workers take turns")
            }
        };
        let session = match (session, owner) {
            (Some(id), Some(owner)) => format!("{id}, opened by worker {}", owner + 1),
            (Some(id), None) => id.to_owned(),
            (None, _) => "none".to_owned(),
        };
        let aside = Aside::new(Party::Server, &format!("balancer picks worker {}", worker + 1))
            .with("because", reason)
            .with("session", &session);
        self.tap.note(EventKind::Aside(Box::new(aside)));
        worker
    }
}
