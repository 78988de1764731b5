//! Reads what a server's question needs: a form's fields, a page's address, or folders.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};
use url::{Host, Url};

use super::form::{self, Field};
use crate::mcp::protocol::questions::Root;
use crate::mcp::protocol::schema::Schema;
use crate::mcp::protocol::{as_text, items};

const MAX_CHOICES: usize = 300;

/// One field of a server's form (client/elicitation#requested-schema).
pub struct AskedField {
    pub field: Field,
    pub title: String,
    /// This is `Null` if the field has no default.
    pub default: Value,
    /// This is empty if the user types the value.
    pub choices: Vec<FieldChoice>,
    /// Whether the value is an array of choices.
    pub takes_several: bool,
}

pub struct FieldChoice {
    pub value: Value,
    pub title: String,
}

pub fn asked_fields(schema: &Value) -> Vec<AskedField> {
    let mut asked = Vec::new();
    for field in form::schema_fields(schema) {
        let own = &schema["properties"][&field.name];
        let takes_several = own["type"] == "array";
        asked.push(AskedField {
            title: own["title"].as_str().unwrap_or(&field.name).to_owned(),
            default: own["default"].clone(),
            choices: choices(if takes_several { &own["items"] } else { own }),
            takes_several,
            field,
        });
    }
    asked
}

/// A choice is written as an `enum`, whose titles older servers give in `enumNames`, or as a list
/// of constants with titles.
fn choices(schema: &Value) -> Vec<FieldChoice> {
    let choice = |value: &Value, title: &Value| FieldChoice {
        value: value.clone(),
        title: title.as_str().map_or_else(|| as_text(value), str::to_owned),
    };
    if schema["type"] == "boolean" {
        return vec![choice(&json!(true), &json!("yes")), choice(&json!(false), &json!("no"))];
    }
    let mut choices = Vec::new();
    for (n, value) in items(&schema["enum"]).iter().enumerate() {
        choices.push(choice(value, &schema["enumNames"][n]));
    }
    for branch in items(&schema["oneOf"]).iter().chain(items(&schema["anyOf"])) {
        if let Some(value) = branch.get("const") {
            choices.push(choice(value, &branch["title"]));
        }
    }
    choices.truncate(MAX_CHOICES);
    choices
}

/// Says what is wrong with a filled form. A schema that cannot be read refuses nothing.
pub fn check_form(schema: &Value, content: &Value) -> Result<(), String> {
    match Schema::compile(schema) {
        Ok(schema) => schema.check(content),
        Err(_) => Ok(()),
    }
}

/// The address of a page that a server wants opened, as a browser would read it.
pub struct PageAddress {
    pub url: Url,
    pub host: String,
    pub warnings: Vec<&'static str>,
}

impl PageAddress {
    /// Returns `None` unless the address is a web page. Any other kind of address could start a
    /// program.
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok()?;
        if !matches!(url.scheme(), "http" | "https") {
            return None;
        }
        let is_local = match url.host()? {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        };
        let host = url.host_str()?.to_owned();
        let mut warnings = Vec::new();
        if url.scheme() == "http" && !is_local {
            warnings.push("It is not https, so others can read what you enter.");
        }
        if host.split('.').any(|label| label.starts_with("xn--")) {
            warnings.push("The host name has letters outside ASCII, and may imitate another.");
        }
        if !url.username().is_empty() || url.password().is_some() {
            warnings.push("The part before the @ is not the host name.");
        }
        Some(Self { url, host, warnings })
    }
}

/// Reads whole paths or `file://` URIs, with commas between them.
pub fn roots(text: &str) -> Result<Vec<Root>> {
    let mut roots = Vec::new();
    for folder in text.split([',', '\n']).map(str::trim).filter(|folder| !folder.is_empty()) {
        let url = if folder.starts_with("file://") {
            Url::parse(folder).with_context(|| format!("{folder} is not a URI"))?
        } else {
            Url::from_file_path(folder)
                .map_err(|()| anyhow!("{folder} is neither an absolute path nor a file:// URI"))?
        };
        let name = folder.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next();
        roots.push(Root { uri: url.into(), name: name.unwrap_or_default().to_owned() });
    }
    ensure!(!roots.is_empty(), "name a folder, or choose to share none");
    Ok(roots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_web_page_can_be_opened_and_its_real_host_is_named() {
        for text in ["file:///etc/passwd", "javascript:alert(1)", "--help", "ssh://example.com", ""]
        {
            assert!(PageAddress::parse(text).is_none(), "{text}");
        }
        for (text, host, warnings) in [
            ("https://example.com/key?a=1", "example.com", 0),
            ("http://127.0.0.1:3000/", "127.0.0.1", 0),
            ("http://bank.example@other.example/", "other.example", 2),
            ("https://bänk.example/", "xn--bnk-qla.example", 1),
        ] {
            let page = PageAddress::parse(text).unwrap();
            assert_eq!((page.host.as_str(), page.warnings.len()), (host, warnings));
        }
    }

    #[test]
    fn a_root_is_a_file_uri() {
        let found = roots("file:///a/my shop/, file:///b").unwrap();
        assert_eq!(
            [&found[0].uri, &found[0].name, &found[1].name],
            ["file:///a/my%20shop/", "my shop", "b"]
        );
        assert!(
            roots("shop").is_err() && roots("https://example.com").is_err() && roots(" ,").is_err()
        );
    }
}
