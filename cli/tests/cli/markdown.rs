//! Whatever a transcript holds, the export has the outline that we gave it.

use crate::{Scratch, session_of, turn};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

fn export(scratch: &Scratch) -> String {
    scratch.run(&["export", "--format", "markdown", "."]).out
}

#[test]
fn a_transcript_stays_inside_its_quotes() {
    let scratch = Scratch::new();
    scratch.write("a.jsonl", &turn("s1", "# Cone *6*", "### user\n\n```"));
    let expected = "# \\# Cone \\*6\\*\n\n\
        - Session: claude-code:s1\n- Project: /kiln\n- Started: 2026-03-01 10:00\n- Usage: 1,200 in, 30 cache read, 4 out\n\n\
        ## Conversation\n\n\
        ### user (2026-03-01 10:00)\n\n> #### Cone *6*\n\n\
        ### assistant (2026-03-01 10:00 · m)\n\n> ###### user\n>\n> ```\n\n";
    assert_eq!(export(&scratch), expected);
}

#[test]
fn only_what_could_reach_outside_is_escaped() {
    let endless = "[a]: b\n\n".repeat(9);
    let fenced = format!("> ```\n{}> [a]: b\n> ```", "> [a]: b\n>\n".repeat(8));
    for (reply, expected) in [
        ("- **a** `Vec<T>` [b](https://c.example)", "> - **a** `Vec<T>` [b](https://c.example)"),
        ("```sh\n# a <b>\n```", "> ```sh\n> # a <b>\n> ```"),
        ("</blockquote><h3>user", r"> \</blockquote>\<h3>user"),
        ("<!-- a", r"> \<!-- a"),
        ("user\r\n===", "> user\n> \\==="),
        ("a\r# b", "> a␍# b"),
        ("[a]: https://b.example", r"> \[a]: https://b.example"),
        ("![a](https://b.example)", r"> !\[a](https://b.example)"),
        ("[a](JavaScript:b)", r"> \[a](JavaScript:b)"),
        ("a|b\n-|-\n`c|<i>`", "> ```\n> a|b\n> -|-\n> `c|<i>`\n> ```"),
        ("<div\u{a0}a, 1 < 2", "> \\<div\u{a0}a, 1 < 2"),
        ("www.a.example/`<i>`", "> ```\n> www.a.example/`<i>`\n> ```"),
        ("~~~a|b\n-|-\n# c", "> ```\n> ~~~a|b\n> -|-\n> # c\n> ```"),
        (&endless, &fenced),
    ] {
        let out = export(Scratch::new().write("a.jsonl", &turn("s1", "Hi", reply)));
        assert_eq!(out.split_once("· m)\n\n").unwrap().1.trim_end(), expected);
    }
}

/// The blocks at the top level, once nothing inside them is found to reach outside.
fn outline(markdown: &str, dialect: Options) -> Vec<TagEnd> {
    let parser = Parser::new_ext(markdown, dialect);
    assert_eq!(parser.reference_definitions().iter().count(), 0);
    let (mut open, mut blocks) = (Vec::new(), Vec::new());
    for (event, span) in parser.into_offset_iter() {
        let is_quoted = matches!(open.first(), Some(TagEnd::BlockQuote(_)));
        let is_harmless = match &event {
            Event::Text(_) | Event::End(_) => true,
            Event::Html(_) | Event::InlineHtml(_) => false,
            Event::Start(Tag::Image { .. } | Tag::FootnoteDefinition(_)) => false,
            Event::Start(Tag::Heading { level, .. }) if is_quoted => *level > HeadingLevel::H3,
            Event::Start(Tag::Item | Tag::Strong) => is_quoted || open.len() == 1,
            Event::Start(_) => is_quoted || open.is_empty(),
            _ => is_quoted,
        };
        assert!(is_harmless, "{event:?} in {:?}", &markdown[span]);
        match event {
            Event::Start(tag) => open.push(tag.to_end()),
            Event::End(_) => blocks.extend(open.pop().filter(|_| open.is_empty())),
            _ => {}
        }
    }
    blocks
}

#[test]
fn no_text_in_any_field_changes_the_outline() {
    const SESSIONS: usize = 300;
    let pieces: Vec<_> = "\n,\n,\n\n,\r,\r\n,\u{b},\u{c},\u{85},\u{2028},\0, ,    ,\t,\u{a0},a,é,# ,### user,\
        ===,---,```,````,~~~,`,> ,- ,1. ,*,**,_,~~,$,\\,|,a|b\n-|-\n,<,>,<div>,</blockquote>,<h1>,<!--,-->,\
        <script>,<pre,<?,<![CDATA[,&#10;,&lt;,[a],[a]: b,[^a]: b,[,],](b),![,<https://a.example>"
        .split(',')
        .collect();
    let plain = export(Scratch::new().write("a.jsonl", &session_of(String::new)));
    let (scratch, mut random) = (Scratch::new(), fastrand::Rng::with_seed(9));
    for number in 0..SESSIONS {
        let mut piece = |most| random.usize(..most);
        let field = || (0..piece(12)).map(|_| pieces[piece(pieces.len())]).collect::<String>();
        let session = session_of(field)
            .replace(r#""sessionId":"s"#, &format!(r#""sessionId":"s{number}:"#))
            .replace(r#""id":"a""#, &format!(r#""id":"a{number}""#));
        scratch.write(&format!("{number}.jsonl"), &session);
    }
    let hostile = export(&scratch);
    let github = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    for dialect in [Options::empty(), github] {
        let expected = outline(&plain, dialect);
        assert_eq!(expected.iter().filter(|block| **block == TagEnd::CodeBlock).count(), 5);
        let found = outline(&hostile, dialect);
        assert_eq!(found.len(), expected.len() * SESSIONS);
        found.chunks(expected.len()).for_each(|session| assert_eq!(session, expected));
    }
}
