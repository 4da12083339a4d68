use super::*;

fn says(parts: Value, expected: &str) {
    let session = turn(json!({"response": parts}));
    assert_eq!(answer(&session), [format!("assistant: {expected}")], "{parts}");
}

#[test]
fn fragments_join() {
    let link = |target| json!({"kind": "inlineReference", "inlineReference": target});
    let think = |value| json!({"kind": "thinking", "value": value});
    let symbol = json!({"name": "fire", "kind": 11, "location": {"uri": uri("/k.py")}});
    let wrapped = |kind| json!({"kind": kind, "content": md("b")});
    says(json!([md("a"), "b", wrapped("markdownContent"), wrapped("markdownVuln")]), "abbb");
    says(json!([md("In "), link(uri("/src/k.py")), md(".")]), "In k.py.");
    says(json!([link(json!({"uri": uri("/k.py"), "range": {}})), link(symbol)]), "k.pyfire");
    says(json!([with(link(uri("/k.py")), json!({"name": "k.py:3"}))]), "k.py:3");
    says(json!([think(json!("a")), think(json!(["b", "c"])), md("d")]), "reasoning abc | d");
    says(
        json!([think(json!("a")), think(json!([])), think(json!("b"))]),
        "reasoning a | reasoning b",
    );
    says(json!([md("Co"), think(json!("")), md("ne")]), "Cone");
    says(json!([md("Co"), {"kind": "mcpServersStarting"}, {"kind": "undoStop"}, md("ne")]), "Cone");
    says(json!([{"kind": "prepareToolInvocation", "toolName": "a"}, md("b")]), "b");
}

#[test]
fn other_kinds_are_kept_whole() {
    let kinds = "treeData multiDiffData progressMessage progressTask progressTaskSerialized \
        warning info systemNotification confirmation elicitationSerialized questionCarousel \
        planReview hook command extensions pullRequest disabledClaudeHooks voiceProgress \
        mcpAuthenticationRequired mcpServersStartingSlow";
    for kind in kinds.split(' ') {
        says(json!([md("a"), {"kind": kind}, md("b")]), &format!("a | other {kind} | b"));
    }
    says(json!([{"label": "src", "uri": uri("/src")}]), "other treeData");
    let new = request("ask", json!({"response": [{"kind": "hologram", "value": "x"}]}));
    let session = read_odd(flat(json!([new])));
    assert_eq!(answer(&session), ["assistant: other hologram"]);
    assert_eq!(codes(&session), [UnknownRecord]);
}

#[test]
fn the_fences_of_an_edit_are_no_prose() {
    let (fence, file) = (md("\n````\n"), json!({"kind": "codeblockUri", "uri": uri("/a")}));
    let (a, b) = (edit("/a"), edit("/b"));
    let around = "x | edit update /a | y";
    says(json!([md("x"), fence, file, a, fence, md("y")]), around);
    says(json!([md("x"), fence, file, fence, a, md("y")]), around);
    says(json!([md("x\n```py\n"), file, a, md("\n```\ny")]), around);
    says(json!([fence, a, md("\n```\n\n```\n"), b, fence]), "edit update /a | edit update /b");
    says(json!([fence, file, fence, {"kind": "warning"}]), "other warning");
    // Code that the model wrote keeps both of its fences.
    says(
        json!([md("```\nx\n```"), a, md("```\ny\n```")]),
        "```\nx\n``` | edit update /a | ```\ny\n```",
    );
}

#[test]
fn each_kind_of_edit_has_its_operation() {
    let external = |kind| json!([{"kind": "externalEdit", "uri": uri("/b"), "editKind": kind}]);
    for (kind, op) in
        [("create", "create"), ("delete", "delete"), ("rename", "rename"), ("edit", "update")]
    {
        says(external(kind), &format!("edit {op} /b"));
    }
    says(json!([{"kind": "notebookEditGroup", "uri": uri("/n")}]), "edit update /n");
    let (old, new) = (json!({"oldResource": uri("/a")}), json!({"newResource": uri("/b")}));
    let parts =
        json!([{"kind": "workspaceEdit", "edits": [old, new, with(old.clone(), new.clone())]}]);
    says(parts.clone(), "edit delete /a | edit create /b | edit rename /b");
    assert_eq!(edits(&turn(json!({"response": parts})))[2].old_path.as_deref(), Some("/a"));
}

#[test]
fn ranges_come_in_an_order_in_which_they_apply() {
    let at = |line: u64, text: &str| {
        json!({"text": text, "range":
            {"startLineNumber": line, "startColumn": 1, "endLineNumber": line, "endColumn": 1}})
    };
    let batches = json!({"edits": [[at(1, "a"), at(5, "b"), at(5, "c")], [], [at(9, "d")]]});
    let session = turn(json!({"response": [with(edit("/a"), batches)]}));
    let order = edits(&session)[0].edits.iter().map(|it| (it.range.start.line, &*it.text));
    assert_eq!(order.collect::<Vec<_>>(), [(5, "c"), (5, "b"), (1, "a"), (9, "d")]);
}

#[test]
fn a_round_speaks_only_where_the_response_does_not() {
    let rounds = json!([{"response": "Round.", "thinking": {"text": ["H", "m."]}}]);
    let result = json!({"metadata": {"toolCallRounds": rounds, "codeBlocks": [{"code": "x"}]}});
    for (parts, line) in [
        (json!([]), "assistant: reasoning Hm. | Round."),
        (json!([md("Part.")]), "assistant: reasoning Hm. | Part."),
        (
            json!([{"kind": "thinking", "value": "So."}, md("Part.")]),
            "assistant: reasoning So. | Part.",
        ),
    ] {
        assert_eq!(answer(&turn(json!({"response": parts, "result": result}))), [line]);
    }
}

