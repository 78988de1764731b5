//! The keys of well-known services, which are masked even in prose and data.

use std::ops::Range;

use super::pieces;
use super::shapes::{is_opaque, is_scrambled};

pub const MIN_KEY_BYTES: usize = 14;

const PREFIXES: &str = "sk- sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_ \
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ \
    glpat- glcbt- gldt- glffct- glft- glimt- glagent- gloas- glptt- glrt- glsoat- GR1348941 glsa_ \
    xoxb- xoxp- xoxa- xoxc- xoxd- xoxe- xoxe. xoxo- xoxr- xoxs- xapp- \
    AKIA ASIA AIza GOCSPX- ATATT ntn_ lin_api_ figd_ sbp_ sb_secret_ sntryu_ tvly- pplx- ctx7sk- gsk_ \
    shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_ pscale_tkn_ pscale_oauth_ pscale_pw_ \
    AGE-SECRET-KEY-1 PMAK- HRKU- NRAK- NRII- FLWSECK xkeysib- sq0atp- sq0csp- fio-u- dt0c01. \
    duffel_test_ duffel_live_ shippo_test_ shippo_live_ sm_aat_ sm_pat_ sm_sat_ s-s4t2 CLOJARS_";
/// These also begin ordinary identifiers, such as `npm_config_cache`, so the rest must look random.
const SHARED_PREFIXES: &str = "npm_ hf_ api_org_ pypi- secret_ fc- xai- dapi ya29. SG. hvs. hvb. \
    dp.pt. dp.st. ABIA ACCA LTAI AKCp cmVmd EZAK EZTK EAAA EAAC EAAM p8e- fo1_ ico- pnu_ pul- rdme_ \
    rubygems_ sgp_ tk-us- tfp_ API- A3-";
/// Keys that go on in base64, with its `+`, `/` and `=`.
const BASE64_PREFIXES: [&str; 10] = [
    "sntrys_",
    "ops_eyJ",
    "glc_",
    "eyJrIjoi",
    "ABSK",
    "bedrock-api-key-",
    "fm1a_",
    "fm1r_",
    "fm2_",
    "ZXlKaGJHY2lPaU",
];

pub fn find(text: &str, spans: &mut Vec<Range<usize>>) {
    let mut searched_to = 0;
    for (at, token) in pieces(text, |c| !is_key_char(c)) {
        let token = token.trim_end_matches('.');
        if at < searched_to {
            continue;
        }
        let mut end = at + token.len();
        if token.len() >= 4 && BASE64_PREFIXES.iter().any(|prefix| token.starts_with(prefix)) {
            let rest = text[at..].trim_start_matches(|c| is_key_char(c) || "+/=".contains(c));
            searched_to = text.len() - rest.len();
            end = searched_to;
            if end - at >= 32 {
                spans.push(at..end);
            }
        } else if token.len() >= MIN_KEY_BYTES && is_well_known(token, &text[..at]) {
            spans.push(at..end);
        }
    }
    // OpenShift's tokens begin with `sha256~`, and Microsoft Entra's have `Q~` as the fifth byte.
    if text.contains('~') {
        for (at, token) in pieces(text, |c| !is_key_char(c) && c != '~') {
            if token.len() >= 37 && (token.starts_with("sha256~") || token[4..].starts_with("Q~")) {
                spans.push(at..at + token.len());
            }
        }
    }
}

fn is_key_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn behind_prefix<'a>(token: &'a str, prefixes: &str) -> Option<&'a str> {
    for prefix in prefixes.as_bytes().split(|byte| *byte == b' ') {
        if token.as_bytes().starts_with(prefix) {
            return Some(&token[prefix.len()..]);
        }
    }
    None
}

/// Whether `token` has the form of a well-known service's key. `before` is the text that leads up
/// to it.
fn is_well_known(token: &str, before: &str) -> bool {
    let is_words =
        |rest: &str| rest.split(['-', '_']).all(|w| w.len() < 12 && !w.contains(char::is_numeric));
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_twilio = token.len() == 34 && token.strip_prefix("SK").is_some_and(is_hex);
    let is_telegram = token.len() >= 34 && token.starts_with("AA") && before.ends_with(':');
    let is_maxmind = token.len() == 40 && token.ends_with("_mmk");
    is_twilio
        || is_telegram
        || is_maxmind
        || is_dotted_key(token)
        || behind_prefix(token, PREFIXES).is_some_and(|rest| !is_words(rest))
        || behind_prefix(token, SHARED_PREFIXES).is_some_and(is_opaque)
}

/// A key in several parts, as JWTs and those of Discord, Mapbox and Terraform are. Its last part is
/// long, which that of a host or a file name is not.
fn is_dotted_key(token: &str) -> bool {
    let Some((first, last)) = token.rsplit_once('.') else { return false };
    let is_jwt = token.starts_with("eyJ") || token.contains(".eyJ");
    let is_airtable = first.starts_with("pat") && first.len() == 17 && last.len() == 64;
    let has_random_part = token.split('.').any(|part| part.len() >= 20 && is_scrambled(part));
    is_jwt || is_airtable || last.len() >= 16 && has_random_part
}
