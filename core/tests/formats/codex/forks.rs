use super::*;

/// A parent, and a fork that copies it and goes on, without a pause that would tell.
fn copied_fork([parent, fork, old_turn, new_turn]: [&str; 4]) -> [Vec<Value>; 2] {
    let begin = |id: &str| Vec::from_iter((!id.is_empty()).then(|| started(id)));
    let original = file(meta(parent, json!({})), &[begin(old_turn), turn(1, 10, 10)]);
    let own = [original.clone(), begin(new_turn), turn(2, 13, 3)];
    [original, file(meta(fork, json!({"forked_from_id": parent})), &own)]
}

#[test]
fn the_parents_file_tells_where_a_copy_ends() {
    // The last are version 7 ids whose times are not those of the lines.
    let odd = ["4", "1", "3", "2"].map(|n| format!("0000000{n}-0000-7000-8000-000000000000"));
    for ids in
        [[A, B, A, C], [A, B, "", ""], [A, B, "1", "1"], [&odd[0], &odd[1], &odd[2], &odd[3]]]
    {
        let (home, [parent, fork]) = (Home::new(), copied_fork(ids));
        save(&home, ids[0], &parent);
        save(&home, ids[1], &fork);
        let fork = get(&home.history(), ids[1]);
        assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 q2 a2", Some(3)), "{ids:?}");
        assert_eq!(fork.forked_from.unwrap().key, Some(format!("codex:{}", ids[0])));
    }
}

#[test]
fn without_the_parent_ids_ordinals_or_times_tell() {
    // 2026-03-01T10:00:00Z is 0x019ca8d72d00 milliseconds.
    let v7 =
        ["2c00", "2d00", "2c01", "2d01"].map(|it| format!("019ca8d7-{it}-7000-8000-000000000000"));
    let [_, by_ids] = copied_fork([&v7[0], &v7[1], &v7[2], &v7[3]]);
    let [_, plain] = copied_fork([A, B, "", ""]);
    let mut by_ordinal = numbered(0, plain.clone());
    by_ordinal[0]["payload"]["subagent_history_start_ordinal"] = json!(6);
    let retimed = |range: std::ops::Range<usize>, time| {
        let mut lines = plain.clone();
        lines[range].iter_mut().for_each(|line| *line = at(time, line.take()));
        lines
    };
    for lines in [by_ids, by_ordinal, retimed(6..10, "10:00:09"), retimed(1..6, "09:00:00")] {
        let fork = read_text(&jsonl(&lines));
        assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 q2 a2", Some(3)));
    }
}

#[test]
fn a_fork_with_a_damaged_first_line_stays_a_fork() {
    let (home, [parent, fork]) = (Home::new(), copied_fork([A, B, A, C]));
    save(&home, A, &parent);
    home.write(&path(B), format!("{{\"timestamp\n{}", jsonl(&fork[1..])));
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1");
    let fork = get(&home.history(), B);
    assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 q2 a2", Some(3)));
    assert_eq!(diagnostics(&fork), [(DiagnosticCode::BadRecord, Some(1))]);
}

#[test]
fn a_fork_by_reference_follows_its_bases() {
    let home = Home::new();
    let parent = home.write(&archived_path(A), jsonl(&two_turns()));
    save(&home, B, &third_turn(B));
    save(&home, C, &numbered(11, file(meta(C, base(B, 11)), &[turn(4, 15, 1)])));
    let fork = get(&home.history(), C);
    assert_eq!((&*marks(&fork), input(&fork)), ("^q1 ^a1 ^q3 ^a3 q4 a4", Some(1)));
    assert_eq!(fork.forked_from.unwrap().key, Some(format!("codex:{B}")));
    assert_eq!(marks(&get(&home.history(), A)), "q1 a1 q2 a2");

    std::fs::remove_file(parent).unwrap();
    let orphan = get(&home.history(), B);
    assert_eq!(marks(&orphan), "q3 a3");
    assert_eq!(orphan.diagnostics[0].code, DiagnosticCode::MissingSource);
}

#[test]
fn a_forks_first_total_can_be_the_parents() {
    let lines = file(meta(B, base(A, 9)), &[vec![count(30, 20)], turn(3, 34, 4)]);
    assert_eq!(input(&read_text(&jsonl(&lines))), Some(4));
}

#[test]
fn a_cut_can_be_a_byte_and_bases_can_form_a_loop() {
    let home = Home::new();
    let parent = file(meta(A, base(B, 0)), &[turn(1, 10, 10), turn(2, 30, 20)]);
    let cut =
        json!({"history_base": {"thread_id": A, "end_byte_offset": jsonl(&parent[..5]).len()}});
    save(&home, A, &parent);
    let fork = save(&home, B, &file(meta(B, cut), &[turn(3, 14, 4)]));
    assert_eq!(marks(&agentscroll::read(fork).unwrap()), "^q1 ^a1 q3 a3");
}

#[test]
fn a_revert_abandons_the_tail_of_the_older_file() {
    let home = Home::new();
    let old = save(&home, A, &two_turns());
    let new = save(&home, &format!("{A}_{B}"), &third_turn(A));
    let session = get(&home.history(), A);
    assert_eq!(marks(&session), "q1 a1 ~q2 ~a2 q3 a3");
    assert_eq!((session.counts.prompts, input(&session)), (2, Some(34)));
    assert_eq!((home.sessions().len(), &session.forked_from), (1, &None));
    assert_eq!(agentscroll::read(old).unwrap(), session);
    assert_eq!(agentscroll::read(new).unwrap(), session);
}

#[test]
fn the_newest_of_several_reverts_decides() {
    let missing = vec![DiagnosticCode::MissingSource];
    let cases = [
        (base(B, 11), "q1 a1 ~q2 ~a2 q3 a3 q4 a4", vec![]),
        (base(A, 9), "q1 a1 q2 a2 ~q3 ~a3 q4 a4", vec![]),
        (json!({}), "~q1 ~a1 ~q2 ~a2 ~q3 ~a3 q4 a4", vec![]),
        (base("gone", 11), "q1 a1 ~q2 ~a2 q3 a3 q4 a4", missing),
    ];
    for (base, expected, codes) in cases {
        let home = Home::new();
        save(&home, A, &two_turns());
        save(&home, &format!("{A}_{B}"), &third_turn(A));
        // The clock has gone back, so its name sorts first.
        let name = path(&format!("{A}_{C}")).replace("T10", "T09");
        home.write(&name, jsonl(&file(at("11:00:00", meta(A, base)), &[turn(4, 99, 1)])));
        let session = get(&home.history(), A);
        assert_eq!((&*marks(&session), input(&session)), (expected, Some(35)));
        assert_eq!(session.diagnostics.iter().map(|it| it.code).collect::<Vec<_>>(), codes);
    }
}
