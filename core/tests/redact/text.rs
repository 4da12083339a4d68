use crate::{made_up, token};
use agentscroll::{ErrorCode, Redactor};
use serde_json::Value;

/// Secrets that are known by their shape.
const SHAPES: &[(&str, &str)] = &[
    ("anthropic_key", "sk-~ant-api03-{w:93}AA"),
    ("anthropic_key", "sk-~ant-oat01-{w:95}"),
    ("openai_key", "sk-~proj-{w:156}"),
    ("openrouter_key", "sk-~or-v1-{h:64}"),
    ("api_key", "sk-{a:48}"),
    ("api_key", "sk-{h:32}"),
    ("api_key", "gsk_{a:52}"),
    ("api_key", "xai-{a:80}"),
    ("api_key", "dop_~v1_{h:64}"),
    ("api_key", "shp~at_{h:32}"),
    ("api_key", "dckr_~pat_{w:27}"),
    ("api_key", "hvs.{w:90}"),
    ("github_token", "gh~p_{a:36}"),
    ("github_token", "gh~s_{a:36}"),
    ("github_token", "github_~pat_{a:22}_{a:59}"),
    ("gitlab_token", "gl~pat-{w:20}"),
    ("aws_access_key", "AK~IA{u:16}"),
    ("google_key", "AI~za{w:35}"),
    ("google_key", "ya29.{w:120}"),
    ("slack_token", "xo~xb-{d:12}-{d:13}-{a:24}"),
    ("stripe_key", "sk_~live_{a:24}"),
    ("npm_token", "npm_{a:36}"),
    ("pypi_token", "pypi-~AgEIcHlwaS5vcmc{w:120}"),
    ("huggingface_token", "hf_{a:34}"),
    ("sendgrid_key", "SG.{w:22}.{w:43}"),
    ("telegram_token", "{d:10}:AA{w:33}"),
    ("jwt", "ey~J{w:33}.ey~J{w:80}.{w:43}"),
    ("private_key", "AGE-SECRET-~KEY-1{u:58}"),
    (
        "private_key",
        "-----BEGIN PRIV~ATE KEY-----\n{b:64}\n{b:64}\n{b:10}==\n-----END PRIV~ATE KEY-----",
    ),
    (
        "private_key",
        "-----BEGIN RSA PRIV~ATE KEY-----\r\nProc-Type: 4,ENCRYPTED\r\n\r\n{b:64}\r\n-----END RSA PRIV~ATE KEY-----",
    ),
    (
        "private_key",
        "-----BEGIN PGP PRIV~ATE KEY BLOCK-----\n     2→\n     3→{b:64}\n     4→-----END PGP PRIV~ATE KEY BLOCK-----",
    ),
    ("private_key", "-----BEGIN OPENSSH PRIV~ATE KEY-----\n{b:70}\n{b:70}"),
    ("private_key", "{b:64}\n{b:20}\n-----END EC PRIV~ATE KEY-----"),
];

