use std::time::Duration;

use reqwest::Url;

use crate::Error;

/// Where a model is, and how to speak to it. There is no default host: nothing goes where the user didn't say.
#[derive(Clone)]
pub struct Endpoint {
    /// Ends in a slash, as in `http://localhost:11434/v1/`.
    pub base_url: Url,
    pub api_key: Option<String>,
    /// A gateway may leave it to its clients.
    pub model: Option<String>,
    pub protocol: Protocol,
    pub tool_calls: ToolCalls,
    /// The longest silence that is waited out.
    pub timeout: Duration,
    pub temperature: Option<f64>,
    pub max_reply_tokens: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// `chat/completions`: OpenAI, Ollama, vLLM, llama.cpp and most others.
    OpenAi,
    /// `messages`.
    Anthropic,
}

/// How a model asks for a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolCalls {
    /// By the protocol's own means, and in JSON once the server says that the model has none.
    Native,
    /// By a JSON object in its text.
    Json,
}

impl Endpoint {
    /// Takes an address as providers print it: with `/v1` or with no path, and with or without the method's name.
    pub fn new(base_url: &str, model: Option<String>) -> Result<Self, Error> {
        let parsed = Url::parse(base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = parsed.ok_or_else(|| Error::BaseUrl(metier_text::mask(base_url).into_owned()))?;
        let path = url.path().trim_end_matches('/').to_owned();
        let is_anthropic = url.host_str() == Some("api.anthropic.com") || path.ends_with("/messages");
        let folder = path.trim_end_matches("/chat/completions").trim_end_matches("/messages");
        url.set_path(&format!("{}/", if path.is_empty() { "/v1" } else { folder }));
        Ok(Self {
            base_url: url,
            api_key: None,
            model,
            protocol: if is_anthropic { Protocol::Anthropic } else { Protocol::OpenAi },
            tool_calls: ToolCalls::Native,
            timeout: Duration::from_secs(300),
            temperature: None,
            max_reply_tokens: None,
        })
    }

    /// The address without what may be secret in it.
    pub fn address(&self) -> String {
        format!("{}{}", self.base_url.origin().ascii_serialization(), self.base_url.path().trim_end_matches('/'))
    }

    /// An HTTP client for this endpoint. It follows no redirect, since the key would go along.
    pub fn http_client(&self) -> reqwest::Result<reqwest::Client> {
        let mut builder = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(self.timeout.min(Duration::from_secs(10)))
            .read_timeout(self.timeout);
        let host = self.base_url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback()) {
            builder = builder.no_proxy();
        }
        if self.base_url.scheme() == "http" {
            // Reading the system's certificates costs more than the rest of a step.
            builder = builder.tls_certs_only([]);
        }
        builder.build()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_may_be_written_in_any_usual_way() {
        for written in
            ["http://h:8", "http://h:8/", "http://h:8/v1", " http://h:8/v1/", "http://h:8/v1/chat/completions"]
        {
            assert_eq!(Endpoint::new(written, None).unwrap().base_url.as_str(), "http://h:8/v1/");
        }
        assert_eq!(Endpoint::new("https://u:secret@h/api/v3?key=secret", None).unwrap().address(), "https://h/api/v3");
        assert_eq!(Endpoint::new("http://h/v1/messages", None).unwrap().protocol, Protocol::Anthropic);
        assert!(Endpoint::new("localhost:11434", None).is_err());
    }
}
