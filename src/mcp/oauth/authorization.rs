//! The user's part: the browser goes to the authorization server, and comes back with a code
//! (basic/authorization#authorization-flow-steps).
//!
//! ```text
//! GET https://login.example/authorize?client_id=…&state=…&code_challenge=…&resource=…&scope=…
//! GET http://127.0.0.1:49152/callback?code=…&state=…&iss=https://login.example
//! ```
//!
//! Anyone who sees the second address has the code. So the client first makes up a *verifier*, sends
//! only its hash, and later shows the verifier with the code. That is PKCE.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;
use oauth2::{CsrfToken, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope};
use url::Url;

use super::discovery::{AuthServerMetadata, Discovery};
use super::registration::OAuthClient;
use super::{SignInError, Web, exchange};
use crate::mcp::trace::{Aside, EventKind, HttpHead, Party, Purpose};

/// The user's browser, together with the place where the client waits for it.
pub trait UserAgent: Send + Sync {
    /// The address on this machine to which the browser is to be sent back.
    fn redirect_uri(&self) -> &Url;

    /// Opens `address`, and gives the whole address at which the browser came back.
    fn visit<'a>(&'a self, address: &'a Url, web: &'a Web) -> BoxFuture<'a, Result<Url, String>>;
}

/// One visit of the browser to the authorization server. The state and the verifier are new for
/// each visit.
pub struct AuthorizationRequest<'a> {
    pub discovery: &'a Discovery,
    pub scopes: &'a [String],
    pub state: String,
    pub verifier: &'a PkceCodeVerifier,
}

impl AuthorizationRequest<'_> {
    /// Sends the browser to the authorization server, and returns the code that it brings back.
    pub async fn send(
        &self,
        client: &OAuthClient,
        browser: &dyn UserAgent,
        web: &Web,
    ) -> Result<String, SignInError> {
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(self.verifier);
        let pkce = Aside::new(Party::Client, "makes a PKCE pair")
            .with("verifier", self.verifier.secret())
            .with("challenge", challenge.as_str())
            .with("method", "S256: the challenge is the verifier's SHA-256");
        web.note(EventKind::Aside(Box::new(pkce)));
        let redirect_uri = RedirectUrl::from_url(browser.redirect_uri().clone());
        let (address, _) = client
            .authorize_url(|| CsrfToken::new(self.state.clone()))
            .set_pkce_challenge(challenge)
            .set_redirect_uri(std::borrow::Cow::Owned(redirect_uri))
            .add_scopes(self.scopes.iter().cloned().map(Scope::new))
            .add_extra_param("resource", &self.discovery.resource)
            .url();

        let callback = browser.visit(&address, web).await.map_err(SignInError::NoCallback)?;
        let head = HttpHead::of_request("GET", callback.as_str());
        web.note(exchange([Party::Browser, Party::Client], Purpose::Callback, &head, ""));
        code_in(&callback, &self.state, &self.discovery.auth_metadata)
    }
}

/// Any web page can send the browser to our address, so nothing in it is believed, not even an
/// error, until `state` and `iss` are right (basic/authorization#authorization-response-validation).
fn code_in(
    callback: &Url,
    state: &str,
    auth_metadata: &AuthServerMetadata,
) -> Result<String, SignInError> {
    let mut fields = BTreeMap::new();
    for (name, value) in callback.query_pairs().into_owned() {
        if fields.insert(name, value).is_some() {
            return Err(SignInError::UntrustedCallback("a field that is given twice"));
        }
    }
    if fields.get("state").is_none_or(|returned| returned != state) {
        return Err(SignInError::UntrustedCallback("a `state` that is not ours"));
    }
    match fields.get("iss") {
        Some(issuer) if *issuer != auth_metadata.issuer => {
            return Err(SignInError::UntrustedCallback("an `iss` that is not the issuer we asked"));
        }
        None if auth_metadata.names_itself => {
            return Err(SignInError::UntrustedCallback(
                "no `iss`, though the metadata promises one",
            ));
        }
        _ => {}
    }
    match fields.get("error").map(String::as_str) {
        Some("access_denied") => Err(SignInError::Denied),
        Some(error) => {
            let description = fields.get("error_description").map_or("", String::as_str);
            let reason = format!("{error:.80} {description:.200}");
            Err(SignInError::AuthorizationRefused(reason.trim().to_owned()))
        }
        None => fields.remove("code").ok_or(SignInError::UntrustedCallback("no `code`")),
    }
}
