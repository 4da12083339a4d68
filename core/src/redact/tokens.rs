//! Secrets that their own shape gives away, or the words before them.

use super::Finding;
use super::values::{is_password, is_random};
use regex::bytes::Regex;
use std::sync::LazyLock;

/// A kind, a pattern whose one group is the secret, and a last check of that.
///
/// No pattern may fail after an unbounded stretch of text: the search would come back to it, and
/// take quadratic time.
type Rule = (&'static str, &'static str, fn(&str) -> bool);

const ANY: fn(&str) -> bool = |_| true;

/// For places where a plain word is more often prose, or a group's name.
fn is_odd_password(value: &str) -> bool {
    is_password(value) && !value.bytes().all(|byte| byte.is_ascii_lowercase())
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    ("anthropic_key", r"(sk-ant-[\w-]{16,})", ANY),
    ("openrouter_key", r"(sk-or-v1-\w{20,})", ANY),
    ("openai_key", r"\b(sk-(?:proj|svcacct|admin)-[\w-]{16,})", ANY),
    ("stripe_key", r"\b((?:[sr]k_(?:live|test)|whsec)_[[:alnum:]]{16}\w*)", ANY),
    ("api_key", r"\b(sk-[[:alnum:]]{20}[\w-]*)", ANY),
    ("api_key", r"\b((?:sk[-_]|csk-|xai-|pplx-|nvapi-|tvly-|gsk_|r8_|pcsk_|lsv2_)[\w-]{20,})", is_random),
    ("github_token", r"(gh[pousr]_[[:alnum:]]{20}\w*|github_pat_\w{22,})", ANY),
    ("gitlab_token", r"\b(gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.[\w-]+)*)", ANY),
    ("aws_access_key", r"\b((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,})", ANY),
    ("google_key", r"\b(AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}|1//0[\w-]{40,})", ANY),
    ("slack_token", r"\b((?:xox[abeprs]|xapp)-[[:alnum:]-]{10,})", ANY),
    ("npm_token", r"\b(npm_[[:alnum:]]{30}\w*)", ANY),
    ("pypi_token", r"(pypi-Ag[\w-]{30,})", ANY),
    ("huggingface_token", r"\b(hf_[[:alnum:]]{30}\w*)", ANY),
    ("sendgrid_key", r"\b(SG\.[\w-]{20,24}\.[\w-]{30,})", ANY),
    ("telegram_token", r"(?:\b|bot)(\d{8,10}:AA[\w-]{30,})", ANY),
    ("private_key", r"(AGE-SECRET-KEY-1[A-Z0-9]{40,})", ANY),
    // A key in PEM's armour, encoded once more, as Kubernetes keeps it.
    ("private_key", r"(LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[[:alnum:]+/=]{20,})", ANY),
    ("api_key", concat!(
        r"\b((?:do[opr]_v1_|shp(?:at|ca|pa|ss)_|dckr_pat_|lin_api_|ntn_|sbp_|sb_secret_|glsa_|glc_|",
        r"sntry[su]_|hv[sb]\.|dp\.(?:pt|st)\.|pul-|PMAK-|ATATT|rubygems_|nfp_|figd_|tskey-|",
        r"pscale_(?:tkn|pw)_|sq0(?:atp|csp)-)[\w=-]{24,}|dapi[[:xdigit:]]{32,})",
    ), is_random),
    ("jwt", r"\b(eyJ[\w-]{8,}(?:\.\.?[\w-]+)*)", |it| it.split('.').count() >= 3),
    ("webhook", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{24,})", ANY),
    ("authorization", r"\b[Bb]earer +([\w.~+/-]{16,}=*)", is_random),
    ("password", r#" (?:-u|--user)[ =]["']?[A-Za-z][\w.@-]{0,40}:([^\s"'\\/][^\s"'\\]*)"#, is_odd_password),
    ("password", r#"\b(?:mysql(?:dump|admin)?(?: -{1,2}\w[^\s]{0,30}(?: [\w.-]{1,30})?){0,4} -p|sshpass -p ?)["']?([^\s"'\\]+)"#, is_password),
    ("password", r#"--(?:[a-z]{1,12}-)?pass(?:word|phrase) ["']?([^\s"'\\`-][^\s"'\\`]*)"#, is_odd_password),
    ("secret", r#"--(?:[a-z]{1,12}-)?(?:token|secret|api-key) ["']?([\w.~+/=][\w.~+/=-]*)"#, is_random),
    ("password", r"\b(?:PASSWORD|(?:with|WITH) password|IDENTIFIED BY|identified by) '([^'\s]+)", is_password),
    ("password", r"\blogin [\w.@-]{1,40}\s{1,8}password ([^\s\\]+)", is_password),
    ("password", r#"[Pp]assword is:? ["'`]?([^\s"'`\\]+)"#, |it| is_password(it) && it.contains(|it: char| it.is_ascii_digit())),
    ("password", r"<[Pp]assword>([^<\s]{1,64})</", is_password),
];

static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
    let patterns: Vec<_> = RULES.iter().map(|(_, pattern, _)| *pattern).collect();
    Regex::new(&format!("(?-u){}", patterns.join("|"))).expect("valid patterns")
});

pub(super) fn find(text: &str, out: &mut Vec<Finding>) {
    if !SEARCH.is_match(text.as_bytes()) {
        return;
    }
    for groups in SEARCH.captures_iter(text.as_bytes()) {
        let mut groups = groups.iter().skip(1).zip(RULES);
        if let Some((range, (kind, _, check))) =
            groups.find_map(|(it, rule)| Some((it?.range(), rule)))
            && text.get(range.clone()).is_some_and(check)
        {
            out.push((range, kind));
        }
    }
}