#[test]
fn the_status_comes_from_any_generation() {
    let state = |value| json!({"modelState": {"value": value}});
    let failure = |details| json!({"result": {"errorDetails": details}});
    for (more, status, error) in [
        (state(0), Some("in_progress"), None),
        (state(1), Some("complete"), None),
        (state(2), Some("cancelled"), None),
        (state(3), Some("error"), None),
        (state(4), Some("in_progress"), None),
        (json!({"result": {}}), Some("complete"), None),
        (json!({"isCanceled": true}), Some("cancelled"), None),
        (json!({"isCanceled": false, "response": [md("So")]}), None, None),
        (failure(json!({"message": "Quota"})), Some("error"), Some("Quota")),
        (failure(json!({"message": "Stop", "code": "canceled"})), Some("cancelled"), None),
        (json!({"responseErrorDetails": {"message": "Old"}}), Some("error"), Some("Old")),
    ] {
        let session = turn(more.clone());
        let end = &session.messages()[1];
        assert_eq!(
            (end.status.map(|it| it.as_str()), end.error.as_deref()),
            (status, error),
            "{more}"
        );
    }
}

#[test]
fn auto_gives_way_to_the_model_that_it_chose() {
    let auto = |more| with(json!({"modelId": "copilot/auto", "result": {}}), more);
    let metadata = |metadata| json!({"result": {"metadata": metadata}});
    let resolved = metadata(json!({"resolvedModel": "inner"}));
    let part = |more| json!({"response": [with(json!({"kind": "autoModeResolution"}), more)]});
    for (more, model) in [
        (with(resolved.clone(), json!({"modelId": "router/maker/m"})), "maker/m"),
        (auto(resolved), "inner"),
        (auto(metadata(json!({"toolCallRounds": [{"modelId": "a"}, {"modelId": "b"}, {}]}))), "b"),
        (auto(part(json!({"resolvedModel": "c"}))), "c"),
        (auto(part(json!({"resolved": {"id": "d"}}))), "d"),
        (json!({"result": {"details": "GPT-4.1 • 1x"}}), "GPT-4.1"),
        (auto(json!({})), "auto"),
    ] {
        assert_eq!(last(&turn(more)).model.as_deref(), Some(model));
    }
}

#[test]
fn the_end_is_stated_or_follows_from_the_duration() {
    let timed = json!({"result": {"timings": {"totalElapsed": 500}}, "timeSpentWaiting": T});
    let stated = json!({"modelState": {"value": 1, "completedAt": T + 1700}});
    for (more, end, duration) in [
        (timed.clone(), T + 1500, 500),
        (with(timed, stated.clone()), T + 1700, 500),
        (with(stated, json!({"elapsedMs": 300})), T + 1700, 300),
    ] {
        let session = turn(more);
        assert_eq!(session.updated_at.unwrap().as_millis(), end);
        assert_eq!(last(&session).duration_ms, Some(duration));
    }
}

#[test]
fn counts_that_repeat_are_never_added() {
    let last_call = json!({"result": {"metadata": {"promptTokens": 90, "outputTokens": 4}}});
    let whole = json!({"promptTokens": 100, "completionTokens": 30, "outputBuffer": 8000});
    for (more, expected) in [
        (with(last_call.clone(), whole), Some((100, 30))),
        (last_call, Some((90, 4))),
        (json!({"result": {"usage": {"promptTokens": 7, "completionTokens": 2}}}), Some((7, 2))),
        (json!({"result": {"metadata": {"summary": "of another extension"}}}), None),
    ] {
        let usage = turn(more).usage.map(|usage| (counts(&usage), usage.partial));
        assert_eq!(usage, expected.map(|(i, o)| ([Some(i), None, None, Some(o)], true)));
    }
}

#[test]
fn a_compaction_follows_the_round_that_it_covers() {
    let usage = json!({"prompt_tokens": 50, "completion_tokens": 5,
        "prompt_tokens_details": {"cached_tokens": 20}});
    let summary = json!({"toolCallRoundId": "r1", "text": "So far.", "usage": usage});
    let rounds = json!([{"id": "r1", "toolCalls": [made("a", "look", json!(1))]}, {"id": "r2"}]);
    let metadata = json!({"toolCallRounds": rounds, "summary": summary, "summaries": [summary]});
    let session = turn(json!({"response": [md("Done.")], "result": {"metadata": metadata}}));
    let expected = ["assistant: call look 1", "system: compaction So far.", "assistant: Done."];
    assert_eq!(answer(&session), expected);
    assert_eq!(counts(&session.usage.unwrap()), [Some(50 - 20), Some(20), None, Some(5)]);
}

#[test]
fn a_turn_undone_at_a_stop_keeps_what_came_before() {
    let stop = |id| json!({"kind": "undoStop", "id": id});
    let call = |id| shown(id, "copilot_insertEdit", json!({}));
    let session = turn(json!({
        "response": [call("a"), stop("s1"), edit("/a"), call("b"), stop("s2"), edit("/b"), md("Both.")],
        "shouldBeRemovedOnSend": {"requestId": "ask", "afterUndoStop": "s2"},
        "completionTokens": 9,
    }));
    assert_eq!(
        lines(&session),
        [
            "user: ask",
            "assistant: call insert_edit_into_file null",
            "tool: edit update /a",
            "assistant: call insert_edit_into_file null",
            "tool (superseded): edit update /b",
            "assistant (superseded): Both.",
        ]
    );
    assert_eq!(session.usage.unwrap().output, Some(9));
}
