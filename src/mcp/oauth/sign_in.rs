//! One client's sign-in to one server: its token, and what to do when that is refused
//! (basic/authorization#step-up-authorization-flow).
//!
//! | The server answers | The client |
//! |---|---|
//! | 401, and there is no token | Signs in |
//! | 401, and the token used to work | Refreshes it if it can, and otherwise signs in afresh |
//! | 403 for a scope that it has not asked for | Signs in again, for the old scopes and the new |
//! | Anything else | Gives up, or the user would be sent round in circles |
//!
//! Tokens are kept here, in memory, and nowhere else.

use std::sync::Arc;

use futures_util::FutureExt;
use oauth2::PkceCodeVerifier;
use url::Url;

use super::authorization::AuthorizationRequest;
use super::discovery::Discovery;
use super::registration::Registration;
use super::token::{TokenEndpoint, Tokens};
use super::{
    Challenge, ClientIdentity, RandomSource, SignInError, UserAgent, Web, address, discover,
};
use crate::base::system::Shared;
use crate::base::system::network::{HttpHead, HttpRequest, HttpResponse};
use crate::mcp::trace::{Aside, EventKind, Facts, IssuedSecrets, Party};
use crate::mcp::transport::http::{self, HttpSender};
use crate::mcp::transport::{Link, Tap};

const MAX_REDIRECTS: usize = 5;

/// Everything that is needed to create a [`SignIn`].
pub struct SignInConfig {
    pub web: Web,
    pub browser: Arc<dyn UserAgent>,
    pub identity: ClientIdentity,
    pub randomness: RandomSource,
    /// The server's URL, and the headers that go with every request to it.
    pub head: HttpHead,
}

/// The sign-in of one client. Clones share one token.
#[derive(Clone)]
pub struct SignIn {
    pub(super) web: Web,
    browser: Arc<dyn UserAgent>,
    identity: ClientIdentity,
    /// The transport reads this for each request, so a new token is used at once.
    head: Shared<HttpHead>,
    secrets: IssuedSecrets,
    state: Shared<SignInState>,
}

struct SignInState {
    randomness: RandomSource,
    /// The server's latest refusal, until it has been dealt with.
    challenge: Option<Challenge>,
    grant: Option<Grant>,
    token_status: TokenStatus,
    /// A refusal that signing in could not resolve, and why. It is not tried again.
    failure: Option<(Challenge, SignInError)>,
}

/// What the user has allowed.
#[derive(Clone)]
struct Grant {
    discovery: Discovery,
    registration: Registration,
    scopes: Vec<String>,
    refresh_token: Option<String>,
}

/// Whether the server has accepted the current token yet.
#[derive(Clone, Copy, PartialEq)]
enum TokenStatus {
    /// The user has just signed in, and the server has not yet accepted the token.
    Issued,
    /// The token has just been refreshed, and the server has not yet accepted it.
    Refreshed,
    /// The server has accepted the token, or there is no token.
    Accepted,
}

impl SignIn {
    /// Nothing is sent until the server refuses a request.
    pub fn new(setup: SignInConfig) -> Self {
        let SignInConfig { web, browser, identity, randomness, head } = setup;
        let secrets = IssuedSecrets::default();
        if let ClientIdentity::Registered { secret: Some(secret), .. } = &identity {
            secrets.add(secret);
        }
        let state = SignInState {
            randomness,
            challenge: None,
            grant: None,
            token_status: TokenStatus::Accepted,
            failure: None,
        };
        Self { web, browser, identity, head: Shared::new(head), secrets, state: Shared::new(state) }
    }

    /// Every token, code and secret that it has had, now or later, for masking.
    pub fn secrets(&self) -> IssuedSecrets {
        self.secrets.clone()
    }

    /// The server's URL, and the headers that now go with every request to it.
    pub fn head(&self) -> HttpHead {
        self.head.lock().clone()
    }

    /// Who has issued the token and for which scopes, or why there is none. `None` if the server
    /// has never asked.
    pub fn outcome(&self) -> Option<Result<(String, Vec<String>), SignInError>> {
        let state = self.state.lock();
        if let Some((_, error)) = &state.failure {
            return Some(Err(error.clone()));
        }
        let grant = state.grant.as_ref()?;
        Some(Ok((grant.registration.issuer.clone(), grant.scopes.clone())))
    }

