//! Paths in the style of the machine that wrote them, whatever machine reads them.

use percent_encoding::percent_decode_str;

/// The path that a URI's decoded components name, or the URI itself if it names no file.
pub(crate) fn from_components(scheme: &str, authority: &str, path: &str) -> String {
    let drive = matches!(path.as_bytes(), [b'/', letter, b':'] | [b'/', letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    match scheme {
        "file" | "" | "vscode-remote" | "vscode-vfs" | "vscode-userdata" if drive => {
            path[1..].replace('/', "\\")
        }
        "file" if !matches!(authority, "" | "localhost") => {
            format!("//{authority}{path}").replace('/', "\\")
        }
        "file" | "" | "vscode-remote" | "vscode-vfs" | "vscode-userdata" => path.to_owned(),
        _ if authority.is_empty() => format!("{scheme}:{path}"),
        _ => format!("{scheme}://{authority}{path}"),
    }
}

/// The same for a URI in its encoded form. A plain path stays as it is.
pub(crate) fn from_uri(uri: &str) -> String {
    let Some((scheme, rest)) =
        uri.split_once("://").filter(|(scheme, _)| !scheme.starts_with("http"))
    else {
        return uri.to_owned();
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    from_components(scheme, &decode(authority), &decode(path))
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

/// `path`, seen from `folder`.
pub(crate) fn resolve(folder: Option<&str>, path: &str) -> String {
    let absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    let relative = path.strip_prefix("./").unwrap_or(path);
    match folder.filter(|folder| !absolute && !folder.is_empty()) {
        Some(folder) if folder.starts_with(['/', '~']) || folder.get(1..3) == Some(":/") => {
            format!("{}/{relative}", folder.trim_end_matches('/'))
        }
        Some(folder) => {
            format!("{}\\{}", folder.trim_end_matches('\\'), relative.replace('/', "\\"))
        }
        None => path.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uris_become_the_writers_paths() {
        for (uri, path) in [
            ("file:///c%3A/src/a%20b", r"c:\src\a b"),
            ("file:///home/dev/p%C3%AAche%23", "/home/dev/pêche#"),
            ("file://server/share/x", r"\\server\share\x"),
            ("vscode-remote://wsl%2Bubuntu/home/a", "/home/a"),
            ("vscode-remote://ssh-remote%2Bbox/D%3A/work", r"D:\work"),
            ("https://example.org/a%20b", "https://example.org/a%20b"),
            ("/already/a%20path", "/already/a%20path"),
        ] {
            assert_eq!(from_uri(uri), path);
        }
    }

    #[test]
    fn relative_paths_join_their_folder() {
        assert_eq!(resolve(Some("/repo/"), "./src/a.rs"), "/repo/src/a.rs");
        assert_eq!(resolve(Some(r"C:\repo"), "src/a.rs"), r"C:\repo\src\a.rs");
        assert_eq!(resolve(Some("/repo"), r"D:\a.rs"), r"D:\a.rs");
        assert_eq!(resolve(Some("c:/repo"), "src/a.rs"), "c:/repo/src/a.rs");
        assert_eq!(resolve(None, "a.rs"), "a.rs");
    }
}
