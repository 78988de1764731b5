//! Signing in for real: the user's browser, and a port on loopback at which it comes back.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use url::Url;

use crate::base::system::browser;
use crate::base::system::network::{
    HttpClient, HttpHead, HttpRequest, HttpResponse, LoopbackListener,
};
use crate::mcp::oauth::{ClientIdentity, RandomSource, SignIn, SignInConfig, UserAgent, Web};
use crate::mcp::trace::{Aside, EventKind, Party};

const CALLBACK_PATH: &str = "/callback";
/// The user gets this many times the server's timeout to sign in.
const SIGN_IN_TIMEOUT_FACTOR: u32 = 10;
/// The time that the final page gets to reach the browser before the port is closed.
const LAST_PAGE_WAIT: Duration = Duration::from_millis(20);

/// What the user has asked for with `--login`.
pub struct Login {
    pub identity: ClientIdentity,
    /// The port that the browser comes back to. With 0, any free port is used.
    pub callback_port: u16,
    /// How long to wait for each reply from a server.
    pub timeout: Duration,
    /// Shows the address, for a user whose browser does not open or is on another screen.
    pub announce: Box<dyn Fn(&Url) + Send + Sync>,
}

struct RealBrowser {
    listener: LoopbackListener,
    redirect_uri: Url,
    wait: Duration,
    announce: Box<dyn Fn(&Url) + Send + Sync>,
}

/// The HTTP client for every address that a sign-in to `server` needs.
pub fn web(server: &Url, wait: Duration) -> Web {
    let send = async |request: HttpRequest| {
        let url = Url::parse(request.head.url.as_deref().unwrap_or_default())
            .map_err(|error| error.to_string())?;
        HttpClient::without_redirects(&url)?.send(request).await
    };
    Web {
        sender: Arc::new(move |request| send(request).boxed()),
        server: server.clone(),
        wait,
        tap: None,
    }
}

impl Login {
    /// Takes the port now, so that no other program can have it by the time the browser comes.
    pub(super) fn prepare(self, server: &Url, head: HttpHead) -> Result<SignIn> {
        let listener = LoopbackListener::bind(self.callback_port).with_context(|| {
            format!("cannot wait for the browser on port {}", self.callback_port)
        })?;
        let redirect_uri = Url::parse(&format!("http://{}{CALLBACK_PATH}", listener.address()))?;
        let browser = RealBrowser {
            listener,
            redirect_uri,
            wait: self.timeout * SIGN_IN_TIMEOUT_FACTOR,
            announce: self.announce,
        };
        Ok(SignIn::new(SignInConfig {
            web: web(server, self.timeout),
            browser: Arc::new(browser),
            identity: self.identity,
            randomness: RandomSource::System,
            head,
        }))
    }
}

impl UserAgent for RealBrowser {
    fn redirect_uri(&self) -> &Url {
        &self.redirect_uri
    }

    fn visit<'a>(&'a self, address: &'a Url, web: &'a Web) -> BoxFuture<'a, Result<Url, String>> {
        async move {
            (self.announce)(address);
            let mut opening = Aside::new(Party::Browser, "opens the sign-in page")
                .with("address", address.as_str());
            if let Err(error) = browser::open(address) {
                opening = opening
                    .with("but", &format!("no browser starts ({error}), so open it yourself"));
            }
            web.note(EventKind::Aside(Box::new(opening)));
            let silence = Err(format!("nothing came in {} s", self.wait.as_secs_f64()));
            timeout(self.wait, self.callback()).await.unwrap_or(silence)
        }
        .boxed()
    }
}

impl RealBrowser {
    /// Waits for the first request at the callback's path. A browser asks for its icon too.
    async fn callback(&self) -> Result<Url, String> {
        let (arrived, mut arrivals) = mpsc::unbounded_channel();
        let answer = move |request: HttpRequest| {
            let url = request.head.url.and_then(|url| Url::parse(&url).ok());
            let response = match url {
                Some(url) if url.path() == CALLBACK_PATH && url.query().is_some() => {
                    let is_refusal = url.query_pairs().any(|(name, _)| name == "error");
                    let news = if is_refusal {
                        "You are not signed in."
                    } else {
                        "mcplings has the answer."
                    };
                    let _ = arrived.send(url);
                    let head = HttpHead::of_status(200)
                        .with("Content-Type", "text/plain")
                        .with("Connection", "close");
                    HttpResponse::whole(head, format!("{news} Go back to the terminal.\n"))
                }
                _ => HttpResponse::whole(
                    HttpHead::of_status(404).with("Connection", "close"),
                    String::new(),
                ),
            };
            std::future::ready(response)
        };
        tokio::select! {
            biased;
            Some(url) = arrivals.recv() => {
                sleep(LAST_PAGE_WAIT).await;
                Ok(url)
            }
            ended = self.listener.serve(0, answer) => Err(format!("the port has closed: {ended:?}")),
        }
    }
}
