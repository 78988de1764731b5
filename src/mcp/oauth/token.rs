//! The token endpoint (basic/authorization#resource-parameter-implementation).
//!
//! ```text
//! POST /token  grant_type=authorization_code&code=…&code_verifier=…&resource=https://mcp.example/mcp
//! 200          {"access_token":"8hN2…","token_type":"Bearer","expires_in":3600,"refresh_token":"…"}
//! ```
//!
//! `resource` names the server that the token is for, so that no other will take it.

use std::borrow::Cow;

use oauth2::basic::{BasicErrorResponse, BasicTokenResponse, BasicTokenType};
use oauth2::{
    AuthorizationCode, PkceCodeVerifier, RedirectUrl, RefreshToken, RequestTokenError,
    TokenResponse,
};
use serde_json::Value;
use url::Url;

use super::registration::OAuthClient;
use super::{SignInError, Web};
use crate::base::system::network::is_valid_header;
use crate::mcp::trace::{HttpHead, Party, Purpose};

/// What an authorization server has issued.
pub struct Tokens {
    pub access: String,
    pub refresh: Option<String>,
}

/// One client at one token endpoint, asking for tokens for one server.
pub struct TokenEndpoint<'a> {
    pub client: &'a OAuthClient,
    pub resource: &'a str,
    pub web: &'a Web,
}

impl TokenEndpoint<'_> {
    /// Exchanges the code that the browser has brought for tokens.
    pub async fn redeem(
        &self,
        code: String,
        verifier: PkceCodeVerifier,
        redirect_uri: &Url,
    ) -> Result<Tokens, SignInError> {
        let send = |request| post(self.web.clone(), Purpose::Token, request);
        let request = self
            .client
            .exchange_code(AuthorizationCode::new(code))
            .set_pkce_verifier(verifier)
            .set_redirect_uri(Cow::Owned(RedirectUrl::from_url(redirect_uri.clone())))
            .add_extra_param("resource", self.resource);
        tokens(request.request_async(&send).await)
    }

    /// Exchanges a refresh token for new tokens. The old refresh token stays valid unless a new one
    /// comes.
    pub async fn refresh(&self, refresh_token: &str) -> Result<Tokens, SignInError> {
        let send = |request| post(self.web.clone(), Purpose::Refresh, request);
        let old = RefreshToken::new(refresh_token.to_owned());
        let request =
            self.client.exchange_refresh_token(&old).add_extra_param("resource", self.resource);
        let mut tokens = tokens(request.request_async(&send).await)?;
        tokens.refresh.get_or_insert(old.into_secret());
        Ok(tokens)
    }
}

/// Carries a request that the oauth2 crate has built, so that the trace sees it.
async fn post(
    web: Web,
    purpose: Purpose,
    request: oauth2::HttpRequest,
) -> Result<oauth2::HttpResponse, SignInError> {
    let mut head = HttpHead::of_request("POST", &request.uri().to_string());
    for (name, value) in request.headers() {
        head = head.with(name.as_str(), value.to_str().unwrap_or_default());
    }
    let page =
        web.send(Party::Client, purpose, head, &String::from_utf8_lossy(request.body())).await?;
    let answer = page.document().filter(|answer| answer["error"].is_null());
    let Some(Value::Object(mut answer)) = answer else {
        return Err(SignInError::TokenRefused(page.error_text()));
    };
    // We use neither `expires_in` nor `scope`, so they are removed in case the server has given
    // them the wrong type.
    answer.remove("expires_in");
    answer.remove("scope");
    Ok(oauth2::HttpResponse::new(Value::Object(answer).to_string().into_bytes()))
}

fn tokens(
    outcome: Result<BasicTokenResponse, RequestTokenError<SignInError, BasicErrorResponse>>,
) -> Result<Tokens, SignInError> {
    let refusal = |reason: &str| Err(SignInError::TokenRefused(reason.to_owned()));
    let response = match outcome {
        Ok(response) => response,
        Err(RequestTokenError::Request(error)) => return Err(error),
        // The parser's error is not shown, because it could quote a token.
        Err(_) => {
            return refusal(
                "the answer lacks `access_token` or `token_type`, or a field has the wrong type",
            );
        }
    };
    let access = response.access_token().secret().clone();
    if *response.token_type() != BasicTokenType::Bearer
        || !is_valid_header("Authorization", &access)
    {
        return refusal("what it gives is not a bearer token");
    }
    Ok(Tokens { access, refresh: response.refresh_token().map(|token| token.secret().clone()) })
}
