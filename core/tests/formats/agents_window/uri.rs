use agentscroll::ErrorCode;
use agentscroll::formats::agents_window::ChatUri;

fn text(random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 16] = [
        "/",
        "%",
        "%2F",
        "?",
        "#",
        "&",
        "=",
        ":",
        " ",
        "\0",
        "é",
        "🏺",
        "A",
        "default",
        "subagent",
        "generation=",
    ];
    let piece = |_| match random.bool() {
        true => random.choice(PIECES).unwrap().to_owned(),
        false => random.char(..).to_string(),
    };
    let pieces: Vec<_> = (0..6).map(piece).collect();
    pieces[..random.usize(1..=6)].concat()
}

#[test]
fn whatever_is_built_parses_to_itself() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let (session, id) = (text(&mut random), text(&mut random));
        let parsed = |uri: ChatUri| {
            let parsed: ChatUri = uri.to_string().parse().unwrap();
            assert_eq!(parsed, uri);
            parsed
        };
        assert!(parsed(ChatUri::default_chat(&session, None).unwrap()).is_default());
        let uri = parsed(ChatUri::default_chat(&session, Some(&id)).unwrap());
        assert_eq!((uri.session(), uri.generation()), (Some(&*session), Some(&*id)));
        let uri = parsed(ChatUri::subagent(&session, &id).unwrap());
        assert_eq!((uri.session(), uri.tool_call_id()), (Some(&*session), Some(&*id)));
        let uri = parsed(ChatUri::opaque(&id).unwrap());
        assert_eq!((uri.session(), uri.chat_id()), (None, id.clone()));
        match ChatUri::peer(&session, &id) {
            Ok(uri) => assert_eq!(parsed(uri).chat_id(), id.to_ascii_lowercase()),
            Err(_) => assert!(id == "default" || id == "subagent"),
        }
    }
}

#[test]
fn whatever_parses_prints_a_text_that_parses_alike() {
    let (mut random, mut parsed) = (fastrand::Rng::with_seed(8), 0);
    for _ in 0..5000 {
        let form = ["//c2/Y2xhdWRlOi9zMQ", "//subagent/YQ/t", "//default/YQ?generation=1", "/u"];
        let mut uri = format!("ahp-chat:{}", random.choice(form).unwrap());
        uri.insert_str(random.usize(..=uri.len()), &text(&mut random));
        if let Ok(uri) = uri.parse::<ChatUri>() {
            assert_eq!(uri.to_string().parse::<ChatUri>().unwrap(), uri);
            parsed += 1;
        }
    }
    assert!(parsed > 500);
}

#[test]
fn the_vendors_forms_are_known() {
    for (text, session, id) in [
        ("ahp-chat://default/Y2xhdWRlOi9zMQ", Some("claude:/s1"), "default"),
        ("ahp-chat://c2/Y2xhdWRlOi9zMQ", Some("claude:/s1"), "c2"),
        ("AHP-CHAT://Default/Y2xhdWRlOi9zMQ==#x", Some("claude:/s1"), "default"),
        ("ahp-chat://subagent/Y2xhdWRlOi9zMQ/a/b%20c", Some("claude:/s1"), "subagent/a/b c"),
        ("ahp-chat:/Ab-1", None, "Ab-1"),
    ] {
        let uri: ChatUri = text.parse().unwrap();
        assert_eq!((uri.session(), &*uri.chat_id()), (session, id), "{text}");
    }
    for text in [
        "claude:/s1",
        "ahp-chat:",
        "ahp-chat:/",
        "ahp-chat:///YQ",
        "ahp-chat://c2",
        "ahp-chat://c2/",
        "ahp-chat://c2/!!",
        "ahp-chat://c2/YQ/more",
        "ahp-chat://subagent/YQ",
        "ahp-chat://subagent//t",
    ] {
        assert_eq!(text.parse::<ChatUri>().unwrap_err().code(), ErrorCode::InvalidUri, "{text}");
    }
    // From `printf 'ahp-chat:/root\0call-1' | sha1sum`, with the version and the variant set.
    let subagent = ChatUri::opaque_subagent(&ChatUri::opaque("root").unwrap(), "call-1").unwrap();
    assert_eq!(subagent.to_string(), "ahp-chat:/37121a29-f3e8-5656-9760-4dd7461dd4b6");
}
