//! The screen over a real index, with its jobs done in turn.

use super::state::{Event, State};
use super::work::Worker;
use super::{draw, wrap};
use agentscroll::{History, Index, Limits};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::KeyCode::{self, *};
use ratatui::crossterm::event::{self, KeyEvent, KeyModifiers};
use ratatui::style::Modifier;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

struct Rig {
    home: tempfile::TempDir,
    worker: Worker,
    state: State,
    terminal: Terminal<TestBackend>,
}

impl Rig {
    /// Each session is its messages, the user's first. They have no times, so no zone matters.
    fn new(sessions: &[Vec<String>]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join(".claude/projects/p");
        std::fs::create_dir_all(&folder).unwrap();
        for (id, texts) in sessions.iter().enumerate() {
            let line = |(text, role): (&String, &str)| {
                let message = json!({"content": [{"type": "text", "text": text}]});
                let line = json!({"type": role, "sessionId": format!("s{id}"), "message": message});
                format!("{line}\n")
            };
            let roles = ["user", "assistant"].into_iter().cycle();
            let lines: String = texts.iter().zip(roles).map(line).collect();
            std::fs::write(folder.join(format!("s{id}.jsonl")), lines).unwrap();
        }
        let history = History::at(home.path()).agents(["claude-code"]);
        let index = Index::at(home.path(), history.clone());
        let worker = Worker { index, history, limits: Limits::new(), search: <_>::default() };
        let terminal = Terminal::new(TestBackend::new(50, 12)).unwrap();
        Self { home, worker, state: State::new(), terminal }
    }

    fn of(sessions: &[&[&str]]) -> Self {
        let owned = |texts: &&[&str]| texts.iter().map(|text| text.to_string()).collect();
        Self::new(&sessions.iter().map(owned).collect::<Vec<_>>())
    }

    /// The screen once all jobs are done.
    fn settle(&mut self) -> Vec<String> {
        while !self.state.jobs.is_empty() {
            let job = self.state.jobs.remove(0);
            self.state.on(self.worker.run(job));
        }
        self.rows()
    }

    fn rows(&mut self) -> Vec<String> {
        let frame = self.terminal.draw(|frame| draw::draw(frame, &mut self.state)).unwrap();
        let row = |cells: &[ratatui::buffer::Cell]| {
            let (mut row, mut at) = (String::new(), 0);
            while let Some(cell) = cells.get(at) {
                row += cell.symbol();
                at += cell.symbol().width().max(1);
            }
            row.trim_end().to_owned()
        };
        frame.buffer.content.chunks(frame.area.width.max(1).into()).map(row).collect()
    }

    fn send(&mut self, event: event::Event) -> &mut Self {
        self.state.on(Event::Terminal(Ok(event)));
        self
    }

    fn press(&mut self, code: KeyCode) -> &mut Self {
        self.send(event::Event::Key(code.into()))
    }

    fn control(&mut self, letter: char) -> &mut Self {
        self.send(event::Event::Key(KeyEvent::new(Char(letter), KeyModifiers::CONTROL)))
    }

    fn write(&mut self, text: &str) -> &mut Self {
        text.chars().fold(self, |rig, letter| rig.press(Char(letter)))
    }

    fn highlighted(&self) -> String {
        let cells = self.terminal.backend().buffer().content.iter();
        cells
            .filter(|it| it.modifier.contains(Modifier::UNDERLINED))
            .map(|it| it.symbol())
            .collect()
    }
}

const KILN: &[&str] = &["Fire the kiln", "Cone six melts the glaze."];
const CLAY: &[&str] = &["Wedge the clay", "Done."];

#[test]
fn typing_narrows_the_results_and_previews_the_match() {
    let mut rig = Rig::of(&[KILN, CLAY]);
    assert!(rig.rows().concat().contains("Reading your history…"));
    assert!(rig.settle()[0].ends_with("1 of 2"));
    let expected = [
        " > gla                                     1 of 1",
        &"─".repeat(50),
        "▌ Fire the kiln                   claude-code · -",
        "▌ Cone six melts the glaze.",
        "",
        "",
        &format!("─ claude-code:s0 {}", "─".repeat(33)),
        "   Fire the kiln",
        "",
        " assistant",
        "   Cone six melts the glaze.",
        " ↑↓ select · Enter read · Esc quit",
    ];
    assert_eq!(rig.write("gla").settle(), expected);
    assert_eq!(rig.highlighted(), "glazeglaze");
    assert!(rig.write("ss").settle().concat().contains("No session matches."));
}

#[test]
fn the_line_can_be_edited_and_pasted_into() {
    let mut rig = Rig::of(&[]);
    rig.write("cone 6e\u{301}").press(Backspace).press(Left).write("0");
    assert_eq!(rig.state.input.text, "cone 06");
    rig.press(End).control('w').send(event::Event::Paste("釉薬\r\u{1b}[2J\n".to_owned()));
    assert_eq!(rig.rows()[0], " > cone 釉薬  [2J");
    rig.terminal.backend_mut().assert_cursor_position((17, 0));
    assert_eq!(
        rig.control('u').write(&"x".repeat(60)).rows()[0],
        format!(" > …{}", "x".repeat(43))
    );
    assert!(rig.state.outcome.is_none() && rig.control('c').state.outcome.is_some());
}