    /// Lets a sign-in that has failed be tried again, as when the user asks for that.
    pub fn forget_failure(&self) {
        self.state.lock().failure = None;
    }

    /// A link to the server on which each request carries the token. `sender` must follow no redirect.
    pub fn link(&self, tap: Tap, sender: HttpSender) -> Link {
        let sign_in = self.clone();
        let watching: HttpSender =
            Arc::new(move |request| sign_in.clone().send(sender.clone(), request).boxed());
        http::link_with_changing_head(tap, self.head.clone(), watching)
    }

    /// Sends one request to the server, and notes what its answer says of the token.
    async fn send(
        self,
        sender: HttpSender,
        mut request: HttpRequest,
    ) -> Result<HttpResponse, String> {
        let mut response = sender(request.clone()).await?;
        for _ in 0..MAX_REDIRECTS {
            let Some(next) = self.redirect_in(&response.head) else { break };
            request.head.url = Some(next.to_string());
            response = sender(request.clone()).await?;
            response.head.url = Some(next.to_string());
        }
        let mut state = self.state.lock();
        if response.head.status != Some(401) {
            state.token_status = TokenStatus::Accepted;
        }
        if let Some(challenge) = Challenge::of(&response.head) {
            state.challenge = Some(challenge);
        }
        Ok(response)
    }

    /// A token follows a redirect only within the resource that it was issued for.
    fn redirect_in(&self, response: &HttpHead) -> Option<Url> {
        let next = self.web.server.join(response.header("location")?).ok()?;
        let resource = match &self.state.lock().grant {
            Some(grant) => Url::parse(&grant.discovery.resource).ok()?,
            None => self.web.server.join("/").ok()?,
        };
        let is_followed =
            matches!(response.status, Some(307 | 308)) && address::covers(&resource, &next);
        if is_followed { Some(next) } else { None }
    }

    /// Deals with the server's latest refusal, and says whether the request is worth sending again.
    pub async fn handle_refusal(&self, tap: &Tap) -> bool {
        let Some(challenge) = self.state.lock().challenge.take() else { return false };
        if self.state.lock().failure.as_ref().is_some_and(|(failed, _)| *failed == challenge) {
            return false;
        }
        let web = Web { tap: Some(tap.clone()), ..self.web.clone() };
        let Err(error) = self.get_token(&web, &challenge).await else {
            self.state.lock().failure = None;
            return true;
        };
        let stop = Aside::new(Party::Client, &format!("sign-in fails at {}", error.step()))
            .with("because", &error.to_string())
            .with("look at", error.responsible_party());
        let (fact, value) = error.fact();
        let mut facts = Facts::default();
        facts.add(fact, value);
        tap.note_with_facts(EventKind::Aside(Box::new(Aside { failed: true, ..stop })), facts);
        self.state.lock().failure = Some((challenge, error));
        false
    }

    async fn get_token(&self, web: &Web, challenge: &Challenge) -> Result<(), SignInError> {
        // A token must not cross a network unencrypted.
        address::checked(&address::canonical(&web.server), &web.server)?;
        let (grant, token_status) = {
            let state = self.state.lock();
            (state.grant.clone(), state.token_status)
        };
        let Some(mut grant) = grant else { return self.start_sign_in(web, challenge, None).await };
        if challenge.needs_more_scope {
            if !add_scopes(&mut grant.scopes, &challenge.scopes) {
                return Err(SignInError::ScopeNotGranted(challenge.scopes.join(" ")));
            }
            if !grant.registration.allows(&grant.scopes) {
                grant.registration = self.register(web, &grant.discovery, &grant.scopes).await?;
            }
            return self.authorize(web, grant).await;
        }
        if token_status == TokenStatus::Issued {
            return Err(SignInError::FreshTokenRefused);
        }
        if token_status == TokenStatus::Accepted && self.refresh(web, &grant).await {
            return Ok(());
        }
        self.start_sign_in(web, challenge, Some(grant)).await
    }

