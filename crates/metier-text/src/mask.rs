use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

const MASK: &str = "[masked]";

/// In each pattern, the one group is the secret.
const PATTERNS: &[&str] = &[
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.)*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z))",
    r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12}\w*|AIza[\w-]{30}[\w-]*|dapi[0-9a-f]{32})",
    r"\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|[sr]k_live_|hf_oauth_|hf_jwt_)[\w-]{16}[\w-]*)",
    // Names in code start so too, but are words joined by underscores.
    r"\b((?:hf|npm)_[A-Za-z0-9]{24}\w*)",
    r"\b(eyJ[\w-]{6}[\w-]*\.[\w-]+\.[\w-]+)",
    r#"://[^\s/:@"']*:([^\s/"']+)@"#,
    r#"(?i:bearer|authorization\\?["']?[:=] *\\?["']?(?:basic|token)) +([\w.~+/=-]{8}[\w.~+/=-]*)"#,
    concat!(
        r"(?:(?i:password|passwd|passphrase|secret|token|(?:api|access|secret|private|account)[._-]?key|[&?]sig|",
        r#"signature|[_;]pwd)|密码|口令|密钥)\\?["']?[ \t]*(?:[:=]|：)[ \t]*"#,
        r#"(?:\\?"([^"\\\n]+)|'([^'\n]+)|([^\s"'\\,;&]+))"#
    ),
    r#"(?i:--(?:password|token|secret|api-key)|\w\.(?:password|secret\.key|access\.key))[ \t]+([^\s"'\\=:-][^\s"'\\]*)"#,
];

/// Every match of a pattern holds one of these, in some letter case.
const SIGNS: &str = "-----begin akia asia ltai aiza dapi ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox sk- k_live_ hf_ \
                     npm_ eyj :// bearer authorization passw passphrase secret token apikey api.key api_key api-key \
                     access private account signature pwd ?sig &sig 密码 口令 密钥";

static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    #[expect(clippy::expect_used, reason = "constant patterns, compiled by the tests")]
    RegexBuilder::new(&PATTERNS.join("|")).unicode(false).build().expect("valid patterns")
});

/// Values that follow a word such as `password:` and give nothing away.
fn is_placeholder(value: &str) -> bool {
    const WORDS: &[&str] = &["null", "none", "true", "false", "yes)", "no)", "yes", "no", "expired", "invalid"];
    value.starts_with(['<', '{', '[', '('])
        || value.starts_with("${")
        || value.starts_with("***")
        || value.strip_prefix('$').is_some_and(|name| name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_'))
        || value.len() < 3
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(value))
}

fn has_sign(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    SIGNS.split(' ').any(|sign| text.contains(sign))
}

/// Where `text` holds something that looks like a credential.
pub fn find_secrets(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    // Compiling the patterns is a tenth of a short command's time, and most short texts can do without.
    let is_plain = LazyLock::get(&SECRETS).is_none() && text.len() < 16 << 10 && !has_sign(text);
    let found = (!is_plain).then(|| SECRETS.captures_iter(text.as_bytes()));
    found
        .into_iter()
        .flatten()
        .filter_map(|groups| groups.iter().skip(1).flatten().next().map(|secret| secret.range()))
        .filter(|range| text.get(range.clone()).is_some_and(|value| !is_placeholder(value)))
}

/// `text` with each credential replaced by `[masked]`.
pub fn mask(text: &str) -> Cow<'_, str> {
    let mut masked = String::new();
    let mut copied = 0;
    for secret in find_secrets(text) {
        masked.push_str(&text[copied..secret.start]);
        masked.push_str(MASK);
        copied = secret.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked() {
        let key = format!("AKIA{}", "Q7".repeat(8));
        for (text, masked) in [
            ("db_password=hunter22 user=ann", "db_password=[masked] user=ann"),
            (r#"{"api_key": "one two"}"#, r#"{"api_key": "[masked]"}"#),
            ("postgres://ann:p@ss@db/x", "postgres://ann:[masked]@db/x"),
            ("Authorization: Bearer abc.def-12345", "Authorization: Bearer [masked]"),
            ("spark.hadoop.fs.s3a.secret.key  abc/def", "spark.hadoop.fs.s3a.secret.key  [masked]"),
            ("密码：abc123 已改", "密码：[masked] 已改"),
            (&format!("key {key}."), "key [masked]."),
            (&format!("login hf_{}", "aZ".repeat(17)), "login [masked]"),
        ] {
            assert_eq!(mask(text), masked);
            assert_eq!(mask(masked), masked);
        }
    }

    #[test]
    fn no_credential_lacks_a_sign() {
        let prefixes =
            "AKIA ASIA LTAI AIza dapi ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- sk- rk_live_ hf_ npm_ eyJ";
        let tails = ["1".repeat(16), "1".repeat(32), "1234567.1.1".to_owned()];
        let names = "Password passwd passphrase secret TOKEN apiKey api.key api_key api-key access_key private-key accountkey \
             &sig ?sig signature ;pwd 密码 口令 密钥";
        let others = [
            "-----BEGIN PRIVATE KEY-----",
            "a://b:cdef@g",
            "Bearer 12345678",
            "Authorization: Basic 12345678",
            "--api-key 123",
        ];
        let keys =
            prefixes.split(' ').map(|prefix| tails.iter().map(|tail| format!("{prefix}{tail} ")).collect::<String>());
        for text in keys.chain(names.split(' ').map(|name| format!("{name}=123"))).chain(others.map(str::to_owned)) {
            assert!(SECRETS.is_match(text.as_bytes()) && has_sign(&text), "{text}");
        }
    }

    #[test]
    fn ordinary_text_stays() {
        for text in ["max_tokens: 4096", "(using password: YES)", "token=${TOKEN}", "task-1234567890123456789"] {
            assert_eq!(mask(text), text);
        }
        for name in ["hf_checkpointing_mixin", "hf_AutoModelForCausalLM", "npm_package_dependencies_react"] {
            assert_eq!(mask(name), name);
        }
    }
}