#[test]
fn the_reader_opens_at_the_match_and_moves_about() {
    let line = |n| format!("line {n}{}", if [20, 30].contains(&n) { " celadon" } else { "" });
    let reply = (0..40).map(line).collect::<Vec<_>>().join("\n");
    let mut rig = Rig::of(&[&["Count", &reply]]);
    rig.settle();
    // Enter comes before the results do.
    let rows = rig.write("celadon").press(Enter).settle();
    assert_eq!([&rows[0], &rows[1], &rows[5]], [" Count", " claude-code:s0", "   line 20 celadon"]);
    assert!(rows[11].contains("match 1 of 2"));
    for (key, top) in [
        (Char('n'), "   line 28"),
        (Char('n'), "   line 18"),
        (Down, "   line 19"),
        (PageUp, "   line 12"),
        (End, "   line 32"),
        (Down, "   line 32"),
        (Char('N'), "   line 28"),
        (Home, " user"),
        (Up, " user"),
    ] {
        assert_eq!(rig.press(key).rows()[3], top, "{key}");
    }
    assert!(rig.press(Esc).settle()[0].starts_with(" > celadon"));
    assert!(rig.press(Esc).state.outcome.is_some());
}

#[test]
fn an_item_of_a_list_wraps_under_its_text() {
    let mut rig = Rig::of(&[&["List", &format!("- {}", "slip ".repeat(11))]]);
    rig.settle();
    let rows = rig.press(Enter).settle();
    assert_eq!(rows[7..9], [format!("   -{}", " slip".repeat(9)), "     slip slip".to_owned()]);
}

#[test]
fn a_read_that_is_cancelled_never_opens() {
    let mut rig = Rig::of(&[KILN]);
    rig.settle();
    assert!(rig.press(Enter).rows()[11].ends_with("reading…"));
    assert!(rig.press(Esc).settle()[11].contains("Enter read"));
}

#[test]
fn a_session_without_its_source_is_read_from_the_index() {
    let mut rig = Rig::of(&[KILN]);
    rig.settle();
    std::fs::remove_file(rig.home.path().join(".claude/projects/p/s0.jsonl")).unwrap();
    for is_known in [false, true] {
        assert_eq!(rig.settle()[3].ends_with("source missing"), is_known);
        let rows = rig.press(Enter).settle();
        assert!(rows[0].ends_with("from the index"));
        assert_eq!(rows[7], "   Cone six melts the glaze.");
        rig.state = State::new();
    }
}

#[test]
fn the_selection_reaches_every_session() {
    let mut rig = Rig::of(&[CLAY; 70]);
    rig.settle();
    for _ in 0..40 {
        rig.press(PageDown).settle();
    }
    assert!(rig.rows()[0].ends_with("70 of 70") && rig.rows()[4].starts_with('▌'));
    assert!(rig.write("clay").settle()[0].ends_with(" 1 of 70"));
}

#[test]
fn a_match_in_a_page_too_big_for_memory_stays_in_view_at_any_size() {
    let filler = format!("{} ", "-".repeat(99)).repeat(45_000);
    let mut rig = Rig::of(&[&["Long", &format!("{filler}釉薬 {}", "字".repeat(9000))]]);
    rig.settle();
    rig.write("釉薬").press(Enter).settle();
    for (width, height) in [(80, 24), (200, 50), (21, 9)] {
        rig.terminal.backend_mut().resize(width, height);
        assert!(rig.rows().concat().contains("釉薬"), "{width}");
    }
}

#[test]
fn no_text_and_no_size_upsets_it() {
    let nasty = "owned \u{1b}]0;\u{7}\u{9b}\r\u{202e}\t👩‍🔬字";
    let mut rig = Rig::of(&[&[nasty, nasty]]);
    rig.settle();
    rig.write("owned");
    for key in [Down, Enter, End] {
        assert!(rig.press(key).settle().concat().contains("owned ␛]0;␇�␍�"));
        for (width, height) in (0..8).chain([130]).flat_map(|w| (0..7).map(move |h| (w, h))) {
            rig.terminal.backend_mut().resize(width, height);
            assert!(!rig.rows().concat().contains(crate::text::is_unsafe));
        }
        rig.terminal.backend_mut().resize(130, 12);
    }
}

#[test]
fn lines_wrap_by_cells() {
    for (text, width, expected) in [
        ("", 4, &[""][..]),
        ("ab cd efg", 5, &["ab cd ", "efg"]),
        ("a bcdefg", 4, &["a ", "bcde", "fg"]),
        ("釉薬をかける", 5, &["釉薬", "をか", "ける"]),
        ("e\u{301}👩‍🔬x", 3, &["e\u{301}👩‍🔬", "x"]),
        ("字字", 1, &["字", "字"]),
    ] {
        let rows: Vec<_> = wrap::wrap(text, width).into_iter().map(|row| &text[row]).collect();
        assert_eq!(rows, expected);
    }
}