    /// Discovery comes first each time, since the server may have moved to another issuer.
    async fn start_sign_in(
        &self,
        web: &Web,
        challenge: &Challenge,
        earlier: Option<Grant>,
    ) -> Result<(), SignInError> {
        let discovery = discover(web, challenge).await?;
        let auth_metadata = &discovery.auth_metadata;
        // The challenge says what this request needs, which may be less than the metadata lists.
        let mut scopes = challenge.scopes.clone();
        if scopes.is_empty() {
            scopes = discovery.scopes.clone();
        }
        // Some issuers give a refresh token only for this scope.
        let offline = ["offline_access".to_owned()];
        if !scopes.is_empty() && auth_metadata.scopes.contains(&offline[0]) {
            add_scopes(&mut scopes, &offline);
        }
        let registration = match earlier {
            Some(earlier) if earlier.registration.issuer == auth_metadata.issuer => {
                add_scopes(&mut scopes, &earlier.scopes);
                if earlier.registration.allows(&scopes) {
                    earlier.registration
                } else {
                    self.register(web, &discovery, &scopes).await?
                }
            }
            Some(_) if matches!(self.identity, ClientIdentity::Registered { .. }) => {
                return Err(SignInError::IssuerChanged(auth_metadata.issuer.clone()));
            }
            _ => self.register(web, &discovery, &scopes).await?,
        };
        self.authorize(web, Grant { discovery, registration, scopes, refresh_token: None }).await
    }

    /// Gets a client id that may ask for `scopes`.
    async fn register(
        &self,
        web: &Web,
        discovery: &Discovery,
        scopes: &[String],
    ) -> Result<Registration, SignInError> {
        let redirect_uri = self.browser.redirect_uri().as_str();
        let auth_metadata = &discovery.auth_metadata;
        let registration =
            Registration::obtain(web, auth_metadata, &self.identity, redirect_uri, scopes).await?;
        self.secrets.add(registration.secret().unwrap_or_default());
        Ok(registration)
    }

    /// Asks the user for `grant`.
    async fn authorize(&self, web: &Web, grant: Grant) -> Result<(), SignInError> {
        let Grant { discovery, registration, scopes, .. } = &grant;
        let client = &registration.client(&discovery.auth_metadata);
        let state = self.state.lock().randomness.text(16);
        let verifier = PkceCodeVerifier::new(self.state.lock().randomness.text(32));
        self.secrets.add(verifier.secret());
        let request = AuthorizationRequest { discovery, scopes, state, verifier: &verifier };
        let code = request.send(client, &*self.browser, web).await?;
        self.secrets.add(&code);
        let endpoint = TokenEndpoint { client, resource: &discovery.resource, web };
        let tokens = endpoint.redeem(code, verifier, self.browser.redirect_uri()).await?;
        self.keep(grant, tokens, TokenStatus::Issued);
        Ok(())
    }

    /// Uses the refresh token, and returns whether that brought a new access token.
    async fn refresh(&self, web: &Web, grant: &Grant) -> bool {
        let Some(refresh_token) = &grant.refresh_token else { return false };
        let client = &grant.registration.client(&grant.discovery.auth_metadata);
        let endpoint = TokenEndpoint { client, resource: &grant.discovery.resource, web };
        let Ok(tokens) = endpoint.refresh(refresh_token).await else { return false };
        self.keep(grant.clone(), tokens, TokenStatus::Refreshed);
        true
    }

    fn keep(&self, grant: Grant, tokens: Tokens, token_status: TokenStatus) {
        self.secrets.add(&tokens.access);
        self.secrets.add(tokens.refresh.as_deref().unwrap_or_default());
        let mut head = self.head.lock();
        head.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("authorization"));
        head.headers.push(("Authorization".to_owned(), format!("Bearer {}", tokens.access)));
        let mut state = self.state.lock();
        state.grant = Some(Grant { refresh_token: tokens.refresh, ..grant });
        state.token_status = token_status;
    }
}

/// Adds the scopes in `more`, and returns whether any of them was new.
fn add_scopes(scopes: &mut Vec<String>, more: &[String]) -> bool {
    let before = scopes.len();
    for scope in more {
        if !scopes.contains(scope) {
            scopes.push(scope.clone());
        }
    }
    scopes.len() > before
}
