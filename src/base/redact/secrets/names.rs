//! Tells from the name of a flag, variable, header or field whether its value is a secret.

use std::ops::Range;

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sensitivity {
    Open,
    /// The name means a secret in a setting, but is an everyday word in data. Examples are `key`
    /// and `signature`.
    Doubtful,
    Secret,
}

const LONGEST_NAME: usize = 80;

/// Words that name a secret even at the end of a longer word, as in `PGPASSWORD`.
const SECRET: [&str; 13] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
];
const DOUBTFUL: [&str; 13] = [
    "key",
    "keys",
    "pass",
    "pwd",
    "pw",
    "pat",
    "auth",
    "bearer",
    "jwt",
    "sig",
    "signature",
    "secrets",
    "dsn",
];
const KINDS_OF_SECRET_KEY: &str = "api access private license licence master signing encryption \
    subscription service account app auth";
/// Last words which show that the value only describes a secret, as in `TOKEN_FILE`.
const METADATA_WORDS: &str = "file path dir url uri endpoint name id env var type mode method limit count length \
    usage budget ttl expiry expires at stdin command cmd helper store policy required enabled hint server \
    symbol status state address kind format version scope scopes label description index price balance amount";
/// These words mean other things too, so `tokenColour` is in doubt where `passwordAdmin` is not.
const AMBIGUOUS: &str = "token secret credential credentials authorization cookie";
/// Last words which show that the value is the secret itself, as in `token_value`.
const VALUE_WORDS: &str = "key value string str text data base hash code header json raw plain b";
/// Words before the last which show that it is no secret, as in `--no-auth` and `pageToken`.
const HARMLESS: &str = "no use skip disable enable require allow has is max progress page next continuation \
    pagination resumption sync cancellation public";

/// Whether `word` is in a list of words separated by spaces, in any case.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.as_bytes()
        .split(|byte| *byte == b' ')
        .any(|entry| entry.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

pub fn sensitivity(name: &str) -> Sensitivity {
    if name.len() > LONGEST_NAME {
        return Sensitivity::Open;
    }
    let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
    let lowercase = if has_capitals { &name.to_ascii_lowercase() } else { name };
    let words: SmallVec<[&str; 4]> =
        word_places(name).into_iter().map(|place| &lowercase[place]).collect();
    let Some((last, before)) = words.split_last() else { return Sensitivity::Open };
    let is_secret = |word: &&str| SECRET.iter().any(|ending| word.ends_with(ending));
    let is_variable = !before.is_empty() && !name.contains(char::is_lowercase);
    let sensitivity = if words.iter().any(is_secret) {
        let is_plain = words.iter().any(|word| is_secret(word) && !is_listed(AMBIGUOUS, word));
        let is_sure = is_plain || is_variable || is_secret(last) || is_listed(VALUE_WORDS, last);
        if is_sure { Sensitivity::Secret } else { Sensitivity::Doubtful }
    } else if DOUBTFUL.contains(last) {
        let is_password = name.contains('.') && is_listed("pass pwd pw", last);
        let is_secret_key =
            *last == "key" && before.iter().any(|word| is_listed(KINDS_OF_SECRET_KEY, word));
        if is_variable || is_password || is_secret_key {
            Sensitivity::Secret
        } else {
            Sensitivity::Doubtful
        }
    } else {
        return Sensitivity::Open;
    };
    let qualifier = before.last().is_some_and(|word| is_listed(HARMLESS, word));
    if qualifier || is_listed(METADATA_WORDS, last) { Sensitivity::Open } else { sensitivity }
}

/// How likely it is that the argument after the flag `word` is a secret.
pub fn sensitivity_of_flag(word: &str) -> Sensitivity {
    if word.starts_with('-') && word.chars().all(is_name_char) {
        sensitivity(word)
    } else {
        Sensitivity::Open
    }
}

/// Splits a name into words. For example, `xApi-Key2` has the words `x`, `Api` and `Key`.
pub fn word_places(name: &str) -> SmallVec<[Range<usize>; 4]> {
    let mut words: SmallVec<[Range<usize>; 4]> = SmallVec::new();
    let mut previous = b' ';
    for (at, byte) in name.bytes().enumerate() {
        if byte.is_ascii_alphabetic() {
            let goes_on = previous.is_ascii_uppercase()
                || previous.is_ascii_lowercase() && byte.is_ascii_lowercase();
            match words.last_mut() {
                Some(word) if goes_on => word.end = at + 1,
                _ => words.push(at..at + 1),
            }
        }
        previous = byte;
    }
    words
}
