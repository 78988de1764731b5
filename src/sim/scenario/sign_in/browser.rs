//! The browser of a simulated user, who allows what is asked.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::time::sleep;
use url::Url;

use crate::mcp::oauth::{SignInError, UserAgent, Web, WebPage};
use crate::mcp::trace::{Aside, EventKind, HttpHead, Party, Purpose};

/// The virtual time that the user takes to read the page.
const READING_TIME: Duration = Duration::from_secs(6);

pub struct ScriptedBrowser {
    pub redirect_uri: Url,
}

impl ScriptedBrowser {
    pub fn new() -> Self {
        Self { redirect_uri: Url::parse("http://127.0.0.1:49152/callback").expect("it is a URL") }
    }
}

impl UserAgent for ScriptedBrowser {
    fn redirect_uri(&self) -> &Url {
        &self.redirect_uri
    }

    fn visit<'a>(&'a self, address: &'a Url, web: &'a Web) -> BoxFuture<'a, Result<Url, String>> {
        async move {
            let last = click_allow(address, web).await.map_err(|error| error.to_string())?;
            Url::parse(last.head.header("location").unwrap_or_default())
                .map_err(|_| last.error_text())
        }
        .boxed()
    }
}

/// Gives the last page that the browser gets from the authorization server.
async fn click_allow(address: &Url, web: &Web) -> Result<WebPage, SignInError> {
    let head = HttpHead::of_request("GET", address.as_str()).with("Accept", "text/html");
    let page = web.send(Party::Browser, Purpose::Authorization, head, "").await?;
    let Some((_, rest)) = page.body.split_once(r#"name="ticket" value=""#) else { return Ok(page) };
    let ticket = rest.split('"').next().unwrap_or_default();

    sleep(READING_TIME).await;
    let scope = address.query_pairs().find(|(name, _)| name == "scope").unwrap_or_default().1;
    web.note(EventKind::Aside(Box::new(
        Aside::new(Party::User, "signs in, and allows it").with("allows", &scope),
    )));
    let action = format!("{}/consent", address.origin().ascii_serialization());
    let head = HttpHead::of_request("POST", &action)
        .with("Content-Type", "application/x-www-form-urlencoded");
    web.send(Party::Browser, Purpose::Consent, head, &format!("ticket={ticket}&choice=allow")).await
}
