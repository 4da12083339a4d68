use super::*;

fn summary(leaf: &str) -> Value {
    json!({"type": "summary", "summary": "Summed", "leafUuid": leaf})
}

#[test]
fn the_title_by_rank() {
    let custom = |title| json!({"type": "custom-title", "customTitle": title});
    let made = json!({"type": "ai-title", "aiTitle": "Made"});
    for (lines, expected) in [
        (vec![custom("Old"), custom("New"), made.clone()], "New"),
        (vec![custom("Old"), custom(""), made.clone()], "Made"),
        (vec![made, summary("1")], "Made"),
        (vec![summary("1")], "Summed"),
        (vec![summary("9")], "Typed"),
    ] {
        let session = read(&[vec![user(">1", "Typed")], lines].concat());
        assert_eq!(session.title.as_deref(), Some(expected));
    }
}

#[test]
fn a_summary_titles_the_file_that_holds_its_leaf() {
    let home = Home::new();
    write(&home, ONE, &[user(">1", "First")]);
    write(&home, TWO, &[summary("1"), with(user(">2", "Second"), json!({"sessionId": TWO}))]);
    let titles = [ONE, TWO].map(|id| stored(&home, id).title.unwrap());
    assert_eq!(titles, ["Summed", "Second"]);
}

#[test]
fn worktrees_fold_into_their_repository() {
    let at = |cwd| with(user(">1", "A"), json!({"cwd": cwd}));
    let state = json!({"type": "worktree-state", "worktreeSession": {"originalCwd": "/r"}});
    let moved = json!({"type": "relocated", "relocatedCwd": "/new"});
    for (lines, cwd, project) in [
        (vec![at("/r"), user("1>2", "B")], "/r", "/r"),
        (vec![at("/r/.claude/worktrees/x")], "/r/.claude/worktrees/x", "/r"),
        (vec![at(r"C:\r\.claude\worktrees\x")], r"C:\r\.claude\worktrees\x", r"C:\r"),
        (vec![at("/w"), state], "/w", "/r"),
        (vec![at("/old"), moved], "/new", "/new"),
    ] {
        let session = read(&lines);
        assert_eq!([session.cwd.unwrap(), session.project.unwrap()], [cwd, project]);
    }
}

#[test]
fn scripts_and_background_runs_are_not_interactive() {
    for (marks, expected) in [
        (json!({}), None),
        (json!({"entrypoint": "claude-vscode"}), Some(true)),
        (json!({"entrypoint": "sdk-py"}), Some(false)),
        (json!({"entrypoint": "cli", "sessionKind": "bg"}), Some(false)),
    ] {
        assert_eq!(read(&[with(user(">1", "A"), marks)]).interactive, expected);
    }
}
