//! Finds secrets by where they stand and by how they look.
//!
//! The finders are plain scans that pass over the text once, with nothing to compile at start-up.

mod arguments;
mod formats;
mod names;
mod passphrases;
mod places;
mod shapes;
mod urls;
mod vendors;

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::decoding::{behind_colours, behind_escapes};
pub(super) use names::{
    Sensitivity, is_listed, is_name_char, sensitivity, sensitivity_of_flag, word_places,
};
pub(super) use shapes::{could_be_credential, is_opaque, is_placeholder};

pub const MASK: &str = "***";

/// What kind of text is searched, which settles the doubtful cases.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextKind {
    /// A command line, URL or error message, where anything that might be a secret is masked.
    Setting,
    /// Prose, code or data, where hashes, ids and the word "key" are ordinary.
    Content,
}

/// A command line, URL, failure reason or line of stderr with `***` for each secret.
pub fn mask(text: &str) -> Cow<'_, str> {
    cover(text, secret_spans(text))
}

/// A command and its arguments as one masked line. A secret argument is masked whole, even with
/// spaces.
pub fn mask_words(words: &[String]) -> String {
    let mut shown = Vec::new();
    let mut previous = "";
    for word in words {
        shown.push(match word.split_once(' ') {
            Some(_) if is_secret_flag(previous) => Cow::Borrowed(MASK),
            Some((first, _)) if first.contains('=') && mask(first).ends_with("=***") => mask(first),
            _ => Cow::Borrowed(word.as_str()),
        });
        previous = word;
    }
    mask(&shown.join(" ")).into_owned()
}

/// Whether a field with this name or title may hold a secret, whatever its value looks like.
pub fn names_a_secret(name: &str) -> bool {
    // A title is a phrase, and its last word says little: "Password for the server".
    let mut parts = name.split_whitespace().chain([name]);
    // A field named `key` most often holds the id of a ticket, a file or a row.
    parts.any(|part| sensitivity(part) != Sensitivity::Open && !is_listed("key keys", part))
}

/// Whether `word` is a flag whose argument would be masked, whatever that looks like.
fn is_secret_flag(word: &str) -> bool {
    word.starts_with('-') && mask(&format!("{word} word")).ends_with(MASK)
}

/// The bytes that [`mask`] hides, in no order and perhaps overlapping.
pub fn secret_spans(text: &str) -> Vec<Range<usize>> {
    find(text, TextKind::Setting)
}

/// A secret as it was written, and as a server would quote it after taking it out of a URL or
/// putting it into one.
pub fn spellings(secret: &str) -> impl Iterator<Item = String> {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    let decoded = percent_decode_str(secret).decode_utf8_lossy();
    let escapes = Vec::from_iter(utf8_percent_encode(&decoded, ESCAPED));
    let mut lowercase = String::new();
    for piece in &escapes {
        lowercase += &if piece.starts_with('%') { piece.to_lowercase() } else { piece.to_string() };
    }
    let encoded = escapes.concat();
    let mut spellings = vec![secret.to_owned()];
    for spelling in [decoded.to_string(), encoded.replace("%20", "+"), encoded, lowercase] {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings.into_iter()
}

pub(super) fn find(text: &str, kind: TextKind) -> Vec<Range<usize>> {
    if is_short_word(text) {
        return Vec::new();
    }
    let search = |text: &str| behind_colours(text, |text| find_as_written(text, kind));
    let mut spans = search(text);
    // Text may quote JSON. A backslash alone is no sign of that, as Windows paths are full of them.
    let quotes_json = text.contains("\\u00") || text.contains("\\\"") || text.contains("\":");
    if quotes_json && text.contains('\\') {
        spans.extend(behind_escapes(text, search));
    }
    spans
}

/// Whether `text` is too short to be a key, and has no sign or space that could set a name before a
/// value. Most strings in a message are like that.
fn is_short_word(text: &str) -> bool {
    text.len() < vendors::MIN_KEY_BYTES && text.chars().all(|c| is_name_char(c) || c == '/')
}

/// The values that `text` itself calls secrets, and that are so surely secrets that they may be
/// looked for elsewhere.
pub(super) fn named_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = behind_colours(text, |text| find_by_place(text, TextKind::Setting));
    if !spans.is_empty() {
        spans.retain(|span| could_be_credential(&text[span.clone()]));
        spans.extend(behind_colours(text, |text| find_by_place(text, TextKind::Content)));
        spans.retain(|span| !is_listed(formats::NO_SECRETS, &text[span.clone()]));
    }
    spans
}

