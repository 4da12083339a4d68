//! Tells names that hold secrets from others, and secrets from code and placeholders.

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    /// Something that a person chose, so any text will do.
    Password,
    /// The same under another word, which prose and code use more freely.
    Secret,
    /// Something that a machine made, so it looks random.
    Token,
    Authorization,
    Cookie,
}

impl Holds {
    /// By the last words of a name, in any style: `DB_PASSWORD`, `apiKey`, `x-auth-token`.
    pub(super) fn of(name: &str) -> Option<Self> {
        const STAGES: &[&str] = &["prod", "production", "dev", "staging", "test", "live", "base"];
        const USES: &[&str] = &[
            "api",
            "secret",
            "private",
            "access",
            "account",
            "auth",
            "app",
            "client",
            "master",
            "signing",
            "encryption",
            "license",
            "subscription",
            "service",
            "shared",
            "admin",
            "refresh",
        ];
        // These are handles into a list or a text.
        const HANDLES: &[&str] = &[
            "page",
            "next",
            "continuation",
            "cancellation",
            "progress",
            "sync",
            "eos",
            "bos",
            "pad",
        ];
        let is_shouted = || name.contains('_') && !name.bytes().any(|it| it.is_ascii_lowercase());
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '_');
        let stem = without(stem, STAGES).unwrap_or(stem);
        let is_word =
            |words| without(stem, words).is_some_and(|rest| starts_word(stem, rest.len()));
        if name == "PWD" {
            None
        } else if without(stem, &["password", "passwd", "passphrase"]).is_some() {
            Some(Self::Password)
        } else if without(stem, &["secret"]).is_some() || is_word(&["pass", "pwd"]) {
            Some(if is_shouted() { Self::Password } else { Self::Secret })
        } else if let Some(rest) = without(stem, &["token"]) {
            let holds = if is_shouted() || without(rest, USES).is_some() {
                Self::Secret
            } else {
                Self::Token
            };
            without(rest, HANDLES).is_none().then_some(holds)
        } else if let Some(rest) = without(stem, &["key"]) {
            let is_private = || is_shouted() && without(rest, &["public", "cache"]).is_none();
            without(rest, USES)
                .map(|_| Self::Secret)
                .or_else(|| is_private().then_some(Self::Token))
        } else if without(stem, &["authorization"]).is_some() {
            Some(Self::Authorization)
        } else if is_word(&["cookie"]) {
            Some(Self::Cookie)
        } else {
            is_word(&["auth", "credential", "credentials", "sig", "amz-signature", "pat"])
                .then_some(Self::Token)
        }
    }

    pub(super) fn kind(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Secret | Self::Token => "secret",
            Self::Authorization => "authorization",
            Self::Cookie => "cookie",
        }
    }

    /// Where the secret starts in a literal value, if that is one.
    pub(super) fn secret_in(self, value: &str) -> Option<usize> {
        match self {
            Self::Password => is_password(value).then_some(0),
            Self::Secret => {
                let is_phrase = value.len() >= 6 && !value.contains(' ') && is_password(value);
                (is_phrase || is_random(value)).then_some(0)
            }
            Self::Token => is_random(value).then_some(0),
            Self::Cookie => {
                let mut values = value.split(';').filter_map(|it| Some(it.split_once('=')?.1));
                values.any(is_random).then_some(0)
            }
            Self::Authorization => {
                let start = scheme(value);
                let rest = &value[start..];
                let is_plain = rest.len() < 16 && rest.bytes().all(|it| it.is_ascii_lowercase());
                let is_credential =
                    start > 0 && rest.len() >= 6 && !is_plain && !is_placeholder(rest);
                (is_credential || is_random(rest)).then_some(start)
            }
        }
    }
}

/// The length of `Bearer ` or the like at the start of a header's value.
pub(super) fn scheme(value: &str) -> usize {
    let schemes = ["bearer ", "basic ", "token ", "bot ", "apikey ", "key ", "negotiate ", "ntlm "];
    let starts =
        |it: &&str| value.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it));
    schemes.into_iter().find(starts).map_or(0, str::len)
}

/// What is before the one of `words` that ends the name.
fn without<'a>(name: &'a str, words: &[&str]) -> Option<&'a str> {
    let last = name.as_bytes().last()?.to_ascii_lowercase();
    words.iter().filter(|word| word.as_bytes().last() == Some(&last)).find_map(|word| {
        let (rest, end) = name.split_at_checked(name.len().checked_sub(word.len())?)?;
        end.eq_ignore_ascii_case(word).then(|| rest.trim_end_matches(['_', '-', '.', ' ']))
    })
}

/// Whether a word starts at `at`, or after the mark there.
fn starts_word(name: &str, at: usize) -> bool {
    let bytes = name.as_bytes();
    at == 0
        || !bytes[at].is_ascii_alphabetic()
        || (bytes[at].is_ascii_uppercase() && !bytes[at - 1].is_ascii_uppercase())
}

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// A variable, a template, a path, a mask, or a word that stands for no value.
fn is_placeholder(value: &str) -> bool {
    const STARTS: &[&str] = &[
        "${",
        "$(",
        "{",
        "<",
        "%(",
        "%s",
        "#{",
        "[redacted",
        "your",
        "xxx",
        "**",
        "...",
        "…",
        "•",
        "./",
        "../",
        "~/",
        "/home/",
        "/users/",
        "/tmp/",
        "/run/",
        "/etc/",
        "/var/",
        "/path/",
        "http://",
        "https://",
        "process.env",
        "os.environ",
        "env.",
        "env:",
        "$env:",
    ];
    const WORDS: &[&str] = &[
        "true",
        "false",
        "null",
        "none",
        "nil",
        "undefined",
        "string",
        "str",
        "text",
        "bytes",
        "bool",
        "boolean",
        "number",
        "any",
        "yes",
        "required",
        "optional",
        "redacted",
        "password",
        "pass",
        "passwd",
        "pwd",
        "secret",
        "token",
        "value",
        "placeholder",
        "example",
    ];
    let starts =
        |it: &&str| value.get(..it.len()).is_some_and(|start| start.eq_ignore_ascii_case(it));
    let is_variable = |name: &str| {
        let has = |test: fn(&u8) -> bool| name.as_bytes().iter().any(test);
        name.bytes().all(is_word) && !(has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit))
    };
    let is_name = |it: &str| it.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    STARTS.iter().any(starts)
        || WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
        || value.strip_prefix(['$', '%']).is_some_and(|it| is_variable(it.trim_end_matches('%')))
        || (value.contains('_') && is_name(value))
        || !value.chars().any(char::is_alphanumeric)
}

pub(super) fn is_password(value: &str) -> bool {
    let is_label = || value.contains(' ') && (value.contains("assword") || value.trim() != value);
    value.len() >= 3 && !is_placeholder(value) && !is_label()
}

/// Whether a machine may have made it: letters among digits, or letters of both cases in no order.
pub(super) fn is_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let count = |test: fn(&u8) -> bool| bytes.iter().filter(|it| test(it)).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let is_mixed = digits > 0 && (upper + lower > 0 || digits >= 16);
    let is_jumbled = bytes.len() >= 16 && upper.min(lower) * 4 >= bytes.len();
    bytes.len() >= 8
        && (is_mixed || is_jumbled)
        && bytes.iter().all(|it| it.is_ascii_graphic() && !b"[]{}()".contains(it))
        && !is_placeholder(value)
}
