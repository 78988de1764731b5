//! A simulated server that asks for sign-in, with its authorization server and the user's browser.
//!
//! The client's side is the code that `--login` runs. Only the user's click is scripted.

mod api;
mod browser;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::json;
use tokio::time::{Instant, sleep};
use url::Url;

use super::ServerConfig;
use super::server_options::{OAuthSetup, SignInFault};
use crate::base::system::Shared;
use crate::base::system::network::{HttpRequest, HttpResponse};
use crate::mcp::client::Client;
use crate::mcp::oauth::guard::{Guard, GuardedServer, Rejection};
use crate::mcp::oauth::{ClientIdentity, RandomSource, SignIn, SignInConfig, Web};
use crate::mcp::protocol::Revision;
use crate::mcp::trace::{Aside, Event, EventKind, HttpHead, Party, Phase, Recorder, Transport};
use crate::mcp::transport::Tap;
use crate::mcp::transport::http::HttpSender;
use api::UpstreamApi;
use browser::ScriptedBrowser;

const ISSUER: &str = "https://login.example.com";
/// Where the maker of the mock host would publish its client's metadata.
const CLIENT_DOCUMENT: &str = "https://host.example.com/client.json";
/// The virtual time that a request to the authorization server takes.
const ROUND_TRIP: Duration = Duration::from_millis(40);

/// A simulated server, with the guard that checks its tokens.
#[derive(Clone)]
struct GuardedEndpoint {
    guard: Guard,
    endpoint: HttpSender,
    tap: Tap,
    /// If this is false, the server accepts any token that the API behind it accepts.
    checks_tokens: bool,
    api: Option<UpstreamApi>,
    /// The `Authorization` header that was last accepted. Accepting the same header again is not
    /// shown as a step.
    last_accepted: Shared<Option<String>>,
}

impl ServerConfig {
    /// A client that signs in when this server asks it to.
    pub(super) fn client_signing_in(
        &self,
        setup: &OAuthSetup,
        recorder: &Recorder,
        revision: Revision,
    ) -> Client {
        let url = Url::parse(&self.url()).expect("the URL is one of ours");
        let guard = self.guard(url.clone(), revision);
        let browser = ScriptedBrowser::new();
        let mut identity = ClientIdentity::Unknown;
        if !revision.has().dynamic_registration {
            let document = json!({ "client_name": "mcplings", "redirect_uris": [browser.redirect_uri.as_str()] });
            let _ = guard.auth_server.lock().add_client(CLIENT_DOCUMENT, &document);
            identity = ClientIdentity::Document(CLIENT_DOCUMENT.to_owned());
        }
        let api = UpstreamApi::new(&guard, &self.name);
        let mut head = HttpHead { url: Some(url.to_string()), ..HttpHead::default() };
        if setup.leaked_token || setup.fault == Some(SignInFault::ForeignToken) {
            head = head.with("Authorization", &api.token_for("Some Other App"));
        }
        if setup.fault == Some(SignInFault::ForeignToken) {
            self.record_entry_with_token(recorder);
        }
        let sender = public_sender(&guard, setup.fault);
        let sign_in = SignIn::new(SignInConfig {
            web: Web { sender, server: url, wait: self.timeout, tap: None },
            browser: Arc::new(browser),
            identity,
            randomness: RandomSource::seeded(1),
            head,
        });

        let (config, recorder, linking) = (self.clone(), recorder.clone(), sign_in.clone());
        let api = if setup.api { Some(api) } else { None };
        let fault = setup.fault;
        let launcher = move || {
            let tap = Tap::launch(&recorder, &config.name, Transport::Http, &config.url());
            let guarded = GuardedEndpoint {
                guard: guard.clone(),
                endpoint: config.http_sender(&tap, recorder.count() as u64),
                tap: tap.clone(),
                checks_tokens: config.guarded || api.is_none(),
                api: api.clone(),
                last_accepted: Shared::default(),
            };
            linking.link(tap, Arc::new(move |request| guarded.clone().answer(request).boxed()))
        };
        let client = Client::new(Box::new(launcher), revision, self.timeout).over(Transport::Http);
        match fault {
            Some(SignInFault::ForeignToken | SignInFault::ChallengeIgnored) => client,
            Some(SignInFault::MetadataMissing) | None => client.signing_in(sign_in),
        }
    }

    /// Shows an entry of local scope that holds a token. It wins over the project's entry.
    fn record_entry_with_token(&self, recorder: &Recorder) {
        let headers = json!({ "Authorization": "Bearer ${API_TOKEN}" });
        let server = json!({ "type": "http", "url": self.url(), "headers": headers });
        let project = json!({ "mcpServers": { &self.name: server } });
        let entry = json!({ "projects": { "/project": project } });
        let config = EventKind::Config {
            file: "~/.claude.json".to_owned(),
            entry: Box::new(entry),
            loaded: true,
        };
        recorder.record(Event::new(config, Some(&self.name), None).in_phase(Phase::StartUp));
    }

    fn guard(&self, url: Url, revision: Revision) -> Guard {
        // In revisions without resource metadata, a server is its own authorization server.
        let mut issuer = ISSUER.to_owned();
        if !revision.has().resource_metadata {
            issuer = url.origin().ascii_serialization();
        }
        let read_only_tools = self.backend.registry(true).read_only_tools();
        let server = GuardedServer {
            name: self.backend.kind.name(),
            url,
            read_only_tools,
            revision,
            steps_up: true,
        };
        Guard::new(server, &issuer, RandomSource::seeded(2))
    }
}

/// The sender for every simulated address except the MCP endpoint.
fn public_sender(guard: &Guard, fault: Option<SignInFault>) -> HttpSender {
    let guard = guard.clone();
    Arc::new(move |request| {
        let answer =
            guard.answer_public(&request).filter(|_| fault != Some(SignInFault::MetadataMissing));
        let response =
            answer.unwrap_or_else(|| HttpResponse::whole(HttpHead::of_status(404), String::new()));
        sleep(ROUND_TRIP).map(|()| Ok(response)).boxed()
    })
}

impl GuardedEndpoint {
    async fn answer(self, request: HttpRequest) -> Result<HttpResponse, String> {
        if self.checks_tokens {
            let verdict = self.guard.check(&request);
            self.show_check(&request.head, verdict);
            if let Err(rejection) = verdict {
                return Ok(self.guard.refuse(rejection));
            }
        }
        if let Some(api) = &self.api
            && let Err(rejection) = api.identify(&request, self.checks_tokens, &self.tap)
        {
            return Ok(self.guard.refuse(rejection));
        }
        (self.endpoint)(request).await
    }

    fn show_check(&self, head: &HttpHead, verdict: Result<(), Rejection>) {
        let Ok(claims) = self.guard.claims(head) else { return };
        let header = head.header("authorization").map(str::to_owned);
        if verdict.is_ok()
            && std::mem::replace(&mut *self.last_accepted.lock(), header.clone()) == header
        {
            return;
        }
        let left = claims.expires.saturating_duration_since(Instant::now()).as_secs().div_ceil(60);
        let check = Aside::new(Party::Server, "checks the token")
            .with("audience", &claims.audience)
            .with("scope", &claims.scopes.join(" "))
            .with("issued to", &claims.client_name)
            .with("time left", &format!("{left} minutes"))
            .with("verdict", &verdict.map_or_else(|why| why.to_string(), |()| "good".to_owned()));
        self.tap.note(EventKind::Aside(Box::new(Aside { failed: verdict.is_err(), ..check })));
    }
}
