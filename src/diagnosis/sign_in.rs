//! What each exchange of a sign-in means, and the notes beside its fields (basic/authorization).

use crate::mcp::trace::{Purpose, WebExchange};

/// The narration for an exchange that has none of its own.
pub fn narration(exchange: &WebExchange) -> &'static str {
    use Purpose::*;
    match (exchange.purpose, exchange.http.status) {
        (ResourceMetadata | ServerMetadata, Some(400..)) => {
            "The document is not at this address. If it can be at another, the client tries that next."
        }
        (_, Some(400..)) => "The request is refused. The status and the body say why.",
        (ResourceMetadata, None) => {
            "The client asks the server who may issue tokens for it. This document is public."
        }
        (ResourceMetadata, Some(_)) => {
            "The server names itself and its authorization servers. It does not sign anyone in."
        }
        (ServerMetadata, None) => {
            "The client asks the authorization server to describe itself, at a well-known address."
        }
        (ServerMetadata, Some(_)) => {
            "These are the endpoints for the next steps. The client goes on only if `issuer` is the one it asked."
        }
        (Registration, None) => {
            "The authorization server has never heard of this client, so the client registers itself."
        }
        (Registration, Some(_)) => {
            "A client id names the program and not the user. It is not secret, and gives no access."
        }
        (Authorization, None) => {
            "The browser opens the address that the client made. The client never sees a password."
        }
        (Authorization, Some(_)) => "The page says who asks for what. The user decides.",
        (Consent, None) => "The browser sends the user's choice to the authorization server.",
        (Consent, Some(_)) => {
            "The browser is sent back to the client, with a code that works once, and expires soon."
        }
        (Callback, None) => "The client has been listening on this machine, and gets the answer.",
        (Callback, Some(_)) => "The browser's part is over.",
        (Token, None) => {
            "The client trades the code for a token. The verifier proves that it began this sign-in."
        }
        (Token, Some(_)) => {
            "The access token is good for one server, some scopes and a short time."
        }
        (Refresh, None) => {
            "The client trades its refresh token for a new token. The user is not asked."
        }
        (Refresh, Some(_)) => {
            "The client gets a new access token, and perhaps a new refresh token."
        }
        (Other, None) => "This HTTP request is not part of the host's MCP connection.",
        (Other, Some(_)) => "The response to it.",
    }
}

/// The note for a field of a JSON body, a form or a URL's query.
pub fn note(purpose: Purpose, field: &str) -> Option<&'static str> {
    Some(match (purpose, field) {
        (Purpose::Other, _) => return None,
        (Purpose::ResourceMetadata, "resource") => "must be the server we called",
        (_, "resource") => "the audience",
        (_, "authorization_servers") => "who issues its tokens",
        (_, "scopes_supported") => "what can be asked for",
        (_, "issuer") => "must be the one we asked",
        (_, "authorization_endpoint") => "for the browser",
        (_, "token_endpoint") => "for the code",
        (_, "registration_endpoint") => "for a client id",
        (_, "code_challenge_methods_supported") => "sign-in needs S256",
        (_, "redirect_uris") => "where a code may go",
        (_, "redirect_uri") => "the way back",
        (_, "token_endpoint_auth_method") => "how the client proves itself",
        (_, "client_id") => "names the program",
        (Purpose::Authorization, "state") => "must come back unchanged",
        (_, "state") => "must be the one we sent",
        (_, "code_challenge") => "hash",
        (_, "code_verifier") => "the secret",
        (_, "code") => "works once",
        (_, "iss") => "who is answering",
        (_, "scope") => "the rights asked for",
        (_, "access_token") => "goes with every request",
        (_, "expires_in") => "in seconds",
        (_, "refresh_token") => "never goes to the MCP server",
        _ => return None,
    })
}
