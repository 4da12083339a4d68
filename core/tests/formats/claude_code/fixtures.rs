use super::*;

#[test]
fn the_store_holds_three_valid_sessions() {
    let history = fixture_home().agents(["claude-code"]);
    let sessions: Vec<_> = history.sessions().map(Result::unwrap).collect();
    assert_eq!(sessions.iter().map(|it| &it.key).collect::<Vec<_>>(), [STALL, KILN, GLAZES]);
    for source in sessions.iter().flat_map(|session| &session.sources) {
        assert_eq!(agentscroll::validate(&source.path).unwrap(), []);
    }
}

#[test]
fn tools_and_a_subagent() {
    let session = sample(KILN);
    assert_eq!(session.title.as_deref(), Some("Slow the first bisque ramp"));
    assert_eq!(session.project.as_deref(), Some("/home/dev/projects/kiln"));
    assert_eq!(session.git.as_ref().unwrap().branch.as_deref(), Some("main"));
    assert_eq!(session.agent_version.as_deref(), Some("2.1.120"));
    assert_eq!((session.client.as_deref(), session.interactive), (Some("cli"), Some(true)));
    assert_eq!((session.counts.prompts, session.counts.messages), (2, 11 + 4));
    assert_eq!(total(&session), [35 + 25, 16_900 + 1500, 4600 + 1600, 350 + 80]);
    assert_eq!(first_result(&session).exit_code, Some(1));
    assert_eq!(session.messages()[6].duration_ms, Some(14_000));

    let Part::FileEdit(edit) = &session.messages()[5].parts[1] else { panic!("no edit") };
    let diff = "@@ -1,2 +1,2 @@\n # Degrees an hour\n-FIRST_RAMP = 150\n+FIRST_RAMP = 80\n";
    assert_eq!(edit.diff.as_deref(), Some(diff));
    assert_eq!(edit.old.as_deref(), Some("FIRST_RAMP = 150"));

    let chat = &session.chats[1];
    assert_eq!(chat.agent_name.as_deref(), Some("Explore"));
    assert_eq!(chat.title.as_deref(), Some("Check firing logs"));
    assert_eq!(chat.parent.as_ref().unwrap().message_id.as_ref(), Some(&session.messages()[8].id));
}

#[test]
fn an_image_a_rewind_and_a_compaction() {
    let session = sample(GLAZES);
    assert_eq!(
        script(&session.chats[0]),
        [
            "user: Why did this celadon tile craze? | attachment image/png",
            "assistant: The glaze shrinks more than the clay as it cools.",
            "user (superseded): Add more feldspar.",
            "assistant (superseded): More feldspar would make the crazing worse.",
            "user: Add 5% silica instead.",
            "assistant: Silica goes from 30 to 35 parts.",
            "system: compaction The celadon crazed, so its silica went up to 35 parts.",
            "user: context meta",
            "user: context command-name | context command-message | context command-args",
            "user: context local-command-stdout",
            "user: /batch 500 g",
            "user: context meta",
            "assistant: Weigh out 167 g of silica and 333 g of the rest.",
        ]
    );
    assert_eq!(session.counts.prompts, 3);
    assert_eq!(total(&session), [50, 10_000, 6400, 220]);

    let Part::Attachment(image) = &session.messages()[0].parts[1] else { panic!("no image") };
    let bytes = agentscroll::attachment_bytes(image.reference.as_ref().unwrap()).unwrap();
    assert!(bytes.starts_with(b"\x89PNG"));
    assert_eq!(image.size, Some(bytes.len() as u64));
}

#[test]
fn a_session_of_1_0() {
    let session = sample(STALL);
    assert_eq!(session.title.as_deref(), Some("Mug stock for the spring market"));
    assert_eq!(session.chats.iter().map(|chat| chat.messages.len()).collect::<Vec<_>>(), [4, 4]);
    assert_eq!(session.chats[1].title.as_deref(), Some("Count mugs"));
    assert_eq!(total(&session), [30, 4000, 4200, 150]);
}