/// Secrets that are known by their place, which `§` marks.
const PLACES: &[(&str, &str, &str)] = &[
    ("url_password", "postgres://app:§@db:5432/shop", "{a:12}"),
    ("url_password", "redis://:§@cache", "{a:5}@{a:5}"),
    ("url_password", "s3://key:§@bucket/a", "x{a:9}/{a:20}"),
    ("url_password", "git clone https://§@example.com/a.git", "{h:40}"),
    ("url_password", "https://§@example.com/a.git", "{h:40}:x-oauth-basic"),
    ("webhook", "https://hooks.slack.com/services/§", "T{u:8}/B{u:10}/{a:24}"),
    ("authorization", "curl -H 'Authorization: Bearer §' x", "{a:32}"),
    ("authorization", "authorization: Basic §", "{b:22}=="),
    ("authorization", r#"{"Proxy-Authorization": "token §"}"#, "{h:40}"),
    ("authorization", "send Bearer § along", "{w:40}"),
    ("cookie", "Cookie: §", "theme=dark; sid={a:26}"),
    ("secret", "X-Api-Key: §", "{h:32}"),
    ("secret", "export AWS_SECRET_ACCESS_KEY=§", "{b:40}"),
    ("secret", "aws_secret_access_key = §", "{b:40}"),
    ("secret", "MAPS_KEY=§ npm start", "{h:32}"),
    ("secret", "SECRET_KEY_BASE: §", "{h:128}"),
    ("secret", "API_TOKEN_2=§", "{a:400}"),
    ("secret", "const apiKey = '§';", "{h:8}-{h:4}-{h:4}-{h:4}-{h:12}"),
    ("secret", r#"os.environ["SERVICE_TOKEN"] = "§""#, "{a:24}"),
    ("secret", r#"{"client_secret":"§"}"#, "{w:34}"),
    ("secret", r#"{"auths":{"x":{"auth":"§"}}}"#, "{b:40}"),
    ("secret", "//registry.example/:_authToken=§", "{h:36}"),
    ("secret", "https://example.com/a?access_token=§&page=2", "{a:30}"),
    ("secret", "AccountName=a;AccountKey=§;Suffix=b", "{b:86}=="),
    ("secret", "deploy --token § --now", "{a:24}"),
    ("password", "DB_PASSWORD=§", "{a:6}!#&{a:4}"),
    ("password", "+PGPASSWORD=§ psql", "tiger"),
    ("password", "JWT_SECRET=\"§\"", "two words {d:2}"),
    ("password", "SMTP_PASS=§", "pässwörd{d:2}"),
    ("password", "  password: §", "swordfish"),
    ("password", "**Password:** §", "Winter{d:4}!"),
    ("password", r#"connect(user="a", password="§")"#, r#"a\"b{a:6}"#),
    ("password", "'password' => '§',", "{a:10}"),
    ("password", "Server=db;Password=§;Encrypt=true", "{a:12}"),
    ("password", "curl -u admin:§ example.com", "{a:10}7"),
    ("password", "mysql -u root -p§ shop", "{a:10}"),
    ("password", "login --password §", "{a:10}7"),
    ("password", "CREATE USER a WITH PASSWORD '§';", "{a:10}"),
    ("password", "machine a.example login me password §", "{a:10}"),
    ("password", "my password is § there", "{a:6}7"),
    ("password", "DB_PASSWORD=§", "ab(c[{a:8}"),
    ("secret", "api_key = '§'", "plainletters"),
    ("password", "<password>§</password>", "{a:10}"),
];

/// Each secret in a text, that text as it should come out, and the kind.
fn table(seed: u64) -> Vec<(String, String, &'static str)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let shapes = SHAPES.iter().map(|(kind, shape)| (*kind, "用§, then", *shape));
    let row = |(kind, place, shape): (&'static str, &str, &str)| {
        let fill = |with: &str| format!("é\n{}\nend", place.replace('§', with));
        (fill(&made_up(shape, &mut random)), fill(&format!("[REDACTED:{kind}]")), kind)
    };
    shapes.chain(PLACES.iter().copied()).map(row).collect()
}

fn redacted(text: &str) -> String {
    Redactor::new().text(text).0.into_owned()
}

#[test]
fn each_secret_becomes_one_marker() {
    let mut wrong = Vec::new();
    for (text, expected, kind) in (0..100).flat_map(table) {
        let (out, found) = Redactor::new().text(&text);
        if out != expected || found.iter().ne([(kind, 1)]) {
            wrong.push(format!("{text:?} gave {out:?}"));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(30)].join("\n")
    );
}

#[test]
fn secrets_are_found_in_json_inside_json() {
    for (mut text, mut expected, _) in (0..5).flat_map(table) {
        for _ in 0..2 {
            (text, expected) = (Value::from(text).to_string(), Value::from(expected).to_string());
            assert_eq!(redacted(&text), expected);
        }
    }
}

#[test]
fn secrets_are_found_behind_escapes() {
    let token = token(1);
    for (text, expected) in [
        (format!(r"a \u0067{} b", &token[1..]), "a [REDACTED:github_token] b"),
        (
            format!("\x1b[31mghp_\x1b[m\x1b[K{}\x1b[m", &token[4..]),
            "\x1b[31m[REDACTED:github_token]\x1b[m",
        ),
        (r"ftp:\/\/a:tiger@b".into(), r"ftp:\/\/a:[REDACTED:url_password]@b"),
        ("?to=ftp%3A%2F%2Fa%3Atiger%40b".into(), "?to=ftp%3A%2F%2Fa%3A[REDACTED:url_password]%40b"),
    ] {
        assert_eq!(redacted(&text), expected);
    }
}

#[test]
fn what_only_looks_like_a_secret_stays() {
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id: 3f2b8c1e-7a4d-4e0b-9c55-0d1e2f3a4b5c",
        "integrity: sha512-q2VnZ3MgYW5kIGJhY29uIGFuZCBzcGFtIGFuZCBtb3JlIHNwYW0=",
        "task-0123456789abcdefghijklmnop sk-folding-cube-with-a-long-name",
        "max_tokens=4096 input_token: 12345678 next_page_token=a1b2c3d4e5f6",
        "password = request.form['password']",
        "password: str\ntoken: Option<String>,\npassword: string;",
        "connect(password=password, api_key=settings.oauth2.api_key)",
        "password = hashed_password",
        r#"if password == "tiger": token = base64.b64encode(x)"#,
        r#"input("Password: ") or "none""#,
        r#"{"password": "", "token": "keyword.control", "key": "user12345"}"#,
        r#"{"password": "Enter your password"}"#,
        "API_KEY=$API_KEY DB_PASSWORD=${DB_PASSWORD} TOKEN=<token> API_KEY=your-key-here",
        "PWD=/srv/app1 bypass=a1b2c3d4 PASSWORD_FILE=secrets1.txt PRIMARY_KEY=id",
        "Authorization: Bearer $TOKEN",
        "Password: must have eight letters",
        "http://localhost:5173/@vite/client ssh://git@example.com:22/a http://[::1]:80/@a",
        "postgres://app:${PASSWORD}@db",
        "docker run -u app:staff -p 80:80; mysql -u root -p shop",
        "it starts with -----BEGIN PRIVATE KEY----- and so on",
        r#"API_KEY=sk-ant-... API_KEY=getenv("A") {"apiKey": "OPENAI_API_KEY"}"#,
        "Token::Ident1234567",
    ] {
        assert_eq!(redacted(text), text);
    }
}

#[test]
fn any_mixture_is_redacted_once_and_for_all() {
    let redactor = Redactor::new().pattern("word", "[A-Z]{8}|é+").unwrap();
    let rows = table(0);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let mut text = String::new();
        for _ in 0..4 {
            let (row, ..) = random.choice(&rows).unwrap();
            let [a, b] = [0; 2].map(|_| row.floor_char_boundary(random.usize(..=row.len())));
            text += [&row[..a], &row[a.min(b)..a.max(b)]][random.usize(..2)];
            text += random
                .choice(["", "\\", "\"", "%4", "\\u00", "\x1b[", "\x1b[m", "=", "😀", "://"])
                .unwrap();
        }
        let (once, _) = redactor.text(&text);
        let (twice, found) = redactor.text(&once);
        assert_eq!((&twice, found.total()), (&once, 0), "{text:?}");
    }
}

#[test]
fn a_caller_adds_patterns() {
    for (regex, text, expected) in [
        (r"ACME-\d+", "ACME-1 and ACME-22", "[REDACTED:own] and [REDACTED:own]"),
        (r"pin (?<secret>\d+)?", "pin 12, pin ?", "pin [REDACTED:own], pin ?"),
        (r"x*", "abc", "abc"),
        (r"(?i)größe", r"GR\u00d6ße", "[REDACTED:own]"),
        (r"ger@db", "ftp://a:tiger@db/", "ftp://a:[REDACTED:url_password]/"),
    ] {
        assert_eq!(Redactor::new().pattern("own", regex).unwrap().text(text).0, expected);
    }
    for (kind, regex) in [("own", "(tiger"), ("own", r"\w{999}{999}"), ("", "a"), ("a]", "a")] {
        let error = Redactor::new().pattern(kind, regex).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidArgument);
        assert!(!error.message().contains("tiger"));
    }
}
