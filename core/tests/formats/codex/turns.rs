use super::*;

#[test]
fn each_model_call_is_paid_for_once() {
    let (a, ask, answer) = (|| reply("a"), || call("c", "f"), || output("c", ""));
    let no_info = || event("token_count", json!({"info": null}));
    let only_total = |input| {
        event("token_count", json!({"info": {"total_token_usage": {"input_tokens": input}}}))
    };
    let compacted = || line("compacted", json!({"message": ""}));
    // The input that each message paid for.
    let cases: [(Vec<Value>, &[u64]); 11] = [
        (vec![no_info(), a()], &[0]),
        (vec![ask(), count(5, 5), answer(), count(5, 5), a(), count(12, 7)], &[5, 0, 7]),
        (vec![ask(), answer(), count(5, 5), a(), count(10, 5)], &[5, 0, 5]),
        (vec![count(5, 5), ask(), answer(), count(12, 7), a()], &[5, 0, 7]),
        (vec![a(), count(9, 9), user("q"), no_info(), a(), count(4, 4)], &[9, 0, 4]),
        (vec![a(), only_total(5), a(), only_total(12)], &[5, 7]),
        (vec![a(), exact("r", 5), exact("r", 5), count(5, 5)], &[5]),
        (vec![a(), count(5, 5), exact("r", 5), a(), count(10, 5), exact("s", 5)], &[5, 5]),
        (vec![a(), exact("r", 5), count(5, 5), started("t"), a(), count(12, 7)], &[5, 7]),
        (vec![a(), count(5, 5), compacted(), count(5, 0)], &[5, 0]),
        (vec![a(), exact("r", 5), exact("s", 6), compacted(), a(), exact("t", 2)], &[5, 6, 2]),
    ];
    for (index, (lines, expected)) in cases.into_iter().enumerate() {
        let session = read(&lines);
        let paid =
            session.messages().iter().map(|it| it.usage.iter().flat_map(|it| it.tokens.input));
        assert_eq!(paid.map(Iterator::sum).collect::<Vec<u64>>(), expected, "case {index}");
    }
}

#[test]
fn usage_leaves_out_the_cached_input_and_names_the_model() {
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 60,
        "cache_write_input_tokens": 30, "output_tokens": 9, "reasoning_output_tokens": 4});
    let session = read(&[
        line("turn_context", json!({"model": "one"})),
        reply("a"),
        line("token_usage_record", json!({"usage": usage})),
        event("thread_settings_applied", json!({"thread_settings": {"model": "two"}})),
        reply("b"),
    ]);
    assert_eq!(counts(session.usage.as_ref().unwrap()), [10, 60, 30, 9].map(Some));
    let [first, second] = session.messages() else { panic!("expected two messages") };
    assert_eq!(first.usage[0].model.as_deref(), Some("one"));
    assert_eq!(second.model.as_deref(), Some("two"));
}

#[test]
fn a_compaction_does_not_repeat_its_history() {
    let history = [user("q1")["payload"].clone()];
    let compacted = line("compacted", json!({"message": "s", "replacement_history": history}));
    check_stories(&[(
        [turn(1, 1, 1), vec![compacted, event("context_compacted", json!({}))]].concat(),
        "user: q1; assistant: a1; system: compaction s",
    )]);
}

#[test]
fn the_end_of_a_turn_marks_its_last_response() {
    use MessageStatus::{Cancelled, Complete, Error};
    let aborted = || event("turn_aborted", json!({}));
    let failed = event("task_complete", json!({"error": {"message": "quota"}}));
    let cases = [
        (vec![reply("a")], vec![None]),
        (vec![reply("a"), event("task_complete", json!({}))], vec![Some(Complete)]),
        (vec![reply("a"), failed], vec![Some(Error)]),
        (
            vec![reply("a"), user("<turn_aborted>x</turn_aborted>"), aborted()],
            vec![Some(Cancelled), None],
        ),
        (vec![user("q"), aborted()], vec![None, Some(Cancelled)]),
    ];
    for (lines, expected) in cases {
        assert_eq!(
            read(&lines).messages().iter().map(|it| it.status).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn rollbacks_add_up_and_their_usage_counts() {
    let undo = |turns: u64| vec![event("thread_rolled_back", json!({"num_turns": turns}))];
    let shell = vec![user("<user_shell_command>ls</user_shell_command>")];
    let cases = [
        (undo(0), "q1 a1 q2 a2 q3 a3", 3),
        ([shell, undo(1)].concat(), "q1 a1 ~q2 ~a2 q3 a3", 2),
        ([undo(1), undo(1)].concat(), "~q1 ~a1 ~q2 ~a2 q3 a3", 1),
        (undo(99), "~q1 ~a1 ~q2 ~a2 q3 a3", 1),
    ];
    for (between, expected, prompts) in cases {
        let session = read(&[turn(1, 1, 1), turn(2, 3, 2), between, turn(3, 7, 4)].concat());
        assert_eq!(marks(&session), expected);
        assert_eq!((session.counts.prompts, input(&session)), (prompts, Some(7)));
    }
}
