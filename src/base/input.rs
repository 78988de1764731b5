//! Reads the files that users hand over.

mod pieces;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub use pieces::TextPieces;

pub const MIB: usize = 1 << 20;

/// A file holds bytes that are no text in its encoding.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("it is not UTF-8 or UTF-16 text (see line {line}); save it as UTF-8")]
pub struct WrongEncoding {
    /// The first line with such bytes, counted from 1.
    pub line: usize,
}

/// The text of a file, in which U+FFFD stands for any bytes that could not be decoded.
pub struct Decoded {
    pub text: String,
    pub error: Option<WrongEncoding>,
}

/// What to call `path` in a message.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// The text of a file, or of stdin for `-`, in UTF-8 or whatever its byte order mark says.
pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    decode(&read_bytes(path, limit)?).with_context(|| cannot_read(path))
}

/// The bytes of a file, or of stdin for `-`.
pub fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path, limit)?.read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    check_size(path, bytes.len() as u64, limit)?;
    Ok(bytes)
}

/// Opens a file, or stdin for `-`. It gives one byte more than `limit` at most.
fn open(path: &Path, limit: usize) -> Result<Box<dyn Read>> {
    let most = limit as u64 + 1;
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin().take(most)));
    }
    let file = File::open(path).with_context(|| cannot_read(path))?;
    check_size(path, file.metadata().map_or(0, |metadata| metadata.len()), limit)?;
    Ok(Box::new(file.take(most)))
}

fn check_size(path: &Path, bytes: u64, limit: usize) -> Result<()> {
    ensure!(
        bytes <= limit as u64,
        "{} is larger than the limit of {} MiB",
        name(path),
        limit / MIB
    );
    Ok(())
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}

/// Fails with [`WrongEncoding`] unless every byte is text.
pub fn decode(bytes: &[u8]) -> Result<String> {
    let decoded = decode_lossy(bytes);
    match decoded.error {
        Some(error) => Err(error.into()),
        None => Ok(decoded.text),
    }
}

/// Decodes a file that is useful even with a few wrong bytes, such as a log.
pub fn decode_lossy(bytes: &[u8]) -> Decoded {
    let (text, had_errors) = match bytes {
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) => (text.to_owned(), false),
            Err(_) => (String::from_utf8_lossy(rest).into_owned(), true),
        },
    };
    let mut error = None;
    if had_errors {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        error = Some(WrongEncoding { line: before.matches('\n').count() + 1 });
    }
    Decoded { text, error }
}

/// The text, and whether any bytes could not be decoded.
fn from_utf16(bytes: &[u8], unit_of: fn([u8; 2]) -> u16) -> (String, bool) {
    let (pairs, odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit_of).collect();
    let (mut text, had_errors) = match String::from_utf16(&units) {
        Ok(text) => (text, false),
        Err(_) => (String::from_utf16_lossy(&units), true),
    };
    if odd_byte.is_empty() {
        return (text, had_errors);
    }
    text.push(char::REPLACEMENT_CHARACTER);
    (text, true)
}

/// `text` with a line feed wherever a line ends. A terminal pastes a lone carriage return.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_encoding_is_named_with_its_line_and_a_real_replacement_character_is_text() {
        let error = decode(b"one\nJos\xe9\n").unwrap_err();
        assert_eq!(error.downcast_ref::<WrongEncoding>().unwrap().line, 2);
        assert_eq!(decode("\u{feff}a\u{fffd}".as_bytes()).unwrap(), "a\u{fffd}");
        assert_eq!(decode(b"\xff\xfe\xe9\x00").unwrap(), "é");
    }

    #[test]
    fn utf_16_is_read_in_either_byte_order_and_half_of_a_character_is_an_error() {
        assert_eq!(decode(b"\xff\xfea\x00\x3d\xd8\x00\xde").unwrap(), "a😀");
        assert_eq!(decode(b"\xfe\xff\x00a\xd8\x3d\xde\x00").unwrap(), "a😀");
        for cut in [&b"\xff\xfe\n\x00a"[..], b"\xff\xfe\n\x00\x3d\xd8"] {
            let Decoded { text, error } = decode_lossy(cut);
            assert_eq!((text.as_str(), error.unwrap().line), ("\n\u{fffd}", 2));
        }
    }
}
