//! What the name of a file tells, in a folder that is no agent's.

pub(crate) fn may_be_history(name: &str) -> bool {
    const HISTORY: [&str; 8] = [
        ".jsonl",
        ".jsonl.zst",
        ".jsonl.zstd",
        ".vscdb",
        ".frames",
        ".events",
        ".history.md",
        ".copilotmd",
    ];
    const ANYTHING: [&str; 6] = [".tar.gz", ".tgz", ".json", ".xml", ".db", ".sqlite"];
    let name = name.to_ascii_lowercase();
    HISTORY.iter().any(|end| name.ends_with(end))
        || is_from_request_log(&name)
        || [".jsonl.reset.", ".jsonl.deleted."].iter().any(|mark| name.contains(mark))
        || ANYTHING.iter().filter_map(|end| name.strip_suffix(end)).any(|stem| !is_private(stem))
}

/// The names under which the editor saves Copilot's request log. Other Markdown and other logs
/// may quote records, and are left alone.
fn is_from_request_log(name: &str) -> bool {
    let is_id = |stem: &str| stem.len() == 8 && stem.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_entry =
        |stem: &str| stem == "latestrequest" || stem.contains("__vscode-") || is_id(stem);
    name.strip_suffix(".md").is_some_and(is_entry)
        || (name.contains("copilot") && name.ends_with(".log"))
}

/// Files that are named like settings or credentials are not even opened. Programs put no spaces
/// in such names, and people do in those of their exports.
fn is_private(name: &str) -> bool {
    const ANYWHERE: [&str; 3] = ["credential", "password", "secret"];
    const FIRST_OR_LAST: [&str; 12] = [
        "account", "app", "auth", "config", "cookie", "cred", "host", "key", "mcp", "oauth",
        "setting", "token",
    ];
    let mut words = name.split(['.', '-', '_']);
    let is_listed = |word: &str| FIRST_OR_LAST.contains(&word.trim_end_matches('s'));
    let telling = ANYWHERE.iter().any(|word| name.contains(word))
        || [words.next(), words.next_back()].into_iter().flatten().any(is_listed);
    name.starts_with('.') || (telling && !name.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::may_be_history;

    #[test]
    fn names_of_settings_and_credentials_are_passed_over() {
        for name in [
            "auth.json",
            ".credentials.json",
            ".claude.json",
            "oauth_creds.json",
            "settings.local.json",
            "mcp.json",
            "apps.json",
            "credentials-prod.json",
            "a.txt",
            "readme.md",
        ] {
            assert!(!may_be_history(name), "{name}");
        }
        for name in [
            "chat.json",
            "CHAT.JSON",
            "fix the config.json",
            "export-mcp-error.json",
            "a.jsonl.zst",
            "state.vscdb",
            "4e5f6a7b.md",
            "GitHub Copilot Chat.log",
        ] {
            assert!(may_be_history(name), "{name}");
        }
    }
}