fn find_by_place(text: &str, kind: TextKind) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    places::after_signs(text, kind, &mut spans);
    places::after_words(text, kind, &mut spans);
    arguments::find(text, &mut spans);
    formats::find(text, &mut spans);
    urls::find(text, &mut spans);
    spans.retain(|span| !span.is_empty());
    for span in &mut spans {
        span.end += passphrases::later_words(text, span);
    }
    spans
}

fn find_as_written(text: &str, kind: TextKind) -> Vec<Range<usize>> {
    let mut spans = find_by_place(text, kind);
    vendors::find(text, &mut spans);
    shapes::find(text, kind, &mut spans);
    spans.retain(|span| !span.is_empty());
    spans
}

/// `text` with one `***` for each stretch that `spans` cover.
pub fn cover(text: &str, mut spans: Vec<Range<usize>>) -> Cow<'_, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    spans.sort_by_key(|span| span.start);
    let mut covered = String::new();
    let mut end = 0;
    for (n, span) in spans.into_iter().enumerate() {
        if n == 0 || span.start > end {
            covered.push_str(&text[end..span.start]);
            covered.push_str(MASK);
        }
        end = end.max(span.end);
    }
    Cow::Owned(covered + &text[end..])
}

/// The non-empty stretches of `text` between `separators`, each with its offset.
pub(super) fn pieces(
    text: &str,
    separators: impl Fn(char) -> bool,
) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split(separators).filter(|piece| !piece.is_empty());
    pieces.map(move |piece| (piece.as_ptr().addr() - text.as_ptr().addr(), piece))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each example marks its secrets «like this».
    #[test]
    fn secrets_are_masked_and_nothing_else() {
        for example in [
            "npx srv --api-key «hunter» --port 80",
            "srv --token=«abc» --clientSecret «x» -password «y»",
            "srv --password \"«correct horse»\" --verbose",
            "srv -k «a1b2c3d4e5» -p 8080:80",
            "docker run -e GITHUB_PAT=«abc» -e PGPASSWORD=«a&b;c» -e DEBUG=1 image",
            "env 'SECRET_KEY_BASE=«abc»' srv",
            "mcp-remote --header Authorization: Bearer «abc» --debug",
            "mcp-remote --header Authorization:Basic «YTpi»",
            "mcp-remote --header X-Tenant: «acme» --header Accept: text/plain",
            "mcp-proxy --headers X-Api-Key «abc» http://localhost/sse",
            "srv -H Cookie: «a=b; c=d» --debug",
            "curl -u bob:«pw» localhost",
            "mysql-mcp -u root -p«letters» shop",
            "srv -u root -p «letters» -k «more»",
            "Command failed: /usr/bin/mysql -uroot -p«letters» shop",
            "Command '['mysql', '-p«abc»', '--password', '«two words»', 'shop']' returned 1",
            r#"ran ["srv","--token","«abc»"] and [srv, --api-key, «abc123», serve]"#,
            "srv --passphrase «correct horse» --port 80",
            "srv --password «correct horse battery» - failed",
            "DB_PASSWORD=«correct horse battery staple»",
            "DB_PASSWORD=«abc» npm run dev",
            "srv --password «abc» serve",
            "password=«abc» is not valid",
            "Incorrect API key provided: «abc123def456»",
            "Invalid API key: «letters»",
            r#"srv --config {"apiKey":"«abc»","region":"eu"}"#,
            r#"srv --config "{\"token\": \"«abc»\"}""#,
            "Server=db;User Id=sa;Password=«abc»;Database=shop",
            "postgresql://app:«p@ss/w#rd»@db:5432/shop",
            "x DRIVER={SQL};UID=sa;PWD=«Foxglove1»; y UID=sa;PWD=«{a;b}}c}»;Encrypt=yes",
            "docker run -t image mysql -u root -p «letters»",
            "TOKEN\x1b[0m=\x1b[1m«abc»\x1b[0m",
            "srv «hvs.a7Zq81LmNp02XcVb» «sk.eyJhIjoxfQ.c2ln» «MTa7Zq81LmNp02XcVbRt55.a7Zq81.Lm0Np2XcVbRt5KkJh»",
            "srv «glc_a7Zq81Lm/Np02+XcVbRt55a7Zq81LmNp0==» «glrt-a7Zq81LmNp02XcVb»",
            "redis://:«abc»@cache",
            "https://«abc»@example.com/repo.git",
            "root:«abc»@tcp(db:3306)/shop",
            "https://example.com/mcp?team=eng&k=«abc»&profile=«a1b2c3d4e5f6»#access_token=«x»",
            "https://example.com/s/«Zm9vYmFy12345678»/mcp",
            "https://example.com/«123e4567-e89b-12d3-a456-426614174000»/sse",
            "https://example.com/key/«abc123»/mcp",
            "srv «ghp_abcdefghijklmnop» «sk-ant-api03-abcdefgh» «AKIAIOSFODNN7EXAMPLE»",
            "srv «9f86d081884c7d659a2feaa0c55ad015» «wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY»",
            "HTTP 401: invalid API key '«abcd1234»'",
            "rejected token: «abcd1234», try again",
            "sent Bearer «abc.def-1» to the server",
            r#"HTTP 401 Bearer scope="files:read", resource_metadata="https://a.example/x""#,
            r#"HTTP 401 Bearer resource_metadata="https://a.example/x""#,
            "srv --key ${KEY:-«abc»} --dir ${MY_TOKEN:-«abc»}",
            "-----BEGIN PRIVATE KEY-----«\nMIIE\n»-----END PRIVATE KEY-----",
        ] {
            let expected: String =
                example.split(['«', '»']).step_by(2).collect::<Vec<_>>().join(MASK);
            assert_eq!(mask(&example.replace(['«', '»'], "")), expected);
        }
    }

    #[test]
    fn a_secret_is_spelt_in_each_way_that_a_url_has() {
        assert_eq!(Vec::from_iter(spellings("Fox1")), ["Fox1"]);
        assert_eq!(Vec::from_iter(spellings("A/ b")), ["A/ b", "A%2F+b", "A%2F%20b", "A%2f%20b"]);
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "srv --key ${KEY} --token=$TOKEN --password %DB_PASS% --secret ${input:api-key}",
            "srv --header Authorization: Bearer ${TOKEN} https://u:${PASS}@example.com/?k=${KEY}",
            "srv --token-file /run/token --max-tokens 100 --no-auth serve --auth --verbose",
            "docker run -e GITHUB_TOKEN ghcr.io/acme/k8s-mcp-server-v2:1.2.3",
            "node /home/dev/.npm/_npx/a3241bba59c344f5/index.js build/v2/McpServer2/index",
            "uvx --from git+ssh://git@example.com/acme/tool@v1.2 npm:tool@1.2.3 task-master-ai",
            "http://127.0.0.1:4010/auth/sse?workspace=engineering-platform-team http://auth:8080/@me",
            "Check that the token is valid. Bearer token missing. Invalid token: expired",
            "docker run -i -t mcp-server2 && docker run -t server2 && srv -t build-2024",
            "docker run -u node -p 3000:3000 -p127.0.0.1:80:80/tcp --user node:node mcp/x",
            r"uvx srv --db-path C:\Users\me@corp\db.sqlite --token-symbol ETH",
            "-----END PRIVATE KEY----- was expected",
            "Give --token, --password, or both. Run mysql -p to be asked.",
            "PWD=/home/dev plugin:auth:server 2026-07-28T10:00:00Z 日本語: キー",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn no_finder_would_find_a_secret_in_a_short_word(
            word in "(mysql|-p|-u|--token|sk-|ghp_|eyJ|glc_|[aZ19_./-]){0,8}",
        ) {
            prop_assert!(!is_short_word(&word) || find_as_written(&word, TextKind::Setting).is_empty());
        }

        #[test]
        fn a_flagged_secret_is_masked_whatever_follows(
            rest in r#"(key|token|Bearer|--|-H|https://|\$\{|[}:=@/?&;"'\\ é日a1-]){0,30}"#,
        ) {
            let masked = mask(&format!("--token hunter {rest}")).into_owned();
            prop_assert!(masked.starts_with("--token ***"), "{masked}");
        }
    }
}
