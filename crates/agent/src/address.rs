//! A server's address, from what people type.

use std::fmt;
use std::net::IpAddr;

use reqwest::Url;

use crate::TurnError;

/// A base URL. It displays without the user name and password that it may hold.
#[derive(Clone)]
pub struct Address(Url);

impl Address {
    /// Takes `host:port`, and URLs with or without `/v1`, or with the endpoint's own path left on.
    pub fn parse(text: &str) -> Result<Self, TurnError> {
        let text = text.trim();
        let parse = |text: &str| Url::parse(text).map_err(|_| TurnError::BadAddress);
        let mut url = if text.contains("://") {
            parse(text)?
        } else {
            // A bare domain is a hosted service, whose key must not travel in the clear.
            let secure = parse(&format!("https://{text}"))?;
            let is_service = secure.port().is_none() && secure.domain().is_some_and(|name| name.contains('.'));
            if is_service { secure } else { parse(&format!("http://{text}"))? }
        };
        if !matches!(url.scheme(), "http" | "https") || url.query().is_some() || url.fragment().is_some() {
            return Err(TurnError::BadAddress);
        }
        let path = url.path().trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        url.set_path(if path.is_empty() { "/v1" } else { &path });
        Ok(Self(url))
    }

    /// For requests, not for people.
    pub fn base_url(&self) -> &str {
        self.0.as_str()
    }

    /// Whether the host is `domain` or lies under it.
    pub fn is_in(&self, domain: &str) -> bool {
        let below = self.0.domain().and_then(|host| host.strip_suffix(domain));
        below.is_some_and(|below| below.is_empty() || below.ends_with('.'))
    }

    pub fn is_this_machine(&self) -> bool {
        let ip = self.0.host_str().and_then(|host| host.trim_matches(['[', ']']).parse::<IpAddr>().ok());
        self.is_in("localhost") || ip.is_some_and(|ip| ip.to_canonical().is_loopback() || ip.is_unspecified())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.0.origin().ascii_serialization(), self.0.path())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_type_becomes_a_base_url() {
        for (typed, meant) in [
            ("127.0.0.1:1234", "http://127.0.0.1:1234/v1"),
            (" localhost:1234/v1/ ", "http://localhost:1234/v1"),
            ("studio.example:8080", "http://studio.example:8080/v1"),
            ("http://[::1]:8080/", "http://[::1]:8080/v1"),
            ("api.example.com/v1", "https://api.example.com/v1"),
            ("api.example.com:443", "https://api.example.com/v1"),
            ("https://example.com/api/v1/chat/completions", "https://example.com/api/v1"),
            ("https://me:hunter2@example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), meant);
        }
        for typed in ["", "not a url", "ftp://example.com", "http://", "https://example.com/v1?key=abc", "host:port"] {
            assert_eq!(Address::parse(typed).err(), Some(TurnError::BadAddress), "{typed}");
        }
    }

    #[test]
    fn only_loopback_is_this_machine() {
        let is_here = |text| Address::parse(text).unwrap().is_this_machine();
        assert!(["localhost:1", "llm.localhost:1", "127.0.0.2:1", "[::1]:1", "0.0.0.0:1"].into_iter().all(is_here));
        assert!(!["notlocalhost:1", "localhost.example:1", "127.0.0.1.example:1"].into_iter().any(is_here));
    }
}
